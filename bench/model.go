package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"holdfast/internal/record"
)

const answer = "Your refund of 25 dollars is on its way."

const embeddings = `{"model":"text-embedding-3-small","data":[{"index":0,"embedding":[0.6,0.8]},{"index":1,"embedding":[0.6,0.8]}],` +
	`"usage":{"prompt_tokens":20,"total_tokens":20}}`

func completion(text string) string {
	return `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"gpt-4o-mini","choices":[{"index":0,"message":{"role":"assistant",` +
		`"content":` + string(record.String(text)) + `},"finish_reason":"stop"}],"usage":{"prompt_tokens":20,"completion_tokens":10,"total_tokens":30}}`
}

// model does no work beyond picking a fixed reply, since it shares the machine with what is timed.
type model struct {
	url          string
	delay, calls atomic.Int64
}

func startModel() *model {
	m, answered := &model{}, completion(answer)
	m.url = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		m.calls.Add(1)
		time.Sleep(time.Duration(m.delay.Load()))
		reply := answered
		if _, verdicts, judging := bytes.Cut(request, []byte(`\nverdict: \"`)); judging {
			first, _, _ := bytes.Cut(verdicts, []byte(`\"`)) // the one that passes
			reply = completion(fmt.Sprintf(`{"quote":%q,"reason":"It says so.","verdict":%q}`, inEverySentence, first))
		} else if strings.HasSuffix(r.URL.Path, "/embeddings") {
			reply = embeddings
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	})).URL + "/v1"
	return m
}
