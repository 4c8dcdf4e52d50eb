package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/production"
	"holdfast/internal/record"
)

// Intake prints what became of an export's rows.
func Intake(p *Printer, in *engine.Intake) {
	line := fmt.Sprintf("Read %s: %d new, %d updated, %d unchanged", record.Count(in.Rows, "row"), in.Added, in.Updated, in.Unchanged)
	if in.Skipped > 0 {
		line += fmt.Sprintf(", %d skipped", in.Skipped)
	}
	p.Linef("%s", line)
	for _, fault := range in.Faults {
		p.Linef("  %s %s", p.Doubtful("skipped"), fault)
	}
	p.More(in.Skipped, len(in.Faults), "mend the rows, and add the file again")
	p.Warnings(in.Warnings)
	p.Next("holdfast production")
}

// Trend prints the last few weeks of production, and then the alarms.
func Trend(p *Printer, t *production.Trend, last int) {
	if len(t.Weeks) == 0 {
		p.Linef("%s", engine.ErrNoItems)
		return
	}
	view := trendView{p, t, t.Weeks[max(0, len(t.Weeks)-last):]}
	view.outcomes()
	if hidden := len(t.Weeks) - len(view.weeks); hidden > 0 {
		p.Linef("%s", p.Dim(fmt.Sprintf("… and %s: use --weeks %d", record.Count(hidden, "earlier week"), len(t.Weeks))))
	}
	view.laterReleases()
	view.routes()
	view.grades()
	view.verdict()
}

type trendView struct {
	*Printer
	trend *production.Trend
	weeks []production.Week
}

// cell is a count with its share, marked when it is part of a rise.
func (v trendView) cell(w production.Week, name string, rates func(production.Week) map[string]production.Rate) Styled {
	rate, measured := rates(w)[name]
	if !measured {
		return "–"
	}
	digits := 1
	for _, other := range v.weeks {
		digits = max(digits, len(fmt.Sprint(rates(other)[name].Count)))
	}
	text := fmt.Sprintf("%*d", digits, rate.Count)
	if rate.Of >= 100 {
		text += fmt.Sprintf(" %5.1f%% (%.1f–%.1f)", 100*rate.Rate, 100*rate.Interval[0], 100*rate.Interval[1])
	} else {
		text += fmt.Sprintf("  of %d", rate.Of)
	}
	if slices.ContainsFunc(v.trend.Alarms, func(a production.Alarm) bool { return a.Rate == name && w.Week >= a.Since }) {
		return v.Bad(text + " ▲")
	}
	return Styled(text)
}

func ratesOf(w production.Week) map[string]production.Rate  { return w.Rates }
func errorsOf(w production.Week) map[string]production.Rate { return w.Errors }

func (v trendView) outcomes() {
	var rows [][]any
	for _, w := range v.weeks {
		row := []any{w.Week, w.Items}
		for _, name := range production.Outcomes {
			row = append(row, v.cell(w, name, ratesOf))
		}
		if len(w.Releases) > 0 {
			row = append(row, "◆ "+Some(w.Releases, 1))
		}
		rows = append(rows, row)
	}
	v.wide([]string{"week", "items", "overrides", "escalations", "complaints", "release"}, rows)
}

// wide prints a table that is never narrowed, since a figure that is cut short misleads.
func (v trendView) wide(header []string, rows [][]any) {
	defer func(width int) { v.Width = width }(v.Width)
	v.Width = 1000
	v.Table("", header, rows)
}

func (v trendView) laterReleases() {
	end := v.weeks[len(v.weeks)-1].End()
	for _, release := range v.trend.Releases {
		if !release.Time.Before(end) {
			v.Linef("◆ release %s was accepted after these weeks, on %s", release.Run, When(release.Time))
		}
	}
}

