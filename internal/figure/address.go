package figure

import (
	"slices"
	"strconv"
)

// naming is how well a claim's words name a row or a column.
type naming struct {
	score    float64
	strength float64 // how strongly the matched words bear on the claim
	cover    float64 // the share of its best label that was matched
	named    bool    // well enough to say that the claim is about it
	proper   bool    // by a proper name
	leads    bool    // by a word that comes before the figure
	own      bool    // by what the figure counts
}

// address is the rows and columns of one table that a claim names.
type address struct {
	rows        map[int32]naming
	columns     []naming
	row, column int32  // the best named, or -1
	ofColumns   []term // words that are spent on a long heading, and name no row
}

const (
	enoughCover = 0.6
	sureCover   = 0.8
	// closeEnough is the share of the best score at which a line is as good as the best.
	closeEnough = 0.8
	manyRows    = 256
)

// name scores a line. Rare words count for more, and words that are taken, by the row, for nothing.
func (c *claim) name(g *grid, l *line, isColumn bool, taken []term) naming {
	with, find := g.rowsWith, c.find
	if isColumn {
		with, find = g.columnsWith, c.findShortened
	}
	var total naming
	for _, name := range l.names {
		var one naming
		whole, matched, proper := 0.0, 0.0, false
		for i, t := range name {
			weight, found := rarity(with[t.stem]), find(t.stem)
			if t.clause > 0 && found == nil {
				weight /= 4 // a qualifier, such as ", net"
			}
			whole += weight
			if found != nil && (!found.other || !isColumn) && (found.own || !hasStem(taken, found.stem)) {
				matched, one.score, one.own = matched+weight, one.score+weight*found.weight, one.own || found.own
				total.proper, total.leads = total.proper || found.proper, total.leads || !found.after
				proper = proper || i > 0 && t.capital && name[0].capital && len(name) <= 3 && len(with[t.stem]) == 1 && found.capital
			}
		}
		if matched == 0 {
			continue
		}
		one.cover, one.strength = matched/whole, one.score/matched
		one.named = (one.cover >= enoughCover || proper || isColumn && one.own) && one.strength >= leastEarlier && (len(name) > 1 || !isDigit(name[0].stem[0]))
		total.score += one.score * (1 + one.cover) / 2
		total.named, total.own = total.named || one.named, total.own || one.own
		if one.cover*one.strength > total.cover*total.strength {
			total.cover, total.strength = one.cover, one.strength
		}
	}
	for _, t := range l.group {
		if found := c.find(t.stem); found != nil && total.score > 0 {
			total.score += found.weight / float64(4*len(l.group))
		}
	}
	return total
}

func (c *claim) address(g *grid) *address {
	if a := c.addresses[g]; a != nil {
		return a
	}
	a := &address{rows: map[int32]naming{}, columns: make([]naming, len(g.columns)), row: -1, column: -1, ofColumns: c.spentOnColumns(g)}
	for _, t := range c.about {
		rows := g.rowsWith[t.stem]
		for _, row := range rows[:min(len(rows), manyRows)] {
			n := a.nameRow(c, g, row)
			if n.named && (a.row < 0 || n.score > a.rows[a.row].score) && c.fitsPeriod(&g.rows[row]) && c.comparableIn(g, row) {
				a.row = row
			}
		}
	}
	var taken []term
	if a.row >= 0 {
		taken = slices.Concat(g.rows[a.row].names...)
	}
	for column := range g.columns {
		n := c.name(g, &g.columns[column], true, taken)
		if a.columns[column] = n; n.named && c.fitsPeriod(&g.columns[column]) && (a.column < 0 || n.beats(a.columns[a.column])) {
			if a.row < 0 || c.comparableAt(g, a.row, int32(column)) != nil {
				a.column = int32(column)
			}
		}
	}
	if c.addresses == nil {
		c.addresses = map[*grid]*address{}
	}
	c.addresses[g] = a
	return a
}

// spentOnColumns lists the words that a claim says once, as part of a long heading. "Grant date fair value" is a column, and
// does not name the row "Granted".
func (c *claim) spentOnColumns(g *grid) (spent []term) {
	const longHeading = 4
	for i := range g.columns {
		if l := &g.columns[i]; len(l.names) == 1 && len(l.names[0]) >= longHeading && c.name(g, l, true, nil).cover >= enoughCover {
			for _, t := range l.names[0] {
				if found := c.find(t.stem); found != nil && !found.repeated {
					spent = append(spent, t)
				}
			}
		}
	}
	return spent
}

func (n naming) beats(other naming) bool {
	if n.own != other.own {
		return n.own
	}
	return n.score > other.score
}

func (a *address) nameRow(c *claim, g *grid, row int32) naming {
	n, known := a.rows[row]
	if !known {
		n = c.name(g, &g.rows[row], false, a.ofColumns)
		a.rows[row] = n
	}
	return n
}

func (c *claim) fitsPeriod(l *line) bool {
	return c.period == period{} || len(l.periods) == 0 || c.period.among(l.periods)
}

// comparable reports whether a fact is the sort of figure that the claim is.
func (c *claim) comparable(m *mention) bool {
	if m.label || c.Kind.isAmount() != m.Kind.isAmount() {
		return false
	}
	if !c.Kind.isAmount() {
		return c.Kind == m.Kind
	}
	return c.Kind == m.Kind && (c.Kind != Measure || c.Unit == m.Unit) || m.Kind == Number && c.Kind != Percent ||
		c.Kind == Number && c.noun == "" && m.Kind != Percent
}

func (c *claim) comparableIn(g *grid, row int32) bool {
	return slices.ContainsFunc(g.rows[row].mentions, func(m *mention) bool { return m.isCell() && c.comparable(m) })
}

func (c *claim) comparableAt(g *grid, row, column int32) *mention {
	for _, m := range g.at(row, column) {
		if m.isCell() && c.comparable(m) {
			return m
		}
	}
	return nil
}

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

// manyGrids is how many tables a word can name rows of and still point to one of them.
const manyGrids = 8

// gridsFor lists the tables in which the claim may name a row or a column.
func (p *pool) gridsFor(c *claim) []sourcedGrid {
	if len(p.grids) <= manyGrids {
		return p.grids
	}
	var grids []sourcedGrid
	for _, t := range c.about {
		if with := p.gridsWith[t.stem]; len(with) <= manyGrids && t.weight > inHeading {
			for _, g := range with {
				if len(grids) < 2*manyGrids && !slices.Contains(grids, g) {
					grids = append(grids, g)
				}
			}
		}
	}
	return grids
}

// addressed finds the cell whose row the claim names best, with its column when that is named too. It is whole
// when what the figure counts names the column.
func (p *pool) addressed(c *claim) (cell fact, whole bool) {
	score := 0.0
	for _, g := range p.gridsFor(c) {
		a := c.address(g.grid)
		if a.row < 0 {
			continue
		}
		total := a.rows[a.row].score
		if a.column >= 0 {
			total += a.columns[a.column].score
		}
		for _, m := range g.rows[a.row].mentions {
			if total > score && m.isCell() && c.comparable(m) && (a.column < 0 || m.column == a.column) && c.fitsPeriod(&g.columns[m.column]) {
				cell, score, whole = fact{m, g.source}, total, a.column >= 0 && a.columns[a.column].own
			}
		}
	}
	return cell, whole
}
