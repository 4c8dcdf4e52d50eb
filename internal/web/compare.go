package web

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"holdfast/internal/compare"
	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/stats"
)

const (
	movesOnPage   = 20
	movesDiffed   = 4
	casesForAsked = 5 // in which a changed prompt is looked for
	namesOffered  = 40
	repeatsDrawn  = 24 // of each side
)

type compareView struct {
	*engine.Comparison
	Verdict   verdict
	Scope     string
	Reasons   []string
	Advice    string
	Spread    *chart
	Split     float64 // where B's columns begin
	Intervals []interval
	Tables    []metricTable
	Asked     *caseDiff // a case whose requests differ
	Diffs     []*caseDiff
	Moves     []compare.Move
	Pager     pager

	sides [2][]*run
}

// interval is a range drawn about zero, which is in the middle.
type interval struct {
	Name, Text    string
	Low, High, At float64
}

type metricTable struct {
	Title string
	Rows  []metricLine
}

type metricLine struct {
	Name, A, B, Change, P, Reading string
	Status                         record.Status
	Interval                       *interval
}

// comparePicker is the form above a comparison.
type comparePicker struct {
	A, B    string
	Names   []string
	Problem string
	Shown   *compareView
}

func (v *Viewer) comparePage(r *http.Request) (*page, error) {
	l, err := v.library()
	if err != nil {
		return nil, err
	}
	switch ticked := r.URL.Query()["run"]; {
	case len(ticked) > 2:
		return &page{redirect: link("/matrix?" + r.URL.Query().Encode())}, nil
	case len(ticked) == 2:
		return &page{redirect: address("/compare", "a", ticked[1], "b", ticked[0])}, nil
	case len(ticked) == 1:
		return &page{redirect: address("/compare", "b", ticked[0])}, nil
	}
	picker := l.picker(strings.TrimSpace(r.FormValue("a")), strings.TrimSpace(r.FormValue("b")))
	p := &page{Title: "Compare", Section: "compare", template: "compare", data: picker}
	if picker.A == "" || picker.B == "" {
		return p, nil
	}
	shared, err := l.compare(picker.A, picker.B, cmp.Or(r.FormValue("metric"), metric.PassRate))
	if err != nil {
		picker.Problem = err.Error()
		return p, nil
	}
	view := *shared
	view.Moves, view.Pager = paged(r, view.Moved, movesOnPage)
	picker.Shown, p.Title = &view, picker.A+" → "+picker.B
	return p, nil
}

// picker fills in what the address leaves out: B is the last whole run, and A the whole run before it.
func (l *library) picker(a, b string) *comparePicker {
	p := &comparePicker{A: a, B: b}
	if l.baselineStamp() != "" {
		p.Names = append(p.Names, engine.BaselineName)
	}
	var later *record.Run // B, once the list has come to it
	for _, listed := range l.ran() {
		own := listed.Run
		if name := nameOf(own); len(p.Names) < namesOffered && !slices.Contains(p.Names, name) {
			p.Names = append(p.Names, name)
		}
		switch {
		case later == nil && (p.B == own.ID || p.B == own.Label && p.B != "" || p.B == "" && isWhole(own)):
			later, p.B = own, cmp.Or(p.B, nameOf(own))
		case later != nil && p.A == "" && isWhole(own) && nameOf(own) != p.B:
			p.A = nameOf(own)
		}
	}
	if p.A == "" && len(p.Names) > 1 && p.Names[0] == engine.BaselineName {
		p.A = engine.BaselineName
	}
	return p
}

