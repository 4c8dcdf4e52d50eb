package web

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/store"
)

const (
	runsOnPage  = 50
	runsCharted = 100
	mainCharts  = 4
)

type historyView struct {
	Verdict     *verdict
	Latest      link
	LatestName  string
	Charts      []*chart
	Metric      string
	Metrics     []string
	Runs        []runLine
	Pager       pager
	HasBaseline bool
	HasSuite    bool
}

// runLine is a run with the totals that the store keeps of it.
type runLine struct {
	*record.Run
	Rubric   string
	Totals   *engine.Totals // nil until it has been graded
	Released bool
}

// Status is that of the run as a whole.
func (l runLine) Status() record.Status {
	if l.Totals == nil {
		return record.Unmeasured
	}
	return runVerdict(l.Run, l.Totals.Counts, false).Status
}

// Cost is what a case cost.
func (l runLine) Cost() *float64 { return l.Totals.Metrics[metric.CostPerCase] }

func (l *library) lines(listed []store.Listed) ([]runLine, error) {
	lines := make([]runLine, len(listed))
	for i, own := range listed {
		lines[i] = runLine{Run: own.Run, Rubric: own.Rubric, Released: l.released(own.Run.ID)}
		if err := own.Summary.Decode(&lines[i].Totals); err != nil {
			return nil, err
		}
	}
	return lines, nil
}

func (v *Viewer) historyPage(r *http.Request) (*page, error) {
	l, gates, err := v.gated()
	if err != nil {
		return nil, err
	}
	ran := l.ran()
	view := &historyView{HasBaseline: v.baselineStamp() != "", HasSuite: v.stamp("holdfast.yaml") != "", Metric: r.FormValue("metric")}
	shown, pages := paged(r, ran, runsOnPage)
	if view.Runs, err = l.lines(shown); err != nil {
		return nil, err
	}
	// The charts end where the page of the table begins.
	whole := slices.DeleteFunc(slices.Clone(ran[pages.First-1:]), func(own store.Listed) bool { return !isWhole(own.Run) || own.Summary == "" })
	if usual := slices.DeleteFunc(slices.Clone(whole), func(own store.Listed) bool { return own.Run.Variant != "" }); len(usual) > 1 {
		whole = usual
	}
	charted, err := l.lines(whole[:min(len(whole), runsCharted)])
	if err != nil {
		return nil, err
	}
	slices.Reverse(charted)
	view.Pager = pages
	view.draw(charted)
	return &page{Title: "History", Section: "history", Live: true, template: "history", data: view}, l.lead(view, ran, gates)
}

// lead finds the latest answer: a gate's, unless a run has begun since.
func (l *library) lead(view *historyView, ran []store.Listed, gates []store.Event) error {
	if len(gates) > 0 && (len(ran) == 0 || gates[0].Happened.After(ran[0].Run.Started)) {
		line, err := l.gateLine(gates[0].ID)
		view.Verdict, view.Latest, view.LatestName = &line.Verdict, address("/gates/"+gates[0].ID), "Latest gate, "+report.When(gates[0].Happened)
		return err
	}
	newest, err := l.lines(ran[:min(len(ran), 1)])
	if len(newest) == 0 || newest[0].Rubric == "" { // it has no page until its grading has begun
		return err
	}
	view.Verdict = &verdict{Status: record.Unmeasured, Title: "A run is going, or was killed"}
	if totals := newest[0].Totals; totals != nil {
		*view.Verdict = runVerdict(newest[0].Run, totals.Counts, false)
	}
	view.Latest, view.LatestName = runLink(newest[0].ID, ""), "Latest run, "+report.When(newest[0].Started)
	return nil
}

func (v *historyView) draw(lines []runLine) {
	known := map[string]bool{}
	for _, line := range lines {
		for name, value := range line.Totals.Metrics {
			known[name] = known[name] || value != nil
		}
	}
	maps.DeleteFunc(known, func(_ string, has bool) bool { return !has })
	v.Metrics = slices.Sorted(maps.Keys(known))
	names := []string{metric.PassRate, metric.Level, metric.CostPerCase}
	for _, name := range v.Metrics {
		if strings.HasSuffix(name, ".f1_macro") || strings.HasSuffix(name, ".mrr") {
			names = append(names, name)
		}
	}
	names, _ = head(slices.DeleteFunc(append(names, metric.Latency), func(name string) bool { return !known[name] }), mainCharts)
	if known[v.Metric] && !slices.Contains(names, v.Metric) {
		names = append(names, v.Metric)
	}
	for _, name := range names {
		v.Charts = append(v.Charts, historyChart(name, lines))
	}
}

func historyChart(name string, lines []runLine) *chart {
	day := "2 Jan"
	if lines[len(lines)-1].Started.Sub(lines[0].Started) < 48*time.Hour {
		day += " 15:04"
	}
	c := &chart{Title: metricTitle(name), From: lines[0].Started.Local().Format(day), To: lines[len(lines)-1].Started.Local().Format(day)}
	write, bands := writerOf(name), map[string][2]float64{}
	if metric.IsRate(name) {
		write = wholePercent
	}
	for _, line := range lines {
		if low, high, known := line.spread(name); known {
			if band, seen := bands[line.system()]; seen {
				low, high = min(low, band[0]), max(high, band[1])
			}
			bands[line.system()] = [2]float64{low, high}
		}
	}
	for _, line := range lines {
		band := bands[line.system()]
		p := point{Value: line.Totals.Metrics[name], Low: band[0], High: band[1], Link: runLink(line.ID, ""), Release: line.Released}
		c.Latest, c.Note = "unknown", ""
		switch counts := line.Totals.Counts; {
		case name == metric.PassRate && line.Samples > 1 && p.Value != nil:
			c.Latest, c.Note = fmt.Sprintf("%s of %s", report.Number(*p.Value*float64(counts.Cases)), grouped(counts.Cases)), "cases pass in a repeat"
		case name == metric.PassRate:
			c.Latest, c.Note = fmt.Sprintf("%s of %s", grouped(counts.Pass), grouped(counts.Cases)), "cases passed"
		case p.Value != nil:
			c.Latest = writerOf(name)(*p.Value)
		}
		p.Title = fmt.Sprintf("%s, %s: %s %s", nameOf(line.Run), report.When(line.Started), c.Latest, c.Note)
		c.Points = append(c.Points, p)
	}
	c.lay(write, metric.IsShare(name))
	return c
}

// system is equal for runs that can differ only by noise.
func (l runLine) system() string {
	return fmt.Sprint(l.Code.Hash, l.Settings, l.Rubric, record.ValueOf(l.Evidence))
}

// spread is the range of a metric within the run: over its repeats, for the pass rate.
func (l runLine) spread(name string) (low, high float64, known bool) {
	value := l.Totals.Metrics[name]
	if value == nil {
		return 0, 0, false
	}
	if repeats := l.Totals.Repeats; name == metric.PassRate && len(repeats) > 1 {
		fewest, most := spreadOf(repeats)
		cases := float64(l.Totals.Counts.Cases)
		return float64(fewest) / cases, float64(most) / cases, true
	}
	return *value, *value, true
}
