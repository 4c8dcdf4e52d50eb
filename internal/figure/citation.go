package figure

import (
	"path"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"holdfast/internal/document"
)

// Citation is one reference in a draft.
type Citation struct {
	document.Span        // the whole marker, which may hold several citations
	Name          string // as written
	Source        *Source
	Clause        string // such as "4.2", when it points into its source
	// Doubtful marks brackets that name no source and look unlike any id, so that they may not be a citation at all.
	Doubtful bool
}

// maxCitation is the length of the longest marker that is recognised without a pattern.
const maxCitation = 200

// shapeOf makes "S1" and "S12" the same.
func shapeOf(name string) string {
	return strings.Join(strings.FieldsFunc("^"+name+"$", unicode.IsDigit), "#")
}

// indexNames lists what each source can be called: its id, also without its folder and ending, and its number.
func (e *Evidence) indexNames() {
	e.named, e.shapes = map[string]*Source{}, map[string]bool{}
	for _, alias := range []func(id string) string{
		strings.TrimSpace, path.Base, withoutEnding, func(id string) string { return withoutEnding(path.Base(id)) }, numberOf,
	} {
		for i, source := range e.sources {
			id := source.ID
			if len(id) > maxCitation || source.Document != nil && id == source.Document.Text && strings.Contains(id, " ") {
				id = strconv.Itoa(i + 1) // a bare passage has only its position
			}
			if name := document.Wording(alias(id)); name != "" && e.named[name] == nil {
				e.named[name], e.shapes[shapeOf(name)] = source, true
			}
		}
	}
}

func withoutEnding(id string) string {
	if ending := path.Ext(id); len(ending) > 1 && unicode.IsLetter(rune(ending[1])) {
		return strings.TrimSuffix(id, ending)
	}
	return id
}

// numberOf returns the 2 of "doc2" and "passage 2".
func numberOf(id string) string {
	number := strings.TrimLeftFunc(id, func(r rune) bool { return !unicode.IsDigit(r) })
	if len(number) > 3 || !allDigits(number) {
		return ""
	}
	return number
}

// Citations lists a draft's citations in order. Without patterns, a citation is a name in square brackets, a source's
// name in round ones, or a footnote that names a source. A pattern's first group that matched is the name.
func (e *Evidence) Citations(doc *document.Document, rules Rules) []Citation {
	notes := map[string]*document.Block{}
	for i := range doc.Blocks {
		if block := &doc.Blocks[i]; block.Kind == document.Footnote || block.Kind == document.Endnote {
			notes[block.Label] = block
		}
	}
	var citations []Citation
	for _, passage := range doc.Passages() {
		text := rules.Gaps.Blank(passage.Text)
		found := e.matching(text, rules.Citations)
		found = append(found, e.bracketed(text, notes, rules)...)
		if len(found) == 0 && len(rules.Citations) == 0 && isSourceLine(text) && strings.Contains(text, ":") {
			found = e.inNote(text, document.Span{End: len(text)}, rules)
		}
		slices.SortStableFunc(found, func(a, b Citation) int { return a.Start - b.Start })
		for _, citation := range found {
			citation.Span = doc.Within(passage, citation.Start, citation.End)
			citations = append(citations, citation)
		}
	}
	return citations
}

func (e *Evidence) matching(text string, patterns []*regexp.Regexp) []Citation {
	var citations []Citation
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			name := text[match[0]:match[1]]
			for group := len(match) - 2; group > 0; group -= 2 {
				if match[group] >= 0 {
					name = text[match[group]:match[group+1]]
				}
			}
			for _, citation := range e.resolve(name, document.Span{Start: match[0], End: match[1]}) {
				citation.Doubtful = false
				citations = append(citations, citation)
			}
		}
	}
	return citations
}

