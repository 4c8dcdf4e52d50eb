package recorder

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

// world is everything outside the recorder: one loopback handler. It is every provider's address, and also the proxy
// through which any other host is reached, so no test can leave this machine.
type world struct {
	testing.TB
	url    string
	env    wire.Env
	config Config
	calls  atomic.Int64
}

func newWorld(tb testing.TB, suite string, handler http.HandlerFunc) *world {
	tb.Helper()
	w := &world{TB: tb}
	counted := http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.calls.Add(1)
		handler(rw, r)
	})
	var ca authority
	roots := must(ca.bundle(trust{}))
	secure := httptest.NewUnstartedServer(counted)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.TLS = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) { return ca.certificateFor(hello.ServerName) }}
	secure.StartTLS()
	plain := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			counted(rw, r)
			return
		}
		far := must(net.Dial("tcp", secure.Listener.Addr().String()))
		near, _, _ := http.NewResponseController(rw).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go pour(far, near)
		pour(near, far)
	}))
	tb.Cleanup(func() {
		secure.CloseClientConnections()
		plain.CloseClientConnections()
		plain.Close()
		secure.Close()
		_ = ca.remove()
	})
	w.url, w.env = plain.URL, wire.Env{"HTTP_PROXY": plain.URL, "HTTPS_PROXY": plain.URL, "NO_PROXY": "localhost", "SSL_CERT_FILE": roots}
	for _, provider := range wire.Providers {
		w.env[provider.URLVars[0]] = plain.URL + provider.Suffix
	}
	w.config.Dir = tb.TempDir()
	root := must(spec.ReadFile(w.write("holdfast.yaml", cmp.Or(strings.ReplaceAll(suite, "WORLD", plain.URL), "{}"))))
	w.config.Tools, w.config.AllowHosts, w.config.Suite = root.Get("tools"), root.Get("allow_hosts"), root.Value
	_ = root.Get("volatile").Decode(&w.config.Volatile)
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) write(name, content string) (path string) {
	path = filepath.Join(w.config.Dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		w.Fatal(err)
	}
	return path
}

// recorder starts a run, which knows nothing of any other.
func (w *world) recorder() *Recorder {
	w.config.Env = w.env
	r := must(New(w.config))
	r.firstDelay = time.Millisecond / 4
	w.Cleanup(func() { _ = r.Close() })
	return r
}

// app is a process under the recorder.
type app struct {
	testing.TB
	env    wire.Env
	client *http.Client
	line   *Line
}

func (w *world) start(r *Recorder, mode Mode) *app {
	a := &app{TB: w.TB, env: maps.Clone(w.env), line: must(r.Line(mode, pairs(w.env)))}
	maps.Copy(a.env, parseEnv(a.line.Env()))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(a.env["SSL_CERT_FILE"])))
	a.client = &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		Proxy: func(request *http.Request) (*url.URL, error) {
			if isLoopback(request.URL.Host) {
				return nil, nil
			}
			return url.Parse(a.env["HTTPS_PROXY"])
		},
	}}
	w.Cleanup(a.client.CloseIdleConnections)
	return a
}

// sample runs an app once, in a run of its own.
func (w *world) sample(plan Plan, run func(*app)) Outcome {
	r := w.recorder()
	s := r.Begin(plan)
	a := w.start(r, plan.Mode)
	defer a.line.Close()
	a.line.Attach(s)
	run(a)
	return s.End()
}

func (w *world) record(run func(*app)) Outcome { return w.sample(Plan{}, run) }

// replay also proves that nothing was sent.
func (w *world) replay(recorded Outcome, run func(*app)) Outcome {
	w.Helper()
	before := w.calls.Load()
	outcome := w.sample(Plan{Mode: Replay, Recorded: stored(recorded)}, run)
	expect(w, "requests sent in replay", w.calls.Load()-before, 0)
	return outcome
}

func stored(outcome Outcome) (calls []record.Call) {
	_ = record.ValueOf(outcome.Calls).Decode(&calls)
	return calls
}

type reply struct {
	status int
	header http.Header
	body   string
}

// open sends a request. The address may use the app's variables, and headers come in pairs.
func (a *app) open(ctx context.Context, method, address, body string, headers ...string) (*http.Response, error) {
	expand := func(text string) string { return os.Expand(text, func(name string) string { return a.env[name] }) }
	request := must(http.NewRequestWithContext(ctx, method, expand(address), strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], expand(headers[i+1]))
	}
	return a.client.Do(request)
}

// stream posts a request, and returns its reply unread.
func (a *app) stream(address, body string, headers ...string) io.ReadCloser {
	response, err := a.open(a.Context(), http.MethodPost, address, body, headers...)
	if err != nil {
		a.Fatal(err)
	}
	return response.Body
}

func (a *app) do(method, address, body string, headers ...string) reply {
	response, err := a.open(a.Context(), method, address, body, headers...)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer func() { _ = response.Body.Close() }()
	content, _ := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(content)}
}

func (a *app) get(address string, headers ...string) reply {
	return a.do(http.MethodGet, address, "", headers...)
}

func (a *app) post(address, body string, headers ...string) reply {
	return a.do(http.MethodPost, address, body, headers...)
}

const chatURL = "${OPENAI_BASE_URL}/chat/completions"

func (a *app) chat(prompt string) reply {
	return a.post(chatURL, chatRequest(prompt), "Authorization", "Bearer ${OPENAI_API_KEY}")
}

func (a *app) ask(prompt string) string {
	return wire.Read(wire.OpenAIChat, http.StatusOK, "", []byte(a.chat(prompt).body)).Text
}

func chatRequest(prompt string) string {
	return fmt.Sprintf(`{"model":"gpt-4o-mini","messages":[{"role":"user","content":%s}]}`, record.String(prompt))
}

func writeChat(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"model":"gpt-4o-mini","choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`, record.String(text))
}

func chunk(text string) string {
	return fmt.Sprintf("data: {\"model\":\"m\",\"choices\":[{\"delta\":{\"content\":%s}}]}\n\n", record.String(text))
}

const lastChunk = "data: [DONE]\n\n"

func writeStream(w http.ResponseWriter, pieces ...string) {
	w.Header().Set("Content-Type", wire.EventsType)
	for _, piece := range pieces {
		_, _ = io.WriteString(w, piece)
		w.(http.Flusher).Flush()
	}
}

// counting answers each request with its number.
func counting() http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, _ *http.Request) { writeChat(w, fmt.Sprint("reply ", calls.Add(1))) }
}

func expect[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func holds(tb testing.TB, what, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%s lacks %q: %s", what, part, text)
		}
	}
}

// clean requires a sample that replay can vouch for.
func clean(tb testing.TB, outcome Outcome) {
	tb.Helper()
	if len(outcome.Mismatches) > 0 || outcome.Outage != "" || outcome.Refused != "" {
		tb.Errorf("mismatches %v, outage %q, refused %q", outcome.Mismatches, outcome.Outage, outcome.Refused)
	}
}

// departs requires one mismatch of a kind, and returns it.
func departs(tb testing.TB, outcome Outcome, kind string) record.Mismatch {
	tb.Helper()
	if len(outcome.Mismatches) != 1 || outcome.Mismatches[0].Kind != kind {
		tb.Fatalf("want one mismatch of kind %s, got %v", kind, outcome.Mismatches)
	}
	return outcome.Mismatches[0]
}

func eventually(tb testing.TB, so func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !so(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatal("it never happened")
		}
	}
}
