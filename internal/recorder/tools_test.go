package recorder

import (
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

func whereAsked(w http.ResponseWriter, r *http.Request) {
	_, _ = fmt.Fprint(w, r.Method, " ", r.Host, r.URL.RequestURI())
}

func TestToolsAreReadInTheirNaturalSpellings(t *testing.T) {
	for suite, via := range map[string]string{
		"{crm: {role: frozen, host: crm.test}}":                 viaHTTP,
		"{crm: {role: frozen, hosts: [a.test, '*.b.test']}}":    viaHTTP,
		"{crm.test: frozen}":                                    viaHTTP,
		"[{host: 'crm.test:8443', role: frozen}]":               viaHTTP,
		"{s: {role: frozen, mcp: [python, s.py]}}":              viaMCP,
		"{s: {role: frozen, mcp: {command: [s]}}}":              viaMCP,
		"[{name: s, role: frozen, command: ./s}]":               viaMCP,
		"{s: {role: frozen, mcp: {url: 'https://s.test/mcp'}}}": viaMCP,
		"{send: side_effects}":                                  viaFunction,
	} {
		expect(t, suite, newWorld(t, "tools: "+suite, whereAsked).recorder().tools.all[0].via, via)
	}
}

func TestBadToolsAreExplainedAtTheirLine(t *testing.T) {
	for suite, says := range map[string]string{
		"{crm: {host: crm.test}}":                                     "needs a role",
		"{crm: {role: frozn}}":                                        "frozen",
		"{crm: {role: frozen, hots: a}}":                              "host",
		"{crm: {role: frozen, host: 'https://a.test'}}":               "expected a host",
		"{crm: {role: frozen, url: a.test}}":                          "starts with http",
		"{s: {role: frozen, mcp: python s.py}}":                       "[python, s.py]",
		"{s: {role: frozen, mcp: []}}":                                "command or URL",
		"{crm: {role: frozen, host: a, roles: {post: side_effects}}}": "POST",
		"[{name: a, role: frozen}, {name: a, role: frozen}]":          "two tools",
	} {
		_, err := New(newWorld(t, "tools: "+suite, whereAsked).config)
		holds(t, suite, fmt.Sprint(err), "holdfast.yaml:1:", says)
	}
}

func TestAStubMustNameATool(t *testing.T) {
	r := newWorld(t, "tools: {crm: {role: frozen, host: crm.test}}", whereAsked).recorder()
	expect(t, "a good stub", r.Admit(&record.Case{Tools: map[string]record.Value{"crm POST /x": "1"}}), nil)
	holds(t, "a bad one", fmt.Sprint(r.Admit(&record.Case{Tools: map[string]record.Value{"cmr": "1"}})), "unknown tool", "crm")
}

func TestNamedHostsAreRecordedThroughTheProxy(t *testing.T) {
	w := newWorld(t, "tools: {crm: {role: frozen, host: '*.crm.test'}}", whereAsked)
	w.env["NO_PROXY"] = "localhost,eu.crm.test.example"
	send := func(a *app) {
		expect(t, "https", a.get("https://eu.crm.test/users?id=7").body, "GET eu.crm.test/users?id=7")
		expect(t, "http", a.post("http://us.crm.test:8080/find", `{"q": "x"}`).body, "POST us.crm.test:8080/find")
		expect(t, "the app's own exceptions", strings.Contains(a.env["NO_PROXY"], "crm"), false)
	}
	live := w.record(send)
	expect(t, "arguments", live.Calls[0].ToolCalls[0].Arguments, `{"method":"GET","path":"//eu.crm.test/users","query":{"id":"7"}}`)
	clean(t, w.replay(live, send))
}

func TestTheAuthorityLastsOnlyForTheRun(t *testing.T) {
	w := newWorld(t, "", whereAsked)
	r := w.recorder()
	bundle := w.start(r, Live).env["REQUESTS_CA_BUNDLE"]
	for _, file := range must(filepath.Glob(filepath.Join(filepath.Dir(bundle), "*.*"))) {
		expect(t, "a key on disk", strings.Contains(string(must(os.ReadFile(file))), "PRIVATE"), false)
	}
	if roots := strings.Count(string(must(os.ReadFile(bundle))), "BEGIN"); roots < 50 {
		t.Errorf("other hosts cannot be trusted with %d roots", roots)
	}
	w.env["REQUESTS_CA_BUNDLE"] = bundle
	other := w.recorder()
	sealed := w.start(other, Replay).env["REQUESTS_CA_BUNDLE"]
	expect(t, "private roots in replay", strings.Count(string(must(os.ReadFile(sealed))), "BEGIN"), 2)
	expect(t, "two runs share one", r.authority.root.Leaf.Equal(other.authority.root.Leaf), false)
	expect(t, "close", r.Close(), nil)
	if _, err := os.Stat(bundle); err == nil {
		t.Error("the bundle is still there")
	}
}

func TestAnAppThatRejectsTheCertificateIsNotBlamed(t *testing.T) {
	w := newWorld(t, "tools: {crm.test: frozen}", whereAsked)
	r := w.recorder()
	a, s := w.start(r, Live), r.Begin(Plan{})
	a.line.Attach(s)
	a.client.Transport.(*http.Transport).TLSClientConfig.RootCAs = x509.NewCertPool()
	a.get("https://crm.test/")
	eventually(t, func() bool { return strings.Contains(s.outcome().Refused, "did not trust") })
}

func TestOtherHostsAreListedLiveAndRefusedInReplay(t *testing.T) {
	w := newWorld(t, "allow_hosts: [allowed.test]", whereAsked)
	live := w.record(func(a *app) {
		expect(t, "https", a.get("https://tables.test/a").body, "GET tables.test/a")
		expect(t, "http", a.get("http://plain.test:81/b?x=1;y").body, "GET plain.test:81/b?x=1;y")
	})
	expect(t, "hosts and calls", fmt.Sprint(live.Hosts, live.Calls), "[plain.test:81 tables.test] []")
	for _, address := range []string{"https://tables.test/a", "http://tables.test/a"} {
		holds(t, "refusal", w.replay(live, func(a *app) { a.get(address) }).Refused, "tables.test", "allow_hosts")
	}
	clean(t, w.sample(Plan{Mode: Replay}, func(a *app) { expect(t, "allowed", a.get("https://allowed.test/").body, "GET allowed.test/") }))
}

func TestTheProxyServesOnlyItsOwnProcesses(t *testing.T) {
	w := newWorld(t, "", whereAsked)
	w.record(func(a *app) {
		a.env["HTTPS_PROXY"] = "http://" + must(url.Parse(a.env["HTTPS_PROXY"])).Host
		expect(t, "status", a.get("http://other.test/").status, http.StatusProxyAuthRequired)
	})
	expect(t, "requests", w.calls.Load(), 0)
}

func TestAModelAtAnAddressInTheCodeIsRecorded(t *testing.T) {
	openAI := wire.ProviderNamed(wire.OpenAI)
	defer func(owns func(string) bool) { openAI.Owns = owns }(openAI.Owns)
	openAI.Owns = func(host string) bool { return host == "provider.test" }
	w := newWorld(t, "tools: {gateway.test: frozen}", counting())
	send := func(a *app) {
		holds(t, "the provider's host", a.post("https://provider.test/v1/chat/completions", chatRequest("one")).body, "reply 1")
		holds(t, "a named host", a.post("https://gateway.test/api/chat/completions", chatRequest("two")).body, "reply 2")
	}
	live := w.record(send)
	expect(t, "model calls", len((&record.Sample{Calls: live.Calls}).ModelCalls()), 2)
	clean(t, w.replay(live, send))
}

func TestAToolsVariablePointsAtTheRecorder(t *testing.T) {
	w := newWorld(t, "tools: {rates: {role: frozen, env: RATES_URL}}", whereAsked)
	w.env["RATES_URL"] = "https://rates.test/v2"
	send := func(a *app) { expect(t, "reply", a.get("${RATES_URL}/gbp").body, "GET rates.test/v2/gbp") }
	live := w.record(send)
	delete(w.env, "RATES_URL")
	clean(t, w.replay(live, send))
	holds(t, "without an address", w.record(func(a *app) { a.get("${RATES_URL}/gbp") }).Outage, "set RATES_URL")
}

func TestALoopbackToolIsCaughtByAnyVariableThatNamesIt(t *testing.T) {
	w := newWorld(t, "tools: {mail: {role: side_effects, url: WORLD/mail}}", whereAsked)
	w.env["ANY_NAME"] = strings.Replace(w.url, "127.0.0.1", "localhost", 1)
	holds(t, "refusal", w.record(func(a *app) { a.post("${ANY_NAME}/mail/send", "{}") }).Refused, "mail POST /send")
	expect(t, "requests", w.calls.Load(), 0)
}

func TestRolesDecideWhatIsSent(t *testing.T) {
	const sent, replayed, refused, stale = "sent", "replayed", "refused", "stale"
	for _, test := range []struct {
		role              string
		mode              Mode
		flag              string
		recorded, unknown string
	}{
		{Frozen, Live, "", sent, sent},
		{Frozen, Replay, "", replayed, stale},
		{Frozen, LiveModel, "", replayed, refused},
		{Frozen, Replay, "live-tools", sent, sent},
		{Frozen, LiveModel, "live-tools", sent, sent},
		{UnderTest, Replay, "", sent, sent},
		{UnderTest, LiveModel, "", sent, sent},
		{SideEffects, Live, "", replayed, refused},
		{SideEffects, Live, "live-tools", replayed, refused},
		{SideEffects, Replay, "", replayed, stale},
		{SideEffects, LiveModel, "live-tools", replayed, refused},
		{SideEffects, Live, "allow", sent, sent},
		{SideEffects, Replay, "allow", replayed, stale},
		{SideEffects, LiveModel, "allow", replayed, sent},
	} {
		w := newWorld(t, "tools: {crm.test: "+test.role+"}", whereAsked)
		w.config.AllowSideEffects = true
		live := w.record(func(a *app) { a.post("http://crm.test/", "recorded") })
		w.config.AllowSideEffects, w.config.LiveTools = test.flag == "allow", test.flag == "live-tools"
		for body, want := range map[string]string{"recorded": test.recorded, "unknown": test.unknown} {
			w.calls.Store(0)
			outcome := w.sample(Plan{Mode: test.mode, Recorded: live.Calls}, func(a *app) { a.post("http://crm.test/", body) })
			var got []string
			for name, so := range map[string]bool{
				sent: w.calls.Load() > 0, refused: outcome.Refused != "", stale: len(outcome.Mismatches) > 0, replayed: outcome.Calls[0].Replayed && !outcome.Calls[0].Stale,
			} {
				if so {
					got = append(got, name)
				}
			}
			expect(t, fmt.Sprint(test, body), strings.Join(got, " "), want)
		}
	}
}

func TestOneMethodCanHaveSideEffects(t *testing.T) {
	w := newWorld(t, "tools: {crm: {role: frozen, host: crm.test, roles: {POST: side_effects}}}", whereAsked)
	live := w.record(func(a *app) {
		a.get("https://crm.test/orders")
		holds(t, "reply", a.post("https://crm.test/refunds", "{}").body, "nothing was sent")
	})
	holds(t, "refusal", live.Refused, "crm POST /refunds", "--allow-side-effects")
	expect(t, "requests", w.calls.Load(), 1)
}

func TestOnlyAFrozenToolsTroubleIsRetried(t *testing.T) {
	for role, tries := range map[string]int64{Frozen: triesUnproven, SideEffects: 1, UnderTest: 1} {
		w := newWorld(t, "tools: {crm.test: "+role+"}", answering(503, "busy"))
		w.config.AllowSideEffects = true
		live := w.record(func(a *app) { a.post("http://crm.test/", "{}") })
		expect(t, role+" tries", w.calls.Load(), tries)
		expect(t, role+" is an outage", live.Outage != "", role != UnderTest)
	}
}

func TestOurOwnToolsNewAnswerIsShown(t *testing.T) {
	ranking := `{"took":"3ms","hits":["a","b"]}`
	w := newWorld(t, "{tools: {search.test: under_test}, volatile: '\\d+ms'}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, ranking) })
	search := func(a *app) { a.get("http://search.test/?q=x") }
	plan := Plan{Mode: Replay, Recorded: w.record(search).Calls}
	ranking = `{"hits": ["a", "b"], "took": "41ms"}`
	clean(t, w.sample(plan, search))
	ranking = `{"took":"3ms","hits":["c","b"]}`
	holds(t, "diff", departs(t, w.sample(plan, search), record.ToolAnswered).Diff, "-  - a", "+  - c")
}

func stubs(written string) map[string]record.Value {
	replies := map[string]record.Value{}
	for _, member := range (spec.Node{Value: must(record.ParseValue([]byte(written)))}).Members() {
		replies[member.Key] = member.Value
	}
	return replies
}

func TestStubsAnswerInPlaceOfATool(t *testing.T) {
	w := newWorld(t, "tools: {crm: {role: side_effects, host: crm.test}}", whereAsked)
	plan := Plan{Stubs: stubs(`{"crm": {"status": "open"}, "crm POST /refunds": {"replies": [{"status": 503, "body": "busy", "headers": {"Retry-After": 1}}, {"id": 7}]}}`)}
	send := func(amount string) func(*app) {
		return func(a *app) {
			expect(t, "any request", a.get("https://crm.test/orders").body, `{"status":"open"}`)
			first := a.post("https://crm.test/refunds", "first")
			expect(t, "the first", fmt.Sprint(first.status, first.body, first.header.Get("Retry-After")), "503busy1")
			expect(t, "the second", a.post("https://crm.test/refunds", amount).body, `{"id":7}`)
		}
	}
	live := w.sample(plan, send("10"))
	clean(t, live)
	plan.Mode, plan.Recorded = Replay, live.Calls
	clean(t, w.sample(plan, send("10")))
	holds(t, "a changed request", departs(t, w.sample(plan, send("9000")), record.RecordingUnused).Diff, "+9000")
	expect(t, "requests", w.calls.Load(), 0)
}

// call is what a wrapper does.
func (a *app) call(name, arguments string, run func() string) string {
	got := a.post("${HOLDFAST_RECORDER}/function/"+name, arguments).body
	if address := (spec.Node{Value: record.Value(got)}).Get("run"); address.Present() {
		got = run()
		a.post(address.Value.Text(), got)
	}
	return got
}

func TestFunctionsAreReplayedWithTheCallsThatTheyMade(t *testing.T) {
	w := newWorld(t, "tools: {lookup: frozen, broken: frozen}", counting())
	runs := 0
	send := func(a *app) {
		expect(t, "result", a.call("lookup", `{"id":7}`, func() string { runs++; return `{"result":"` + a.ask("inside") + `"}` }), `{"result":"reply 1"}`)
		expect(t, "error", a.call("broken", "{}", func() string { runs++; return `{"error":"no such id"}` }), `{"error":"no such id"}`)
		a.chat("after")
	}
	live := w.record(send)
	replayed := w.replay(live, send)
	clean(t, replayed)
	expect(t, "runs", runs, 2)
	expect(t, "cost", *record.CostOf(replayed.Calls, ""), *record.CostOf(live.Calls, ""))
	holds(t, "a function with no role", w.record(func(a *app) { a.call("other", "{}", nil) }).Refused, "other: {role: frozen}")
}
