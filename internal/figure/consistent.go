package figure

import (
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/document"
)

// lightWords leave a quantity the same, whether they are said of it or not.
const lightWords = `estimate estimated expect expected forecast amount amounts come comes came stand stands stood reach reached
	equal equals value number figure now currently current need needs needed require requires required involve involves
	shown shows show noted stated reported summary table below above request requests seek seeks propose proposes
	proposed confirm confirms`

// wholeWords say that a figure is of everything that the document is about.
const wholeWords = "total overall altogether project programme program scheme proposal"

// scopeWords open a heading whose figures are its own, when a number or letter follows.
const scopeWords = "option phase scenario stage site lot case year alternative"

type roles struct{ light, whole, price, scope map[string]bool }

func stemsOf(list string) map[string]bool {
	stems := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		stems[stem(word)] = true
	}
	return stems
}

// statement is a figure under the name of the quantity that it states.
type statement struct {
	*mention
	caption string // of its table
}

// auditor groups a draft's figures by what they state.
type auditor struct {
	roles
	doc    *document.Document
	scopes [][]string // by section
	stated map[string][]statement
}

// Consistent finds figures that disagree with an earlier statement of the same quantity: the same words, unit, period
// and scope, in prose or in a table.
func (e *Evidence) Consistent(doc *document.Document, rules Rules) Audit {
	a := auditor{doc: doc, stated: map[string][]statement{}}
	a.roles = roles{stemsOf(lightWords), stemsOf(wholeWords), stemsOf("cost costing price"), stemsOf(scopeWords)}
	a.findScopes()
	mentions := figuresOf(doc, e.sureCitations(doc, rules), rules.Gaps)
	audit := Audit{Total: len(mentions)}
	names := make([][]string, len(mentions))
	for i, m := range mentions {
		if !m.paired && (m.Kind.isAmount() || m.Kind == Date) && (!m.Spelled || m.Value.Digits != 1) {
			names[i] = a.namesOf(m)
		}
		for _, name := range names[i] {
			a.stated[name] = append(a.stated[name], statement{m, a.captionOf(m)})
		}
	}
	for i, m := range mentions {
		for _, name := range names[i] {
			if earlier := a.contradicted(statement{m, a.captionOf(m)}, a.stated[name]); earlier != nil {
				message := fmt.Sprintf("%s disagrees with %s in %s", m.withImplied(), earlier.withImplied(), doc.Place(earlier.span.Start))
				audit.add(doc, m.span, message, nil)
				break
			}
		}
	}
	return audit
}

// contradicted returns the first statement of a quantity, if a later one disagrees with it. Where one sentence or
// table gives several values under a name, the name does not tell them apart, and agreeing with any will do.
func (a *auditor) contradicted(later statement, all []statement) *mention {
	all = all[:min(len(all), crowd)]
	at := slices.IndexFunc(all, func(s statement) bool {
		sameCaption := s.caption == "" || later.caption == "" || s.caption == later.caption
		return s.span.Start < later.span.Start && !together(s.mention, later.mention) && sameCaption
	})
	if at < 0 {
		return nil
	}
	first := all[at].mention
	for _, s := range all {
		switch {
		case together(s.mention, first) && compatible(s.mention, later.mention):
			return nil
		case together(s.mention, later.mention) && compatible(s.mention, first):
			return nil
		case s.isCell() && !first.isCell() && later.isCell() && compatible(s.mention, first):
			return nil // the prose is about another table
		case s.isCell() && !later.isCell() && first.isCell() && compatible(s.mention, later.mention):
			return nil
		}
	}
	return first
}

func together(a, b *mention) bool {
	return a.sentence != nil && a.sentence == b.sentence || a.grid != nil && a.grid == b.grid
}

// compatible reports whether either figure can be a rounding of the other, or a bound on it.
func compatible(a, b *mention) bool {
	if a.Kind == Date {
		return sameDay(&a.Quantity, &b.Quantity) || sameDay(&b.Quantity, &a.Quantity)
	}
	covers := func(q, other *mention) bool {
		value, converts := inUnitOf(&q.Quantity, &other.Quantity)
		if !converts {
			value = other.Value
		}
		order := value.abs().compare(q.Value.abs())
		return q.compareValue(value) != unlike || q.Hedge == Over && order > 0 || q.Hedge == Under && order < 0 ||
			other.loose && q.Scale == 0 && q.compareValue(other.printed) == same
	}
	return covers(a, b) || covers(b, a)
}

