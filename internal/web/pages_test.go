package web

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/mock"
	"holdfast/internal/report"
	"holdfast/internal/wave"
)

func elements(page string) []*html.Node {
	root, _ := html.Parse(strings.NewReader(page))
	return slices.Collect(root.Descendants())
}

// words is what a reader sees, with each mark as its word and each change in brackets.
func words(page string) string {
	var text strings.Builder
	for _, node := range elements(page) {
		switch parent := node.Parent.Data; {
		case node.Data == "svg" && strings.HasPrefix(attribute(node, "class"), "mark"):
			text.WriteString(" (" + attribute(node, "aria-label") + ") ")
		case node.Type == html.ElementNode && slices.Contains([]string{"td", "th", "dd", "p", "div", "li", "pre"}, node.Data):
			text.WriteString(" ")
		case node.Type != html.TextNode || parent == "style":
		case parent == "del" || parent == "ins" || parent == "mark":
			text.WriteString("[" + parent + " " + node.Data + "]")
		default:
			text.WriteString(node.Data)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// crawl follows every link from the first page, each of which must lead somewhere.
func (s *site) crawl(visit func(path, page string)) {
	seen := map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		response, page := s.do(s.request(http.MethodGet, queue[0], nil))
		if response.StatusCode != http.StatusOK {
			s.Fatalf("%s answered %s: %s", queue[0], response.Status, words(page))
		} else if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			continue
		}
		if visit(queue[0], page); len(seen) > 2000 {
			s.Fatalf("the links never end: %s", queue[0])
		}
		for _, node := range elements(page) {
			if to, _, _ := strings.Cut(attribute(node, "href"), "#"); to != "" && !seen[to] {
				seen[to], queue = true, append(queue, to)
			}
		}
	}
}

func (s *site) exported(result any) string {
	s.Helper()
	var out bytes.Buffer
	s.must(export(&out, result))
	return out.String()
}

func TestEmptyFolderSaysWhatToRunAndIsLeftAlone(t *testing.T) {
	s, pages := newSite(t, nil), 0
	s.crawl(func(_, page string) {
		if pages++; !strings.Contains(page, "<code>") {
			t.Errorf("this page names nothing to type: %s", words(page))
		}
	})
	if left, _ := os.ReadDir(s.dir); pages != 7 || len(left) > 0 {
		t.Errorf("saw %d pages, and left %v", pages, left)
	}
	for _, path := range []string{"/runs/last", "/runs/baseline/case?id=a", "/gates/last", "/matrix", "/changes", "/elsewhere"} {
		s.answer(http.StatusNotFound, s.request(http.MethodGet, path, nil))
	}
}

func TestRunsCasesAndComparisons(t *testing.T) {
	s := support(t)
	s.run(engine.RunOptions{Label: "before"})
	s.accept()
	s.editSuite(politely, briefly)
	after := s.run(engine.RunOptions{Label: "after"})
	calls := s.provider.Calls()

	s.shows("/", "(fail) 2 of 3 cases passed, 1 failed", "Pass rate", "2 of 3", "◆", "Cost per case", "after", "before ◆ release")
	s.shows("/runs/after", "2 of 3 cases passed", "Since the release: 1 regressed, 0 fixed", "Every check saw all", "(fail) late regressed It apologises for the delay. apologises:", "(pass) broken")
	s.shows("/runs/before?against=after&show=fixed", "(pass) late fixed", "!broken")
	s.shows("/runs/after?q=LAMP+came", "All 1", "(pass) broken", "!late")
	s.shows("/runs/after?bucket=routine&show=passed&page=99", "(pass) wrong/size?", "!broken", "!(fail) late")
	s.shows("/runs/after?check=apologises", "(fail) late", "!broken")
	s.shows("/runs/after?show=flaky", "No case matches")
	s.shows("/runs/after/case?id=late", "Failed in 3 of 3 samples", "My parcel is late.", "History", "(pass) (fail)", "Sample 0", "We are aware", "gpt-4o-mini", "$0.0", briefly, "Sample 2")
	s.shows("/compare", "before → after", "Within noise", "3/3", "2/3", "Prompt", "Answer [del politely][ins briefly] and", "worse late", "3/3 → 0/3", "We are [del sorry about][ins aware of] that.")
	s.shows("/compare?a=before&b=nothing", `no run is named "nothing"`)
	s.crawl(func(string, string) {})
	s.says(s.exported(report.Run{Graded: after}), "2 of 3 cases passed", "(pass) broken", "What failed", "It apologises for the delay.", "We are aware of that.", "A case passes only if")

	s.editSuite("contains: sorry", "contains: We")
	s.run(engine.RunOptions{Label: "loose", Samples: 1})
	s.shows("/compare?a=before&b=loose", "no grades under a common rubric", "holdfast compare before loose")
	s.shows("/runs/loose", "graded under another rubric")
	compared, err := s.engine().Compare(t.Context(), "before", "loose", engine.CompareOptions{})
	s.must(err)
	s.shows("/compare?a=before&b=loose", "Within noise", "Cases that moved 0 of 3")
	s.says(s.exported(compared), "before → loose", "Within noise", "[del politely][ins briefly]")
	if made := s.provider.Calls() - calls; made != 3 {
		t.Errorf("the model was called %d times, and the last run needed 3", made)
	}
}

func TestRegressedIsAnyCheckThatHeldAndNowFails(t *testing.T) {
	s := newSite(t, map[string]string{
		"rows.csv":      "id,output\nworse,sorry\nsame,sorry\n",
		"holdfast.yaml": "target: {outputs: rows.csv}\nchecks: [{contains: sorry}, {contains: please}]\n",
	})
	s.run(engine.RunOptions{})
	s.write("rows.csv", "id,output\nworse,no\nsame,sorry\n")
	s.run(engine.RunOptions{})
	s.shows("/runs/last?show=regressed", "1 regressed", "(fail) worse regressed", "!same")
}

func TestVariantsAreAMatrix(t *testing.T) {
	s := support(t)
	s.provider.SetRules([]mock.Rule{{Match: "gpt-4o-mini", Reply: "sorry"}, {Match: "lamp", Reply: "no"}, {Reply: "sorry"}})
	s.run(engine.RunOptions{Variants: []string{engine.AllVariants}, Samples: 2})
	s.shows("/matrix?run=large", "They differ on 1 case", "default large", "Cases passed 3 of 3 2 of 3", "broken (pass) 2/2 (fail) 0/2", "!late")
	s.shows("/matrix?run=large&show=all", "broken", "late (pass) 2/2 (pass) 2/2")
}

func TestWavesAndProduction(t *testing.T) {
	s, rows := support(t), "id,time,input,output,outcome\n"
	_, err := s.engine().PlanWave("brief", wave.Plan{Change: "Ask for brief answers", Metric: "pass_rate", MinMove: 0.1, Samples: 3})
	s.must(err)
	s.shows("/waves", "brief", "planned", "Ask for brief answers", "pass_rate higher by at least 0.1", "holdfast wave decide brief")

	for i := range 1200 {
		week, outcome := i/200, "ok"
		if i%50 == 0 || week >= 4 && i%5 == 0 {
			outcome = "override"
		}
		rows += fmt.Sprintf("%d,%s,question,answer,%s\n", i, time.Date(2026, 3, 2+7*week, 12, 0, 0, 0, time.UTC).Format(time.RFC3339), outcome)
	}
	s.write("export.csv", rows)
	feed, err := s.engine().Feed(engine.IntakeOptions{})
	s.must(err)
	_, err = feed.AddFiles(t.Context(), []string{filepath.Join(s.dir, "export.csv")})
	s.must(err)
	s.shows("/production", "(fail) Rising in production: override", "Override rate ▲ rising 40 of 200", "Escalation rate 0 of 200", "2026-W15")
}

func TestUnmeasuredComesBeforeTheCases(t *testing.T) {
	s := promises(t)
	s.editSuite("promises nothing", "is kind")
	s.provider.SetRules([]mock.Rule{{Reply: "I cannot say."}})
	s.run(engine.RunOptions{})
	s.shows("/runs/last", "(unmeasured) 0 of 12 cases passed, 12 not measured", "Not measured 12 of 12 samples", "judge:", "secret-0", "Cases", "!Every check saw all")
}

func TestConversationsAndCrashes(t *testing.T) {
	s := support(t)
	s.write("cases.yaml", "- {id: chat, turns: [{input: Hello}, {input: My parcel is late.}]}")
	s.run(engine.RunOptions{Samples: 1})
	s.shows("/runs/last/case?id=chat", "User Hello Reply We are sorry", "User My parcel is late. Output We are sorry")
	s.write("cases.yaml", "- {id: chat, input: Hello}")
	s.provider.SetRules([]mock.Rule{{Status: http.StatusBadRequest}})
	s.run(engine.RunOptions{Samples: 1})
	s.shows("/runs/last/case?id=chat", "Sample 0", "Error", "400", "!Output")
	s.crawl(func(string, string) {})
}

func TestRoutingListsTheMessagesOfACell(t *testing.T) {
	rows := "id,input,expected,output\nx,stop my card,c007,c008\ny,freeze it,c007,c008\n"
	for i := range 150 {
		rows += fmt.Sprintf("%d,message %[1]d,c%03[1]d,c%03[1]d\n", i)
	}
	s := newSite(t, map[string]string{"rows.csv": rows, "holdfast.yaml": "target: {outputs: rows.csv}\nchecks: [routing]\n"})
	s.run(engine.RunOptions{})
	s.shows("/runs/last/routing", "150 of 152 messages routed right", "among 24 of 150 classes", "c007 1 2 c008 1")
	s.shows("/runs/last/routing?expected=c007&route=c008", "2 messages", "stop my card freeze it")
	s.shows("/runs/last/routing?classes=all&expected=c149&route=c149", "c149 1", "1 message", "message 149", "!among")
}

func TestTreeCountsEachBranch(t *testing.T) {
	s := newSite(t, map[string]string{
		"rows.csv":      "id,output\na,long and polite please\nb,long and rude\nc,also long and rude\nd,no\n",
		"holdfast.yaml": "target: {outputs: rows.csv}\nchecks: [{diagnose: tree.yaml}]\n",
		"tree.yaml": `steps:
  long: {check: {contains: long}, pass: polite, fail: curt}
  polite: {check: {contains: please}, pass: fine, fail: rude}
leaves: {fine: {status: pass}, curt: {}, rude: {layer: tone}}`,
	})
	s.run(engine.RunOptions{})
	s.shows("/judges", "4 long", "no → (fail) curt 1", "3 polite", "no → (fail) rude 2", "(pass) fine 1")
	s.shows("/runs/last?defect=rude", "All 2", "(fail) b", "(fail) c", "!(fail) d ")
}

func (s *site) formAction(page string) string {
	for _, node := range elements(page) {
		if attribute(node, "method") == "post" {
			return attribute(node, "action")
		}
	}
	s.Fatalf("there is no form on the page: %s", words(page))
	return ""
}

func TestQueueIsBlindAndRefusesWhatIsNotAnAnswer(t *testing.T) {
	s := promises(t)
	page := s.get("/label")
	s.says(page, "0 of 12 labelled", "The output promises nothing.", "Delivery is guaranteed")
	if strings.Contains(page, "secret-") || strings.Contains(page, "It makes a promise") {
		t.Error("the page gives away the case or the judge's verdict")
	}
	action := s.formAction(page)
	s.answer(http.StatusBadRequest, s.request(http.MethodPost, action, url.Values{"answer": {"real"}, "by": {"Tester"}}))
	s.answer(http.StatusBadRequest, s.request(http.MethodPost, action, url.Values{"answer": {"pass"}}))
	s.answer(http.StatusNotFound, s.request(http.MethodPost, "/label?item=none", url.Values{"answer": {"pass"}, "by": {"Tester"}}))
	s.get(action + "&answer=pass&by=Tester")
	if saved := s.read(label.JudgesFile); saved != "" {
		t.Fatalf("saved %s", saved)
	}

	// Behind a server that knows who is asking, the form cannot name anyone else.
	viewer := New(s.engine())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		viewer.ServeHTTP(w, r.WithContext(WithPerson(r.Context(), "Token holder")))
	}))
	defer server.Close()
	s.url = server.URL
	s.says(s.answer(http.StatusOK, s.request(http.MethodPost, s.formAction(s.get("/label")), url.Values{"answer": {"pass"}, "by": {"Other"}})), "1 of 12 labelled", "as Token holder")
	if saved := s.read(label.JudgesFile); !strings.Contains(saved, `"human":"pass","by":"Token holder"`) {
		t.Errorf("saved %s", saved)
	}
}

func TestAwardIsBoundToTheDraftAndCanBeWithdrawn(t *testing.T) {
	s := drafts(t)
	s.shows("/runs/baseline/document?id=invented", "Level 2", "Only a person can give this level.", "(fail) figures: £310,000", "!Award level")
	page := s.get("/runs/baseline/document?id=complete")
	s.says(page, "Level 4", "Award level 5")
	post := func(status int, form url.Values) string {
		return s.answer(status, s.request(http.MethodPost, s.formAction(page), form))
	}
	s.says(post(http.StatusBadRequest, url.Values{"level": {"3"}, "by": {"Tester"}}), "Level 3 cannot be awarded")
	s.says(post(http.StatusOK, url.Values{"level": {"5"}, "by": {"Tester"}}), "Awarded by Tester", "It counts after holdfast regrade", "Withdraw", "Award level 6")
	s.shows("/runs/baseline/document?id=honest", "!Awarded by")
	s.says(post(http.StatusOK, url.Values{"level": {"5"}, "by": {"Tester"}, "withdraw": {"yes"}}), "Award level 5", "!Awarded by")
}
