package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"
)

const answer = "Your refund of 25 dollars is on its way."

const completion = `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"gpt-4o-mini","choices":[{"index":0,"message":` +
	`{"role":"assistant","content":"` + answer + `"},"finish_reason":"stop"}],"usage":{"prompt_tokens":20,"completion_tokens":10,"total_tokens":30}}`

// model gives every request one answer, and does no other work, since it shares the machine with what is timed.
type model struct {
	url          string
	delay, calls atomic.Int64
}

func startModel() *model {
	m := &model{}
	m.url = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		m.calls.Add(1)
		time.Sleep(time.Duration(m.delay.Load()))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, completion)
	})).URL + "/v1"
	return m
}
