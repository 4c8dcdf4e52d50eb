package figure

import (
	"slices"
	"sort"
	"strings"

	"holdfast/internal/document"
)

// mention is a quantity in a document, with what the document says it is. Its Quantity has the scale and unit that a
// table's headings imply.
type mention struct {
	Quantity
	span       document.Span
	block      *document.Block
	sentence   *sentence // nil for a cell that holds only figures
	words      []wordID
	clause     int32
	period     period
	days       weekdays
	paired     bool // either end of a range, or of a pair such as "7-15"
	closes     bool // the end of a range of times
	opens      bool
	since      bool   // where a change began, as in "up from 4"
	replaces   bool   // where a change ended, as in "revised to 5"
	isSubject  bool   // what follows only comments on it, as in "the cost of £4m is fair"
	isMargin   bool   // how far one thing is ahead of another
	isName     bool   // it may only name a kind of thing, as in "the 3-phase supply"
	ofAWhole   bool   // "19% of …", or "as a percentage of …"
	isDefinite bool   // it follows "the"
	per        string // what it is a rate of: the year of "£4m a year"
	mark       bool   // the maximum in "4 out of 5"

	printed     Decimal // the value before any implied scale
	bare        bool    // its unit, if any, was implied
	loose       bool    // what was implied is said of the whole table, which may have exceptions
	grid        *grid
	row, column int32
}

// reading is all the mentions of one document.
type reading struct {
	doc        *document.Document
	mentions   []*mention
	grids      []*grid
	declared   []implied       // by prose such as "amounts are in thousands"
	currencies map[string]bool // every one that it names
}

// reader builds a reading.
type reader struct {
	*reading
	hide         func(document.Passage) string // blanks what is not to be read; may be nil
	decimalComma bool
	buffer       tokens
	previous     *sentence
	fields       *grid
}

// readingOf reads evidence, once for each document.
func readingOf(doc *document.Document) *reading {
	return document.Derived(doc, "figures", func() *reading { return read(doc, nil) })
}

func read(doc *document.Document, hide func(document.Passage) string) *reading {
	r := reader{reading: &reading{doc: doc, currencies: map[string]bool{}}, hide: hide, decimalComma: usesDecimalComma(doc)}
	for i := range doc.Blocks {
		switch block := &doc.Blocks[i]; {
		case !block.Stated():
		case block.Table != nil:
			r.table(withTrueHeader(block), noteBelow(doc.Blocks[i+1:]))
		case block.Kind == document.Field:
			r.field(block)
		default:
			r.prose(block, block.Passage)
		}
	}
	for _, g := range r.grids {
		g.weigh()
	}
	const chunk = 4096
	var words []wordID
	for _, m := range r.mentions {
		if cap(words)-len(words) < reach {
			words = make([]wordID, 0, min(chunk, reach*len(r.mentions)))
		}
		words = m.noteWords(words)
	}
	return r.reading
}

// usesDecimalComma lets the numbers that read only one way, such as 4,5 and 4.5, vote on those like 1.234.
func usesDecimalComma(doc *document.Document) bool {
	votes := 0
	for _, passage := range doc.Passages() {
		for text, at := passage.Text, 0; at < len(text); at++ {
			if !isDigit(text[at]) {
				continue
			}
			end := numeralEnd(text, at)
			numeral := text[at:end]
			switch mark := decimalMark(numeral, false); {
			case strings.Count(numeral, ",") > 1 && wellGrouped(numeral):
				votes--
			case mark < 0 || mark != decimalMark(numeral, true) || !wellGrouped(numeral[:mark]):
			case numeral[mark] == '.':
				votes--
			case !listsNotes(text, at, end):
				votes++
			}
			at = end
		}
	}
	return votes > 0
}

// listsNotes reports whether a numeral with a comma is likelier the numbers of two notes: "[1,12]", "Sales (1,2)", "Sales 1,2".
func listsNotes(text string, at, end int) bool {
	return at > 0 && (text[at-1] == '[' || end-at == 3 && at > 1 && (end == len(text) || text[end] == ')'))
}

