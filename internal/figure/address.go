package figure

import "slices"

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
