package recorder

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
	"holdfast/internal/wire"
)

type publicExchange struct {
	ID          string       `json:"id"`
	Format      string       `json:"format"`
	URL         string       `json:"url"`
	Request     record.Value `json:"request"`
	Status      int          `json:"status"`
	ContentType string       `json:"content_type"`
	Response    string       `json:"response"`
	Base64      string       `json:"response_b64"`
	Expected    struct {
		Model      string   `json:"model"`
		Text       string   `json:"text"`
		Tools      []string `json:"tool_calls"`
		Input      *int     `json:"input_tokens"`
		Cached     int      `json:"cached_input_tokens"`
		CacheWrite int      `json:"cache_write_tokens"`
		Output     int      `json:"output_tokens"`
		Reasoning  int      `json:"reasoning_tokens"`
	} `json:"expected"`
}

// variable is the one that an SDK for the exchange would read.
func (e *publicExchange) variable() string {
	name, _, _ := strings.Cut(e.Format, "-")
	if provider := wire.ProviderAt(must(url.Parse(e.URL)).Hostname()); provider != nil {
		name = provider.Name
	}
	return wire.ProviderNamed(name).URLVars[0]
}

func TestPublicExchangesAreReadAndReplayed(t *testing.T) {
	rows := 0
	for line := range bytes.Lines(must(os.ReadFile(testkit.Data(t, "wire/exchanges.jsonl")))) {
		var e publicExchange
		if err := record.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		rows++
		t.Run(e.ID, e.check)
	}
	expect(t, "rows", rows, 60)
}

func (e *publicExchange) check(t *testing.T) {
	body, path := e.Response+string(must(base64.StdEncoding.DecodeString(e.Base64))), must(url.Parse(e.URL)).RequestURI()
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		expect(t, "the upstream's path", r.RequestURI, path)
		expect(t, "the upstream's body", string(must(io.ReadAll(r.Body))), string(e.Request))
		w.Header()["Content-Type"] = []string{e.ContentType}
		w.WriteHeader(e.Status)
		_, _ = io.WriteString(w, body)
	})
	w.env["OPENAI_BASE_URL"] = w.url
	if e.variable() != "AZURE_OPENAI_ENDPOINT" {
		delete(w.env, "AZURE_OPENAI_ENDPOINT")
	}
	send := func(a *app) {
		got := a.post("${"+e.variable()+"}"+path, string(e.Request))
		expect(t, "status", got.status, e.Status)
		expect(t, "body", got.body, body)
		if e.ContentType != "" {
			expect(t, "content type", got.header.Get("Content-Type"), e.ContentType)
		}
	}
	live := w.record(send)
	e.compare(t, live.Calls[len(live.Calls)-1])
	if e.Status == http.StatusTooManyRequests {
		// A rate limit that never lifts is an outage, which no baseline takes. As a recording it still replays.
		holds(t, "outage", live.Outage, "429")
		live.Calls[0].Transient = false
	} else {
		clean(t, live)
	}
	replayed := w.replay(live, send)
	clean(t, replayed)
	e.compare(t, replayed.Calls[0])
}

func (e *publicExchange) compare(t *testing.T, call record.Call) {
	t.Helper()
	want := e.Expected
	expect(t, "format", call.Format, e.Format)
	if e.Format == wire.BedrockConverse && e.Status == http.StatusOK {
		want.Model = must(url.PathUnescape(strings.Split(e.URL, "/")[4])) // its replies name none
	}
	expect(t, "model", call.Model, want.Model)
	expect(t, "text", call.Text, want.Text)
	var tools []string
	for _, use := range call.ToolCalls {
		tools = append(tools, use.Name)
	}
	if !slices.Equal(tools, want.Tools) {
		t.Errorf("tools: got %v, want %v", tools, want.Tools)
	}
	if expect(t, "has usage", call.Usage != nil, want.Input != nil); call.Usage != nil && want.Input != nil {
		usage := *call.Usage
		usage.CacheWriteHour = 0
		expect(t, "usage", usage, record.Usage{Input: *want.Input, CachedInput: want.Cached, CacheWrite: want.CacheWrite, Output: want.Output, Reasoning: want.Reasoning})
	}
}