// compare keeps a comparison until any run is added or graded, since a label may then stand for other runs.
func (l *library) compare(a, b, primary string) (*compareView, error) {
	version := []byte(l.baselineStamp())
	for _, listed := range l.listed {
		version = append(append(append(version, listed.Run.ID...), listed.Rubric...), listed.Summary...)
	}
	return l.comparisons.get(fmt.Sprintf("%q %q %q", a, b, primary), record.Hash(version), func() (*compareView, error) {
		opened := map[*engine.Graded]*run{}
		c, err := l.engine.CompareStored(a, b, engine.CompareOptions{Metric: primary}, func(described *record.Run, rubric string) (*engine.Graded, error) {
			if l.store == nil { // the baseline has only now been copied in
				_ = l.read()
			}
			read, err := l.open(described, rubric)
			if err != nil {
				return nil, err
			}
			opened[read.Graded] = read
			return read.Graded, nil
		})
		if err != nil {
			return nil, err
		}
		return newCompareView(c, func(graded *engine.Graded) *run { return opened[graded] })
	})
}

func newCompareView(c *engine.Comparison, runOf func(*engine.Graded) *run) (*compareView, error) {
	view := &compareView{Comparison: c, Verdict: compareVerdict(c.Result), Scope: report.CompareScope(c.Result), Reasons: report.CompareReasons(c), Advice: report.CompareAdvice(c)}
	if strings.HasPrefix(view.Advice, "holdfast show") {
		view.Advice = "" // the page shows it
	} else if strings.HasPrefix(view.Advice, "holdfast") {
		view.Advice = "`" + view.Advice + "`"
	}
	for side, all := range c.Graded {
		for _, graded := range all {
			view.sides[side] = append(view.sides[side], runOf(graded))
		}
	}
	view.drawSpread()
	view.drawIntervals()
	view.tabulate("Metric", report.ShownMetrics(c.Result))
	for _, by := range []struct {
		title  string
		groups []compare.Group
	}{{"Bucket", c.Buckets}, {"Tag", c.Tags}} {
		if len(by.groups) > 1 {
			view.tabulate(by.title, by.groups)
		}
	}
	return view, view.diff()
}

func compareVerdict(r *compare.Result) verdict {
	v := verdict{Status: r.Verdict.Status(), Lines: []string{report.CompareHeadline(r) + "."}}
	v.Title = map[compare.Verdict]string{
		compare.Improved: "Improved, beyond noise", compare.Regressed: "Regressed, beyond noise", compare.Changed: "Changed, beyond noise",
		compare.Vetoed: "Vetoed: a safeguard got worse", compare.Unmeasured: "Not measured well enough to say", compare.WithinNoise: "Within noise",
	}[r.Verdict]
	if r.Verdict == compare.WithinNoise || r.Verdict == compare.Changed {
		v.Status = ""
	}
	if r.Verdict == compare.WithinNoise && r.Direction != compare.Flat {
		v.Title += map[bool]string{true: ", but strongly ", false: ", leaning "}[r.Primary().Strong] + r.Direction
	}
	v.Lines[0] = sentence(strings.Replace(v.Lines[0], r.Metric, metricTitle(r.Metric), 1))
	return v
}

// drawSpread gives each repeat of the suite a column, over the range that A's identical repeats cover.
func (v *compareView) drawSpread() {
	m := v.Primary()
	if len(m.TotalsA) == 0 || len(m.TotalsB) == 0 {
		return
	}
	unit := report.UnitOf(m)
	write := func(value float64) string { return unit.Value(&value) }
	v.Spread = &chart{Title: metricTitle(m.Name)}
	for side, totals := range [][]float64{m.TotalsA, m.TotalsB} {
		v.Split = float64(len(v.Spread.Points))
		for _, total := range totals[:min(len(totals), repeatsDrawn)] {
			v.Spread.Points = append(v.Spread.Points, point{Value: &total, Low: slices.Min(m.TotalsA), High: slices.Max(m.TotalsA), Title: write(total), Marked: side == 1})
		}
	}
	v.Split /= float64(len(v.Spread.Points))
	v.Spread.lay(write, m.Share)
	v.Spread.Dense = len(v.Spread.Points) > 10
}

