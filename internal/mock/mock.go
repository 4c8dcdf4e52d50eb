// Package mock is a loopback model provider for tests and benchmarks. It speaks every format that holdfast records.
package mock

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// Key is the credential that Env gives every provider.
const Key = "sk-mock-0123456789abcdef"

// Rule says how to answer some requests. The first rule that applies wins; with none, the last user message is echoed.
type Rule struct {
	Match string `json:"match"` // a substring of the request's path, JSON or last user message; empty matches all
	Every int    `json:"every"` // apply only to every Nth request that matches
	Times int    `json:"times"` // apply only this many times

	Reply     string           `json:"reply"`
	Replies   []string         `json:"replies"`    // given in turn; [""] is an empty reply
	ToolCalls []record.ToolUse `json:"tool_calls"` // asked for, unless the last message is a tool's result
	Model     string           `json:"model"`      // the version returned; by default the model asked for
	NoUsage   bool             `json:"no_usage"`

	Status     int          `json:"status"`      // an error status
	RetryAfter record.Value `json:"retry_after"` // seconds
	DelayMS    int          `json:"delay_ms"`
	Cut        bool         `json:"cut"`  // end the reply half way
	Hang       bool         `json:"hang"` // never finish: a stream stops half way and stays open
}

// Server is a running provider.
type Server struct {
	URL string

	server  *httptest.Server
	closing chan struct{}

	mu      sync.Mutex
	rules   []Rule
	matched []int
	calls   int
}

// New starts a provider.
func New() *Server {
	s := &Server{closing: make(chan struct{})}
	s.server = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.server.URL
	return s
}

// Env points the OpenAI, Anthropic, Gemini and Ollama clients at the server, with keys.
func (s *Server) Env() []string {
	return []string{
		"OPENAI_BASE_URL=" + s.URL + "/v1", "OPENAI_API_KEY=" + Key, "ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key,
		"GOOGLE_GEMINI_BASE_URL=" + s.URL, "GEMINI_API_KEY=" + Key, "OLLAMA_HOST=" + s.URL,
		"AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + s.URL,
	}
}

// Close stops the server. It may be called again.
func (s *Server) Close() {
	select {
	case <-s.closing:
	default:
		close(s.closing)
		s.server.Close()
	}
}

// Calls counts the requests so far.
func (s *Server) Calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

// SetRules replaces the rules.
func (s *Server) SetRules(rules []Rule) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules, s.matched = rules, make([]int, len(rules))
}

// choose returns the rule for a request, and how many times it has been applied before.
func (s *Server) choose(texts ...string) (Rule, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	for i, rule := range s.rules {
		matches := false
		for _, text := range texts {
			matches = matches || strings.Contains(text, rule.Match)
		}
		if !matches {
			continue
		}
		s.matched[i]++
		every := max(rule.Every, 1)
		if turn := s.matched[i]/every - 1; s.matched[i]%every == 0 && (rule.Times == 0 || turn < rule.Times) {
			return rule, turn
		}
	}
	return Rule{}, 0
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	format := wire.Detect(r.Method, r.URL.Path)
	asked := readRequest(format, r.URL.EscapedPath(), body)
	rule, turn := s.choose(string(body), asked.lastUser, r.URL.Path)
	if rule.DelayMS > 0 {
		s.wait(r, time.Duration(rule.DelayMS)*time.Millisecond)
	}
	w.Header().Set("Content-Type", "application/json")
	if rule.Status >= http.StatusBadRequest {
		if rule.RetryAfter != "" {
			w.Header().Set("Retry-After", rule.RetryAfter.Text())
		}
		w.WriteHeader(rule.Status)
		_, _ = io.WriteString(w, wire.ErrorBody(cmp.Or(rule.Reply, "mock: "+http.StatusText(rule.Status))))
		return
	}
	contentType, pieces := render(format, asked, rule.answer(asked, turn, len(body)))
	w.Header().Set("Content-Type", contentType)
	s.send(w, r, rule, pieces)
}

func (s *Server) send(w http.ResponseWriter, r *http.Request, rule Rule, pieces []string) {
	streamed := wire.IsStream(w.Header().Get("Content-Type"))
	switch {
	case streamed && (rule.Cut || rule.Hang):
		pieces = pieces[:len(pieces)/2]
	case rule.Cut:
		pieces[0] = pieces[0][:len(pieces[0])/2]
	case rule.Hang:
		pieces = nil
	}
	for _, piece := range pieces {
		if _, _ = io.WriteString(w, piece); streamed {
			w.(http.Flusher).Flush()
		}
	}
	if rule.Hang {
		s.wait(r, time.Hour)
	}
}

func (s *Server) wait(r *http.Request, delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
	case <-s.closing:
	}
}

// answer is a reply in no format. A token is four bytes.
type answer struct {
	model, text   string
	tools         []record.ToolUse
	input, output int
	counted       bool
}

func (rule Rule) answer(asked request, turn, size int) answer {
	a := answer{model: cmp.Or(rule.Model, asked.model), text: asked.lastUser, input: size/4 + 1, counted: !rule.NoUsage}
	if len(rule.ToolCalls) > 0 && !asked.afterTool {
		a.tools, a.text = rule.ToolCalls, ""
	}
	if len(rule.Replies) > 0 {
		a.text = rule.Replies[turn%len(rule.Replies)]
	} else if rule.Reply != "" {
		a.text = rule.Reply
	}
	a.output = len(a.text)/4 + 1
	return a
}
