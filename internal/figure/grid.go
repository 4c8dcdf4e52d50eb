package figure

import (
	"math"
	"slices"
)

// grid is a table, or the fields of a JSON document as a table of one column.
type grid struct {
	rows, columns []line
	caption       line
	rowsWith      map[string][]int32 // by the stems of their names
	columnsWith   map[string][]int32
	declared      implied
	lists         map[string]int // of fields: how many items the lists have, by the stems of their keys
}

// line is a row or a column.
type line struct {
	names      [][]term // one for each cell that labels it
	group      []term   // the heading of the rows that it stands among
	periods    []period
	days       weekdays
	cues       cue
	implied    implied
	unlabelled bool
	isRate     bool       // its label says "per"
	mentions   []*mention // of a row: those in its cells
}

// nameLength is the most tokens that a label has. A longer cell is prose.
const nameLength = 32

// addName takes a cell's text as a label of the line.
func (l *line) addName(ts tokens, quantities []Quantity) {
	if len(ts) == 0 || len(ts) > nameLength {
		return
	}
	s, _ := readSentence(ts, 0, len(ts), quantities)
	name := slices.DeleteFunc(s.terms, func(t term) bool {
		return words().scales[ts[t.at].text] > 0 && !ts[t.at].capital || words().currencies[t.stem] != ""
	})
	if len(name) > 1 && len(l.names) == 1 && hasStem(l.names[0][1:], name[0].stem) && len(name[0].stem) <= 2 {
		name = name[1:] // its number, which is a name already
	}
	for i := len(name) - 1; i > 0; i-- {
		if hasStem(name[:i], name[i].stem) {
			name = slices.Delete(name, i, i+1)
		}
	}
	if len(name) > 0 {
		l.names = append(l.names, name)
	}
	for _, p := range s.periods {
		l.periods = append(l.periods, p.period)
	}
	for _, run := range dayRuns(ts, 0, len(ts)) {
		l.days |= run.days
	}
	l.isRate = l.isRate || slices.ContainsFunc(ts, func(t token) bool { return t.text == "per" })
	l.cues, l.implied = l.cues|s.cues, l.implied.or(impliedBy(ts, true))
}

// number lets "2 Refurbish" under the heading "Option" be called "Option 2", and makes a label of the 2.
func (l *line) number(ts tokens, quantities []Quantity, column *line) {
	if len(ts) == 0 || len(column.names) != 1 || len(column.names[0]) != 1 || len(ts[0].text) > 2 {
		return
	}
	title := ts.at(1).capital || ts.at(1).kind == markToken && ts.at(2).capital
	isLetter := ts[0].capital && len(ts[0].text) == 1 && (title || len(ts) == 1)
	if isNumber := len(quantities) > 0 && quantities[0].last == 0 && quantities[0].Kind == Number && title; isNumber {
		quantities[0].label = true
	} else if !isLetter {
		return
	}
	l.names = append(l.names, []term{column.names[0][0], {stem: ts[0].text}})
}

func (l *line) isTotal() bool {
	return len(l.names) > 0 && slices.ContainsFunc(l.names[0][:min(2, len(l.names[0]))], func(t term) bool { return words().cues[t.stem].has(summing) })
}

func (l *line) mayHoldUnits() bool {
	return len(l.names) == 0 || slices.ContainsFunc(l.names[0], func(t term) bool { return isOneOf(t.stem, "unit uom measur currency ccy") })
}

func (l *line) nameFrom(text string) {
	text = splitCamel(text)
	ts := tokenize(text, nil)
	l.addName(ts, slices.DeleteFunc(scan(text, ts, false), func(q Quantity) bool { return q.implicit }))
}

// weigh indexes the names of the rows and columns.
func (g *grid) weigh() {
	index := func(lines []line) map[string][]int32 {
		with := map[string][]int32{}
		for i := range lines {
			for _, name := range lines[i].names {
				for _, t := range name {
					if list := with[t.stem]; len(list) == 0 || list[len(list)-1] != int32(i) {
						with[t.stem] = append(list, int32(i))
					}
				}
			}
		}
		return with
	}
	for i := range g.rows {
		// Accounts leave the label of a total blank.
		if row := &g.rows[i]; len(row.names)+len(row.periods) == 0 && i > 1 && len(g.rows[i-1].names) > 0 && len(row.mentions) > 0 {
			row.unlabelled = true
			if row.nameFrom("total"); len(row.group) > 0 {
				row.names = append(row.names, row.group)
			}
		}
	}
	g.rowsWith, g.columnsWith = index(g.rows), index(g.columns)
}

// rarity is how well a stem that some lines share tells them apart.
func rarity(sharing []int32) float64 { return 1 / math.Sqrt(float64(max(1, len(sharing)))) }

// at lists the values in one cell.
func (g *grid) at(row, column int32) []*mention {
	mentions := g.rows[row].mentions
	first, _ := slices.BinarySearchFunc(mentions, column, func(m *mention, column int32) int { return int(m.column - column) })
	end := first
	for end < len(mentions) && mentions[end].column == column {
		end++
	}
	return mentions[first:end]
}
