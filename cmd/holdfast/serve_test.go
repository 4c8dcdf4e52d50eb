//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

// served is a running `holdfast serve` and a token that may ingest.
type served struct {
	*exec.Cmd
	url, token   string
	client       http.Client
	sent, stored atomic.Int64
}

func (s *site) serve() *served {
	s.env = append(s.env, "HOLDFAST_STORE="+testkit.Postgres(s).URL)
	server := &served{Cmd: exec.Command("holdfast", "serve", "--listen", "127.0.0.1:0", "--rate", "100000")}
	server.token = strings.TrimSpace(s.run("holdfast token create service --rights ingest,read", 0).stdout.String())
	server.Dir, server.Env, server.client.Transport = s.dir, s.env, &http.Transport{MaxIdleConnsPerHost: 64}
	out, err := server.StdoutPipe()
	must(s, err)
	must(s, server.Start())
	s.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	line, _ := bufio.NewReader(out).ReadString('\n')
	server.url = strings.TrimSpace(strings.TrimPrefix(line, "Serving on "))
	return server
}

func (s *served) ask(method, path, body string) (status int, answer string) {
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := s.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

// flood sends requests of so many items from 32 senders, and kills the server among them once it has had enough.
func (s *served) flood(items int, enough func(stored int64) bool) {
	var senders sync.WaitGroup
	for range 32 {
		senders.Go(func() {
			for {
				var body strings.Builder
				for range items {
					fmt.Fprintf(&body, `{"id":"t%d","time":"2026-03-02T10:00:00Z","input":"Where is my order?","output":"It ships today."}`+"\n", s.sent.Add(1))
				}
				if status, _ := s.ask(http.MethodPost, "/api/v1/items", body.String()); status != http.StatusOK {
					return
				}
				if enough(s.stored.Add(int64(items))) {
					_ = s.Process.Kill()
				}
			}
		})
	}
	senders.Wait()
}

func (s *site) hasItems(acknowledged int64) {
	var report struct {
		Weeks []struct {
			Items int64 `json:"items"`
		} `json:"weeks"`
	}
	must(s, record.Unmarshal(s.run("holdfast production --format json", 0).stdout.Bytes(), &report))
	if acknowledged == 0 || report.Weeks[0].Items < acknowledged {
		s.Fatalf("%d items were acknowledged, and %d are stored", acknowledged, report.Weeks[0].Items)
	}
}

func TestAcknowledgedItemsOutliveTheServer(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1)
	server := s.serve()
	server.flood(1, func(stored int64) bool { return stored >= 500 })
	if server.stored.Load() < 500 {
		t.Fatalf("the server took only %d items", server.stored.Load())
	}
	s.hasItems(server.stored.Load())
}

func TestTheServerRunsNothingAndStopsGracefully(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	server := s.serve()
	s.run("holdfast run", 1)
	s.run("holdfast run --set checks=json", 1)
	s.write("holdfast.yaml", "target: {build: [touch, ran], command: [touch, ran]}\ncases: cases.csv\nchecks: [command: [touch, ran], human]\n")
	for _, path := range []string{"/", "/runs/last", "/compare?a=last~1&b=last", "/label", "/judges", "/runs/last/case?id=c1", "/matrix", "/waves", "/production"} {
		if status, page := server.ask(http.MethodGet, path, ""); status >= 500 || path == "/runs/last" && status != http.StatusOK {
			t.Errorf("%s answered %d: %s", path, status, record.Clip(page, 300))
		}
	}
	s.run("test ! -e ran", 0)
	s.run("holdfast token revoke service", 0)
	if status, _ := server.ask(http.MethodGet, "/", ""); status != http.StatusUnauthorized {
		t.Errorf("a revoked token got %d", status)
	}
	must(t, server.Process.Signal(os.Interrupt))
	must(t, server.Wait())
}

// BenchmarkIntake floods the server for a minute, then kills it.
func BenchmarkIntake(b *testing.B) {
	for _, items := range []int{1, 50} {
		b.Run(record.Count(items, "item")+" a request", func(b *testing.B) {
			s := newSite(b, 1)
			server := s.serve()
			start := time.Now()
			server.flood(items, func(int64) bool { return time.Since(start) >= time.Minute })
			s.hasItems(server.stored.Load())
			b.ReportMetric(float64(server.stored.Load())/60, "items/s")
		})
	}
}
