package web

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/mock"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/testkit"
)

// patienceOfTests only ends a test that has already failed.
const patienceOfTests = 3 * time.Minute

// tab is a page in Chromium. Its test fails on anything in the console, and on a request to another origin.
type tab struct {
	*site
	ctx context.Context
}

func (s *site) browse(browser context.Context, address string) tab {
	ctx, closeTab := chromedp.NewContext(browser)
	var mu sync.Mutex
	var faults []string
	requests := 0
	s.must(chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown, *log.EventEntryAdded:
			faults = append(faults, string(record.ValueOf(event)))
		case *network.EventRequestWillBeSent:
			if requests++; !strings.HasPrefix(event.Request.URL, s.url+"/") && event.Request.URL != address {
				faults = append(faults, "a request to "+event.Request.URL)
			}
		}
	}))
	s.Cleanup(func() {
		closeTab()
		mu.Lock()
		defer mu.Unlock()
		if len(faults) > 0 || requests == 0 {
			s.Errorf("in %d requests, the browser reported %q", requests, faults)
		}
	})
	t := tab{s, ctx}
	t.act(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(address))
	return t
}

func (t tab) act(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patienceOfTests)
	defer cancel()
	t.must(chromedp.Do(ctx, steps...))
}

// await waits, across navigations, until an expression is true in a loaded page, and returns its value.
func (t tab) await(expression string) record.Value {
	t.Helper()
	for deadline := time.Now().Add(patienceOfTests); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		value, err := chromedp.Run(t.ctx, chromedp.Evaluate[string](`JSON.stringify(document.readyState == "complete" && (`+expression+`) || false)`))
		if err == nil && value != "false" {
			return record.Value(value)
		}
	}
	text, _ := chromedp.Run(t.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	t.Fatalf("never true: %s\n%.3000s", expression, text)
	return ""
}

// sees waits until a visible element holds a text.
func (t tab) sees(selector, text string) {
	t.Helper()
	t.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))`, selector, text))
}

// click aims at a place and not at a node, since a live page may replace its nodes at any moment.
func (t tab) click(selector string) {
	t.Helper()
	var at [2]float64
	t.must(t.await(fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0], at = [box.x + box.width / 2, box.y + box.height / 2];
		return e.contains(document.elementFromPoint(...at)) && at;
	})(document.querySelector(%q))`, selector)).Decode(&at))
	t.act(chromedp.MouseClickXY(at[0], at[1]))
}

