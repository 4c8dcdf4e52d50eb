package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/store"
)

const (
	regressionsOnPage = 40
	gatesOnPage       = 25
	notesShown        = 60
)

type gateView struct {
	*gate.Result
	Event   store.Event // a report that stands alone has only its time
	Verdict verdict
	Facts   []fact
	Advice  string
	CasesIn string // the run that has the cases' samples
	Broken  []regressionView
	Pager   pager
	Excused []regressionView
	Unsure  []doubt
	Revised []*gate.Revision // those that block come first
}

type regressionView struct {
	*gate.Regression
	Link      link // to the sample that failed, when the gate kept it
	Accepted  link // otherwise, to the baseline's
	Why       string
	Lines     []diffLine
	SameLines bool // the request changed as in a regression above
	Edits     []edit
}

var causes = map[gate.Cause]string{
	gate.Code:        "The code or its data changed. No model answered differently.",
	gate.Prompt:      "The prompt changed, and the case now fails with the real model.",
	gate.Model:       "The model changed: the same requests now get other answers.",
	gate.Tool:        "A tool answered differently from its recording.",
	gate.Expectation: "The checks changed: the release's own output fails them.",
	gate.Unknown:     "The baseline has no model call to hold it against, so the cause cannot be told.",
}

func gateVerdict(result *gate.Result) verdict {
	v := verdict{Status: result.Status(), Title: report.GateVerdict(result), Lines: []string{report.GateScope(result) + "."}}
	switch broken := len(result.Regressions); {
	case broken > 0:
		v.Title += ": " + count(broken, "case") + " broke"
	case v.Status == record.Unmeasured && len(result.Unmeasured) > 0:
		v.Title += ": " + count(len(result.Unmeasured), "case") + " could not be measured"
	case result.Ship && len(result.Tolerated) == 0:
		v.Title += ": nothing broke"
	}
	if result.Ship && len(result.Failing) > 0 {
		v.Lines = append(v.Lines, "Still failing, as in the baseline: "+count(len(result.Failing), "case")+".")
	}
	return v
}

func newGateView(result *gate.Result, regressions []*gate.Regression, shown pager) *gateView {
	view := &gateView{Result: result, Verdict: gateVerdict(result), Advice: report.GateAdvice(result), CasesIn: result.Run, Pager: shown}
	if strings.Contains(view.Advice, "holdfast show") {
		view.Advice = "" // the page shows it
	}
	if view.CasesIn == "" {
		view.CasesIn = engine.BaselineName
	}
	costs, note, _ := strings.Cut(strings.Replace(strings.TrimSuffix(report.CostChange(result.CostPerCase), ")"), ", as in", " (as in", 1), " (")
	view.Facts = []fact{
		{"Regressions", grouped(len(result.Regressions)), "in " + count(result.Cases, "case")}, {"Cost per case", costs, note},
		{Name: "Revised expectations", Value: grouped(len(result.Revised))},
	}
	seen := map[string]bool{}
	tolerated, _ := head(result.Tolerated, regressionsOnPage)
	view.Broken, view.Excused = view.describe(regressions, seen), view.describe(tolerated, seen)
	for _, unsure := range result.Unmeasured {
		known := len(view.Unsure)
		if known == notesShown {
			break
		}
		if view.Unsure = addDoubt(view.Unsure, unsure.Reason, unsure.Case); len(view.Unsure) > known {
			view.Unsure[known].Diff, view.Unsure[known].Volatile = diffLines(unsure.Diff), strings.ReplaceAll(unsure.Volatile, "'", "''")
		}
	}
	view.Revised, _ = head(report.GravestFirst(result.Revised), notesShown)
	return view
}

