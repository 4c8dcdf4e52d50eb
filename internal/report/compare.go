package report

import (
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/compare"
	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
)

const movesShown = 10

// Comparison prints the evidence of a comparison, and ends with its verdict.
func Comparison(p *Printer, c *engine.Comparison) {
	comparisonEvidence(p, c.Result)
	if next := CompareAdvice(c); next != "" {
		p.Next("%s", next)
	}
	p.Gap()
	p.Linef("%s %s  %s", verdictMark(p, c.Verdict), p.Bold(CompareVerdict(c.Result)), CompareHeadline(c.Result))
	for _, line := range CompareReasons(c) {
		p.Linef("  %s", line)
	}
}

func comparisonEvidence(p *Printer, r *compare.Result) {
	p.Linef("%s  %s", p.Bold(fmt.Sprintf("%s → %s", r.A.Name, r.B.Name)), p.Dim(CompareScope(r)))
	p.Heading("What differs")
	if len(r.Differences) == 0 {
		p.Linef("  nothing that holdfast can see: the same code and settings")
	}
	for _, difference := range r.Differences {
		p.Linef("  %-8s  %s", difference.Kind, difference.Detail)
	}
	band(p, r)
	p.Gap()
	metricTable(p, r, "metric", ShownMetrics(r))
	for _, by := range []struct {
		title  string
		groups []compare.Group
	}{{"bucket", r.Buckets}, {"tag", r.Tags}} {
		if len(by.groups) > 1 || len(by.groups) == 1 && by.groups[0].Metric.Cases < r.Cases {
			p.Gap()
			metricTable(p, r, r.Metric+" by "+by.title, by.groups)
		}
	}
	moves(p, r, "Cases that moved", r.Moved)
	moves(p, r, "Safeguard cases that got worse", r.Vetoes)
	for _, section := range r.Sections {
		p.Section(section)
	}
	p.Warnings(r.Warnings)
}

// ShownMetrics leaves out metrics that are zero or unknown on both sides, and counts of findings that only repeat their check's failures.
func ShownMetrics(r *compare.Result) (shown []compare.Group) {
	rates := map[string]*compare.Metric{}
	for _, m := range r.Metrics {
		rates[m.Name] = m
	}
	isSet := func(value *float64) bool { return value != nil && *value != 0 }
	repeats := func(count, rate *float64, cases int) bool {
		return count != nil && rate != nil && (*count == 0 || Number(*count) == Number((1-*rate)*float64(cases)))
	}
	for i, m := range r.Metrics {
		rate := rates[strings.TrimSuffix(m.Name, metric.Findings)+metric.PassRate]
		if i == 0 || (isSet(m.A) || isSet(m.B) || metric.IsRate(m.Name)) && (rate == nil || !repeats(m.A, rate.A, rate.Cases) || !repeats(m.B, rate.B, rate.Cases)) {
			shown = append(shown, compare.Group{Name: m.Name, Metric: m})
		}
	}
	return shown
}

func metricTable(p *Printer, r *compare.Result, title string, all []compare.Group) {
	total := len(all)
	if total > listed {
		all = slices.Clone(all)
		slices.SortStableFunc(all[1:], func(a, b compare.Group) int { return interest(b.Metric) - interest(a.Metric) })
	}
	var rows [][]any
	for _, row := range all[:min(total, listed)] {
		m, unit := row.Metric, UnitOf(row.Metric)
		rows = append(rows, []any{row.Name, unit.Value(m.A), unit.Value(m.B), unit.Change(m.Difference), PValue(m.Adjusted), styledVerdict(p, m)})
	}
	p.Table("  ", []string{title, sideTitle(r.A), sideTitle(r.B), "change", "p", ""}, rows)
	p.More(total, listed, "use --format json")
}

func sideTitle(side compare.Side) string { return record.Clip(side.Name, 16) }

// interest ranks results over directions, and directions over what stayed the same.
func interest(m *compare.Metric) int {
	switch {
	case m.Verdict != compare.WithinNoise && m.Verdict != "":
		return 2
	case m.Direction != compare.Flat:
		return 1
	}
	return 0
}

func styledVerdict(p *Printer, m *compare.Metric) Styled {
	switch reading := MetricVerdict(m); {
	case m.Verdict == compare.WithinNoise && !m.Strong:
		return p.Dim(reading)
	case m.Verdict == compare.WithinNoise || m.Verdict == compare.Changed:
		return p.Bold(reading)
	default:
		return p.As(m.Verdict.Status(), reading)
	}
}

func verdictMark(p *Printer, verdict compare.Verdict) Styled {
	if verdict == compare.WithinNoise || verdict == compare.Changed {
		return p.Bold("~")
	}
	return p.Mark(verdict.Status())
}

// moves lists cases worst first. A long list shows both of its ends.
func moves(p *Printer, r *compare.Result, title string, all []compare.Move) {
	if len(all) == 0 {
		return
	}
	counts := map[string]int{}
	for _, move := range all {
		counts[move.Direction]++
	}
	var tally []string
	for _, direction := range []string{compare.Worse, compare.Better, compare.Down, compare.Up} {
		if counts[direction] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[direction], direction))
		}
	}
	p.Heading("%s: %s", title, strings.Join(tally, ", "))
	shown := all
	if len(all) > movesShown {
		shown = slices.Concat(all[:movesShown/2], all[len(all)-movesShown/2:])
	}
	var rows [][]any
	for _, move := range shown {
		mark := map[string]Styled{compare.Worse: p.Bad("worse"), compare.Better: p.Good("better")}[move.Direction]
		from, to := MoveValues(r, move)
		rows = append(rows, []any{move.Case, from + " → " + to, mark, p.Dim(move.Expectation)})
	}
	p.Table("  ", nil, rows)
	p.More(len(all), movesShown, "use --format json")
}
