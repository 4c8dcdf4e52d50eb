package document

import (
	"strings"
	"unicode"
)

// writer builds a document from a format that is not text, and writes its Text as Markdown on the way.
type writer struct {
	*outline
	text    strings.Builder
	bodyEnd int // set by the first note
	noted   bool
}

func newWriter(format Format) *writer { return &writer{outline: newOutline(format)} }

// write starts a new block with a prefix, and returns where its text then stands.
func (w *writer) write(kind Kind, prefix, text string) Passage {
	if blocks := w.doc.Blocks; len(blocks) > 0 {
		w.text.WriteByte('\n')
		if kind != ListItem || blocks[len(blocks)-1].Kind != ListItem {
			w.text.WriteByte('\n')
		}
	}
	w.text.WriteString(prefix)
	start := w.text.Len()
	w.text.WriteString(text)
	return Passage{text, Span{start, w.text.Len()}}
}

// paragraph writes a block of the body that is not a heading or a table, unless it is empty.
func (w *writer) paragraph(block Block) {
	if block.Text == "" {
		return
	}
	block.Passage = w.write(block.Kind, labelled(block.Label), block.Text)
	w.add(block)
}

func (w *writer) heading(block Block, level int) {
	if block.Text == "" {
		return
	}
	block.Passage = w.write(Heading, strings.Repeat("#", min(level, 6))+" "+labelled(block.Label), block.Text)
	w.addHeading(block, level)
}

func labelled(label string) string {
	if label == "" {
		return ""
	}
	return label + " "
}

// table writes a table, one row a line. A merged cell needs only Merged and the position that it continues.
func (w *writer) table(table *Table) {
	w.square(table)
	if len(table.Rows) == 0 || len(table.Rows[0]) == 0 {
		return
	}
	start := w.write(Grid, "", "").Start
	for r, row := range table.Rows {
		if r > 0 {
			w.text.WriteByte('\n')
		}
		table.starts = append(table.starts, w.text.Len())
		w.text.WriteByte('|')
		for c := range row {
			w.text.WriteByte(' ')
			switch cell := &row[c]; {
			case cell.Merged && cell.continuesAbove && r > 0:
				cell.Passage = table.Rows[r-1][c].Passage
			case cell.Merged && c > 0:
				cell.Passage = row[c-1].Passage
			default:
				cell.Start = w.text.Len()
				w.text.WriteString(strings.ReplaceAll(cell.Text, "|", `\|`))
				cell.End = w.text.Len()
			}
			w.text.WriteString(" |")
		}
		if r == 0 {
			w.text.WriteString("\n|" + strings.Repeat(" --- |", len(row)))
		}
	}
	if table.HeaderRows == 0 && !isData(table.Rows[0]) {
		table.HeaderRows = 1
	}
	w.addTable(table, Span{start, w.text.Len()})
}

// note writes a block that stands outside the body. The whole body must have been written.
func (w *writer) note(block Block) {
	if block.Text == "" {
		return
	}
	if !w.noted {
		w.noted, w.bodyEnd = true, w.text.Len()
	}
	prefix := "[" + block.Kind.String() + "] "
	switch {
	case block.Kind == Footnote || block.Kind == Endnote:
		prefix = "[^" + block.Label + "]: "
	case block.Label != "":
		prefix = "[" + block.Kind.String() + " by " + block.Label + "] "
	}
	block.Passage = w.write(block.Kind, prefix, block.Text)
	w.doc.Blocks = append(w.doc.Blocks, block)
}

// done finishes the document, and lets its passages share the memory of its text.
func (w *writer) done() *Document {
	if !w.noted {
		w.bodyEnd = w.text.Len()
	}
	doc := w.finish(w.text.String(), w.bodyEnd)
	share := func(p *Passage) {
		if len(p.Text) == p.End-p.Start {
			p.Text = doc.Text[p.Start:p.End]
		}
	}
	for i := range doc.Blocks {
		share(&doc.Blocks[i].Passage)
	}
	for _, table := range doc.Tables {
		for _, row := range table.Rows {
			for i := range row {
				share(&row[i].Passage)
			}
		}
	}
	return doc
}

// tidy puts a text on one line with single spaces, and drops characters that show nothing. No-break spaces stay, since
// they hold the digits of a number together.
func tidy(text string) string {
	if isTidy(text) {
		return text
	}
	visible := strings.Map(func(r rune) rune {
		switch {
		case r == '\u00ad' || r == '\u200b' || r == '\ufeff':
			return -1
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029':
			return ' '
		}
		return r
	}, text)
	words := strings.FieldsFunc(visible, func(r rune) bool { return r == ' ' })
	return strings.Trim(strings.Join(words, " "), " \u00a0")
}

func isTidy(text string) bool {
	last := byte(' ')
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c == 0x7f || c == ' ' && last == ' ' || last == 0xc2 && (c <= 0xa0 || c == 0xad) ||
			last == 0x80 && (c == 0x8b || c == 0xa8 || c == 0xa9) || last == 0xbb && c == 0xbf {
			return false
		}
		last = c
	}
	return last != ' '
}

// raised writes digits as superscripts, so that a note's mark cannot join the number before it.
func raised(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[r-'0']
		}
		return r
	}, text)
}
