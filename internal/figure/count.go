package figure

import (
	"cmp"
	"slices"
	"strconv"
)

// countRows tries a count as the number of rows or items of such things, or of the days that a timetable lists.
func (d *deriver) countRows(g sourcedGrid) {
	var first *mention
	var days, shut weekdays
	rows := 0
	for i := range g.rows[:min(len(g.rows), maxRun+1)] {
		if l := &g.rows[i]; len(l.mentions) > 0 && !l.isTotal() {
			first, days, rows = cmp.Or(first, l.mentions[0]), days|l.days, rows+1
			if len(l.mentions) == 2 && l.mentions[0].Value == l.mentions[1].Value {
				shut |= l.days // or open all day: "0:00-0:00" is used for both
			}
		}
	}
	what := " rows"
	labels := slices.Concat(slices.Concat(g.caption.names...), slices.Concat(g.columns[0].names...))
	ofSuch := hasStem(labels, d.noun) || d.noun != "" && hasStem(labels, d.wordAfterNoun())
	for _, t := range d.about {
		if items := g.lists[t.stem]; items > 0 && d.noun != "" && d.Kind == Number && t.weight == inOwnClause && first != nil {
			rows, what, ofSuch = items, " items listed", true
		}
	}
	if periods := g.periods(); d.Unit == "year" && d.isDefinite && periods > 1 {
		rows, what, ofSuch = periods, " years listed", first != nil
	}
	if d.Unit == "day" && days != 0 {
		if rows, what, ofSuch = days.count(), " days listed", true; d.Value.Float() < float64(rows) {
			rows = (days &^ shut).count()
		}
	}
	if d.found == nil && ofSuch && rows > 0 && rows <= maxRun && d.Value.compare(Decimal{Digits: int64(rows)}) == 0 {
		d.found = &derivation{strconv.Itoa(rows) + what, []operand{{first, []fact{{first, g.source}}}}}
	}
}

// wordAfterNoun is the "reviews" of "3 customer reviews".
func (m *mention) wordAfterNoun() string {
	if m.sentence != nil {
		for _, t := range m.sentence.termsAround(m.last, 2) {
			if t.at == m.last+2 {
				return t.stem
			}
		}
	}
	return ""
}

// periods counts the different periods that head a table's columns.
func (g *grid) periods() int {
	seen := map[period]bool{}
	for i := range g.columns {
		for _, p := range g.columns[i].periods {
			seen[p] = true
		}
	}
	return len(seen)
}