func startChromium(t *testing.T) context.Context {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.WSURLReadTimeout(patienceOfTests),
		// No name resolves, so that the browser itself can reach nothing but the test's server.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	}
	for _, flag := range []string{
		"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage", "no-proxy-server",
		"allow-pre-commit-input", // or keys and clicks are dropped until a loaded page has also been painted
		"disable-background-timer-throttling", "disable-renderer-backgrounding", "disable-hang-monitor",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(func() { closeBrowser(); stop() })
	if err := chromedp.Do(browser, chromedp.Navigate("about:blank")); err != nil {
		t.Fatal(err)
	}
	return browser
}

func TestInChromium(t *testing.T) {
	browser := startChromium(t)
	for name, test := range map[string]func(*testing.T, context.Context){
		"gate to prompt line": gateToPromptLine, "label from the keyboard": labelFromKeyboard, "figure's source": figureSource,
		"follow a run": followRun, "large output": largeOutput, "report": reportStandsAlone,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func gateToPromptLine(t *testing.T, browser context.Context) {
	s := support(t)
	s.run(engine.RunOptions{})
	s.accept()
	s.editSuite(politely, briefly)
	_, err := s.engine().Gate(t.Context(), engine.GateOptions{Live: engine.LiveChanged})
	s.must(err)

	page := s.browse(browser, s.url+"/")
	page.sees("h1", "Blocked: 1 case broke")
	page.click("a.lead")
	page.sees(".regression", "cause: prompt")
	page.sees(".diff .del", politely)
	page.sees(".diff .ins ins", "briefly")
	page.click(".regression h2 a")
	page.sees("h1", "Failed in")
	page.click(".strip .button")
	page.sees("pre del", "politely")
}

func labelFromKeyboard(t *testing.T, browser context.Context) {
	s := promises(t)
	page := s.browse(browser, s.url+"/label?kind=findings&by=Tester")
	page.sees("mark", "guaranteed")
	press := func(keys string, place int) {
		page.act(chromedp.KeyEvent(keys))
		page.sees(".sitting > p", fmt.Sprintf("%d. Is this fault real?", place))
	}
	press("w", 2)
	press("b", 1)
	// A note's letters are not answers. Unlike a keyboard, chromedp types the n although the page has taken the key.
	press("n\bworse words\rr", 2)
	press("s", 3)
	for i, key := range "rrrrrrrow" {
		press(string(key), 4+i)
	}
	page.sees("#progress", "10 of 12 labelled")

	labels, err := label.Read(os.ReadFile, filepath.Join(s.dir, label.JudgesFile))
	s.must(err)
	var said []string
	for _, settled := range label.Settle(labels) {
		said = append(said, strings.TrimSpace(settled.Human+" "+settled.By+" "+settled.Note))
	}
	want := slices.Concat([]string{"real Tester worse words"}, slices.Repeat([]string{"real Tester"}, 7), []string{"overstated Tester", "wrong Tester"})
	if !slices.Equal(said, want) {
		t.Errorf("saved %q", said)
	}
	s.shows("/judges", "The judge is trusted", "8 of 10 failures held up", "Failure precision 0.80")
}

func figureSource(t *testing.T, browser context.Context) {
	s := drafts(t)
	page := s.browse(browser, s.url+"/runs/baseline/case?id=invented")
	page.click(".given .button")
	page.sees("h1", "Level 2")
	page.click(".paper td .figure.traced")
	page.sees("#source h3", "costs.xlsx")
	page.sees("#source td mark", "3,100")
	page.click(".paper .figure.faulty")
	page.sees("#source", "£310,000 is not in the evidence")
	page.click("#figure-3")
	page.sees("#source blockquote", "The substation supplies 18,400 customers")
	page.act(chromedp.Reload()) // the address alone shows the same
	page.sees("#source blockquote mark", "18,400")
}

func followRun(t *testing.T, browser context.Context) {
	s := support(t)
	s.provider.SetRules([]mock.Rule{{Match: "lamp", Hang: true}, {Reply: "sorry"}})
	s.editSuite("samples: 3", "concurrency: 3\ntimeout: 1h")
	page := s.browse(browser, s.url+"/")
	page.sees("h1", "No runs yet")
	ctx, interrupt := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer interrupt()
	running.Go(func() { _, _ = s.engine().Run(ctx, engine.RunOptions{}) })
	page.sees("h1", "A run is going")
	page.click("a.lead")
	page.sees("h1", "So far, 2 of 3 cases passed")
	interrupt()
	page.sees("h1", "2 of 3 cases passed, 1 not measured")
}

func largeOutput(t *testing.T, browser context.Context) {
	line := strings.Repeat("word ", 500_000) + "a secret " + strings.Repeat("x", 2_500_000)
	s := newSite(t, map[string]string{
		"rows.jsonl":    `{"id": "large", "output": "` + line + `"}`,
		"holdfast.yaml": "target: {outputs: rows.jsonl}\nchecks: [{terms: {banned: [secret]}}]\n",
	})
	s.run(engine.RunOptions{})
	page := s.browse(browser, s.url+"/runs/last/case?id=large")
	page.sees("pre mark", "secret")
	page.await("document.documentElement.outerHTML.length < 50000")
	page.click(".given .more a")
	page.sees(".pager", "of 5,000,009")
	page.await("document.documentElement.outerHTML.length < 100000")
	if whole := s.get("/runs/last/text?id=large&download=1"); whole != line {
		t.Errorf("the download has %d bytes of %d", len(whole), len(line))
	}
}

func reportStandsAlone(t *testing.T, browser context.Context) {
	s := promises(t)
	s.write("report.html", s.exported(report.Run{Graded: s.run(engine.RunOptions{})}))
	page := s.browse(browser, (&url.URL{Scheme: "file", Path: filepath.Join(s.dir, "report.html")}).String())
	page.sees("mark", "guaranteed")
	page.await(`getComputedStyle(document.querySelector(".verdict")).display == "flex"`) // its policy admits its own styles
}