func (v *gateView) describe(regressions []*gate.Regression, seen map[string]bool) (views []regressionView) {
	for _, r := range regressions {
		view := regressionView{Regression: r, Why: causes[r.Cause], Lines: diffLines(r.Diff)}
		if view.Link = runLink(v.CasesIn, "case", "id", r.Case, "sample", r.Sample); v.Run == "" {
			view.Link, view.Accepted = "", view.Link
		}
		var changed strings.Builder
		for _, line := range view.Lines {
			for _, e := range line.Edits {
				if e.Kind != "" {
					fmt.Fprintln(&changed, e)
				}
			}
		}
		view.SameLines, seen[changed.String()] = seen[changed.String()], true
		if r.Was != "" {
			was, _ := readable(record.String(r.Was), nil)
			now, _ := readable(record.String(r.Output), nil)
			view.Edits = wordDiff(was, now)
		}
		views = append(views, view)
	}
	return views
}

// noteList is cases that decide nothing, under their reasons.
type noteList struct {
	Title, Meaning string
	Reasons        []doubt
}

// Notes lists what decides nothing.
func (v *gateView) Notes() (lists []noteList) {
	add := func(title, meaning, lead string, notes []gate.Note) {
		var reasons []doubt
		for i := 0; i < len(notes) && len(reasons) < notesShown; i++ {
			reasons = addDoubt(reasons, lead+notes[i].Reason, notes[i].Case)
		}
		if reasons != nil {
			lists = append(lists, noteList{title, meaning, reasons})
		}
	}
	add("Flaky", "failed some tries, but too few to block", "", v.Flaky)
	add("Waived", "accepted so with the baseline", "not measured: ", v.Waived)
	return lists
}

// gated lists the gates, newest first.
func (v *Viewer) gated() (*library, []store.Event, error) {
	l, err := v.library()
	if err != nil || l.store == nil {
		return l, nil, err
	}
	events, err := l.store.Events(store.Gated)
	slices.Reverse(events)
	return l, events, err
}

func (l *library) gateResult(id string) (*gate.Result, error) {
	return l.gates.get(id, "", func() (*gate.Result, error) {
		result := &gate.Result{}
		return result, l.store.EventResult(id, result)
	})
}

func (v *Viewer) gatePage(r *http.Request) (*page, error) {
	l, events, err := v.gated()
	if err != nil {
		return nil, err
	}
	id := r.PathValue("gate")
	at := slices.IndexFunc(events, func(event store.Event) bool { return event.ID == id || id == engine.Last })
	if at < 0 {
		return nil, missing("there is no such gate here: run `holdfast gate`")
	}
	result, err := l.gateResult(events[at].ID)
	if err != nil {
		return nil, err
	}
	regressions, shown := paged(r, result.Regressions, regressionsOnPage)
	view := newGateView(result, regressions, shown)
	view.Event = events[at]
	return &page{Title: "Gate: " + report.GateVerdict(result), Section: "gates", Live: id == engine.Last, template: "gate", data: view}, nil
}

// gateLine is what the list of gates shows of one.
type gateLine struct {
	Verdict      verdict
	Broken, Cost string
	Revised      int
}

type gatesView struct {
	Events []store.Event
	Lines  []gateLine
	Pager  pager
}

func (v *Viewer) gatesPage(r *http.Request) (*page, error) {
	l, events, err := v.gated()
	if err != nil {
		return nil, err
	}
	view := &gatesView{}
	view.Events, view.Pager = paged(r, events, gatesOnPage)
	for _, event := range view.Events {
		line, err := l.gateLine(event.ID)
		if err != nil {
			return nil, err
		}
		view.Lines = append(view.Lines, line)
	}
	return &page{Title: "Gates", Section: "gates", Live: true, template: "gates", data: view}, nil
}

// gateLine keeps every line that it derives, since they are small and a gate's result never changes.
func (l *library) gateLine(id string) (gateLine, error) {
	if line, known := l.gateLines.Load(id); known {
		return line.(gateLine), nil
	}
	result, err := l.gateResult(id)
	if err != nil {
		return gateLine{}, err
	}
	var broken []string
	for _, regression := range result.Regressions {
		broken = append(broken, regression.Case)
	}
	line := gateLine{gateVerdict(result), report.Some(broken, 3), report.CostChange(result.CostPerCase), len(result.Revised)}
	l.gateLines.Store(id, line)
	return line, nil
}
