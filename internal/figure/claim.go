package figure

import (
	"slices"
	"strings"
)

// claim is a figure of the draft, with the words that say what it is.
type claim struct {
	*mention
	about     []weighted
	periods   []period           // all that its sentence names
	asked     cue                // of the question that it answers
	addresses map[*grid]*address // kept only for one search, since they outweigh all else
}

// weighted is a term and how strongly it bears on a claim.
type weighted struct {
	stem     string
	id       wordID
	weight   float64
	capital  bool
	proper   bool
	own      bool // it is what the figure counts, or names its column
	repeated bool
	after    bool // it is said only after the figure
	other    bool // it is what another figure counts
}

// newClaim gathers a figure's words. The question is for an answer that has none of its own.
func newClaim(m *mention, heading []term, question *sentence) *claim {
	c := &claim{mention: m}
	if m.noun != "" {
		c.add(weighted{stem: m.noun, weight: inOwnClause, own: true})
	} else if m.Kind == Measure {
		c.add(weighted{stem: stem(m.Unit), weight: inOwnClause, own: true})
	}
	if s := m.sentence; s != nil {
		terms := s.termsAround(m.first, reach)
		c.about = slices.Grow(c.about, len(terms)+len(heading))
		for _, t := range terms {
			c.add(weighted{stem: t.stem, weight: s.bearing(t.clause, m.clause), capital: t.capital, proper: t.proper, other: t.counted && t.stem != m.noun, after: t.at > m.last})
		}
		c.addPeriods(s)
		lead, weight := s.lead, inLead
		if len(s.terms) <= 1 {
			if weight = inOwnClause; lead == nil && m.grid == nil {
				lead = question
			}
		}
		if lead != nil {
			for _, t := range lead.termsAround(0, reach) {
				// A pronoun stands for the subject of the sentence before, and not for what was measured there.
				measured := t.counted || weight == inLead && lead.hasAmount()
				c.add(weighted{stem: t.stem, weight: weight, capital: t.capital, other: measured})
			}
			c.addPeriods(lead)
			c.asked = lead.cues
		}
	}
	if g := m.grid; g != nil {
		row, column := &g.rows[m.row], &g.columns[m.column]
		c.addTerms(slices.Concat(row.names...), inOwnClause, false)
		c.addTerms(slices.Concat(column.names...), inOwnClause, m.isCell())
		c.addTerms(row.group, inLead, false)
		c.addTerms(slices.Concat(g.caption.names...), inHeading, false)
		c.periods = slices.Concat(c.periods, row.periods, column.periods)
	}
	c.addTerms(heading, inHeading, false)
	return c
}

func (c *claim) forgetAddresses() { c.addresses = nil }

func (c *claim) addPeriods(s *sentence) {
	for _, p := range s.periods[:min(len(s.periods), reach)] {
		if !slices.Contains(c.periods, p.period) {
			c.periods = append(c.periods, p.period)
		}
	}
}

func (c *claim) addTerms(terms []term, weight float64, own bool) {
	for _, t := range terms[:min(len(terms), reach)] {
		c.add(weighted{stem: t.stem, weight: weight, capital: t.capital, own: own, other: t.counted})
	}
}

func (c *claim) add(t weighted) {
	if known := c.find(t.stem); known == nil {
		t.id = idOf(t.stem)
		c.about = append(c.about, t)
	} else {
		known.weight, known.own, known.other = max(known.weight, t.weight), known.own || t.own, known.other && t.other
		known.after, known.repeated = known.after && t.after, true
	}
}

func (c *claim) find(stem string) *weighted {
	for i := range c.about {
		if c.about[i].stem == stem {
			return &c.about[i]
		}
	}
	return nil
}

// findShortened also finds the word that a heading abbreviates, as "qty" does "quantity", or adds a letter to. Only a
// word next to the figure counts, since a few letters can be found in many words.
func (c *claim) findShortened(short string) *weighted {
	if found := c.find(short); found != nil || len(short) < 3 || len(short) > 4 {
		return found
	}
	for i := range c.about {
		t := &c.about[i]
		if t.weight == inOwnClause && !t.proper && abbreviates(short, t.stem, t.own) || t.own && t.stem == short[:len(short)-1] {
			return t
		}
	}
	return nil
}

// abbreviates reports whether the letters of short come in order in word, from its first. Unless lenient, they must
// have no vowel after the first.
func abbreviates(short, word string, lenient bool) bool {
	if len(word) <= len(short) || short[0] != word[0] || !lenient && strings.ContainsAny(short[1:], "aeiou") {
		return false
	}
	if short = strings.TrimSuffix(short, "s"); !lenient && len(short) < 3 {
		return false
	}
	for i := 0; i < len(word) && short != ""; i++ {
		if word[i] == short[0] {
			short = short[1:]
		}
	}
	return short == ""
}

// fit adds up the weight of the claim's words that a fact shares.
func (c *claim) fit(m *mention) float64 {
	fit := 0.0
	for i := range c.about {
		if slices.Contains(m.words, c.about[i].id) {
			fit += c.about[i].weight
		}
	}
	return fit
}
