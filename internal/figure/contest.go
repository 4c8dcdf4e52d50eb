package figure

import (
	"slices"
	"strconv"
)

// betweenTwoRows tries a figure as the margin between the two rows of a table that has no others: "a 6-point lead",
// "ahead by 12".
func (d *deriver) betweenTwoRows(g sourcedGrid, cell func(*mention) operand) {
	rows := g.filledRows()
	if len(rows) != 2 || !d.isMargin {
		return
	}
	a := d.address(g.grid)
	for column := range int32(len(g.columns)) {
		if first, second := d.comparableAt(g.grid, rows[0], column), d.comparableAt(g.grid, rows[1], column); first != nil && second != nil && a.columns[column].own {
			d.pair(cell(first), cell(second), true)
		}
	}
}

// byHalves tries a figure that is given for a half as the sum of two quarters: the first two or the last two of four
// numbered columns.
func (d *deriver) byHalves(g sourcedGrid, rows []int32, cell func(*mention) operand) {
	if d.find("half") == nil && d.find(stem("halftime")) == nil {
		return
	}
	if filled := g.filledRows(); len(filled) == 2 && d.paired {
		rows = filled
	}
	for column := range int32(len(g.columns)) - 1 {
		if n := g.columns[column].position(); (n == 1 || n == 3) && g.columns[column+1].position() == n+1 {
			for _, row := range rows {
				if first, second := d.comparableAt(g.grid, row, column), d.comparableAt(g.grid, row, column+1); first != nil && second != nil {
					d.run([]operand{cell(first), cell(second)}, true)
				}
			}
		}
	}
}

// filledRows lists the rows that hold amounts, for a small table only.
func (g *grid) filledRows() (rows []int32) {
	for row := 0; row < len(g.rows) && len(g.rows) <= maxOperands; row++ {
		if slices.ContainsFunc(g.rows[row].mentions, (*mention).isAmountCell) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// position is the number that ends a line's name, as in "Q3", or 0.
func (l *line) position() int {
	if len(l.names) == 0 {
		return 0
	}
	n, _ := strconv.Atoi(l.names[0][len(l.names[0])-1].stem)
	return n
}

// isMarginAt finds "a 6-point lead" and "by 12 points".
func isMarginAt(ts tokens, q *Quantity) bool {
	return q.Kind == Number && q.noun != "" && (q.modifies && isOneOf(ts.text(int(q.last)+3), marginWords) || ts.text(int(q.first)-1) == "by")
}

const marginWords = "lead advantage edge deficit gap margin win victory loss defeat"
