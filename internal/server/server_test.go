package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/testkit"
)

type person struct{}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func suiteIn(t *testing.T, address string) *engine.Engine {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "holdfast.yaml"), []byte("name: team\nstore: "+address), 0o666); err != nil {
		t.Fatal(err)
	}
	e := engine.New(engine.Options{Dir: dir})
	t.Cleanup(func() { _ = e.Close() })
	return e
}

// start gives a server whose one page labels in the name of whoever posts to it.
func start(t *testing.T, address string, config Config) *Server {
	e := suiteIn(t, address)
	pages := Pages{
		WithPerson: func(ctx context.Context, name string) context.Context { return context.WithValue(ctx, person{}, name) },
		Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				_ = label.Append(e.Dir, label.Label{Case: "c", Human: label.Pass, Item: "i", By: fmt.Sprint(r.Context().Value(person{}))})
			}
		}),
	}
	if config.Rate == 0 {
		config.Rate = 1000
	}
	s := must(New(e, pages, config))
	s.local = true
	return s
}

func (s *Server) ask(pattern, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(pattern, " ")
	request := httptest.NewRequest(method, "http://127.0.0.1:80"+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Add(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	w := httptest.NewRecorder()
	s.Handler().ServeHTTP(w, request)
	return w
}

func (s *Server) bearer(name string, rights ...string) []string {
	return []string{"Authorization", "Bearer " + must(s.store.AddToken(name, rights))}
}

func wants(t *testing.T, what string, w *httptest.ResponseRecorder, status int) {
	t.Helper()
	if w.Code != status {
		t.Errorf("%s: got %d, not %d: %s", what, w.Code, status, w.Body)
	}
}

func TestEveryRouteNeedsItsRight(t *testing.T) {
	for _, address := range []string{"local", testkit.Postgres(t).URL} {
		s := start(t, address, Config{})
		revoked := s.bearer("gone", Rights...)
		if err := s.store.RevokeToken("gone"); err != nil {
			t.Fatal(err)
		}
		holders := map[string][]string{Read: s.bearer("r", Read), Label: s.bearer("l", Label), Ingest: s.bearer("i", Ingest)}
		for _, route := range s.routes() {
			wants(t, route.pattern+" with no token", s.ask(route.pattern, ""), 401)
			wants(t, route.pattern+" with a revoked token", s.ask(route.pattern, "", revoked...), 401)
			wants(t, route.pattern+" with a made-up token", s.ask(route.pattern, "", "Authorization", "Bearer holdfast_x"), 401)
			for right, header := range holders {
				allowed := right == route.right || right == Label && route.right == Read
				if code := s.ask(route.pattern, "", header...).Code; allowed == (code == 403) || code == 401 {
					t.Errorf("%s with the right to %s: got %d", route.pattern, right, code)
				}
			}
		}
		wants(t, "health", s.ask("GET /healthz", ""), 200)
		wants(t, "another method", s.ask("DELETE /runs/last", "", holders[Label]...), 405)
		wants(t, "another site's form", s.ask("POST /label", "", append(holders[Label], "Origin", "https://example.com")...), 403)
	}
}

func TestOnlyLoopbackIsOpenWithoutTokens(t *testing.T) {
	s := start(t, "local", Config{})
	wants(t, "loopback", s.ask("GET /", ""), 200)
	wants(t, "its name, with no port", s.ask("GET /", "", "Host", "localhost"), 200)
	wants(t, "another name for it", s.ask("GET /", "", "Host", "example.com:80"), 401)
	wants(t, "an untrusted proxy", s.ask("GET /", "", "X-Forwarded-For", "192.0.2.7"), 401)
	if _, err := s.Listen("0.0.0.0:0"); err == nil || !strings.Contains(err.Error(), "token create") {
		t.Errorf("listening beyond loopback gave %v", err)
	}
}

func TestOnlyATrustedProxyNamesPeople(t *testing.T) {
	for proxy, status := range map[string][2]int{"192.0.2.0/24": {200, 403}, "198.51.100.0/24": {401, 401}} { // httptest calls from 192.0.2.1
		s := start(t, "local", Config{Proxies: []netip.Prefix{netip.MustParsePrefix(proxy)}, IdentityHeader: "X-User", ProxyRights: []string{Read}})
		wants(t, proxy, s.ask("GET /", "", "X-User", "author"), status[0])
		wants(t, "no name", s.ask("GET /", ""), 401)
		wants(t, "two names", s.ask("GET /", "", "X-User", "forged", "X-User", "author"), 401)
		wants(t, "beyond its rights", s.ask("POST /", "", "X-User", "author"), status[1])
	}
}

func TestLimits(t *testing.T) {
	s := start(t, "local", Config{Rate: 1})
	large := `{"id":"` + strings.Repeat("a", maxRequest) + `"}`
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	must(packer.Write([]byte(large)))
	_ = packer.Close()
	wants(t, "a large request", s.ask("POST /api/v1/items", large, s.bearer("a", Ingest)...), 413)
	wants(t, "one that unpacks large", s.ask("POST /v1/traces", packed.String(), append(s.bearer("b", Ingest), "Content-Encoding", "gzip")...), 413)
	eager := s.bearer("c", Read)
	s.limiter("c").SetLimit(0) // as if no time passed
	wants(t, "a second's worth", s.ask("GET /", "", eager...), 200)
	wants(t, "one more", s.ask("GET /", "", eager...), 429)
	wants(t, "another caller", s.ask("GET /", "", s.bearer("d", Read)...), 200)
}

func TestABadItemFailsOnlyItsOwnRequest(t *testing.T) {
	for _, address := range []string{"local", testkit.Postgres(t).URL} {
		s := start(t, address, Config{})
		var sending sync.WaitGroup
		for i := range 60 {
			sending.Go(func() {
				body, status := fmt.Sprintf(`[{"id":"a%d","time":"2026-03-02T10:00:00Z"},{"id":"b%[1]d","time":"2026-03-02"}]`, i), 200
				if i%3 == 0 {
					body, status = strings.Replace(body, `,"time":"2026-03-02"`, "", 1), 400
				}
				wants(t, body, s.ask("POST /api/v1/items", body), status)
			})
		}
		sending.Wait()
		wants(t, "a later outcome", s.ask("POST /api/v1/outcomes", `{"id":"a1","outcome":"override"}`), 200)
		if said := s.ask("POST /api/v1/items", `{"id":"undated"}`).Body.String(); !strings.Contains(said, "has no time") || strings.Contains(said, "--") {
			t.Errorf("an item with no time got %s", said)
		}
		wants(t, "broken JSON", s.ask("POST /api/v1/items", `{"id":`), 400)
		if weeks := s.ask("GET /api/v1/production", "").Body.String(); !strings.Contains(weeks, `"items":80,"overrides":1`) {
			t.Errorf("the report is %s", weeks)
		}
	}
}

func TestLabelsCarryTheirNameIntoGit(t *testing.T) {
	address := testkit.Postgres(t).URL
	s := start(t, address, Config{})
	wants(t, "labelling", s.ask("POST /label", "", s.bearer("author", Label)...), 200)
	checkout := suiteIn(t, address)
	for _, wanted := range []int{1, 0} {
		if pulled := must(checkout.Pull("", nil)); pulled.Labels != wanted {
			t.Errorf("%d labels were pulled, not %d", pulled.Labels, wanted)
		}
	}
	if labels := must(label.Read(os.ReadFile, filepath.Join(checkout.Dir, label.RulingsFile))); len(labels) != 1 || labels[0].By != "author" {
		t.Errorf("the checkout has %+v", labels)
	}
}
