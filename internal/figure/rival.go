package figure

import (
	"slices"
	"strconv"
)

// rivalInTable returns the cell that the claim is about, when that is not the cell whose value it has.
func (c *claim) rivalInTable(cell *mention) *mention {
	g := cell.grid
	a := c.address(g)
	row, column := cell.row, cell.column
	if a.row >= 0 && !a.acceptsRow(c, g, row) {
		row = a.row
	} else if !c.fitsPeriod(&g.rows[row]) {
		row = c.sameButForPeriod(g.rows, row)
	}
	if a.column >= 0 && !a.acceptsColumn(column) && (!c.distinctive() || !a.columns[column].own) && c.canMean(&g.columns[a.column], &g.columns[column], a.columns[a.column]) {
		column = a.column
	}
	if !c.fitsPeriod(&g.columns[column]) {
		column = c.sameButForPeriod(g.columns, column)
	}
	if row == cell.row && column == cell.column {
		return nil
	}
	if other := c.comparableAt(g, row, column); other != nil || row == cell.row {
		return other
	}
	for _, other := range g.rows[row].mentions {
		if other.isCell() && c.comparable(other) && c.fitsPeriod(&g.columns[other.column]) {
			return other
		}
	}
	return nil
}

// canMean reports whether a column that a sentence names can be what its figure is about, in place of the one that has
// the figure. "Rose to 5" names the column of rises, and is no rise; "amount" and "total" can be said of anything.
func (c *claim) canMean(named, holding *line, n naming) bool {
	switch {
	case holding.position() > 0 && named.position() == 0 && c.find(strconv.Itoa(holding.position())) != nil:
		return false // "3 sales in the second week" is for the column W2
	case len(holding.names) == 0 && len(holding.periods) > 0 && len(named.periods) > 0:
		return false // a heading that spans several years is often kept over only one
	case n.own:
		return true
	case named.cues.has(differing):
		return c.move != 0 && !holding.cues.has(differing)
	case holding.cues.has(differing) && c.cues().has(differing):
		return false
	}
	return n.strength >= inEarlierClaim && slices.ContainsFunc(slices.Concat(named.names...), func(t term) bool {
		return !isOneOf(t.stem, "amount valu total number")
	})
}

func (a *address) acceptsRow(c *claim, g *grid, row int32) bool {
	n, best := a.nameRow(c, g, row), a.rows[a.row]
	switch {
	case n.score >= closeEnough*best.score, c.isOfSomeone(), best.proper && c.namesAStranger(g, best):
		return true
	case n.cover*n.strength > 0.99 && best.strength < 0.99, n.named && closeEnough*n.strength > best.strength:
		return true // it is named nearer to the figure
	case c.distinctive() && !c.isCell() && !best.proper && (best.cover < sureCover || best.strength < inEarlierClaim) && (n.score > 0 || best.strength < inLead):
		return true // so many digits outweigh a label that is only half named
	case c.distinctive() && g.rows[row].unlabelled:
		return true // it may be a subtotal of any name
	case (c.distinctive() || c.Kind == Money) && c.sentence != nil && !best.proper && c.tellsFrom(&g.rows[row], &g.rows[a.row]):
		return true // the sentence is about both rows, and the digits say which
	case (c.distinctive() || c.Kind == Money) && c.sentence != nil && n.score > 0 && c.standsAsNear(n, best, &g.rows[row], &g.rows[a.row]):
		return true // such a value is seldom there by accident
	case n.score > 0 && g.rows[a.row].isOnlyADate() && g.rows[a.row].within(&g.rows[row]), c.isShareOf(&g.rows[a.row]):
		return true
	case n.score == 0 && c.cues().has(opposing) && len(g.filledRows()) == 2:
		return true
	case n.cover > 0.99 && best.cover < 0.99 && n.strength >= best.strength && c.addsOnlyTotal(&g.rows[a.row], &g.rows[row]):
		return true
	case n.named && n.strength >= inEarlierClaim && (c.paired && c.Kind == Number || best.strength < inOwnClause && n.cover >= min(best.cover, 0.99)):
		return true // the two of a pair may be of two rows, and a clause that names no row may go on about either
	}
	// Of two rows that are both named in full, neither wins by the length of its label.
	return n.named && n.cover >= min(best.cover, 0.99) && n.strength >= 0.9*best.strength && !g.rows[row].within(&g.rows[a.row])
}

