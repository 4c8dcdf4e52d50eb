package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

const (
	casesOnPage  = 100
	doubtsShown  = 20
	checksShown  = 40
	percentsFrom = 100 // under this many cases, counts are shown
)

// runHead is the top of every page under a run.
type runHead struct {
	*run
	Tab      string
	Released bool
	Varied   bool // other variants ran beside it
}

// Facts lists what identifies the run.
func (h runHead) Facts() []string {
	described := h.Run
	commit := described.Code.Commit[:min(len(described.Code.Commit), 8)]
	if commit != "" && described.Code.Dirty {
		commit += " with changes"
	}
	facts := append([]string{report.When(described.Started), commit, "rubric " + h.Rubric}, described.Overrides...)
	return slices.DeleteFunc(facts, func(text string) bool { return text == "" })
}

// Has reports whether the run has a section of a kind.
func (h runHead) Has(kind string) bool { return len(h.sections(kind)) > 0 }

func (l *library) head(opened *run, tab string) runHead {
	return runHead{opened, tab, l.released(opened.Run.ID), len(l.variantsOf(opened.Run)) > 1}
}

type runView struct {
	Head    runHead
	Verdict verdict
	Facts   []fact
	Doubts  []doubt
	Unseen  []metric.CheckTally // the checks that did not see everything
	Checks  []metric.CheckTally
	Buckets []metric.Group

	Was      *run // what regressions are counted from, or nil
	WasRole  string
	Against  string // its name, when the address gives one
	Filter   filter
	Choices  []choice
	Rows     []caseLine
	Pager    pager
	Levelled bool

	Failures []*caseView // only in a report that stands alone
}

// choice is one of a row of links, of which one is in force.
type choice struct {
	Name   string
	Count  int
	Link   link
	Chosen bool
}

type caseLine struct {
	*row
	Move, Reason string
}

// doubt is the cases that were not measured for one reason.
type doubt struct {
	Reason   string
	Cases    []string
	Diff     []diffLine
	Volatile string
}

func addDoubt(doubts []doubt, reason, id string) []doubt {
	at := slices.IndexFunc(doubts, func(d doubt) bool { return d.Reason == reason })
	if at < 0 {
		at, doubts = len(doubts), append(doubts, doubt{Reason: reason})
	}
	doubts[at].Cases = append(doubts[at].Cases, id)
	return doubts
}

func (v *Viewer) runPage(r *http.Request) (*page, error) {
	l, opened, err := v.requested(r)
	if err != nil {
		return nil, err
	}
	view, err := newRunView(l.head(opened, "cases"))
	if err != nil {
		return nil, err
	}
	if view.Was, view.WasRole, err = l.against(r, opened); err != nil {
		return nil, err
	}
	view.Against = r.FormValue("against")
	view.Filter = filter{r.FormValue("show"), r.FormValue("q"), r.FormValue("bucket"), r.FormValue("check"), r.FormValue("defect")}
	picked, counts, all := view.Filter.apply(opened, view.Was)
	view.Choices = []choice{{"all", all, here(r, "show", "", "page", ""), !slices.Contains(shows, view.Filter.Show)}}
	for i, show := range shows {
		if view.Was != nil || show != regressed && show != fixed {
			view.Choices = append(view.Choices, choice{show, counts[i], here(r, "show", show, "page", ""), show == view.Filter.Show})
		}
	}
	if view.Was != nil {
		if view.Filter != (filter{Show: view.Filter.Show}) {
			_, counts, _ = filter{}.apply(opened, view.Was)
		}
		moved := fmt.Sprintf("Since %s: %s regressed, %s fixed.", view.WasRole, grouped(counts[0]), grouped(counts[1]))
		view.Verdict.Lines = append(view.Verdict.Lines, moved)
	}
	picked, view.Pager = paged(r, picked, casesOnPage)
	return &page{Title: "Run " + opened.Name(), Section: "history", Live: opened.Going, template: "run", data: view}, view.list(picked)
}

func (l *library) against(r *http.Request, now *run) (was *run, role string, err error) {
	var described *record.Run
	if name := r.FormValue("against"); name != "" {
		described, err = l.find(name)
		role = "run " + name
	} else {
		described, role = l.before(now.Run)
	}
	if described != nil {
		was, err = l.openNumbers(described)
	}
	return was, role, err
}

func newRunView(top runHead) (*runView, error) {
	summary := top.Summary()
	view := &runView{Head: top, Verdict: runVerdict(top.Run, summary.Counts, top.Going), Facts: runFacts(summary), Levelled: summary.Metrics[metric.Level] != nil}
	if top.Going {
		view.Verdict.Lines = []string{fmt.Sprintf("%s of %s graded so far.", grouped(len(top.Scores)), count(top.Run.Planned, "sample"))}
	}
	view.Checks, _ = head(summary.Checks, checksShown)
	view.Buckets, _ = head(summary.Buckets, checksShown)
	for _, check := range summary.Checks {
		if (check.Unmeasured > 0 || check.Seen < check.Items) && len(view.Unseen) < checksShown {
			view.Unseen = append(view.Unseen, check)
		}
	}
	unmeasured, _ := head(top.rows[summary.Counts.Fail:summary.Counts.Fail+summary.Counts.Unmeasured], doubtsShown)
	for _, own := range unmeasured {
		reason, err := top.reason(own)
		if err != nil {
			return nil, err
		}
		view.Doubts = addDoubt(view.Doubts, reason, own.Case.ID)
	}
	return view, nil
}

