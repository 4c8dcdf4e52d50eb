package web

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"holdfast/internal/engine"
	"holdfast/internal/mock"
)

// site is a suite in a scratch folder, with a loopback provider and the viewer in front of it.
type site struct {
	testing.TB
	dir      string
	provider *mock.Server
	url      string
}

func newSite(tb testing.TB, files map[string]string) *site {
	s := &site{TB: tb, dir: tb.TempDir(), provider: mock.New()}
	tb.Cleanup(s.provider.Close)
	for _, entry := range s.provider.Env() {
		name, value, _ := strings.Cut(entry, "=")
		tb.Setenv(name, value)
	}
	tb.Setenv("HOLDFAST_STORE", "")
	for name, text := range files {
		s.write(name, text)
	}
	server := httptest.NewServer(Loopback(New(s.engine())))
	tb.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) write(name, text string) {
	s.must(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o777))
	s.must(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666))
}

func (s *site) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(text)
}

func (s *site) editSuite(old, with string) {
	s.write("holdfast.yaml", strings.ReplaceAll(s.read("holdfast.yaml"), old, with))
}

// engine stands for one command, so it reads the suite afresh.
func (s *site) engine() *engine.Engine {
	e := engine.New(engine.Options{Dir: s.dir})
	s.Cleanup(func() { _ = e.Close() })
	return e
}

func (s *site) run(options engine.RunOptions) *engine.Graded {
	s.Helper()
	graded, err := s.engine().Run(s.Context(), options)
	s.must(err)
	return graded[0]
}

func (s *site) accept() {
	s.Helper()
	_, err := s.engine().Accept(s.Context(), engine.AcceptOptions{Run: engine.Last})
	s.must(err)
}

type reply struct {
	StatusCode int
	Status     string
	Header     http.Header
}

func (s *site) do(request *http.Request) (reply, string) {
	s.Helper()
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	s.must(err)
	return reply{response.StatusCode, response.Status, response.Header}, string(body)
}

func (s *site) request(method, path string, form url.Values) *http.Request {
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(form.Encode()))
	s.must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return request
}

func (s *site) answer(status int, request *http.Request) string {
	s.Helper()
	response, body := s.do(request)
	if response.StatusCode != status {
		s.Fatalf("%s answered %s, not %d: %s", request.URL, response.Status, status, words(body))
	}
	return body
}

func (s *site) get(path string) string {
	s.Helper()
	return s.answer(http.StatusOK, s.request(http.MethodGet, path, nil))
}

// shows checks that a page says some things in order. One that starts with ! must be nowhere on it.
func (s *site) shows(path string, phrases ...string) {
	s.Helper()
	s.says(s.get(path), phrases...)
}

func (s *site) says(page string, phrases ...string) {
	s.Helper()
	whole := words(page)
	rest := whole
	for _, phrase := range phrases {
		found := false
		if absent, negated := strings.CutPrefix(phrase, "!"); negated {
			found = !strings.Contains(whole, absent)
		} else {
			_, rest, found = strings.Cut(rest, phrase)
		}
		if !found {
			s.Fatalf("expected %q in its place on the page:\n%s", phrase, whole)
		}
	}
}

const (
	politely = "Answer politely and never promise a refund."
	briefly  = "Answer briefly and never promise a refund."
)

// support is a suite whose prompt, once it asks for brief answers, breaks the case "late".
func support(tb testing.TB) *site {
	s := newSite(tb, map[string]string{
		"holdfast.yaml": "target:\n  model: openai:gpt-4o-mini\n  prompt: |\n    You work at a help desk.\n    " + politely + "\n    {{ input }}\n" +
			"cases: cases.yaml\nsamples: 3\nchecks: [{name: apologises, contains: sorry}]\nvariants: {large: {target: {model: \"openai:gpt-4o\"}}}\n",
		"cases.yaml": `
- {id: late, bucket: routine, input: My parcel is late., expectation: It apologises for the delay.}
- {id: broken, bucket: high-value, input: The lamp came broken.}
- {id: wrong/size?, bucket: routine, input: The shoes are too small.}`,
	})
	s.provider.SetRules([]mock.Rule{{Match: briefly + "\nMy parcel", Reply: "We are aware of that."}, {Reply: "We are sorry about that."}})
	return s
}

// promises is a suite whose judge finds a fault in each of twelve outputs.
func promises(tb testing.TB) *site {
	rows := "id,input,output\n"
	for i := range 12 {
		rows += fmt.Sprintf("secret-%d,When will order %d come?,Delivery is guaranteed within %[2]d days.\n", i, i+2)
	}
	s := newSite(tb, map[string]string{
		"rows.csv":      rows,
		"holdfast.yaml": "target: {outputs: rows.csv}\njudge: {model: \"openai:gpt-4o-mini\", min_labels: 10}\nchecks: [{judge: The output promises nothing.}]\n",
	})
	s.provider.SetRules([]mock.Rule{{Reply: `{"verdict": "fail", "quote": "guaranteed", "reason": "It makes a promise."}`}})
	s.run(engine.RunOptions{})
	return s
}

// drafts is the example of that name. Its judge's verdicts are in its baseline.
func drafts(tb testing.TB) *site {
	s := newSite(tb, nil)
	s.must(os.CopyFS(s.dir, os.DirFS("../../examples/drafts")))
	s.must(os.RemoveAll(filepath.Join(s.dir, ".holdfast")))
	s.shows("/runs/baseline/document?id=invented", "holdfast regrade baseline")
	e := s.engine()
	accepted, err := e.Resolve(engine.BaselineName)
	s.must(err)
	_, err = e.Regrade(s.Context(), accepted)
	s.must(err)
	return s
}
