package metric

import (
	"maps"
	"math"
	"slices"

	"holdfast/internal/record"
)

// checkMarks is where in a frame one check left a mark, other than a skip.
type checkMarks struct {
	frame      *Frame
	name, kind string
	places     []markPlace
	own        map[string]bool // the metrics that the check itself gave
}

type markPlace struct{ owner, repeat, mark int32 }

func (f *Frame) checkMarks() []*checkMarks {
	var ordered []*checkMarks
	named := map[string]*checkMarks{}
	for _, tally := range f.CheckTallies() {
		check := &checkMarks{frame: f, name: tally.Name, kind: tally.Kind, places: make([]markPlace, 0, tally.Total()), own: map[string]bool{}}
		named[tally.Name], ordered = check, append(ordered, check)
	}
	for i, samples := range f.Samples {
		for repeat, score := range samples {
			for m := range score.Checks {
				mark := &score.Checks[m]
				if mark.Status == record.Skipped {
					continue
				}
				check := named[mark.Name]
				check.places = append(check.places, markPlace{int32(i), int32(repeat), int32(m)})
				for name := range mark.Metrics {
					check.own[name] = true
				}
			}
		}
	}
	return ordered
}

// sources lists the check's pass rate and findings, which it may give itself, and then its other metrics.
func (c *checkMarks) sources() []Source {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(c.own)), func(name string) bool { return name == PassRate || name == Findings })
	var sources []Source
	for _, name := range append([]string{PassRate, Findings}, others...) {
		sources = append(sources, Source{Name: c.name + "." + name, Check: c.name, Column: func() *Column {
			switch {
			case c.own[name]:
				return c.ownColumn(name)
			case name == PassRate:
				return c.column(name, Column{Share: true, Better: Higher}, passOf)
			}
			return c.column(name, Column{Summed: true, Better: Lower}, findingsOf)
		}})
	}
	return sources
}

func (c *checkMarks) column(name string, column Column, read func(*record.Score, *record.CheckMark) (value float64, applies bool)) *Column {
	column.Name, column.Check, column.Cells = c.name+"."+name, c.name, make([]Cell, 0, len(c.places))
	for _, at := range c.places {
		score := c.frame.Samples[at.owner][at.repeat]
		if value, applies := read(score, &score.Checks[at.mark]); applies {
			column.Cells = append(column.Cells, Cell{at.owner, at.repeat, value})
		}
	}
	return &column
}

// ownColumn keeps the samples of which the check saw nothing, so that they do not leave its metrics unnoticed. Every
// sample has a count of defects, unless it could not be taken.
func (c *checkMarks) ownColumn(name string) *Column {
	counts, passingLeaf := c.kind == defectsKind, false
	column := c.column(name, Column{Better: betterOwn(c.kind, name), Summed: counts || name == Findings},
		func(_ *record.Score, mark *record.CheckMark) (float64, bool) {
			if value, given := mark.Metrics[name]; given {
				passingLeaf = passingLeaf || c.kind == diagnoseKind && value == 1 && mark.Status == record.Pass
				return value, true
			}
			return math.NaN(), counts || sawNothing(mark)
		})
	if passingLeaf && column.Better == Lower { // in a tree of the user's own, whose names say nothing
		column.Better = ""
	}
	below := slices.ContainsFunc(column.Cells, func(cell Cell) bool { return cell.Value < 0 })
	inUnit := !below && !counts && !slices.ContainsFunc(column.Cells, func(cell Cell) bool { return cell.Value > 1 })
	column.Share = inUnit && IsShare(name) && c.kind != diagnoseKind
	column.Fraction = inUnit && (IsFraction(name) || c.kind == diagnoseKind || name == "score" && !isUsers(c.kind))
	column.Signed = below || isUsers(c.kind) && !column.Summed
	return column
}

func passOf(score *record.Score, mark *record.CheckMark) (float64, bool) {
	if TargetFailed(score) {
		return 0, true // the system's own fault, so no later measurement could turn it into a pass
	}
	return passValue(mark.Status), true
}

func findingsOf(_ *record.Score, mark *record.CheckMark) (float64, bool) {
	if sawNothing(mark) {
		return math.NaN(), true
	}
	return float64(mark.Findings), true
}

func sawNothing(mark *record.CheckMark) bool {
	return mark.Status == record.Unmeasured && mark.Seen == 0
}
