package document

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// wordReader reads a docx file as Word shows it with its tracked changes accepted.
type wordReader struct {
	*scanner
	styles    wordStyles
	numbering *wordNumbering
	labels    map[string]string // of the notes referred to so far, by key
	counts    map[string]int    // of those notes, by tag
	fields    []bool            // for each open field, whether its code, and not its result, is being read
}

func readWord(content []byte) (*Document, error) {
	file, err := openArchive(content, Word)
	if err != nil {
		return nil, err
	}
	name, links, err := file.main()
	if err != nil {
		return nil, err
	}
	r := &wordReader{styles: wordStyles{}, numbering: newWordNumbering(), labels: map[string]string{}, counts: map[string]int{}}
	err = errors.Join(file.scan(targetOf(links, "styles"), r.styles.visit), file.scan(targetOf(links, "numbering"), r.numbering.visit))
	if err != nil {
		return nil, err
	}
	out, hasBody := newFlow(Word), false
	err = file.scan(name, func(s *scanner) {
		if s.name == "body" {
			hasBody = true
			r.enter(s)
			for depth := s.depth; s.within(depth); {
				out.elements(r.element(nil))
			}
		}
	})
	if err != nil {
		return nil, err
	} else if !hasBody {
		return nil, errors.New("it is an Office file, but not a Word document: give it its own ending, such as .xlsx")
	}
	if err := r.readNotes(file, links, out); err != nil {
		return nil, err
	}
	return out.done(), nil
}

func (r *wordReader) enter(s *scanner) { r.scanner, r.fields = s, nil }

var wordNotes = []struct {
	link, tag string
	kind      Kind
}{
	{"footnotes", "footnote", Footnote}, {"endnotes", "endnote", Endnote}, {"comments", "comment", Comment},
	{"header", "hdr", Header}, {"footer", "ftr", Footer},
}