// scan reads a passage. The tokens last until the next call.
func (r *reader) scan(passage document.Passage) (string, tokens, []Quantity) {
	text := passage.Text
	if r.hide != nil {
		text = r.hide(passage)
	}
	r.buffer = tokenize(text, r.buffer[:0])
	quantities := scan(text, r.buffer, r.decimalComma)
	if r.hide != nil {
		quantities = slices.DeleteFunc(quantities, func(q Quantity) bool { return q.implicit })
	}
	return text, r.buffer, quantities
}

func (r *reader) mention(block *document.Block, passage document.Passage, q *Quantity) *mention {
	m := &mention{Quantity: *q, span: r.doc.Within(passage, q.Start, q.End), block: block, printed: q.Value, bare: q.Kind == Number}
	if q.Kind == Money {
		r.currencies[q.Unit] = true
	}
	r.mentions = append(r.mentions, m)
	return m
}

// prose reads a passage of sentences, and returns its mentions.
func (r *reader) prose(block *document.Block, passage document.Passage) []*mention {
	text, ts, quantities := r.scan(passage)
	if block.Kind == document.Heading && len(quantities) > 0 && quantities[0].Start == 0 && r.doc.Sections[block.Section].Number == quantities[0].Text {
		quantities[0].label = true
	}
	if slices.ContainsFunc([]string{"ousand", "illion", "OUSAND", "ILLION", "000", "$m", "£m", "€m"}, func(part string) bool { return strings.Contains(text, part) }) ||
		len(ts) <= maxOperands && len(quantities) == 0 || strings.Contains(text, "M)") {
		if said := impliedBy(ts, false); said.declared {
			r.declared = append(r.declared, said)
		}
	}
	before, first := len(r.mentions), 0
	for _, span := range document.Sentences(text) {
		end := first + sort.Search(len(ts)-first, func(i int) bool { return int(ts[first+i].start) >= span.End })
		count := sort.Search(len(quantities), func(i int) bool { return quantities[i].Start >= span.End })
		if count > 0 || r.hide != nil {
			r.sentence(block, passage, span, ts, first, end, quantities[:count])
		}
		first, quantities = end, quantities[count:]
	}
	return r.mentions[before:]
}

func (r *reader) sentence(block *document.Block, passage document.Passage, span document.Span, ts tokens, first, end int, quantities []Quantity) {
	s, clauseOf := readSentence(ts, first, end, quantities)
	s.Span = r.doc.Within(passage, span.Start, span.End)
	if lead := r.previous; lead != nil && r.hide != nil && (s.refers() && lead.Start >= block.Start || r.doc.Text[lead.End-1] == '?') {
		if s.lead = lead; lead.refers() && lead.lead != nil {
			s.lead = lead.lead
		}
	}
	r.previous = s
	var runs []dayRun
	var previous *mention
	for i := range quantities {
		q := &quantities[i]
		m := r.mention(block, passage, q)
		m.sentence, m.clause = s, clauseOf[i]
		switch {
		case q.Kind == Time && len(quantities) <= 2*reach:
			if runs == nil {
				runs = dayRuns(ts, first, end)
			}
			m.days = daysOf(ts[:end], runs, quantities, i)
			if m.days != 0 && (s.cues.has(varying) || ts.text(int(q.first)-1) == "as") { // "as late as"
				m.days |= someDays
			}
		case q.Kind.isAmount() && !q.label:
			m.period = s.periodOf(ts, quantities, clauseOf, i)
			m.mark, m.per = s.cues.has(rating) && isMaximum(ts, q), rateOf(ts, q)
		}
		m.placeInRange(quantities, i)
		m.placeInChange(ts)
		m.isSubject, m.isMargin, m.isName = isSubject(ts[:end], q), isMarginAt(ts, q), isName(ts, q)
		m.isDefinite = ts.text(int(q.first)-1) == "the"
		m.ofAWhole = ts.text(int(q.last)+1) == "of" || s.cues.has(sharing)
		if isScore(ts, quantities, i) || i > 0 && isScore(ts, quantities, i-1) {
			m.noun = ""
		}
		if previous != nil {
			r.addShare(ts, previous, m)
			r.addCompound(ts, previous, m)
		}
		previous = m
	}
}

// isScore finds the first number of "a 3-1 win", where neither counts wins.
func isScore(ts tokens, quantities []Quantity, i int) bool {
	q := &quantities[i]
	return q.Kind == Number && i+1 < len(quantities) && quantities[i+1].joined && ts.text(int(q.last)+1) == "-" && isOneOf(ts.text(int(q.first)-1), "a an the")
}

