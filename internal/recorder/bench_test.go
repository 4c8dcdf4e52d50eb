package recorder

import (
	"bufio"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// BenchmarkAdded reports the median time that the recorder adds, by making each call directly and then through it.
func BenchmarkAdded(b *testing.B) {
	whole := func(w http.ResponseWriter, _ *http.Request) { writeChat(w, strings.Repeat("word ", 200)) }
	stream := func(w http.ResponseWriter, _ *http.Request) {
		writeStream(w, chunk("first"))
		time.Sleep(time.Millisecond)
		writeStream(w, strings.Repeat(chunk("word "), 200), lastChunk)
	}
	for _, test := range []struct {
		name    string
		size    int
		handler http.HandlerFunc
	}{{"call/4KB", 4 << 10, whole}, {"call/40KB", 40 << 10, whole}, {"first-token/4KB", 4 << 10, stream}, {"first-token/40KB", 40 << 10, stream}} {
		b.Run(test.name, func(b *testing.B) {
			w := newWorld(b, "", func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				test.handler(w, r)
			})
			r, body := w.recorder(), chatRequest(strings.Repeat("A line of text.\n", test.size/16))
			a := w.start(r, Live)
			firstLine := func(address string) time.Duration {
				began := time.Now()
				opened := a.stream(address, body, "Authorization", "Bearer sk-0123456789abcdef")
				defer func() { _ = opened.Close() }()
				lines := bufio.NewReader(opened)
				_, _ = lines.ReadString('\n')
				taken := time.Since(began)
				_, _ = io.Copy(io.Discard, lines)
				return taken
			}
			var added []time.Duration
			for b.Loop() {
				s := r.Begin(Plan{})
				a.line.Attach(s)
				added = append(added, firstLine(chatURL)-firstLine(w.url))
				s.End()
			}
			slices.Sort(added)
			b.ReportMetric(milliseconds(added[len(added)/2]), "ms-added")
		})
	}
}

func BenchmarkSend(b *testing.B) {
	r, body := newWorld(b, "", counting()).recorder(), record.Value(chatRequest("What is the capital of Peru?"))
	b.ReportAllocs()
	for b.Loop() {
		s := r.Begin(Plan{})
		must(s.Send(b.Context(), "", "openai:gpt-4o-mini", wire.Chat, body))
		s.End()
	}
}
