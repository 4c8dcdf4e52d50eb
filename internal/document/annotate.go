package document

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Remark is a comment to put on a span of a document. One with an empty span goes on the first paragraph.
type Remark struct {
	Span
	Text string
}

// Annotate returns a docx copy of a file with each remark as a Word comment. doc is what Read made of the file. A Word
// file keeps its formatting and its own comments; any other is first written as plain Word.
func Annotate(content []byte, doc *Document, remarks []Remark) ([]byte, error) {
	a := annotator{doc: doc}
	var err error
	if doc.Format != Word {
		if content, a.sources, err = composeWord(doc); err != nil {
			return nil, err
		}
	}
	file, err := openArchive(content, Word)
	if err != nil {
		return nil, err
	}
	name, links, err := file.main()
	if err != nil {
		return nil, err
	}
	parts := map[string]string{}
	commentsPart, err := findComments(file, name, links, parts)
	if err != nil {
		return nil, err
	}
	if a.xml, err = file.read(name); err != nil {
		return nil, err
	}
	var comments strings.Builder
	id, namespace := highestID(parts[commentsPart]), cmp.Or(rootNamespace(a.xml), wordNamespace)
	for _, remark := range remarks {
		id++
		if !a.mark(remark.Span, id) {
			return nil, errors.New("it has no text to put a comment on")
		}
		fmt.Fprintf(&comments, `<w:comment xmlns:w="%s" w:id="%d" w:author="holdfast" w:initials="hf"><w:p>%s</w:p></w:comment>`,
			namespace, id, runXML(remark.Text))
	}
	parts[name], parts[commentsPart] = a.apply(), appendChildren(parts[commentsPart], comments.String())
	return pack(file.File, parts)
}

// findComments puts the file's comments part in parts, with all that must name it when it is new.
func findComments(file *archive, main string, links []link, parts map[string]string) (name string, err error) {
	if name = targetOf(links, "comments"); name != "" {
		if parts[name], err = file.read(name); err != nil || parts[name] != "" {
			return name, err
		}
	}
	const types, added = "[Content_Types].xml", "comments.xml"
	name = path.Join(path.Dir(main), added)
	parts[name] = xmlDeclaration + `<w:comments xmlns:w="` + wordNamespace + `"/>`
	knownTypes, typesErr := file.read(types)
	knownLinks, linksErr := file.read(linksPart(main))
	if !strings.Contains(knownTypes, `"/`+name+`"`) {
		parts[types] = appendChildren(knownTypes, contentType(name, "comments"))
	}
	if targetOf(links, "comments") == "" {
		parts[linksPart(main)] = appendChildren(cmp.Or(knownLinks, linksXML("")), linkXML("holdfastComments", "comments", added))
	}
	return name, errors.Join(typesErr, linksErr)
}

func highestID(comments string) int {
	highest := 0
	for s := (scanner{xml: comments}); s.within(0); {
		if s.name == "comment" {
			highest = max(highest, s.number("id"))
		}
	}
	return highest
}

// rootNamespace is that of a part's outermost element, which differs in Word's "strict" files.
func rootNamespace(xml string) string {
	s := scanner{xml: xml}
	s.next()
	return escapeXML(s.attribute(cmp.Or(s.prefix, "xmlns")))
}

// appendChildren adds markup at the end of a part's outermost element.
func appendChildren(xml, children string) string {
	s := scanner{xml: xml}
	if s.next() && s.pendingEnd {
		return xml[:s.at-len("/>")] + ">" + children + "</" + qualified(s.prefix, s.name) + ">"
	}
	s.skip()
	return xml[:s.start] + children + xml[s.start:]
}

func qualified(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + ":" + name
}

// annotator gathers the changes to a Word file's main part.
type annotator struct {
	doc     *Document
	xml     string
	sources map[int]Span // by a passage's start; nil when the document was read from this markup
	cuts    []cut
}

// textRun is one <w:t> element, with what it takes to end its run and start another like it.
type textRun struct {
	tag        Span // the opening tag
	prefix     string
	properties string
}

// cut parts a run at an offset in the markup, to put a comment's mark between the halves.
type cut struct {
	at     int
	run    *textRun
	markup string
}

// letter is a character that shows, and where it stands in the markup.
type letter struct {
	Span
	run *textRun
}

