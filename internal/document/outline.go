package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// outline collects the blocks of a document in order, and numbers them.
type outline struct {
	doc        *Document
	page       int
	paragraphs int // so far in this section or page
	padding    int // of maxPadding, used so far
}

func newOutline(format Format) *outline {
	return &outline{doc: &Document{Format: format, Sections: []Section{{}}}}
}

// add appends a block to the current section.
func (o *outline) add(block Block) {
	d := o.doc
	block.Section, block.Page = len(d.Sections)-1, o.page
	if block.Kind == Paragraph || block.Kind == ListItem || block.Kind == Code {
		o.paragraphs++
		block.Number = o.paragraphs
	}
	d.Blocks = append(d.Blocks, block)
	d.Sections[block.Section].End = len(d.Blocks)
}

// addHeading opens a section. The block's label is the heading's automatic number, if it has one.
func (o *outline) addHeading(block Block, level int) {
	d := o.doc
	parent := len(d.Sections) - 1
	for d.Sections[parent].Level >= level {
		parent = d.Sections[parent].Parent
	}
	number, title := "", strings.Trim(block.Text, "*_ ")
	if block.Label == "" && d.Format != Workbook {
		number, title = SplitNumber(title)
	}
	number = strings.TrimRight(cmp.Or(block.Label, number), ".)")
	d.Sections = append(d.Sections, Section{Title: title, Number: number, Level: level, Parent: parent, First: len(d.Blocks)})
	block.Kind, o.paragraphs = Heading, 0
	o.add(block)
}

const captionLimit = 200

// addTable appends a table whose rows begin at table.starts and which covers span.
func (o *outline) addTable(table *Table, span Span) {
	d := o.doc
	o.square(table)
	table.Number = len(d.Tables) + 1
	if d.Format != JSON {
		table.extendHeader()
	}
	if n := len(d.Blocks); table.Caption == "" && n > 0 && d.Blocks[n-1].Kind != Grid && len(d.Blocks[n-1].Text) <= captionLimit {
		table.Caption = d.Blocks[n-1].Text
	}
	d.Tables = append(d.Tables, table)
	o.add(Block{Kind: Grid, Table: table, Passage: Passage{Span: span}})
}

// The parts whose text is lost when they are not read.
const (
	scannedPage      = "scanned page"
	garbledPage      = "page whose font hides its text"
	embeddedDocument = "embedded document"
	UncalculatedCell = "formula with no saved result"
	raggedTable      = "far columns of a ragged table"
)

// unread lists a part that was not read, at the current place.
func (o *outline) unread(what string) {
	place := cmp.Or(o.doc.SectionPlace(len(o.doc.Sections)-1), "the opening")
	if o.page > 0 {
		place = "page " + strconv.Itoa(o.page)
	}
	unseen := slices.Contains([]string{scannedPage, garbledPage, embeddedDocument, UncalculatedCell, raggedTable}, what)
	o.doc.Unread = append(o.doc.Unread, Unread{what, place, unseen})
}

func (o *outline) finish(text string, bodyEnd int) *Document {
	d := o.doc
	d.Text, d.BodyEnd = text, bodyEnd
	for i := range d.Blocks {
		if block := &d.Blocks[i]; block.Kind == Grid {
			block.Text = text[block.Start:block.End]
		}
	}
	return d
}

// SplitNumber parts a heading such as "3.2 Costs" into its number and its title. A year is part of the title.
func SplitNumber(heading string) (number, title string) {
	end := strings.IndexAny(heading, " \t\u00a0")
	if end < 1 {
		return "", heading
	}
	number = strings.TrimRight(heading[:end], ".):")
	for i, part := range strings.Split(number, ".") {
		appendix := i == 0 && len(part) == 1 && part[0] >= 'A' && part[0] <= 'Z' && end > 1
		if !appendix && (part == "" || len(part) > 3 || strings.Trim(part, "0123456789") != "") {
			return "", heading
		}
	}
	return number, strings.TrimSpace(heading[end:])
}