func isName(ts tokens, q *Quantity) bool {
	before := ts.text(int(q.first) - 1)
	return q.Kind == Number && (q.fused && before == "the" || q.modifies && q.Value.Float() < 10 && isOneOf(before, "the from") ||
		q.Spelled && q.noun == "" && before == "from" && !isOneOf(ts.text(int(q.last)+1), "to in of"))
}

func (m *mention) placeInRange(quantities []Quantity, i int) {
	m.paired = m.joined || i+1 < len(quantities) && quantities[i+1].joined
	m.closes = m.joined && i > 0 && quantities[i-1].Kind == Time
	m.opens = !m.closes && i+1 < len(quantities) && quantities[i+1].joined && quantities[i+1].Kind == Time
}

// placeInChange reads "rose from 4 to 5", "5, up from 4" and "now 5". A plain "from 4 to 5" is a range.
func (m *mention) placeInChange(ts tokens) {
	before := int(m.first) - 1
	for words().hedges[ts.text(before)] != Exact {
		before--
	}
	changed := slices.ContainsFunc(ts[max(0, before-maxOperands):max(0, before)], func(t token) bool {
		return words().cues[t.text].has(rising|falling) || isOneOf(t.text, "revised changed updated moved slipped")
	})
	m.since = ts.text(before) == "from" && changed && m.Kind != Year
	m.replaces = ts.text(before) == "to" && (changed || m.joined) || ts.text(before) == "now" || ts.text(before-1) == "now"
}

func isSubject(ts tokens, q *Quantity) bool {
	after := int(q.last) + 1
	return ts.text(int(q.first)-1) == "of" && isOneOf(ts.text(after), "is was remains represents") &&
		!slices.ContainsFunc(ts[after:min(len(ts), after+reach)], func(t token) bool { return isOneOf(t.text, "for to on in at by") })
}

// rateOf reads "a year", "per km" and "each" after a figure.
func rateOf(ts tokens, q *Quantity) string {
	after := int(q.last) + 1
	if q.noun != "" {
		after++
	}
	switch ts.text(after) {
	case "per", "a", "/", "each":
		return "per " + ts.text(after+1)
	}
	return ""
}

// isMaximum finds the 5 of "4 out of 5" and "4/5".
func isMaximum(ts tokens, q *Quantity) bool {
	before := int(q.first) - 1
	usual := q.Kind == Number && (q.Value.Float() == 5 || q.Value.Float() == 10 || q.Value.Float() == 100)
	return usual && (ts.text(before) == "/" || ts.text(before) == "of" && ts.text(before-1) == "out")
}

// cues are those of the mention's clause, or of its row and column.
func (m *mention) cues() cue {
	var cues cue
	if m.sentence != nil {
		cues = m.sentence.clauses[m.clause].cues
	}
	if m.grid != nil {
		cues |= m.grid.rows[m.row].cues | m.grid.columns[m.column].cues
	}
	return cues
}

// wideCues adds the cues of the whole sentence and its lead.
func (m *mention) wideCues() cue {
	cues := m.cues()
	for s := m.sentence; s != nil; s = s.lead {
		if cues |= s.cues; s != m.sentence {
			break
		}
	}
	return cues
}

// isCell reports whether a table's row and column say what the mention is.
func (m *mention) isCell() bool { return m.grid != nil && m.sentence == nil }

// noteWords keeps the words around a mention, or those of its row and column, at the end of a shared list.
func (m *mention) noteWords(all []wordID) []wordID {
	first := len(all)
	add := func(terms []term) {
		for _, t := range terms {
			all = append(all, idOf(t.stem))
		}
	}
	if m.sentence != nil {
		add(m.sentence.termsAround(m.first, reach/2))
	} else if m.noun != "" {
		all = append(all, idOf(m.noun))
	}
	if m.grid != nil {
		for _, l := range [...]*line{&m.grid.rows[m.row], &m.grid.columns[m.column]} {
			for _, name := range l.names[:min(len(l.names), maxOperands)] {
				add(name)
			}
		}
	}
	m.words = all[first:len(all):len(all)]
	return all
}

// distinctive reports whether a figure has enough digits not to turn up by chance.
func (m *mention) distinctive() bool { return m.printed.significant() >= 3 }
