package document

import "strings"

// element is a paragraph or a table of a format whose content nests, such as Word's or HTML.
type element struct {
	Block       // of a paragraph
	level   int // of a heading
	rows    [][]box
	headers int      // rows that the file marks as the header
	unread  []string // what it holds that has no text, such as "picture"
	marks   []mark
}

// box is a table's cell, before its content is flattened.
type box struct {
	content        []element
	source         Span
	merged         bool
	continuesAbove bool
}

// mark is the place where a note is attached.
type mark struct {
	key    string // names the note
	before string // the paragraph's text up to it
	closes bool   // it ends the range that a comment is about
}

// flow writes nested content in reading order, and keeps where each note is attached.
type flow struct {
	*writer
	anchors map[string]Span
}

func newFlow(format Format) *flow { return &flow{newWriter(format), map[string]Span{}} }

func (f *flow) elements(elements []element) {
	for i := range elements {
		e := &elements[i]
		switch {
		case e.rows != nil:
			f.grid(e)
		case e.level > 0:
			f.heading(e.Block, e.level)
		default:
			f.paragraph(e.Block)
		}
		if blocks := f.doc.Blocks; e.rows == nil && len(blocks) > 0 {
			f.anchor(e.marks, blocks[len(blocks)-1].Span, e.Text != "")
		}
		for _, what := range e.unread {
			f.unread(what)
		}
	}
}

// anchor attaches notes to a passage: to the marked part of it when the marks were made in that very passage.
func (f *flow) anchor(marks []mark, passage Span, exact bool) {
	for _, m := range marks {
		at := passage
		if exact && m.closes {
			at.End = min(at.End, at.Start+len(tidy(m.before)))
		} else if exact && m.before != "" {
			at.Start = min(at.End, at.Start+len(tidy(m.before+"."))-1)
		}
		if opened, found := f.anchors[m.key]; found {
			at.Start = min(opened.Start, at.End)
		}
		f.anchors[m.key] = at
	}
}

// grid writes a table, and then the tables inside it. A table of one column is only a frame around its content.
func (f *flow) grid(e *element) {
	if isFrame(e.rows) {
		for _, row := range e.rows {
			for _, cell := range row {
				f.elements(cell.content)
			}
		}
		return
	}
	table := &Table{HeaderRows: min(e.headers, len(e.rows)-1), Rows: make([][]Cell, len(e.rows))}
	for r, row := range e.rows {
		table.Rows[r] = make([]Cell, len(row))
		for c, cell := range row {
			table.Rows[r][c] = Cell{Passage: Passage{Text: flatten(cell.content, false)}, Source: cell.source, Merged: cell.merged, continuesAbove: cell.continuesAbove}
		}
	}
	f.table(table)
	for r, row := range e.rows {
		for c, cell := range row {
			for i := range cell.content {
				inner := &cell.content[i]
				f.anchor(inner.marks, table.Rows[r][c].Span, false)
				f.elements([]element{{rows: inner.rows, headers: inner.headers, unread: inner.unread}})
			}
		}
	}
}

func isFrame(rows [][]box) bool {
	for _, row := range rows {
		if len(row) > 1 {
			return false
		}
	}
	return true
}

// flatten joins the text of some content on one line, with or without that of its tables.
func flatten(content []element, tables bool) string {
	if len(content) == 1 && content[0].rows == nil {
		return content[0].Text
	}
	var parts []string
	for i := range content {
		parts = append(parts, content[i].Text)
		for _, row := range content[i].rows {
			for _, cell := range row {
				if tables {
					parts = append(parts, flatten(cell.content, true))
				}
			}
		}
	}
	return tidy(strings.Join(parts, " "))
}

// maxSpan bounds how many rows or columns one cell may claim to cover.
const maxSpan = 64

// appendBox adds a cell that covers some columns to a row.
func appendBox(row []box, cell box, columns int) []box {
	row = append(row, cell)
	for range min(columns, maxSpan) - 1 {
		row = append(row, box{merged: true})
	}
	return row
}