// namesOf gives the names of the quantity that a figure states. A cell has two: with its column, and without where the
// column is the only one of its sort.
func (a *auditor) namesOf(m *mention) []string {
	var own []string
	if m.sentence != nil {
		if m.sentence.cues.has(parallel|supposing) || m.sentence.refers() || m.sentence.clauses[m.clause].aside {
			return nil
		}
		if m.Kind == Date && (m.block.Table != nil || m.sentence.hasAmount()) {
			return nil // it dates something else
		}
		if own = a.subjectOf(m); m.Kind != Date && m.sentence.moments != "" {
			own = append(own, m.sentence.moments)
		}
	} else if m.noun != "" {
		own = append(own, m.noun)
	}
	if m.grid == nil {
		return a.named(m, own)
	}
	row, column := &m.grid.rows[m.row], &m.grid.columns[m.column]
	own = append(own, stemsIn(append(slices.Concat(row.names...), row.group...))...)
	names := a.named(m, append(stemsIn(slices.Concat(column.names...)), own...))
	alone := len(row.mentions) <= crowd && !slices.ContainsFunc(row.mentions, func(other *mention) bool {
		return other != m && other.Kind == m.Kind && other.Unit == m.Unit && other.period == m.period
	})
	if alone && m.Kind != Number && m.Kind != Date {
		names = append(names, a.named(m, own)...)
	}
	return slices.Compact(names)
}

func stemsIn(terms []term) []string {
	stems := make([]string, len(terms))
	for i, t := range terms {
		stems[i] = t.stem
	}
	return stems
}

// subjectOf lists the words of a figure's clause, and of the clauses before it that have no figure of their own.
func (a *auditor) subjectOf(m *mention) []string {
	s := m.sentence
	var stems []string
	for _, t := range s.termsAround(m.first, reach) {
		if m.isSubject && t.at > m.last {
			break
		}
		if t.at == m.first {
			continue
		}
		c := s.clauses[t.clause]
		if t.clause == m.clause && (!t.counted || t.stem == m.noun) || !c.hasAmount && !c.aside && c.segment == s.clauses[m.clause].segment && t.clause < m.clause {
			stems = append(stems, t.stem)
		}
	}
	return stems
}

// named writes a quantity's name, or none when its words could be about anything.
func (a *auditor) named(m *mention, stems []string) []string {
	whole := slices.ContainsFunc(stems, func(stem string) bool { return a.whole[stem] })
	stems = slices.DeleteFunc(slices.Concat(stems, a.scopes[m.block.Section]), func(stem string) bool {
		_, isUnit := words().units[stem]
		return a.light[stem] || a.whole[stem] || m.Kind == Money && a.price[stem] || isUnit && m.Kind == Measure && stem == m.Unit
	})
	slices.Sort(stems)
	stems = slices.Compact(stems)
	if vague := len(stems) == 0 || len(stems) == 1 && (stems[0] == m.noun || m.Kind == Date); vague && !whole {
		return nil
	}
	unit := m.Unit
	if m.Kind == Measure {
		unit = words().measures[unit].dimension
	}
	return []string{fmt.Sprint(m.Kind, unit, m.period, m.move != 0, m.isFormer(), m.per, stems)}
}

func (a *auditor) captionOf(m *mention) string {
	if m.grid == nil {
		return ""
	}
	stems := slices.DeleteFunc(stemsIn(slices.Concat(m.grid.caption.names...)), func(stem string) bool {
		return a.light[stem] || a.whole[stem] || a.price[stem] || isDigit(stem[0]) || stem == "breakdown"
	})
	if len(stems)+len(m.grid.caption.periods) == 0 {
		return ""
	}
	return fmt.Sprint(m.grid.caption.periods, stems)
}

// findScopes finds the headings that limit the figures under them: "Option B", or "North substation" beside "South
// substation".
func (a *auditor) findScopes() {
	sections := a.doc.Sections
	titles := make([]line, len(sections))
	type ending struct {
		parent int
		word   string
	}
	siblings := map[ending]int{}
	endingOf := func(i int) ending {
		name := titles[i].names[0]
		return ending{sections[i].Parent, name[len(name)-1].stem}
	}
	for i := range sections {
		if titles[i].nameFrom(sections[i].Title); len(titles[i].names) > 0 && len(titles[i].names[0]) > 1 {
			siblings[endingOf(i)]++
		}
	}
	a.scopes = make([][]string, len(sections))
	for i := 1; i < len(sections); i++ {
		a.scopes[i] = slices.Clone(a.scopes[sections[i].Parent])
		for _, p := range titles[i].periods {
			if sections[i].Level > 1 {
				a.scopes[i] = append(a.scopes[i], fmt.Sprint(p))
			}
		}
		if len(titles[i].names) == 0 || len(titles[i].names[0]) < 2 {
			continue
		}
		if name := stemsIn(titles[i].names[0]); a.scope[name[0]] && len(name[1]) <= 2 {
			a.scopes[i] = append(a.scopes[i], name[:2]...)
		} else if siblings[endingOf(i)] > 1 {
			a.scopes[i] = append(a.scopes[i], name...)
		}
	}
}
