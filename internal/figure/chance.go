package figure

import (
	"math"
	"slices"
	"strings"
)

// denseTable is the number of cells from which a small number is likely to be in a table by chance.
const denseTable = 24

// bearsOut reports whether a match is more than chance. A figure of few digits needs words in common with its fact.
func (c *claim) bearsOut(m match) bool {
	switch {
	case c.Kind == Time && m.Kind != Time:
		return m.fit > 0 && c.days == 0
	case m.implicit:
		return m.fit > 0 // "a day" and "half" are too common to prove anything alone
	case !c.Kind.isAmount(), c.distinctive() && m.likeness >= rounded:
		return true
	case m.isCell() && len(m.grid.rows)*len(m.grid.columns) >= denseTable && c.Kind != Money && (m.bare || m.Kind != c.Kind) && len(m.grid.columns) > 1:
		column := c.address(m.grid).columns[m.column]
		return c.pointsTo(m.mention) || column.cover >= 0.5 || column.own || len(c.about) == 0
	case m.likeness == same:
		return m.fit > 0 || c.Kind == m.Kind || m.bare && m.noun == "" || m.noun == stem("degrees") && strings.HasPrefix(c.Unit, "°")
	case m.likeness == bounded && c.Kind == m.Kind && c.Kind != Number && math.Abs(m.Value.Float()/c.Value.Float()-1) < 0.1:
		return true
	}
	return m.fit > 0 || m.likeness >= converted && (c.Kind == m.Kind && c.Kind != Number || c.Scale != 0) || len(c.about) == 0
}

const (
	// muchEvidence is the number of facts from which a value of two or three digits may be there by chance.
	muchEvidence = 300
	// byChance is how many chance matches are expected before one proves nothing.
	byChance = 0.25
)

// chance estimates how many facts would have a claim's value by accident, from how many of its sort are of about its size.
func (p *pool) chance(c *claim) float64 {
	value := c.Value.abs().Float()
	if len(p.entries) < muchEvidence || !c.Kind.isAmount() || value == 0 {
		return 0
	}
	first, end := p.span(amountKey, value/2, value*2)
	alike := len(within(p.withWord()[c.unitWord()], first, end))
	in := c.stands()
	width := max(in.high.Float()-in.low.Float(), math.Pow10(c.Value.Exp))
	return float64(alike-1) * width / (1.5 * value)
}

// isCoincidence reports whether a match is one of those that much evidence holds for any value: it has neither most of
// the claim's words nor any that are rare.
func (p *pool) isCoincidence(c *claim, m match, chance float64) bool {
	if chance < byChance {
		return false
	}
	own := 0.0
	for _, t := range c.about {
		if t.weight >= inLead {
			own += t.weight
		}
		if slices.Contains(m.words, t.id) {
			chance *= min(1, float64(len(c.about)*len(p.withWord()[t.id]))/float64(len(p.entries)))
		}
	}
	return m.fit < own/2 && chance >= byChance && (!m.isCell() || !c.pointsTo(m.mention))
}

// pointsTo reports whether a claim names a cell's row, or may mean it by a pronoun or another name.
func (c *claim) pointsTo(cell *mention) bool {
	row := c.name(cell.grid, &cell.grid.rows[cell.row], false, nil)
	if (row.cover >= 0.5 || row.named) && row.score >= row.strength/2 || c.period.among(cell.grid.rows[cell.row].periods) {
		return true
	}
	unnamed := c.sentence != nil && c.sentence.refers() && c.sentence.lead == nil
	if !unnamed && !slices.ContainsFunc(c.about, func(t weighted) bool { return t.proper }) {
		return false
	}
	a := c.address(cell.grid)
	if best := a.rows[a.row]; (best.proper || a.row < 0 && len(cell.grid.rows) <= maxNamedRows) && c.namesAStranger(cell.grid, best) {
		return a.column < 0 || a.acceptsColumn(cell.column)
	}
	return unnamed && (a.column < 0 || a.columns[cell.column].own) && len(cell.grid.rows) <= manyRows
}