func (v *compareView) drawIntervals() {
	m, reach := v.Primary(), 0.0
	ranges := []*stats.Interval{m.OnTheseCases, m.AcrossCases}
	for _, known := range ranges {
		reach = max(reach, reachOf(known))
	}
	for i, name := range []string{"On these cases", "On other cases like these"} {
		if drawn := intervalOf(m, ranges[i], reach); drawn != nil {
			drawn.Name = name
			v.Intervals = append(v.Intervals, *drawn)
		}
	}
	for i, line := range v.Reasons {
		if _, rest, _ := strings.Cut(line, ", so "); strings.HasPrefix(line, "On ") { // the drawing has the figures
			v.Reasons[i] = sentence(strings.NewReplacer("there", "on other cases", "to them", "to other cases").Replace(rest))
		}
	}
	v.Reasons = slices.DeleteFunc(v.Reasons, func(line string) bool { return line == "" })
}

func reachOf(bounds *stats.Interval) float64 {
	if bounds == nil {
		return 0
	}
	return max(math.Abs(bounds[0]), math.Abs(bounds[1]))
}

func intervalOf(m *compare.Metric, bounds *stats.Interval, reach float64) *interval {
	if bounds == nil || m.Difference == nil || reach == 0 {
		return nil
	}
	place := func(value float64) float64 { return 0.5 + 0.46*max(-1, min(1, value/reach)) }
	return &interval{Text: report.UnitOf(m).Interval(bounds), Low: place(bounds[0]), High: place(bounds[1]), At: place(*m.Difference)}
}

func (v *compareView) tabulate(title string, groups []compare.Group) {
	table := metricTable{Title: title}
	for _, group := range groups[:min(len(groups), notesShown)] {
		m, unit := group.Metric, report.UnitOf(group.Metric)
		line := metricLine{
			Name: group.Name, A: unit.Value(m.A), B: unit.Value(m.B), Change: unit.Change(m.Difference), P: report.PValue(m.Adjusted),
			Reading: report.MetricVerdict(m), Interval: intervalOf(m, m.OnTheseCases, reachOf(m.OnTheseCases)),
		}
		if m.Verdict != compare.WithinNoise && m.Verdict != compare.Changed && m.Verdict != "" {
			line.Status = m.Verdict.Status()
		}
		if title == "Metric" {
			line.Name = metricTitle(line.Name)
		}
		table.Rows = append(table.Rows, line)
	}
	v.Tables = append(v.Tables, table)
}

// diff reads the cases that moved most, from both ends of the list, and finds one that shows how the prompt changed.
func (v *compareView) diff() error {
	moves := v.Moved
	if len(moves) > movesDiffed {
		moves = slices.Concat(moves[:movesDiffed-1], moves[len(moves)-1:])
	}
	for _, move := range moves {
		d, err := diffCase(v.sides, move.Case)
		if err != nil {
			return err
		}
		if v.Diffs = append(v.Diffs, d); v.Asked == nil && d.reworded() {
			v.Asked = d
		}
	}
	for i := 0; v.Asked == nil && i < min(len(v.Shared), casesForAsked); i++ {
		d, err := diffCase(v.sides, v.Shared[i].ID)
		if err != nil {
			return err
		}
		if d.reworded() {
			v.Asked = d
		}
	}
	if len(v.Differs) == 0 { // then requests differ only by what the model answered before
		v.Asked = nil
	}
	return nil
}

// Values writes a case's result on both sides.
func (v *compareView) Values(move compare.Move) string {
	a, b := report.MoveValues(v.Result, move)
	return a + " → " + b
}

// Changes leads to all that differs in one case.
func (v *compareView) Changes(caseID string) link {
	var ids [2]string
	for side, picked := range pickSamples(v.sides, caseID) {
		ids[side] = cmp.Or(picked.run, v.sides[side][0]).Run.ID
	}
	return address("/changes", "a", ids[0], "b", ids[1], "id", caseID)
}

// Parts lists what the checks say moved.
func (v *compareView) Parts() []record.Section { return titled(v.Sections) }

// MetricNames lists those that can give the verdict.
func (v *compareView) MetricNames() []string {
	names := []string{metric.PassRate}
	for _, m := range v.Metrics {
		if m.Verdict != "" && m.Name != metric.PassRate {
			names = append(names, m.Name)
		}
	}
	return names
}
