package figure

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/document"
)

// Status is what became of a figure.
type Status string

// The statuses. All but the first three are faults.
const (
	Traced    Status = "traced"    // the evidence has it
	Derived   Status = "derived"   // it follows from figures that the evidence has
	Unchecked Status = "unchecked" // it was not found, but there is no evidence or some could not be read
	Untraced  Status = "untraced"  // the evidence does not have it
	Misplaced Status = "misplaced" // the evidence has it for something else
	Miscited  Status = "miscited"  // the source that it cites does not have it
	Uncited   Status = "uncited"   // it cites nothing, and must
)

// traced is a figure of the draft and what the evidence says of it.
type traced struct {
	*claim
	outcome
	status     Status
	cited      []Citation
	firm       bool // the citations are surely meant for it
	derivation *derivation
	unread     *Source

	triedEvidence bool // for a derivation
}

// tracer traces the figures of one draft.
type tracer struct {
	*Evidence
	doc      *document.Document
	rules    Rules
	input    *pool
	figures  []*traced
	byOrigin map[*mention]*traced

	groundless bool // there is no evidence, and the input has no amounts either
}

// Tracing is the figures of a draft, each with its source or its fault.
type Tracing struct {
	*tracer
	// Traces lists every figure, in the order of the draft.
	Traces func() []Trace
}

// Trace looks for every figure of a draft in the evidence, or in the input, which may be nil.
func (e *Evidence) Trace(doc, input *document.Document, rules Rules) *Tracing {
	t := &tracer{Evidence: e, doc: doc, rules: rules, byOrigin: map[*mention]*traced{}}
	var given []*Source
	if input != nil {
		given = append(given, &Source{ID: inputID, Document: input})
	}
	t.input = newPool(given, nil)
	t.groundless = len(e.sources) == 0 && !slices.ContainsFunc(t.input.entries, func(e entry) bool { return e.Kind.isAmount() && !e.label })
	citations, question := e.sureCitations(doc, rules), questionOf(input)
	headings := make([]line, len(doc.Sections))
	for i := range headings {
		headings[i].nameFrom(doc.Sections[i].Title)
	}
	for _, m := range figuresOf(doc, citations, rules.Gaps) {
		f := &traced{claim: newClaim(m, slices.Concat(headings[m.block.Section].names...), question)}
		f.cited, f.firm = citedFor(doc, citations, m)
		t.figures, t.byOrigin[m] = append(t.figures, f), f
	}
	t.lookUpAll()
	t.holdPairs()
	// A derived figure can be an operand of one that comes before it, as a total is of the shares above it.
	for range 2 {
		for index, f := range t.figures {
			if f.status != Traced && f.status != Derived && f.Kind.isAmount() && !f.article {
				t.derive(f, index)
			}
		}
	}
	t.figures = slices.DeleteFunc(t.figures, func(f *traced) bool { return f.status != Traced && f.status != Derived && f.isIdiom(e.all()) })
	return &Tracing{t, sync.OnceValue(t.describe)}
}

const inputID = "input"

func (e *Evidence) sureCitations(doc *document.Document, rules Rules) []Citation {
	return slices.DeleteFunc(e.Citations(doc, rules), func(c Citation) bool { return c.Doubtful })
}

// figuresOf reads a draft without its citations and marked gaps, once for all the checks.
func figuresOf(doc *document.Document, citations []Citation, gaps *document.Gaps) []*mention {
	hide := func(passage document.Passage) string {
		text := gaps.Blank(passage.Text)
		inside := citationsIn(citations, passage.Span)
		if len(inside) == 0 {
			return text
		}
		blanked := []byte(text)
		for _, citation := range inside {
			marker := doc.Text[citation.Start:citation.End]
			at := citation.Start - passage.Start
			if len(text) != passage.End-passage.Start {
				at = strings.Index(string(blanked), marker)
			}
			if at >= 0 {
				copy(blanked[at:], strings.Repeat(" ", len(marker)))
			}
		}
		return string(blanked)
	}
	key := fmt.Appendf(nil, "draft's figures %p ", gaps)
	for _, citation := range citations {
		key = fmt.Append(key, citation.Span)
	}
	return document.Derived(doc, string(key), func() []*mention {
		return slices.DeleteFunc(read(doc, hide).mentions, func(m *mention) bool { return m.label || m.mark })
	})
}

// questionOf reads a short input as the question that a bare answer is about.
func questionOf(input *document.Document) *sentence {
	if input == nil || input.Format == document.JSON || len(input.Text) > 4*maxCitation {
		return nil
	}
	ts := tokenize(input.Text, nil)
	question, _ := readSentence(ts, 0, len(ts), scan(input.Text, ts, false))
	return question
}

// poolsOf lists the sources that a figure cites.
func (t *tracer) poolsOf(f *traced) []*pool {
	var pools []*pool
	for _, citation := range f.cited {
		if citation.Source != nil && !slices.Contains(pools, t.each[citation.Source]()) {
			pools = append(pools, t.each[citation.Source]())
		}
	}
	return pools
}

// batch is how many figures are worth another core.
const batch = 256

func (t *tracer) lookUpAll() {
	var searches errgroup.Group
	searches.SetLimit(runtime.GOMAXPROCS(0))
	for figures := range slices.Chunk(t.figures, batch) {
		searches.Go(func() error {
			for _, f := range figures {
				t.lookUp(f)
			}
			return nil
		})
	}
	_ = searches.Wait()
}