// mark puts a comment's range around the words of a span, or around its paragraph when the words cannot be found.
func (a *annotator) mark(span Span, id int) bool {
	passage, source := a.locate(span)
	letters, text := a.letters(source)
	if len(letters) == 0 {
		letters, text = a.letters(a.firstParagraph())
	}
	if len(letters) == 0 {
		return false
	}
	first, last := 0, len(letters)-1
	if wanted := withoutSpaces(a.doc.Text[span.Start:span.End]); wanted != "" && span.Start >= passage.Start && span.End <= passage.End {
		before := withoutSpaces(a.doc.Text[passage.Start:span.Start])
		if at := nthIndex(text, wanted, strings.Count(before, wanted)); at >= 0 {
			first, last = at, at+len(wanted)-1
		}
	}
	tag := func(name string) string {
		prefix := letters[first].run.prefix
		return fmt.Sprintf(`<%s %s="%d"/>`, qualified(prefix, name), qualified(prefix, "id"), id)
	}
	run := qualified(letters[first].run.prefix, "r")
	a.cuts = append(a.cuts,
		cut{letters[first].Start, letters[first].run, tag("commentRangeStart")},
		cut{letters[last].End, letters[last].run, tag("commentRangeEnd") + "<" + run + ">" + tag("commentReference") + "</" + run + ">"})
	return true
}

// locate finds the paragraph or cell of the body that a span belongs to.
func (a *annotator) locate(span Span) (Passage, Span) {
	block := a.doc.BlockAt(span.Start)
	if block == nil {
		return Passage{}, Span{}
	}
	if block.Anchor.End > 0 {
		span.Start = block.Anchor.Start
		block = a.doc.BlockAt(span.Start)
	}
	passage, source := block.Passage, block.Source
	if block.Table != nil {
		row, column := block.Table.CellAt(span.Start)
		passage, source = block.Table.Rows[row][column].Passage, block.Table.Rows[row][column].Source
	}
	if a.sources != nil {
		source = a.sources[passage.Start]
	}
	if passage.Text == "" || source.End == 0 {
		return Passage{}, Span{}
	}
	return passage, source
}

func (a *annotator) firstParagraph() Span {
	for s := (scanner{xml: a.xml}); s.within(0); {
		if s.name == "p" {
			start := s.start
			s.skip()
			if letters, _ := a.letters(Span{start, s.at}); len(letters) > 0 {
				return Span{start, s.at}
			}
		}
	}
	return Span{}
}

// letters lists what shows in a part of the markup: its text without spaces, and a letter for each byte of that.
func (a *annotator) letters(source Span) ([]letter, string) {
	var letters []letter
	var text strings.Builder
	properties := ""
	for s := (scanner{xml: a.xml[:source.End], at: source.Start}); s.within(0); {
		switch s.name {
		case "r":
			properties = ""
		case "rPr":
			start := s.start
			s.skip()
			properties = a.xml[start:s.at]
		case "del", "moveFrom", "drawing", "pict", "object", "AlternateContent", "oMath", "ruby":
			s.skip()
		case "t":
			run := &textRun{Span{s.start, s.at}, s.prefix, properties}
			for at, raw := s.at, s.rawText(); raw != ""; {
				char, size := nextCharacter(raw)
				if !unicode.IsSpace(char) {
					written, _ := text.WriteRune(char)
					letters = append(letters, slices.Repeat([]letter{{Span{at, at + size}, run}}, written)...)
				}
				at, raw = at+size, raw[size:]
			}
		}
	}
	return letters, text.String()
}

func nextCharacter(escaped string) (char rune, size int) {
	if escaped[0] != '&' {
		return utf8.DecodeRuneInString(escaped)
	}
	size = max(strings.IndexByte(escaped, ';')+1, 1)
	char, _ = utf8.DecodeRuneInString(html.UnescapeString(escaped[:size]))
	return char, size
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// nthIndex finds a text after n earlier occurrences of it, or returns -1.
func nthIndex(text, wanted string, n int) int {
	parts := strings.SplitN(text, wanted, n+2)
	if len(parts) < n+2 {
		return -1
	}
	return len(text) - len(parts[n+1]) - len(wanted)
}

func (a *annotator) apply() string {
	slices.SortStableFunc(a.cuts, func(x, y cut) int { return cmp.Compare(x.at, y.at) })
	var out strings.Builder
	done := 0
	for _, c := range a.cuts {
		run, text := qualified(c.run.prefix, "r"), qualified(c.run.prefix, "t")
		// Either half may now begin or end with a space, which Word drops unless told otherwise.
		openText := "<" + text + ` xml:space="preserve">`
		if c.run.tag.Start >= done {
			out.WriteString(a.xml[done:c.run.tag.Start] + openText)
			done = c.run.tag.End
		}
		out.WriteString(a.xml[done:c.at] + "</" + text + "></" + run + ">" + c.markup + "<" + run + ">" + c.run.properties + openText)
		done = c.at
	}
	return out.String() + a.xml[done:]
}
