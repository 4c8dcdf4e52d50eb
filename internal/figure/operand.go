package figure

import (
	"cmp"
	"maps"
	"slices"
)

// Bounds on the figures that one derivation chooses among.
const (
	maxOperands  = 8
	maxNamedRows = 4
	maxRun       = 500
)

// fromDraft tries the traced figures that stand near a claim: in its row and column, its sentence, then its section.
func (d *deriver) fromDraft(t *tracer, index int) {
	if d.isCell() {
		d.fromOwnTable(t)
		return
	}
	d.betweenYears(t, index)
	var inSentence, nearby []operand
	for distance := 1; distance <= 2*maxOperands; distance++ {
		for _, at := range [...]int{index - distance, index + distance} {
			if at < 0 || at >= len(t.figures) || t.figures[at].block.Section != d.block.Section || len(nearby) == maxOperands {
				continue
			}
			if o, ok := d.operand(t, t.figures[at].mention); ok {
				if nearby = append(nearby, o); o.sentence == d.sentence {
					inSentence = append(inSentence, o)
				}
			}
		}
	}
	inOrder := func(a, b operand) int { return a.span.Start - b.span.Start }
	slices.SortFunc(inSentence, inOrder)
	slices.SortFunc(nearby, inOrder)
	for _, o := range inSentence {
		if d.found == nil && o.Unit != d.Unit && convertedFrom(&d.Quantity, o.mention) != unlike {
			d.keep("#", o)
		}
	}
	d.among(inSentence, d.Kind != Number || d.printed.significant() > 1 && d.noun != "" && len(inSentence) <= 3 && countsAlike(inSentence, d.noun))
	d.rates(inSentence)
	d.againstTotals(inSentence, nearby)
	if d.printed.significant() > 1 || len(nearby) <= 3 {
		d.cues = d.claim.cues() | d.asked
		if d.Kind != Percent || d.distinctive() || len(nearby) <= 4 {
			d.among(nearby, false)
		}
		if d.distinctive() || len(nearby) <= 3 && d.cues.has(summing|pricing|sharing) {
			d.rates(nearby)
		}
		d.cues |= d.wideCues()
	}
}

// betweenYears tries a number of years as the time between two traced years of its sentence, with or without both ends.
func (d *deriver) betweenYears(t *tracer, index int) {
	var years []operand
	for _, f := range t.figures[max(0, index-maxOperands):min(len(t.figures), index+maxOperands)] {
		if d.Unit == "year" && f.sentence == d.sentence && f.year() != 0 && f.status == Traced {
			years = append(years, operand{f.mention, f.basis()})
		}
	}
	for _, from := range years {
		for _, to := range years {
			if span := int64(to.year() - from.year()); span > 0 && d.gives(Decimal{Digits: span}, one) {
				d.keep("# − #", to, from)
			} else if span > 0 && d.gives(Decimal{Digits: span + 1}, one) {
				d.keep("# − # + 1", to, from)
			}
		}
	}
}

// againstTotals tries figures as parts of the total of the column that they were traced to: "£3m, or 48% of the whole".
func (d *deriver) againstTotals(inSentence, nearby []operand) {
	for _, o := range nearby {
		total, ok := totalOf(o.basis[0])
		if !ok || !sameSort(o.mention, total.mention) {
			continue
		}
		if d.Kind == Percent && d.move == 0 && o.sentence == d.sentence {
			d.percentage(o, total, false, true)
		}
		if d.claim.cues().has(differing) && d.printed.significant() > 1 && d.inUnit(o) && d.gives(total.Value.plus(o.Value.negated()), one) {
			d.keep("# − #", total, o)
		}
		for _, share := range inSentence {
			if share.Kind == Percent {
				d.rate(total, share)
			}
		}
	}
}

// totalOf finds the total below a cell.
func totalOf(cell fact) (operand, bool) {
	for row := cell.row + 1; cell.isCell() && row < min(int32(len(cell.grid.rows)), cell.row+maxRun); row++ {
		if cells := cell.grid.at(row, cell.column); len(cells) > 0 && cells[0].isAmountCell() && cell.grid.rows[row].cues.has(summing) {
			return operand{cells[0], []fact{{cells[0], cell.source}}}, true
		}
	}
	return operand{}, false
}

