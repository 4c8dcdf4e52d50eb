package table

import (
	"math"
	"strconv"
	"strings"
)

// count keeps what a row of totals can be recognised by.
func (c *column) count(text string) {
	if text == "" {
		return
	}
	if c.filled++; c.kind == numberColumn {
		number, _ := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		c.sum += number
	}
}

// totalLabel finds the column in which a line that otherwise holds only numbers starts with "Total". It is -1 for none.
func (g *grid) totalLabel(l line) int {
	label := -1
	for i := range g.columns {
		switch text := strings.TrimSpace(l.cell(g.columns[i].index)); {
		case text == "", label >= 0 && isNumber(text):
		case label < 0 && isTotalWord(text):
			label = i
		default:
			return -1
		}
	}
	return label
}

func isTotalWord(text string) bool {
	for _, word := range [...]string{"total", "totals", "grand total", "sum"} {
		if strings.EqualFold(strings.TrimSuffix(text, ":"), word) {
			return true
		}
	}
	return false
}

// total recognises a spreadsheet's row of totals, which adds up the rows above it and lacks a cell that they all have.
// With only one of those signs it could be data, so the user must say.
func (g *grid) total(l line) (bool, error) {
	if g.rows < 2 || g.totalLabel(l) < 0 {
		return false, nil
	}
	var addsUp, lacks bool
	for i := range g.columns {
		c := &g.columns[i]
		text, _ := g.withDecimalPoint(c, l.cell(c.index))
		number, err := ParseNumber(text, ".")
		addsUp = addsUp || err == nil && c.sum != 0 && math.Abs(number-c.sum) <= 0.005+1e-9*math.Abs(c.sum)
		lacks = lacks || isEmpty(text) && c.filled == g.rows
	}
	if addsUp != lacks {
		return false, g.fault(l.number, "this looks like a row of totals: remove it or, if it is data, start it with another word")
	}
	return addsUp, nil
}