func (e *Evidence) bracketed(text string, notes map[string]*document.Block, rules Rules) []Citation {
	var citations []Citation
	for at := 0; at < len(text); at++ {
		closer := byte(']')
		if text[at] == '(' {
			closer = ')'
		} else if text[at] != '[' {
			continue
		}
		length := strings.IndexByte(text[at:min(len(text), at+maxCitation)], closer)
		if length < 2 {
			continue
		}
		inside, span := strings.TrimLeft(text[at+1:at+length], "["), document.Span{Start: at, End: at + length + 1}
		var found []Citation
		switch note := notes[strings.TrimPrefix(inside, "^")]; {
		case note != nil && strings.HasPrefix(inside, "^"):
			found = e.inNote(note.Text, span, rules)
		case len(rules.Citations) > 0:
		case closer == ')':
			found = e.resolve(inside, span)
			if slices.ContainsFunc(found, func(c Citation) bool {
				// A bare number in round brackets is a figure, as in "(1,754 km)".
				return c.Source == nil || !strings.ContainsFunc(inside, unicode.IsLetter) || isDigit(inside[0]) && c.Name != c.Source.ID && !strings.ContainsFunc(c.Name, unicode.IsLetter)
			}) {
				found = nil
			}
		default:
			found = e.resolve(inside, span)
		}
		if citations = append(citations, found...); len(found) > 0 {
			at += length
		}
	}
	return citations
}

// inNote finds the sources that a footnote names, and cites them at the note's mark.
func (e *Evidence) inNote(text string, mark document.Span, rules Rules) []Citation {
	found := append(e.matching(text, rules.Citations), e.bracketed(text, nil, rules)...)
	if len(found) == 0 && len(text) <= maxCitation {
		found = slices.DeleteFunc(e.resolve(text, mark), func(c Citation) bool { return c.Source == nil })
	}
	for i := range found {
		found[i].Span = mark
	}
	return found
}

var citationLeads = []string{"sources", "source", "see also", "see", "ref", "from", "cf", "per"}

// resolve reads the inside of a marker: one or more names, each perhaps with a clause or page.
func (e *Evidence) resolve(inside string, span document.Span) []Citation {
	if source := e.named[document.Wording(inside)]; source != nil && !strings.ContainsAny(inside, "£$€%") {
		return []Citation{{Span: span, Name: inside, Source: source}}
	}
	var citations []Citation
	for part := range strings.FieldsFuncSeq(strings.ReplaceAll(inside, " and ", ","), func(r rune) bool { return r == ',' || r == ';' }) {
		citation := e.resolveOne(strings.TrimSpace(part))
		citation.Span = span
		switch n := len(citations); {
		case citation.Name == "":
		case n > 0 && citation.Source == nil && (citation.Doubtful && isLocator(citation.Name) || citation.Clause != ""):
			if last := &citations[n-1]; last.Clause == "" {
				last.Clause = citation.Clause
			}
		default:
			citations = append(citations, citation)
		}
	}
	return citations
}

// isLocator tells the "p. 4" or "2024" that follows a source's name from the name of another.
func isLocator(text string) bool { return strings.ContainsAny(text, " 0123456789") }

func (e *Evidence) resolveOne(written string) Citation {
	citation := Citation{Name: written}
	if strings.ContainsAny(written, "£$€%") {
		return Citation{Name: written, Doubtful: true}
	}
	names := []string{document.Wording(written)}
	for _, lead := range citationLeads {
		if rest, found := strings.CutPrefix(names[0], lead+" "); found {
			names = append(names, rest)
		}
	}
	for _, name := range names {
		if citation.Source = e.named[name]; citation.Source != nil {
			return citation
		}
	}
	if clauses := clausesIn(written); len(clauses) > 0 {
		citation.Clause = clauses[0].Clause
	}
	// The name may be followed by a place in the source, as in "survey p. 4".
	for _, name := range names {
		for cut := strings.LastIndexByte(name, ' '); cut > 0 && citation.Source == nil; cut = strings.LastIndexByte(name[:cut], ' ') {
			next, _, _ := strings.Cut(name[cut+1:], " ")
			if words().references[next] || isDigit(next[0]) && strings.ContainsAny(written, "§#:") {
				citation.Source = e.named[name[:cut]]
			}
		}
	}
	likeAnID := slices.ContainsFunc(names, func(name string) bool { return e.shapes[shapeOf(name)] })
	citation.Doubtful = citation.Source == nil && !likeAnID && withoutEnding(written) == written
	return citation
}

