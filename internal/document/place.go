package document

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"holdfast/internal/record"
)

// Within turns a range of bytes in a passage's text into a span of the document.
func (d *Document) Within(p Passage, start, end int) Span {
	if len(p.Text) == p.End-p.Start {
		return Span{p.Start + start, p.Start + end}
	}
	return Span{d.pastEscapes(p, start), d.pastEscapes(p, end)}
}

// progress pairs an offset in a passage's text with where it stands in the escaped text that it was read from.
type progress struct{ read, at int }

// pastEscapes finds where an offset in a passage's text stands in the document. A long passage keeps milestones, so
// that many findings in it do not each walk it from the start.
func (d *Document) pastEscapes(p Passage, offset int) int {
	from := progress{0, p.Start}
	if offset >= countEvery {
		milestones := Derived(d, fmt.Sprint("escapes ", p.Span), func() (milestones []progress) {
			for reached := from; len(milestones)*countEvery <= len(p.Text); {
				reached = d.advance(p, reached, len(milestones)*countEvery)
				milestones = append(milestones, reached)
			}
			return milestones
		})
		from = milestones[offset/countEvery]
	}
	return min(d.advance(p, from, offset).at, p.End)
}

func (d *Document) advance(p Passage, from progress, offset int) progress {
	read, at := from.read, from.at
	for read < offset && at < p.End {
		char, size := utf8.DecodeRuneInString(p.Text[read:])
		switch {
		case d.Format == JSON && d.Text[at] == '\\':
			at, read = at+jsonEscapeLength(d.Text[at+1], char), read+size
		case d.Text[at] == p.Text[read]:
			at, read = at+1, read+1
		default:
			at++
		}
	}
	return progress{read, at}
}

func jsonEscapeLength(letter byte, char rune) int {
	switch {
	case letter != 'u':
		return len(`\n`)
	case char > 0xFFFF:
		return len(`\ud83d\ude00`)
	}
	return len(`\u00a3`)
}

const countEvery = 1024

// CodePoints counts the code points of Text before a byte offset.
func (d *Document) CodePoints(offset int) int {
	if offset < countEvery {
		return countStarts(d.Text[:offset])
	}
	counts := Derived(d, "code points", func() []int {
		counts := []int{0}
		for end := countEvery; end <= len(d.Text); end += countEvery {
			counts = append(counts, counts[len(counts)-1]+countStarts(d.Text[end-countEvery:end]))
		}
		return counts
	})
	return counts[offset/countEvery] + countStarts(d.Text[offset-offset%countEvery:offset])
}

// Offset is the inverse of CodePoints.
func (d *Document) Offset(codePoints int) int {
	return sort.Search(len(d.Text), func(offset int) bool { return d.CodePoints(offset+1) > codePoints })
}

func countStarts(text string) int {
	count := 0
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

// Finding reports a fault at a span, with its text, its offsets in code points and its place.
func (d *Document) Finding(span Span, message string) record.Finding {
	return record.Finding{
		Message: message, Text: d.Text[span.Start:span.End],
		Start: d.CodePoints(span.Start), End: d.CodePoints(span.End), Place: d.Place(span.Start),
	}
}

// BlockAt returns the block that holds a byte offset, or else the one before it. It is nil for an empty document.
func (d *Document) BlockAt(offset int) *Block {
	if len(d.Blocks) == 0 {
		return nil
	}
	after := sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].Start > offset })
	return &d.Blocks[max(after-1, 0)]
}

// CellAt finds the cell that holds a byte offset, or else the nearest one before it.
func (t *Table) CellAt(offset int) (row, column int) {
	row = max(sort.Search(len(t.Rows), func(i int) bool { return t.starts[i] > offset })-1, 0)
	best := -1
	for i, cell := range t.Rows[row] {
		if !cell.Merged && cell.Text != "" && cell.Start <= offset && cell.Start > best {
			column, best = i, cell.Start
		}
	}
	return row, column
}

const nameLimit = 48

// Place says where a byte offset is, for a person: `section "3 Costs", table 2, row "Cable", column "2026"`.
func (d *Document) Place(offset int) string {
	block := d.BlockAt(offset)
	if block == nil {
		return ""
	}
	var parts []string
	if block.Page > 0 {
		parts = append(parts, "page "+strconv.Itoa(block.Page))
	}
	if section := d.SectionPlace(block.Section); section != "" {
		parts = append(parts, section)
	}
	switch block.Kind {
	case Grid:
		parts = append(parts, d.cellPlace(block.Table, offset))
	case Field:
		parts = append(parts, block.Label)
	case Footnote, Endnote:
		parts = append(parts, block.Kind.String()+" "+block.Label)
	case Paragraph, ListItem, Code:
		parts = append(parts, "paragraph "+strconv.Itoa(block.Number))
	default:
		parts = append(parts, block.Kind.String())
	}
	return strings.Join(parts, ", ")
}

// SectionPlace names a section, and is empty for the untitled part.
func (d *Document) SectionPlace(section int) string {
	switch {
	case section == 0:
		return ""
	case d.Format == Workbook:
		return "sheet " + quote(d.Sections[section].Name())
	}
	return "section " + quote(d.Sections[section].Name())
}

func (d *Document) cellPlace(t *Table, offset int) string {
	row, column := t.CellAt(offset)
	ref := t.Rows[row][column].Ref
	if d.Format == JSON {
		return ref
	}
	place := fmt.Sprintf("table %d", t.Number)
	if ref != "" {
		place = "cell " + ref
	}
	if name := t.RowName(row); row >= t.HeaderRows && name != "" && name != t.Rows[row][column].Text {
		place += ", row " + quote(name)
	} else if ref == "" {
		place += ", row " + strconv.Itoa(row+1)
	}
	if name := t.ColumnName(column); row >= t.HeaderRows && name != "" {
		place += ", column " + quote(name)
	} else if ref == "" {
		place += ", column " + strconv.Itoa(column+1)
	}
	return place
}

func quote(name string) string { return `"` + record.Clip(name, nameLimit) + `"` }