func countsAlike(operands []operand, noun string) bool {
	return !slices.ContainsFunc(operands, func(o operand) bool { return o.noun != noun })
}

// fromOwnTable tries a cell as the total of the column above it, or as what the cells of its row give.
func (d *deriver) fromOwnTable(t *tracer) {
	g := d.grid
	var column, subtotals, row []operand
	for at := d.row - 1; at >= max(0, d.row-maxRun) && d.cues.has(summing|averaging|differing); at-- {
		for _, m := range g.at(at, d.column) {
			o, ok := d.operand(t, m)
			if ok && g.rows[at].cues.has(summing) {
				subtotals = append(subtotals, o)
			} else if ok {
				column = append(column, o)
			}
		}
	}
	slices.Reverse(column)
	slices.Reverse(subtotals)
	d.run(column, false)
	if n := len(subtotals); n > 0 {
		since := slices.DeleteFunc(slices.Clone(column), func(o operand) bool { return o.row < subtotals[n-1].row })
		d.run(since, false)
		d.run(append(subtotals, since...), false)
	}
	if len(column) == 2 {
		d.pair(column[0], column[1], false)
	}
	for _, m := range g.rows[d.row].mentions[:min(len(g.rows[d.row].mentions), 4*maxOperands)] {
		if o, ok := d.operand(t, m); ok {
			row = append(row, o)
		}
	}
	d.run(row, false)
	row = row[:min(len(row), maxOperands)]
	d.among(row, false)
	d.rates(row)
	for _, part := range row {
		for at := int32(len(g.rows) - 1); at >= max(d.row, int32(len(g.rows))-maxNamedRows) && d.Kind == Percent; at-- {
			if cells := g.at(at, part.column); len(cells) > 0 && g.rows[at].cues.has(summing) {
				if whole, ok := d.operand(t, cells[0]); ok {
					d.percentage(part, whole, false, true)
				}
			}
		}
	}
}

// fromEvidence tries the cells of the rows and columns that a claim names, and the figures of passages about it.
func (d *deriver) fromEvidence(p *pool, declared []implied) {
	for _, g := range p.gridsFor(d.claim) {
		if d.Kind == Money && !p.allowsCurrency(d.Unit, g.grid) {
			continue
		}
		for _, said := range scalesFor(g.source, declared) {
			d.fromGrid(g, func(m *mention) *mention { return m.scaledBy(said) })
		}
		if g.declared.scale != 0 && d.Kind == Number && d.Scale == 0 && d.printed.significant() > 1 {
			d.fromGrid(g, (*mention).asCount)
		}
		d.countRows(g)
	}
	if d.found == nil && d.cues.has(summing|differing|averaging|sharing) {
		d.fromProse(p)
	}
}

// asCount reads a cell as it is printed, where only a heading says "£000": such a table also holds counts.
func (m *mention) asCount() *mention {
	if !m.bare {
		return m
	}
	count := *m
	count.Kind, count.Unit, count.Scale, count.Value = Number, "", 0, m.printed
	return &count
}

func (d *deriver) fromGrid(g sourcedGrid, read func(*mention) *mention) {
	a := d.address(g.grid)
	cell := func(m *mention) operand {
		m = read(m)
		return operand{m, []fact{{m, g.source}}}
	}
	rows := d.namedRows(g.grid, a)
	d.betweenTwoRows(g, cell)
	d.byHalves(g, rows, cell)
	byColumn := make([][]operand, len(g.columns))
	for _, row := range rows {
		var across []operand
		for _, m := range g.rows[row].mentions {
			if !m.isAmountCell() {
				continue
			}
			if d.wantsColumn(g.grid, a, m.column) {
				byColumn[m.column] = append(byColumn[m.column], cell(m))
			}
			if len(across) < maxOperands && (len(g.columns[m.column].periods) > 0 || a.columns[m.column].score > 0 || d.distinctive()) {
				across = append(across, cell(m))
			}
		}
		d.acrossPeriods(across, func(o operand) []period { return g.columns[o.column].periods })
	}
	for column, down := range byColumn {
		d.among(down[:min(len(down), maxOperands)], false)
		if len(rows) > 0 && len(down) == 0 || len(rows) == 0 && !d.wantsColumn(g.grid, a, int32(column)) {
			continue
		}
		d.downColumn(g, int32(column), down, cell)
	}
}