// clausesIn finds references such as "clause 4.2", "section 12(3)" and "§ 7".
func clausesIn(text string) []Citation {
	var found []Citation
	ts := tokens(tokenize(text, nil))
	for i := range ts {
		if ts.at(i+1).kind == wordToken || !isOneOf(ts[i].text, "clause clauses section sections article paragraph para regulation rule condition §") {
			continue
		}
		last := i + 1
		if ts.touches(last, ".") && ts[i].text == "para" {
			last++
		}
		if ts.at(last).kind != numeralToken || ts.at(last).opensLine || ts.text(last+1) == "%" {
			continue
		}
		number := ts[last].start
		if ts.at(last+1).kind == wordToken && !ts.at(last+1).spaced {
			last++
		}
		for ts.touches(last+1, "(") && ts.touches(last+3, ")") {
			last += 3
		}
		span := document.Span{Start: int(ts[i].start), End: int(ts[last].end)}
		found = append(found, Citation{Span: span, Name: text[span.Start:span.End], Clause: strings.ToLower(text[number:span.End])})
	}
	return found
}

// citationsIn returns the citations that start inside a span.
func citationsIn(citations []Citation, span document.Span) []Citation {
	first := sort.Search(len(citations), func(i int) bool { return citations[i].Start >= span.Start })
	end := sort.Search(len(citations), func(i int) bool { return citations[i].Start >= span.End })
	return citations[first:max(first, end)]
}

// citedFor finds the citations that cover a figure. They are firm when they are in its sentence, row or caption, or
// close its paragraph or table. Others in its paragraph may be meant for it, or may not.
func citedFor(doc *document.Document, citations []Citation, m *mention) (cited []Citation, firm bool) {
	if len(citations) == 0 {
		return nil, false
	}
	for _, span := range firmSpans(doc, m) {
		if cited = citationsIn(citations, span); len(cited) > 0 {
			if m.sentence != nil && span == m.sentence.Span {
				cited = following(cited, m)
			}
			return cited[:min(len(cited), crowd)], true
		}
	}
	if m.block.Table != nil {
		return nil, false
	}
	cited = citationsIn(citations, m.block.Span)
	if after := citationsIn(cited, document.Span{Start: m.span.End, End: m.block.End}); len(after) > 0 {
		rest := doc.Text[min(after[len(after)-1].End, m.block.End):m.block.End]
		return after[:min(len(after), crowd)], len(rest) < 4
	}
	return cited[max(0, len(cited)-crowd):], false
}

// following picks a figure's own citations from a sentence that puts some after each of its parts.
func following(cited []Citation, m *mention) []Citation {
	const punctuation = len(", and ")
	after := citationsIn(cited, document.Span{Start: m.span.End, End: m.sentence.End})
	if len(after) == 0 || m.sentence.End-after[len(after)-1].End > punctuation {
		return cited
	}
	end := 1
	for end < len(after) && after[end].Start-after[end-1].End <= punctuation {
		end++
	}
	return after[:end]
}

func firmSpans(doc *document.Document, m *mention) []document.Span {
	var spans []document.Span
	if m.sentence != nil {
		spans = append(spans, m.sentence.Span)
	}
	t := m.block.Table
	if t == nil {
		return spans
	}
	row, column := t.CellAt(m.span.Start)
	whole := m.span
	for _, cell := range t.Rows[row][:min(len(t.Rows[row]), maxColumns)] {
		if cell.Text != "" && !cell.Merged {
			whole = document.Span{Start: min(whole.Start, cell.Start), End: max(whole.End, cell.End)}
		}
	}
	spans = append(spans, t.Rows[row][column].Span, whole)
	for _, header := range t.Rows[:t.HeaderRows] {
		spans = append(spans, header[column].Span)
	}
	at := sort.Search(len(doc.Blocks), func(i int) bool { return doc.Blocks[i].Start >= m.block.Start })
	if at+1 < len(doc.Blocks) && isSourceLine(doc.Blocks[at+1].Text) {
		spans = append(spans, doc.Blocks[at+1].Span)
	}
	if at > 0 && t.Caption == doc.Blocks[at-1].Text {
		spans = append(spans, doc.Blocks[at-1].Span)
	}
	return spans
}

func isSourceLine(text string) bool {
	text = strings.ToLower(strings.TrimLeft(text[:min(len(text), 16)], "*_( "))
	return strings.HasPrefix(text, "source") || strings.HasPrefix(text, "[") || strings.HasPrefix(text, "table ")
}
