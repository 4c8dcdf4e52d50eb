package figure

import (
	"cmp"
	"slices"
)

// match is a fact that has a claim's value.
type match struct {
	fact
	likeness likeness
	fit      float64
}

// outcome is what some evidence says of a claim.
type outcome struct {
	support   []match // the best first
	elsewhere fact    // has the value, but is about something else
	rival     fact    // is what the claim is about, and has another value
}

// search looks for a claim's value in the pools, and keeps the facts that are about the same thing.
func search(c *claim, pools ...*pool) outcome {
	defer c.forgetAddresses()
	var found outcome
	matches := make([]match, 0, 2*crowd)
	for _, p := range pools {
		matches = matches[:0]
		p.candidates(c, func(f fact) {
			if like := p.likeness(c, f); like != unlike && !slices.ContainsFunc(matches, func(m match) bool { return m.mention == f.mention }) {
				matches = append(matches, match{f, like, c.fit(f.mention)})
			}
		})
		slices.SortStableFunc(matches, byMerit)
		found.sift(c, p, matches)
		if c.Kind == Time && c.days != 0 {
			found.holdToTimetable(c, p)
		}
	}
	slices.SortStableFunc(found.support, byMerit)
	return found
}

func byMerit(a, b match) int {
	return cmp.Compare(b.fit+float64(b.likeness)/4, a.fit+float64(a.likeness)/4)
}

func (p *pool) likeness(c *claim, f fact) likeness {
	if f.label && (f.isCell() || c.Kind != Year && (f.noun != c.noun && !f.Spelled || f.grid != nil || c.fit(f.mention) < inOwnClause)) {
		return unlike
	}
	if c.Kind == Money && f.Kind != Money && !p.allowsCurrency(c.Unit, f.grid) {
		return unlike
	}
	if c.Kind == Date && c.Day.Year != 0 && f.Day.Year == 0 && !p.namesYear(c) {
		return unlike
	}
	if like := agrees(c.mention, f.mention); like != unlike || !isFraction(c.mention, f.mention) {
		return like
	}
	return converted
}

// allowsCurrency reports whether a bare number can be in a currency: its table's, or else one that the evidence uses.
func (p *pool) allowsCurrency(currency string, g *grid) bool {
	if g != nil && g.caption.implied.unit.kind == Money {
		return sameCurrency(currency, g.caption.implied.unit.name)
	}
	for used := range p.currencies {
		if sameCurrency(currency, used) {
			return true
		}
	}
	return len(p.currencies) == 0
}

func (p *pool) namesYear(c *claim) bool {
	named, year := false, float64(c.Day.Year)
	p.between(amountKey, year, year, c, func(f fact) { named = named || f.year() == c.Day.Year })
	return named
}

// How many of the facts with a claim's value are held to its row and column, and how many are kept.
const (
	maxSifted     = 32
	enoughSupport = 4
)

func (o *outcome) sift(c *claim, p *pool, matches []match) {
	if c.Kind == Year || len(matches) == 0 {
		o.support = append(o.support, matches[:min(len(matches), enoughSupport)]...)
		return
	}
	var named fact
	whole := false
	if !c.distinctive() && c.Kind.isAmount() && !c.isOfSomeone() {
		named, whole = p.addressed(c)
	}
	chance, before := p.chance(c), len(o.support)
	for _, m := range matches[:min(len(matches), maxSifted)] {
		if len(o.support) == before+enoughSupport {
			break
		}
		if p.isCoincidence(c, m, chance) {
			o.elsewhere = cmp.Or(o.elsewhere, m.fact)
			continue
		}
		rival := fact{source: m.source}
		switch {
		case m.isCell() && (c.Kind != Time || c.days == 0 && m.days == 0):
			rival.mention = c.rivalInTable(m.mention)
		case m.sentence != nil:
			rival.mention = c.rivalInProse(m.mention, readingOf(m.source.Document))
		}
		if rival.mention != nil && agrees(c.mention, rival.mention) != unlike {
			continue
		}
		if rival.mention == nil && named.mention != nil && named.grid != m.grid && c.outweighs(named, whole, m) {
			rival = named
		}
		switch {
		case rival.mention == nil && c.bearsOut(m):
			o.support = append(o.support, m)
		case rival.mention != nil && (o.rival.mention == nil || rival == named):
			o.elsewhere, o.rival = m.fact, rival
		}
	}
	if cell := o.elsewhere.mention; cell != nil && cell.isCell() && o.rival.mention != nil && cell.grid == o.rival.grid && c.Kind.isAmount() {
		o.support = slices.DeleteFunc(o.support, func(m match) bool {
			return m.grid == nil && (m.fit < inEarlierClaim || restates(m.mention, cell, o.rival.mention))
		})
	}
}