func (t *tracer) lookUp(f *traced) {
	pools := t.poolsOf(f)
	if f.outcome, f.status = search(f.claim, pools...), Traced; len(f.support) > 0 {
		return
	}
	cited := f.outcome
	f.outcome = search(f.claim, t.all(), t.input)
	if !f.firm {
		pools = []*pool{t.all()}
	}
	for _, p := range pools {
		if p.unread != nil {
			f.unread = p.unread
		}
	}
	switch found := len(f.support) > 0; {
	case found && !f.firm && t.mustCite(f):
		f.status = Uncited
	case found && !f.firm:
	case cited.elsewhere.mention != nil && f.firm:
		f.outcome, f.status = cited, Misplaced
	case !found && f.elsewhere.mention != nil:
		f.status = Misplaced
	case f.unread != nil, !found && t.groundless:
		f.status = Unchecked
	case found:
		f.status = Miscited
	default:
		f.status = Untraced
	}
}

// mustCite excuses headings and the labels of a table, where nobody puts a citation.
func (t *tracer) mustCite(f *traced) bool {
	labels := f.block.Kind == document.Heading || f.block.Table != nil && (f.grid == nil || f.column == 0)
	return t.rules.MustCite && (f.Kind.isAmount() || !labels)
}

func (t *tracer) derive(f *traced, index int) {
	defer f.forgetAddresses()
	d := newDeriver(f.claim)
	if d.fromDraft(t, index); d.found == nil && d.distinctive() {
		d.unrounded = true // a true total may differ from that of its rounded parts
		d.fromDraft(t, index)
	}
	pools := t.poolsOf(f)
	if !f.firm && !t.rules.MustCite {
		pools = []*pool{t.all(), t.input}
	}
	for _, p := range pools {
		if d.found == nil && !f.triedEvidence {
			d.fromEvidence(p, t.declared())
		}
	}
	if f.triedEvidence = true; d.found != nil && !f.isDerivedFromAnotherRow(d.found) {
		f.status, f.derivation = Derived, d.found
	}
}

// isDerivedFromAnotherRow reports whether arithmetic only arrives again at the cell that a figure was wrongly taken from.
func (f *traced) isDerivedFromAnotherRow(d *derivation) bool {
	there := f.elsewhere.mention
	return f.status == Misplaced && f.rival.mention != nil && there.isCell() && f.rival.row != there.row &&
		!slices.ContainsFunc(d.operands, func(o operand) bool { return o.grid != there.grid || o.row != there.row })
}

// operand returns a figure of the draft as something to compute with, if it was traced or derived.
func (d *deriver) operand(t *tracer, m *mention) (operand, bool) {
	f := t.byOrigin[m]
	if f == nil || !m.Kind.isAmount() || f.status != Traced && f.status != Derived {
		return operand{}, false
	}
	if d.unrounded && f.status == Traced && f.support[0].likeness == rounded && f.compareValue(f.support[0].Value) == rounded {
		exact := *m
		exact.Text, exact.Value = f.support[0].Text, f.support[0].Value.abs()
		if m.Value.Digits < 0 {
			exact.Value = exact.Value.negated()
		}
		m = &exact
	}
	return operand{m, f.basis()}, true
}

// basis lists the facts that a figure rests on.
func (f *traced) basis() []fact {
	if f.derivation == nil {
		return []fact{f.support[0].fact}
	}
	var facts []fact
	for _, o := range f.derivation.operands {
		facts = append(facts, o.basis...)
	}
	return facts[:min(len(facts), maxRun)]
}

// isIdiom reports whether a small number in words is a turn of phrase ("one reason", "the two sides", "three-phase")
// that the evidence neither gives nor contradicts.
func (f *traced) isIdiom(p *pool) bool {
	if f.isName && !p.counts(f.claim, func(fact) bool { return true }) {
		return true
	}
	if !f.Spelled || f.Kind != Number || f.Value.Float() > 10 {
		return false
	}
	if f.modifies {
		return true
	}
	// "In five steps" counts the parts of the text itself.
	if ofText := f.status == Untraced && words().references[f.noun]; !ofText && f.Value.Float() > 3 || f.status == Misplaced && f.Value.Digits > 2 {
		return false
	}
	if f.Text == "One" {
		return true // it opens a sentence, and picks out one of several
	}
	cell, whole := p.addressed(f.claim)
	if whole = whole && cell.grid.columns[cell.column].position() == 0; f.article { // "Q1" counts no quarters
		return !whole
	}
	whole = whole || cell.mention != nil && slices.Contains(cell.grid.rowsWith[f.noun], cell.row)
	// A far greater number is likelier the whole that they are among.
	return !whole && (f.Value.Digits == 1 || !p.counts(f.claim, func(other fact) bool {
		return f.fit(other.mention) > inOwnClause && other.Value.Float() < 10*f.Value.Float() || len(f.about) <= 2
	}))
}

// counts reports whether the evidence gives a number for the things that a claim counts.
func (p *pool) counts(c *claim, alike func(fact) bool) bool {
	with := p.withWord()[idOf(c.noun)]
	return c.noun != "" && slices.ContainsFunc(with[:min(len(with), crowd*crowd)], func(at int32) bool {
		f := p.entries[at].fact
		return f.noun == c.noun && !f.label && f.Kind == Number && alike(f)
	})
}
