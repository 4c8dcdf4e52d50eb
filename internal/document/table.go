package document

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Table is a grid of cells. Every row has the same length.
type Table struct {
	Number     int    // from 1
	Caption    string // a caption or short lead-in just above it, a sheet's name, or a JSONPath
	HeaderRows int    // how many of Rows name the columns
	Rows       [][]Cell

	starts []int // where each row starts in Document.Text
}

// Cell is one cell of a table.
type Cell struct {
	Passage
	// Merged marks a position that another cell covers. It repeats that cell's passage: read its figures only once.
	Merged bool
	Ref    string // "C5" in a workbook; the JSONPath in JSON
	Exact  string // a workbook's stored value, when the cell shows it rounded or formatted: 0.0617 for "6.2%", 2027-04-06 for "6/4/27"
	Source Span   // where it stands in a Word file's own markup

	continuesAbove bool // when Merged: it is covered from above, and not from the left
}

// ColumnName joins what the header rows say of a column.
func (t *Table) ColumnName(column int) string {
	var parts []string
	for _, row := range t.Rows[:t.HeaderRows] {
		if text := row[column].Text; text != "" && !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, " ")
}

// RowName is the first cell of a row that has anything in it.
func (t *Table) RowName(row int) string {
	for _, cell := range t.Rows[row] {
		if cell.Text != "" {
			return cell.Text
		}
	}
	return ""
}

// maxPadding is how many empty cells a document's tables may gain, beyond three for each cell that they hold.
const maxPadding = 1 << 20

// square pads a table's rows to one length. One very long row above very many short ones would fill the memory, so
// such a table loses its far columns, which count as unseen.
func (o *outline) square(t *Table) {
	width, cells := 0, 0
	for _, row := range t.Rows {
		width, cells = max(width, len(row)), cells+len(row)
	}
	if room := 4*cells + maxPadding - o.padding; width*len(t.Rows) > room {
		width = max(1, room/len(t.Rows))
		o.unread(raggedTable)
	}
	o.padding = min(maxPadding, o.padding+max(0, width*len(t.Rows)-4*cells))
	for i, row := range t.Rows {
		t.Rows[i] = append(row, make([]Cell, max(0, width-len(row)))...)[:width]
	}
}

const maxHeaderRows = 5

// extendHeader takes in the further header rows that reports stack above their columns, such as a row of years under
// "Year ended 30 June". Such a row holds no amounts, and stands above rows that do.
func (t *Table) extendHeader() {
	firstAmounts := slices.IndexFunc(t.Rows[:min(len(t.Rows), 2*maxHeaderRows)], holdsAmounts)
	for row := t.HeaderRows; row < min(firstAmounts, maxHeaderRows); row++ {
		if namesColumns(t.Rows[row], t.Rows[firstAmounts]) {
			t.HeaderRows = row + 1
		}
	}
}

// namesColumns reports whether a row has a label above a column of amounts, as opposed to heading a group of rows or
// holding values that are missing.
func namesColumns(row, amounts []Cell) bool {
	for i := 1; i < len(row); i++ {
		if !row[i].Merged && isAmount(amounts[i].Text) && isLabel(row[i].Text) {
			return true
		}
	}
	return false
}

func isLabel(text string) bool {
	if slices.Contains([]string{"n/a", "na", "nil", "none", "tbc", "tbd", "null"}, strings.ToLower(text)) || strings.HasPrefix(text, "[") {
		return false
	}
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func holdsAmounts(row []Cell) bool {
	return len(row) > 1 && slices.ContainsFunc(row[1:], func(cell Cell) bool { return isAmount(cell.Text) })
}

// isCode reports whether a text with digits starts as a name does, such as "Q1" or "CO2e", and not as "USD 12" or "A$4".
func isCode(text string) bool {
	rest := strings.TrimLeftFunc(text, unicode.IsLetter)
	letters := len(text) - len(rest)
	isDate := rest[0] == '.' || strings.Contains(rest, ", ") // as "Dec. 31, 2021" is
	return letters > 0 && rest[0] != '$' && (letters != len("USD") || isDate || isDigit(rest[0]) && !strings.ContainsAny(rest, ",."))
}

// isData reports whether a first row holds amounts under no header, and is not a header with a name such as "3PA" in it.
func isData(row []Cell) bool {
	amounts, labels := 0, 0
	for _, cell := range row[min(1, len(row)):] {
		if isAmount(cell.Text) {
			amounts++
		} else if isLabel(cell.Text) {
			labels++
		}
	}
	return amounts > 0 && 3*amounts >= labels
}

// periodAndUnit matches a column's name such as "2025 (£000)" or "2024/25 $m".
var periodAndUnit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{4}(?:[/–-]\d{2,4})?[,\s]+(?:\(\D*(?:000)?\D*\)|\D*[$£€'’]000s?|[$£€]\pL+)$`)
})

// isAmount reports whether a cell is mostly a number, and neither a year nor a scale such as "$'000".
func isAmount(text string) bool {
	digits := make([]byte, 0, 24)
	letters := 0
	for _, r := range text {
		switch {
		case r >= '0' && r <= '9':
			digits = append(digits, byte(r))
		case unicode.IsLetter(r):
			letters++
		}
	}
	if len(digits) == 0 || letters > 3 || string(digits) == "000" || isCode(text) {
		return false
	}
	startsWithYear := len(digits) >= 4 && (string(digits[:2]) == "19" || string(digits[:2]) == "20")
	if startsWithYear && periodAndUnit().MatchString(text) {
		return false
	}
	if startsWithYear && !strings.ContainsAny(text, ",.$£€%") && (len(digits) == 4 || strings.ContainsAny(text, "/-–(")) {
		return false
	}
	return letters == 0 || strings.ContainsAny(text, "$£€.") || !strings.Contains(text, "20")
}
