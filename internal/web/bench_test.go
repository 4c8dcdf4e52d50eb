//go:build unix

package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"holdfast/internal/engine"
	"holdfast/internal/mock"
)

// routed writes the outputs of a router with 150 classes, which gets one sample in every so many wrong.
func routed(cases, samples, every int) string {
	var rows strings.Builder
	rows.WriteString("id,sample,bucket,input,expected,output\n")
	for i := range cases * samples {
		id, route := i/samples, i/samples%150
		if i%every == 0 {
			route = (route + 1 + i%7) % 150
		}
		fmt.Fprintf(&rows, "m%d,%d,b%d,Please help me with message number %[1]d,class-%[4]d,class-%d\n", id, i%samples, id%5, id%150, route)
	}
	return rows.String()
}

// cpuMilliseconds times some work in a way that a busy machine does not disturb.
func cpuMilliseconds(work func()) float64 {
	var before, after syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before)
	work()
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
	return float64(after.Utime.Nano()+after.Stime.Nano()-before.Utime.Nano()-before.Stime.Nano()) / float64(time.Millisecond)
}

// BenchmarkPages serves a history of 500 runs. Two have 100,000 samples, and another has an output of 5 MB. A first visit is
// to a viewer that has read nothing yet.
func BenchmarkPages(b *testing.B) {
	s := newSite(b, map[string]string{"holdfast.yaml": "target: {outputs: rows.csv}\nchecks: [routing]\n", "rows.csv": routed(20, 1, 7)})
	for range 496 {
		e := engine.New(engine.Options{Dir: s.dir})
		_, err := e.Run(b.Context(), engine.RunOptions{})
		s.must(err)
		s.must(e.Close())
	}
	s.accept()
	s.write("rows.csv", routed(20, 1, 3))
	_, err := s.engine().Gate(b.Context(), engine.GateOptions{})
	s.must(err)

	s.provider.SetRules([]mock.Rule{{Reply: `{"verdict": "fail", "quote": "class", "reason": "It is terse."}`}})
	s.write("holdfast.yaml", "target: {outputs: rows.csv}\njudge: openai:judge\nchecks: [{judge: It is polite.}]\n")
	s.run(engine.RunOptions{Label: "judged"})
	s.write("holdfast.yaml", "target: {outputs: rows.csv}\nchecks: [{contains: secret}]\n")
	s.write("rows.csv", "id,output\nlarge,\""+strings.Repeat("The cable cost £4.2m in all, which was as planned.\n\n", 100_000)+"\"\n")
	s.run(engine.RunOptions{Label: "large"})
	s.write("holdfast.yaml", "target: {outputs: rows.csv}\nchecks: [routing]\n")
	for _, side := range []string{"before", "after"} {
		s.write("rows.csv", routed(20_000, 5, map[string]int{"before": 31, "after": 23}[side]))
		s.run(engine.RunOptions{Label: side})
	}

	e := s.engine()
	for _, page := range [][2]string{
		{"history", "/"}, {"run", "/runs/after?against=before"}, {"last-page", "/runs/after?against=before&page=200"},
		{"search", "/runs/after?against=before&q=number+19&check=routing&show=regressed"}, {"case", "/runs/after/case?id=m23"},
		{"compare", "/compare?a=before&b=after"}, {"changes", "/changes?a=before&b=after&id=m23"}, {"matrix", "/matrix?run=before&run=after"},
		{"routing", "/runs/after/routing?classes=all&expected=class-1&route=class-1"}, {"gates", "/gates"}, {"gate", "/gates/last"},
		{"judges", "/runs/judged/judges"}, {"label", "/label?run=judged"}, {"nothing-to-label", "/label"}, {"waves", "/waves"}, {"production", "/production"},
		{"large-case", "/runs/large/case?id=large"}, {"large-text", "/runs/large/text?id=large&page=40"}, {"large-document", "/runs/large/document?id=large&page=40"},
	} {
		b.Run(page[0], func(b *testing.B) {
			var viewer *Viewer
			visit := func() {
				answer := httptest.NewRecorder()
				viewer.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, page[1], nil))
				if body := answer.Body.String(); answer.Code != http.StatusOK || strings.Contains(body, "cannot be compared") {
					b.Fatal(words(body))
				}
			}
			first, later := 0.0, 0.0
			for b.Loop() {
				viewer = New(e)
				runtime.GC()
				first += cpuMilliseconds(visit)
				runtime.GC()
				later += cpuMilliseconds(visit)
			}
			b.ReportMetric(first/float64(b.N), "first-cpu-ms")
			b.ReportMetric(later/float64(b.N), "later-cpu-ms")
		})
	}
}