// Undetailed counts the unmeasured cases that Doubts leaves out.
func (v *runView) Undetailed() int { return max(0, v.Head.Summary().Counts.Unmeasured-doubtsShown) }

func (v *runView) list(rows []*row) error {
	for _, own := range rows {
		reason, err := v.Head.reason(own)
		if err != nil {
			return err
		}
		v.Rows = append(v.Rows, caseLine{own, own.since(v.Was), record.Clip(reason, 240)})
	}
	return nil
}

// Expects reports whether any case listed has an expectation. The others show their input.
func (v *runView) Expects() bool {
	return slices.ContainsFunc(v.Rows, func(line caseLine) bool { return line.Case.Expectation != "" })
}

// Sections lists what the checks say of the whole run.
func (v *runView) Sections() []record.Section { return titled(v.Head.Summary().Sections) }

func titled(sections []record.Section) (shown []record.Section) {
	for _, section := range sections {
		if section.Title, _, _ = strings.Cut(section.Title, " (more: "); section.Title != "" {
			shown = append(shown, section)
		}
	}
	return shown
}

func runVerdict(described *record.Run, counts metric.Counts, going bool) verdict {
	v := verdict{Status: record.Pass, Title: fmt.Sprintf("%s of %s passed", grouped(counts.Pass), count(counts.Cases, "case"))}
	if counts.Unmeasured > 0 || !described.Complete {
		v.Status = record.Unmeasured
	}
	if counts.Fail > 0 {
		v.Status, v.Title = record.Fail, v.Title+", "+grouped(counts.Fail)+" failed"
	}
	switch {
	case going:
		v.Title = "So far, " + v.Title
	case counts.Unmeasured > 0:
		v.Title += ", " + grouped(counts.Unmeasured) + " not measured"
	}
	if described.Kind == engine.KindGate {
		v.Lines = []string{"These are a gate's samples. It draws failures again, so their rates are biased."}
	}
	return v
}

func runFacts(summary *metric.Summary) []fact {
	samples := summary.SampleCounts
	facts := []fact{{"Samples passed", grouped(samples.Pass), "of " + grouped(samples.Total())}}
	if interval, known := summary.Intervals[metric.PassRate]; known && summary.Counts.Cases >= percentsFrom {
		facts = append(facts, fact{"Pass rate", fmt.Sprintf("%.1f%%", 100**summary.Metrics[metric.PassRate]), fmt.Sprintf("95%% interval %.1f to %.1f", 100*interval[0], 100*interval[1])})
	}
	if len(summary.Repeats) > 1 {
		low, high := spreadOf(summary.Repeats)
		facts = append(facts, fact{"Passes in each repeat", strings.TrimSuffix(grouped(low)+" to "+grouped(high), " to "+grouped(low)), "of " + grouped(summary.Counts.Cases)})
		facts = append(facts, fact{Name: "Flaky cases", Value: grouped(len(summary.Flaky))})
	}
	facts = append(facts, fact{Name: "Cost per case", Value: report.Cost(summary.Metrics[metric.CostPerCase])})
	for _, name := range []string{"judge_cost", "user_cost", metric.Latency, metric.Level} {
		if value := summary.Metrics[name]; value != nil {
			facts = append(facts, fact{Name: metricTitle(name), Value: writerOf(name)(*value)})
		}
	}
	return facts
}

func spreadOf(repeats []metric.Tally) (low, high int) {
	byPasses := func(a, b metric.Tally) int { return a.Pass - b.Pass }
	return slices.MinFunc(repeats, byPasses).Pass, slices.MaxFunc(repeats, byPasses).Pass
}

func metricTitle(name string) string {
	titles := map[string]string{
		metric.PassRate: "Pass rate", metric.CostPerCase: "Cost per case", metric.Latency: "Latency", metric.Level: "Mean level",
		"judge_cost": "Judges' cost", "user_cost": "Simulated user's cost",
	}
	if title, known := titles[name]; known {
		return title
	} else if k, found := strings.CutPrefix(name, "pass^"); found {
		return "All of " + k + " tries pass"
	} else if k, found := strings.CutPrefix(name, "pass@"); found {
		return "Any of " + k + " tries passes"
	}
	return name
}

func writerOf(name string) func(float64) string {
	switch name {
	case metric.CostPerCase, "judge_cost", "user_cost":
		return record.Money
	case metric.Latency:
		return report.Milliseconds
	}
	return report.Number
}