// downColumn tries a whole column: its total and mean, the named cells as shares of it, and rows that are periods.
func (d *deriver) downColumn(g sourcedGrid, column int32, named []operand, cell func(*mention) operand) {
	var parts, dated []operand
	for row := range int32(min(len(g.rows), maxRun)) {
		for _, m := range g.at(row, column) {
			switch l := &g.rows[row]; {
			case !m.isAmountCell():
			case l.cues.has(summing):
				for _, part := range named {
					if d.Kind == Percent && d.move == 0 && part.row != row && sameSort(part.mention, m) {
						d.percentage(part, cell(m), false, true)
					}
				}
			case len(l.periods) > 0 && len(dated) < maxOperands && len(d.periods) > 0 && d.spans(l.periods):
				dated = append(dated, cell(m))
				fallthrough
			default:
				parts = append(parts, cell(m))
			}
		}
	}
	d.among(dated, false)
	if len(g.rows) <= maxRun && (d.distinctive() || d.address(g.grid).columns[column].score > 0 || d.Kind == Money) {
		d.run(parts, false)
	}
}

func (d *deriver) wantsColumn(g *grid, a *address, column int32) bool {
	if periods := g.columns[column].periods; len(periods) > 0 && len(d.periods) > 0 && !d.spans(periods) {
		return false
	}
	return a.column < 0 || a.columns[column].score > 0 || d.distinctive()
}

// spans reports whether one of some periods lies between the first and the last that the claim names.
func (d *deriver) spans(periods []period) bool {
	all := d.periods[0]
	for _, p := range d.periods {
		all = period{min(all.from, p.from), max(all.to, p.to)}
	}
	return slices.ContainsFunc(periods, func(p period) bool { return p.from <= all.to && p.to >= all.from })
}

// acrossPeriods tries the cells of a row, keeping to the periods that the claim names when there are several.
func (d *deriver) acrossPeriods(cells []operand, periodsOf func(operand) []period) {
	if len(d.periods) > 1 {
		cells = slices.DeleteFunc(cells, func(o operand) bool { return len(periodsOf(o)) > 0 && !d.spans(periodsOf(o)) })
	}
	d.among(cells, false)
}

// namedRows lists the rows that a claim names best, in the table's order.
func (d *deriver) namedRows(g *grid, a *address) []int32 {
	rows := slices.SortedFunc(maps.Keys(a.rows), func(x, y int32) int {
		return cmp.Or(cmp.Compare(a.rows[y].score, a.rows[x].score), int(x-y))
	})
	rows = slices.DeleteFunc(rows, func(row int32) bool {
		n := a.rows[row]
		return n.score == 0 || !n.named && !d.distinctive() && n.cover < 0.5 || !slices.ContainsFunc(g.rows[row].mentions, (*mention).isAmountCell)
	})
	rows = rows[:min(len(rows), maxNamedRows)]
	slices.Sort(rows)
	return rows
}

// fromProse tries the figures of the sentences that share the most words with a claim.
func (d *deriver) fromProse(p *pool) {
	var related []match
	for _, at := range p.sharing(d.claim, 0, len(p.entries)) {
		f := p.entries[at].fact
		fit := d.fit(f.mention)
		known := slices.ContainsFunc(related, func(m match) bool { return m.mention == f.mention })
		usable := f.Kind.isAmount() && (d.Kind == Percent || d.Kind == Points || sameUnit(&d.Quantity, f.mention))
		if usable && !f.isCell() && !f.label && fit >= inOwnClause && !known {
			related = append(related, match{fact: f, fit: fit})
		}
	}
	slices.SortStableFunc(related, func(a, b match) int { return cmp.Or(cmp.Compare(b.fit, a.fit), a.span.Start-b.span.Start) })
	var group []operand
	for _, m := range related[:min(len(related), 1+d.printed.significant(), maxNamedRows)] {
		group = append(group, operand{m.mention, []fact{m.fact}})
	}
	d.among(group, false)
}
