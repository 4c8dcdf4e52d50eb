package figure

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"holdfast/internal/document"
)

// header names the columns. What the corner cell or a declaration implies holds for the whole table.
func (r *reader) header(block *document.Block, g *grid) {
	t := block.Table
	titles := make([]bool, t.HeaderRows)
	for row := range titles {
		if title := titleOf(t.Rows[row]); title != "" && t.HeaderRows > 1 {
			titles[row] = true
			g.caption.nameFrom(title)
		}
	}
	for column := range t.Rows[0] {
		if column < maxColumns {
			g.columns[column].nameFrom(headingOf(t, column, titles))
		}
		for _, row := range t.Rows[:t.HeaderRows] {
			cell := &row[column]
			if cell.Merged || cell.Text == "" {
				continue
			}
			said := impliedBy(tokenize(cell.Text, nil), true)
			if said.declared || said.scale != 0 && isAlone(row, column) || column == 0 && len(g.columns) > 1 && (said.scale != 0 || said.unit.kind == Money) {
				g.declared = g.declared.or(said)
			}
			for _, m := range r.prose(block, cell.Passage) {
				m.label = m.label || m.Value.Digits == 0 && m.Kind.isAmount()
			}
		}
	}
	g.shareScale()
}

// shareScale gives a column with no words in its heading the scale of its neighbour. A heading that spans several
// columns is often kept in only one of them.
func (g *grid) shareScale() {
	for _, step := range [...]int{-1, 1} {
		for i := 1; i < len(g.columns); i++ {
			if l := &g.columns[i]; len(l.names) == 0 && l.implied == (implied{}) && i+step < len(g.columns) && g.columns[i+step].implied.scale != 0 {
				l.implied = g.columns[i+step].implied
			}
		}
	}
}

// titleOf returns the text of a header row that only dates or scales the table, such as "Year ended 30 June". Whichever
// column it stands in, it is said of them all.
func titleOf(row []document.Cell) string {
	title := ""
	for _, cell := range row[min(1, len(row)):] {
		if cell.Text != "" && title != "" && !cell.Merged {
			return ""
		}
		title = cmp.Or(title, cell.Text)
	}
	isDating := func(t token) bool {
		return isOneOf(t.text, "year years ended as fiscal thousands millions") || words().months[t.text] != 0
	}
	if len(row) < 3 || !slices.ContainsFunc(tokenize(title, nil), isDating) {
		return ""
	}
	return title
}

// isAlone reports whether a cell is the only one of its row that says anything, so that it stands over the others.
func isAlone(row []document.Cell, column int) bool {
	filled := func(cell document.Cell) bool { return cell.Text != "" && !cell.Merged }
	return len(row) <= maxColumns && !slices.ContainsFunc(row[:column], filled) && !slices.ContainsFunc(row[column+1:], filled)
}

// withTrueHeader undoes the header that Markdown forces on a table whose first row is data, and takes in further rows
// of headings.
func withTrueHeader(block *document.Block) *document.Block {
	t := *block.Table
	t.HeaderRows = slices.IndexFunc(t.Rows[:t.HeaderRows], func(row []document.Cell) bool {
		return len(row) > 1 && row[0].Text != "" && slices.ContainsFunc(row[1:], func(cell document.Cell) bool {
			digits := strings.Trim(cell.Text, "$£€()-− ")
			return strings.Trim(digits, "0123456789.,") == "" && !allDigits(digits) && strings.Count(digits, ".") < 2 && isDigit(digits[len(digits)-1])
		})
	})
	if t.HeaderRows < 0 {
		t.HeaderRows = block.Table.HeaderRows
		for t.HeaderRows > 0 && t.HeaderRows < min(len(t.Rows)-1, maxNamedRows) && isHeadings(t.Rows[t.HeaderRows]) {
			t.HeaderRows++
		}
	}
	if t.HeaderRows == block.Table.HeaderRows {
		return block
	}
	plain := *block
	plain.Table = &t
	return &plain
}

// isHeadings reports whether a row has no label of its own, and only words and periods. A year may carry a note's number.
func isHeadings(row []document.Cell) bool {
	if len(row) < 2 || row[0].Text != "" && (!onlyDeclares(row[0].Text) || impliedBy(tokenize(row[0].Text, nil), true).scale == 0) {
		return false
	}
	dated := false
	for _, cell := range row[1:] {
		if figures := Scan(cell.Text); len(figures) > 0 && figures[0].Kind.isAmount() && figures[0].Value.Digits != 0 {
			return false
		} else if len(figures) > 0 {
			dated = true
		}
	}
	return dated || row[0].Text != "" || slices.ContainsFunc(row, func(cell document.Cell) bool { return impliedBy(tokenize(cell.Text, nil), true) != implied{} })
}

func headingOf(t *document.Table, column int, titles []bool) string {
	var parts []string
	for row, isTitle := range titles {
		if text := t.Rows[row][column].Text; !isTitle && !slices.Contains(parts, text) {
			if first, _ := utf8.DecodeRuneInString(text); len(parts) > 0 && (first == '%' || unicode.Is(unicode.Sc, first)) {
				parts = append(parts, ":") // or "31" above "%" would read as a percentage
			}
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, " ")
}

// noteBelow reads the scale that a short paragraph after a table declares, unless it leads in to something else.
func noteBelow(blocks []document.Block) implied {
	if len(blocks) == 0 || blocks[0].Table != nil || len(blocks[0].Text) > excerptLength/2 || len(blocks) > 1 && blocks[1].Table != nil {
		return implied{}
	}
	if said := impliedBy(tokenize(blocks[0].Text, nil), false); said.declared && blocks[0].Kind != document.Heading {
		return said
	}
	return implied{}
}

// onlyDeclares tells "(In millions)", which speaks of the rows below, from "Shares (in millions)".
func onlyDeclares(label string) bool {
	return strings.HasPrefix(label, "(") && strings.HasSuffix(label, ")") || strings.HasPrefix(strings.ToLower(label), "in ")
}
