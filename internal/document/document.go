// Package document reads delivered files and evidence into one model of sections, paragraphs and tables.
package document

import (
	"iter"
	"sync"
)

// Document is a file or a text as the checks see it. It never changes once read, and is safe for concurrent use.
type Document struct {
	Format Format
	// Text is what every Span points into. For text and JSON it is the source itself. For other formats it is the body
	// as Markdown, followed by the notes.
	Text     string
	BodyEnd  int       // where the body ends in Text
	Blocks   []Block   // in the order of Text
	Sections []Section // the first is the untitled part before any heading
	Tables   []*Table
	Unread   []Unread
	Pages    int // 0 unless the format has fixed pages

	derived sync.Map
}

// Span is a range of bytes in Document.Text.
type Span struct{ Start, End int }

// Passage is a run of text: a block or a cell. Text differs from what Span covers only by escapes, such as JSON's, so
// turn offsets in it into a Span with Document.Within.
type Passage struct {
	Text string
	Span
}

// Kind is what a block is.
type Kind uint8

// The kinds of block. Those from Footnote to Footer are notes, which follow the body.
const (
	Paragraph Kind = iota
	Heading
	ListItem
	Code
	Field // one value of a JSON document
	Grid  // a table
	Footnote
	Endnote
	Comment
	Header
	Footer
	Contents // a line of a table of contents
)

func (k Kind) String() string {
	return [...]string{
		"paragraph", "heading", "list item", "code", "field", "table", "footnote", "endnote", "comment", "header", "footer",
		"table of contents",
	}[k]
}

// Block is one paragraph, heading, table or note. Its passage leaves out list markers and the marks of a heading.
type Block struct {
	Passage
	Kind    Kind
	Section int    // an index into Document.Sections; for a note, the section that refers to it
	Number  int    // from 1, among the paragraphs of its section or page
	Page    int    // from 1; 0 when unknown
	Label   string // a list item's marker, a note's mark, a field's JSONPath or a comment's author
	Anchor  Span   // what a note is attached to, when that is known
	Table   *Table // for a Grid
	Title   bool   // a heading in Word's style for the document's own title
	Source  Span   // where it stands in a Word file's own markup
}

// Stated reports whether the document itself says this: the body and its footnotes, but no comment, header or footer.
func (b *Block) Stated() bool { return b.Kind <= Endnote }

// Section is a heading and the blocks under it, up to the next heading of any level.
type Section struct {
	Title      string // without its number
	Number     string // such as "3.2", typed or automatic
	Level      int    // from 1; 0 for the untitled part
	Parent     int    // an index into Document.Sections
	First, End int    // Blocks[First:End], the heading included
}

// Name is the heading as a reader sees it.
func (s *Section) Name() string {
	if s.Number == "" {
		return s.Title
	}
	return s.Number + " " + s.Title
}

// Unread is a part of a file whose content no check saw.
type Unread struct {
	What  string `json:"what"` // such as "picture" or "scanned page"
	Place string `json:"place"`
	// Unseen marks lost text, which keeps a check from passing. A picture is only listed.
	Unseen bool `json:"unseen"`
}

// Unseen counts the parts whose text could not be read. Add it to a verdict's Total.
func (d *Document) Unseen() int {
	count := 0
	for _, part := range d.Unread {
		if part.Unseen {
			count++
		}
	}
	return count
}

// Body is the text without the notes that follow it.
func (d *Document) Body() string { return d.Text[:d.BodyEnd] }

// Passages yields all that the document states, with a table's cells in place of the table.
func (d *Document) Passages() iter.Seq2[*Block, Passage] {
	return func(yield func(*Block, Passage) bool) {
		for i := range d.Blocks {
			block := &d.Blocks[i]
			if !block.Stated() {
				continue
			}
			for passage := range block.Passages() {
				if !yield(block, passage) {
					return
				}
			}
		}
	}
}

// Passages yields the block's own passage, or each filled cell of its table once.
func (b *Block) Passages() iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		if b.Table == nil {
			yield(b.Passage)
			return
		}
		for _, row := range b.Table.Rows {
			for i := range row {
				if cell := &row[i]; cell.Text != "" && !cell.Merged && !yield(cell.Passage) {
					return
				}
			}
		}
	}
}

// Derived builds something from a document, such as an index, once for each key, and keeps it as long as the document.
func Derived[T any](d *Document, key string, build func() T) T {
	get, found := d.derived.Load(key)
	if !found {
		get, _ = d.derived.LoadOrStore(key, sync.OnceValue(build))
	}
	return get.(func() T)()
}