func (v trendView) routes() {
	var rows [][]any
	for _, w := range v.weeks {
		rows = append(rows, []any{w.Week, w.Routed, v.cell(w, production.Clarify, ratesOf), v.cell(w, production.Fallback, ratesOf)})
	}
	if slices.ContainsFunc(v.weeks, func(w production.Week) bool {
		return w.Rates[production.Clarify].Count+w.Rates[production.Fallback].Count > 0
	}) {
		v.Heading("Routes")
		v.wide([]string{"week", "routed", "clarify", "fallback"}, rows)
	}
}

func (v trendView) grades() {
	const typesShown = 3
	types := v.trend.ErrorTypes[:min(typesShown, len(v.trend.ErrorTypes))]
	var rows [][]any
	for _, w := range v.weeks {
		if w.Graded == 0 {
			continue
		}
		row := []any{w.Week, w.Graded, w.Unmeasured, v.cell(w, production.Failed, ratesOf)}
		for _, name := range types {
			row = append(row, v.cell(w, name, errorsOf))
		}
		rows = append(rows, row)
	}
	if rows != nil {
		v.Heading("Graded sample, by type of error")
		v.wide(append([]string{"week", "graded", "unmeasured", "failed"}, types...), rows)
		v.More(len(v.trend.ErrorTypes), len(types), "use --format json")
	}
}

func (v trendView) verdict() {
	v.Gap()
	var blindSpot string
	for _, alarm := range v.trend.Alarms {
		rose, figures, _ := strings.Cut(alarm.Headline(), ": ")
		v.Linef("%s %s", v.Bad("▲ warning:"), rose)
		v.Linef("  %s", figures)
		if len(alarm.Releases) > 0 {
			v.Linef("  accepted around or after its start: %s", Some(alarm.Releases, 5))
		}
		blindSpot = cmp.Or(blindSpot, alarm.BlindSpot())
	}
	if blindSpot != "" {
		v.Gap()
		v.Linef("%s", v.Bold(v.Bad(blindSpot)))
		v.Next("holdfast cases lint, to see which failures no case resembles")
	}
	switch {
	case len(v.trend.Alarms) > 0:
	case len(v.trend.Warnings) > 0:
		v.Warnings(v.trend.Warnings)
	case len(v.trend.Weeks) == 1:
		v.Linef("One week has nothing to be compared with yet.")
	default:
		v.Linef("%s Every rate is within chance of its earlier weeks, or below. Brackets hold 95%% intervals.", v.Mark(record.Pass))
	}
}

// Grading prints what the checks found in a sample of production.
func Grading(p *Printer, g *production.Grading) {
	if g.Sampled == 0 {
		p.Linef("Every item with an output has been graded by these checks already.")
	} else {
		p.Linef("Graded %s by %s: %d pass, %v fail, %v unmeasured", record.Count(g.Graded, "item"), Some(g.Checks, 6),
			g.Pass, count(p, record.Fail, g.Fail), count(p, record.Unmeasured, g.Unmeasured))
	}
	if g.Cost == nil || *g.Cost > 0 {
		p.Linef("Cost of the judges: %s", Cost(g.Cost))
	}
	if g.Stopped != "" {
		p.Linef("%s after %d of %d: %s", p.Doubtful("Stopped"), g.Graded, g.Sampled, g.Stopped)
	}
	for _, check := range g.LeftOut {
		p.Linef("%s", p.Dim("Left out: "+check.Check+", which needs "+check.Needs))
	}
	var rows [][]any
	for _, name := range slices.SortedFunc(maps.Keys(g.Errors), func(a, b string) int { return 2*(g.Errors[b]-g.Errors[a]) + strings.Compare(a, b) }) {
		rows = append(rows, []any{name, g.Errors[name]})
	}
	if rows != nil {
		p.Gap()
		p.Table("  ", []string{"error type", "items"}, rows)
	}
	const itemsShown = 10
	rows = nil
	for _, item := range g.Items[:min(itemsShown, len(g.Items))] {
		rows = append(rows, []any{p.Mark(item.Status), item.Item, item.Reason})
	}
	p.Gap()
	p.Table("  ", nil, rows)
	p.More(len(g.Items), itemsShown, "use --format json")
	p.Warnings(g.Warnings)
	p.Next("holdfast production")
}
