package web

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/mock"
	"holdfast/internal/report"
)

func TestOnlyItsOwnHostAndPagesAreAnswered(t *testing.T) {
	s := promises(t)
	action, form := s.formAction(s.get("/label")), url.Values{"answer": {"pass"}, "by": {"Tester"}}
	for _, host := range []string{"rebound.example", "localhost.example:80", "127.0.0.1.example"} {
		request := s.request(http.MethodGet, "/", nil)
		request.Host = host
		s.answer(http.StatusForbidden, request)
	}
	for _, header := range [][2]string{{"Origin", "http://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Sec-Fetch-Site", "cross-site"}} {
		request := s.request(http.MethodPost, action, form)
		request.Header.Set(header[0], header[1])
		s.answer(http.StatusForbidden, request)
	}
	if saved := s.read(label.JudgesFile); saved != "" {
		t.Fatalf("saved %s", saved)
	}
	for _, path := range []string{"/", "/nothing", "/assets/viewer.js", "/runs/last/text?id=secret-0&download=1"} {
		response, _ := s.do(s.request(http.MethodGet, path, nil))
		if sent := response.Header.Get("Content-Security-Policy"); !strings.HasPrefix(sent, "default-src 'none'") || strings.Contains(sent, "unsafe") {
			t.Errorf("%s has the policy %q", path, sent)
		}
	}
}

// markup is in every text that a user or a model can write.
const markup = `"'></pre></title><img src=x data-leak><script data-leak>0</script>{{.}}`

func markupSite(t *testing.T) (*site, []any) {
	quoted := fmt.Sprintf("%q", markup)
	files := map[string]string{
		"holdfast.yaml": `
target: {model: "openai:gpt-4o-mini", prompt: "Say {{ input }}"}
cases: cases.yaml
judge: {model: "openai:judge"}
checks: [{judge: MARKUP}, {contains: "Say ", name: says}, figures, {routing: , advisory: true}]`,
		"cases.yaml": `
- id: MARKUP
  bucket: MARKUP
  tags: [MARKUP]
  why: MARKUP
  expectation: MARKUP
  expected: MARKUP
  input: "It costs $5. <img src=x data-leak>"
  evidence: [{id: MARKUP, file: "<img src=x data-leak>.txt"}]
- {id: "..", input: MARKUP, expected: b}`,
		"<img src=x data-leak>.txt": "It costs $5. " + markup,
	}
	for name := range files {
		files[name] = strings.ReplaceAll(files[name], "MARKUP", quoted)
	}
	s := newSite(t, files)
	judged := func(verdict string) []mock.Rule {
		return []mock.Rule{{Match: `"model":"judge"`, Reply: `{"verdict": "` + verdict + `", "quote": "data-leak>", "reason": ` + quoted + `}`}}
	}
	s.provider.SetRules(judged("pass"))
	s.run(engine.RunOptions{Label: markup, Samples: 3})
	s.accept()
	s.provider.SetRules(judged("fail"))
	s.editSuite("Say {{", "Say <img src=x data-leak> {{")
	gated, err := s.engine().Gate(t.Context(), engine.GateOptions{Live: engine.LiveChanged})
	s.must(err)
	run := s.run(engine.RunOptions{})
	compared, err := s.engine().Compare(t.Context(), markup, engine.Last, engine.CompareOptions{})
	s.must(err)
	return s, []any{gated, report.Run{Graded: run}, report.Runs{Runs: []report.Run{{Graded: run}, {Graded: compared.Graded[0][0]}}}, compared}
}

func TestMarkupStaysText(t *testing.T) {
	s, results := markupSite(t)
	shownOn := map[string]bool{}
	inspect := func(path, page string) {
		for _, node := range elements(page) {
			if slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "data-leak" }) {
				t.Errorf("%s has an element made from a user's text", path)
			}
		}
		if strings.Contains(words(page), "<img src=x") {
			shownOn[regexp.MustCompile(`/[0-9a-f]{12}|/baseline|\?.*`).ReplaceAllString(path, "")] = true
		}
	}
	s.crawl(inspect)
	inspect("/source", s.get("/runs/last/document?figure=1&id="+url.QueryEscape(markup)))
	for i, result := range results {
		page := s.exported(result)
		if inspect(fmt.Sprint("report ", i), page); regexp.MustCompile(`<(script|link|form|input)|<a [^>]*href|url\(`).MatchString(page) {
			t.Errorf("report %d does not stand alone", i)
		}
	}
	for _, path := range strings.Fields("/ /runs /runs/case /runs/document /runs/routing /gates /compare /changes /label /source") {
		if !shownOn[path] {
			t.Errorf("the markup never reached %s, only %v", path, shownOn)
		}
	}
}