// standsAsNear reports whether the words of a line stand nearer to the figure than those of the best named. As near is
// enough outside the figure's clause, and in one whose other figures may be those that the best is for.
func (c *claim) standsAsNear(n, best naming, l, other *line) bool {
	const slack = 0.01
	s := c.sentence
	switch {
	case n.strength < best.strength-slack:
		return false
	case n.strength > best.strength+slack, n.named && s.cues.has(parallel):
		return true
	case best.strength < inOwnClause-slack:
		return s.lead == nil && len(s.terms) > 1
	case !s.clauses[c.clause].crowded && (!c.distinctive() || best.cover > 0.99 && best.leads):
		return false
	}
	others := slices.Concat(other.names...)
	return n.cover > 0.99 && s.clauses[c.clause].crowded || slices.ContainsFunc(slices.Concat(l.names...), func(t term) bool {
		found := c.find(t.stem)
		return found != nil && found.weight == inOwnClause && !hasStem(others, t.stem)
	})
}

// isShareOf reports whether a row is the whole that a percentage is taken of: the sales in "19% of sales".
func (c *claim) isShareOf(row *line) bool {
	return c.Kind == Percent && c.ofAWhole && slices.ContainsFunc(row.mentions, func(m *mention) bool { return m.Kind == Percent && m.Value.Float() == 100 })
}

func (l *line) isOnlyADate() bool {
	return len(l.periods) > 0 && len(l.names) == 1 && len(l.names[0]) == 1
}

// tellsFrom reports whether a claim has a word of one line that another lacks, in a clause that has no other amount.
func (c *claim) tellsFrom(l, other *line) bool {
	others := slices.Concat(other.names...)
	return slices.ContainsFunc(c.sentence.termsAround(c.first, reach), func(t term) bool {
		return t.stem != "total" && (t.clause == c.clause || !c.sentence.clauses[t.clause].hasAmount) && !hasStem(others, t.stem) && hasStem(slices.Concat(l.names...), t.stem)
	})
}

// addsOnlyTotal reports whether "total" is all that a claim says of one line and not of another. It can be said of any.
func (c *claim) addsOnlyTotal(l, other *line) bool {
	others := slices.Concat(other.names...)
	return !slices.ContainsFunc(slices.Concat(l.names...), func(t term) bool { return t.stem != "total" && c.find(t.stem) != nil && !hasStem(others, t.stem) })
}

// isOfSomeone reports whether a claim is about a "he" or "she" whom nothing before it names.
func (c *claim) isOfSomeone() bool {
	return c.sentence != nil && c.sentence.opening.has(person) && c.sentence.lead == nil
}

// namesAStranger reports whether a name that the table does not know stands nearer to the figure than the best row's.
// It may be another name for any row.
func (c *claim) namesAStranger(g *grid, best naming) bool {
	return slices.ContainsFunc(c.about, func(t weighted) bool {
		return t.proper && t.weight > best.strength && len(g.rowsWith[t.stem])+len(g.columnsWith[t.stem]) == 0
	})
}

// within reports whether another line's labels hold all the words of this one's.
func (l *line) within(other *line) bool {
	others := slices.Concat(other.names...)
	return !slices.ContainsFunc(slices.Concat(l.names...), func(t term) bool { return !hasStem(others, t.stem) })
}

func hasStem(terms []term, stem string) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return t.stem == stem })
}

func (a *address) acceptsColumn(column int32) bool {
	n, best := a.columns[column], a.columns[a.column]
	if best.own {
		return n.own && n.score >= closeEnough*best.score || !n.own && n.cover > 0.99 && n.strength > 0.99 // "blocked five shots"
	}
	return n.score >= closeEnough*best.score || n.named && n.strength >= 0.9*best.strength
}

// sameButForPeriod finds the nearest line that has the claim's period, preferring one with the same label.
func (c *claim) sameButForPeriod(lines []line, own int32) int32 {
	found := own
	for distance := int32(1); distance < manyRows; distance++ {
		for _, at := range [...]int32{own - distance, own + distance} {
			if at < 0 || int(at) >= len(lines) || !c.period.among(lines[at].periods) {
				continue
			}
			if lines[own].within(&lines[at]) {
				return at
			}
			if found == own {
				found = at
			}
		}
	}
	return found
}
