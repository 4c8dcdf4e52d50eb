package document

import (
	"slices"

	"holdfast/internal/table"
)

func readCSV(name, text string) (*Document, error) {
	lines, err := table.Cells(name, text)
	if err != nil {
		return nil, err
	}
	rows := make([][]Cell, len(lines))
	for r, line := range lines {
		rows[r] = make([]Cell, len(line))
		for c, text := range line {
			rows[r][c].Text = tidy(text)
		}
	}
	out := newWriter(CSV)
	out.sheet(rows)
	return out.done(), nil
}

// sheet writes rows as people lay them out: titles above a table become paragraphs, and a new header after a blank
// row starts a new table.
func (w *writer) sheet(rows [][]Cell) {
	var open [][]Cell
	hasAmounts, afterBlank := false, false
	endTable := func() {
		w.table(&Table{Rows: withoutEmptyColumns(open)})
		open, hasAmounts = nil, false
	}
	for r, row := range rows {
		filled := filledCells(row)
		if len(filled) == 0 {
			afterBlank = true
			continue
		}
		if afterBlank && hasAmounts && startsTable(rows[r:]) {
			endTable()
		}
		if afterBlank = false; open == nil && len(filled) == 1 {
			w.paragraph(Block{Passage: filled[0].Passage})
			continue
		}
		open, hasAmounts = append(open, row), hasAmounts || holdsAmounts(row)
	}
	endTable()
}

// startsTable reports whether rows begin with a header, after any titles, or are only closing notes.
func startsTable(rows [][]Cell) bool {
	for _, row := range rows[:min(len(rows), maxHeaderRows)] {
		if len(filledCells(row)) > 1 {
			return !holdsAmounts(row)
		}
	}
	return true
}

func filledCells(row []Cell) []Cell {
	var filled []Cell
	for _, cell := range row {
		if cell.Text != "" && !cell.Merged {
			if filled = append(filled, cell); len(filled) == 2 {
				break
			}
		}
	}
	return filled
}

// withoutEmptyColumns drops the margins and spacers of a sheet.
func withoutEmptyColumns(rows [][]Cell) [][]Cell {
	var used []bool
	for _, row := range rows {
		used = append(used, make([]bool, max(0, len(row)-len(used)))...)
		for c := range row {
			used[c] = used[c] || row[c].Text != ""
		}
	}
	if !slices.Contains(used, false) {
		return rows
	}
	for r, row := range rows {
		kept := row[:0]
		for c := range row {
			if used[c] {
				kept = append(kept, row[c])
			}
		}
		rows[r] = kept
	}
	return rows
}