func (r *wordReader) readNotes(file *archive, links []link, out *flow) error {
	body := &Document{Blocks: out.doc.Blocks}
	for _, notes := range wordNotes {
		written := map[string]bool{}
		visit := func(s *scanner) {
			if s.name != notes.tag {
				return
			}
			key := notes.tag + s.attribute("id")
			note := Block{Kind: notes.kind, Label: tidy(r.labels[key] + s.attribute("author")), Anchor: out.anchors[key]}
			r.enter(s)
			note.Text = flatten(r.content(), true)
			if referrer := body.BlockAt(note.Anchor.Start); referrer != nil && note.Anchor.End > 0 {
				note.Section = referrer.Section
			}
			// A footnote that nothing refers to is a separator, or was deleted. Sections repeat their headers.
			if (note.Stated() && note.Label == "") || (notes.kind > Comment && written[note.Text]) {
				return
			}
			written[note.Text] = true
			out.note(note)
		}
		for _, link := range links {
			if link.kind != notes.link || written[link.target] {
				continue
			}
			written[link.target] = true
			if err := file.scan(link.target, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// content reads the paragraphs and tables inside the current element.
func (r *wordReader) content() []element {
	var content []element
	for depth := r.depth; r.within(depth); {
		content = r.element(content)
	}
	return content
}

// element appends what the current tag opens. Wrappers, such as content controls, are left for the caller to enter.
func (r *wordReader) element(content []element) []element {
	switch r.name {
	case "p":
		return r.paragraph(content)
	case "tbl":
		return append(content, r.table())
	case "altChunk":
		return append(content, element{unread: []string{embeddedDocument}})
	case "del", "moveFrom", "Fallback", "sdtPr", "sectPr":
		r.skip()
	}
	return content
}

func (r *wordReader) table() element {
	var table element
	for depth := r.depth; r.within(depth); {
		if r.name != "tr" {
			continue
		}
		if row, header := r.row(); row != nil {
			if header && table.headers == len(table.rows) {
				table.headers++
			}
			table.rows = append(table.rows, row)
		}
	}
	return table
}

// row returns no cells for a row that was deleted.
func (r *wordReader) row() (row []box, header bool) {
	deleted := false
	for depth := r.depth; r.within(depth); {
		switch r.name {
		case "tc":
			cell, columns := r.cell()
			row = appendBox(row, cell, columns)
		case "gridBefore":
			row = make([]box, min(max(r.number("val"), 0), maxSpan))
		case "tblHeader":
			header = r.enabled()
		case "del":
			deleted = true
		case "trPrChange", "sdtPr":
			r.skip()
		}
	}
	if deleted {
		return nil, false
	}
	return row, header
}

func (r *wordReader) cell() (cell box, columns int) {
	cell.source.Start = r.start
	for depth := r.depth; r.within(depth); {
		switch r.name {
		case "gridSpan":
			columns = r.number("val")
		case "vMerge", "hMerge":
			cell.merged = r.attribute("val") != "restart"
			cell.continuesAbove = r.name == "vMerge"
		case "tcPrChange":
			r.skip()
		default:
			cell.content = r.element(cell.content)
		}
	}
	cell.source.End = r.at
	return cell, columns
}

// wordParagraph is a paragraph while it is being read.
type wordParagraph struct {
	element
	format wordFormat
	text   []byte
	boxes  []element // the content of its text boxes
}

// paragraph appends the current paragraph, and then what its text boxes hold.
func (r *wordReader) paragraph(content []element) []element {
	p := wordParagraph{}
	p.Source.Start = r.start
	for depth := r.depth; r.within(depth); {
		switch r.name {
		case "pPr":
			p.format = readWordFormat(r.scanner)
		case "r":
			r.run(&p)
		case "commentRangeStart", "commentRangeEnd":
			p.marks = append(p.marks, mark{"comment" + r.attribute("id"), string(p.text), r.name == "commentRangeEnd"})
		case "del", "moveFrom", "Fallback", "sdtPr":
			r.skip()
		}
	}
	p.Source.End, p.Text = r.at, tidy(string(p.text))
	format := r.styles.resolve(p.format)
	if !format.deleted || p.Text != "" {
		p.Label = r.numbering.next(format)
	}
	if marker := listMarker(p.Text); p.Label == "" && format.heading <= 0 && (marker == "-" || marker == "•") {
		p.Label, p.Text = marker, p.Text[len(marker)+1:] // a bullet that was typed
	}
	switch p.level, p.Title = format.heading, format.title; {
	case format.contents:
		p.Kind = Contents
	case p.Label != "":
		p.Kind = ListItem
	}
	return append(append(content, p.element), p.boxes...)
}

func (r *wordReader) run(p *wordParagraph) {
	hidden, superscript := false, false
	for depth := r.depth; r.within(depth); {
		text := ""
		switch r.name {
		case "t":
			text = r.text()
		case "tab", "ptab", "br", "cr":
			text = " "
		case "noBreakHyphen":
			text = "-"
		case "sym":
			text = wordSymbols[strings.ToUpper(r.attribute("char"))]
		case "vanish":
			hidden = r.enabled()
		case "vertAlign":
			superscript = r.attribute("val") == "superscript"
		case "fldChar":
			r.field(r.attribute("fldCharType"))
		case "footnoteReference", "endnoteReference":
			p.text = append(p.text, r.noteReference(p)...)
		case "drawing", "pict", "object":
			r.drawing(p)
		case "rPrChange", "Fallback", "rt":
			r.skip()
		}
		if superscript {
			text = raised(text)
		}
		if !hidden && !slices.Contains(r.fields, true) {
			p.text = append(p.text, text...)
		}
	}
}

// wordSymbols are the characters of the Symbol font that change what a figure means.
var wordSymbols = map[string]string{
	"F02D": "−", "F06D": "µ", "F0A3": "≤", "F0B0": "°", "F0B1": "±", "F0B3": "≥", "F0B4": "×", "F0BB": "≈", "F057": "Ω",
}

func (r *wordReader) field(event string) {
	switch last := len(r.fields) - 1; {
	case event == "begin" && last < maxSpan:
		r.fields = append(r.fields, true)
	case event == "separate" && last >= 0:
		r.fields[last] = false
	case event == "end" && last >= 0:
		r.fields = r.fields[:last]
	}
}

// noteReference numbers a note as Word does, footnotes from 1 and endnotes from i, and returns its mark.
func (r *wordReader) noteReference(p *wordParagraph) string {
	tag := strings.TrimSuffix(r.name, "Reference")
	key := tag + r.attribute("id")
	r.counts[tag]++
	if r.labels[key] = strconv.Itoa(r.counts[tag]); tag == "endnote" {
		r.labels[key] = roman(r.counts[tag])
	}
	p.marks = append(p.marks, mark{key: key, before: string(p.text), closes: true})
	return "[^" + r.labels[key] + "]"
}

var wordDrawings = map[string]string{"pic": "picture", "imagedata": "picture", "chart": "chart", "relIds": "diagram"}

func (r *wordReader) drawing(p *wordParagraph) {
	embedded := r.name == "object"
	for depth := r.depth; r.within(depth); {
		switch what := wordDrawings[r.name]; {
		case r.name == "txbxContent":
			p.boxes = append(p.boxes, r.content()...)
		case r.name == "Fallback":
			r.skip()
		case what != "" && embedded:
			p.unread = append(p.unread, "embedded object")
		case what != "":
			p.unread = append(p.unread, what)
		}
	}
}