// restates reports whether a sentence of the evidence is about one cell and not another. If a claim has that cell's
// value on the wrong row, the sentence does not make it right.
func restates(m, cell, rival *mention) bool {
	if cell.row == rival.row {
		return false
	}
	c := newClaim(m, nil, nil)
	a := c.address(cell.grid)
	own := a.nameRow(c, cell.grid, cell.row)
	return own.cover >= 0.5 && own.score > a.nameRow(c, cell.grid, rival.row).score
}

// outweighs reports whether the cell that a claim names counts for more than a chance match outside its table.
func (c *claim) outweighs(named fact, whole bool, m match) bool {
	if !m.isCell() {
		return whole && m.fit < c.fit(named.mention) && agrees(c.mention, named.mention) == unlike
	}
	here, there := c.address(m.grid), c.address(named.grid)
	return here.nameRow(c, m.grid, m.row).score < there.rows[there.row].score/2 && whole
}

// holdToTimetable takes back the support for a time unless the evidence gives it for every day that the claim names.
func (o *outcome) holdToTimetable(c *claim, p *pool) {
	if len(p.timetable) == 0 || len(p.timetable) > crowd*crowd {
		return
	}
	inRole := func(f fact) bool { return (!c.opens || !f.closes) && (!c.closes || !f.opens) }
	var confirmed weekdays
	for _, f := range p.timetable {
		if inRole(f) && sameTime(&c.Quantity, &f.Quantity) {
			confirmed |= f.days
		}
	}
	missing := c.days &^ confirmed
	if c.days&someDays != 0 && c.days&confirmed != 0 {
		missing = 0
	}
	missing &= everyDay
	unbound := slices.ContainsFunc(o.support, func(m match) bool { return m.days == 0 && !m.isCell() && m.fit > inOwnClause })
	if missing == 0 || len(o.support) == 0 || unbound {
		return
	}
	o.elsewhere, o.support, o.rival = o.support[0].fact, nil, fact{}
	for _, f := range p.timetable {
		if f.days&missing != 0 && inRole(f) {
			o.rival = f
			return
		}
	}
}

// rivalInProse returns a neighbouring figure of the same sort whose own clause has the words that the claim's has,
// when the fact with the claim's value has none of them.
func (c *claim) rivalInProse(m *mention, in *reading) *mention {
	if !c.Kind.isAmount() || m.grid != nil || m.sentence.cues.has(parallel) {
		return nil
	}
	at, _ := slices.BinarySearchFunc(in.mentions, m.span.Start, func(m *mention, start int) int { return m.span.Start - start })
	for _, other := range in.mentions[max(0, at-neighbours):min(len(in.mentions), at+neighbours+1)] {
		alike := other.Kind == m.Kind && other.Unit == m.Unit && other.noun == m.noun && (m.Kind != Number || m.noun != "")
		if other == m || !alike || other.label || other.sentence == nil || other.grid != nil || other.paired || m.paired {
			continue
		}
		if c.fit(other) >= c.fit(m) && c.tellsApart(other, m) && agrees(c.mention, other) == unlike {
			return other
		}
	}
	return nil
}

const neighbours = 8

// tellsApart reports whether two facts are worded alike but for their subject or period, and the claim has the first's.
func (c *claim) tellsApart(named, other *mention) bool {
	mine, theirs := named.clauseStems(), other.clauseStems()
	onlyMine := slices.DeleteFunc(slices.Clone(mine), func(stem string) bool { return slices.Contains(theirs, stem) })
	onlyTheirs := slices.DeleteFunc(theirs, func(stem string) bool { return slices.Contains(mine, stem) })
	said := func(stem string) bool { found := c.find(stem); return found != nil && found.weight >= inSubject }
	if slices.ContainsFunc(onlyMine, func(stem string) bool { return !said(stem) }) {
		return false
	}
	if none := (period{}); c.period != none && named.period != none && other.period != none && !c.period.matches(other.period) {
		return c.period.matches(named.period)
	}
	hinted := func(stem string) bool { found := c.find(stem); return found != nil && found.weight >= inEarlierClaim }
	return len(onlyMine) > 0 && len(onlyTheirs) > 0 && !slices.ContainsFunc(onlyTheirs, hinted)
}

// clauseStems lists the words of a mention's own clause.
func (m *mention) clauseStems() []string {
	var stems []string
	for _, t := range m.sentence.termsAround(m.first, reach) {
		if t.clause == m.clause {
			stems = append(stems, t.stem)
		}
	}
	return stems
}
