package figure

import "slices"

// holdPairs judges the two ends of "12 to 19" or "7 of 15" together, when they are small numbers that only a dense table
// has. Such ends are two cells of one row or column, so one vouches for the other. One cell cannot be both ends, and two
// cells that share no line, and no word with the claim, are an accident.
func (t *tracer) holdPairs() {
	for i := 1; i < len(t.figures); i++ {
		a, b := t.figures[i-1], t.figures[i]
		if !b.joined || a.sentence != b.sentence || !a.isSmallCount() || !b.isSmallCount() || a.firm || b.firm || t.rules.MustCite {
			continue
		}
		switch {
		case a.restsOnCells() && b.restsOnCells():
			x, y := a.support[0], b.support[0]
			if (x.mention == y.mention || x.fit+y.fit == 0) && a.partnerFor(b, true).mention == nil && b.partnerFor(a, true).mention == nil {
				a.disown()
				b.disown()
			}
		case a.restsOnCells():
			a.vouchFor(b)
		case b.restsOnCells():
			b.vouchFor(a)
		}
	}
}

func (f *traced) isSmallCount() bool {
	return f.Kind == Number && f.sentence != nil && f.Value.abs().Float() < 1000
}

func (f *traced) restsOnCells() bool {
	return f.status == Traced && !slices.ContainsFunc(f.support, func(m match) bool {
		return !m.isCell() || len(m.grid.columns) == 1 || len(m.grid.rows)*len(m.grid.columns) < denseTable
	})
}

func (f *traced) disown() {
	f.outcome, f.status = outcome{elsewhere: f.support[0].fact}, Misplaced
}

func (f *traced) vouchFor(other *traced) {
	if other.status != Misplaced || other.rival.mention != nil && other.rival != f.support[0].fact {
		return
	}
	if cell := f.partnerFor(other, other.rival.mention != nil); cell.mention != nil {
		other.outcome, other.status = outcome{support: []match{{fact: cell, likeness: same}}}, Traced
	}
}

// partnerFor finds another figure's value in the column, or the row, of a cell that this one was traced to.
func (f *traced) partnerFor(other *traced, orRow bool) fact {
	for _, own := range f.support {
		var cells []*mention
		if orRow {
			cells = slices.Clone(own.grid.rows[own.row].mentions)
		}
		if rows := len(own.grid.rows); rows <= maxNamedRows || orRow && rows <= manyRows {
			for row := range int32(rows) {
				cells = append(cells, own.grid.at(row, own.column)...)
			}
		}
		for _, cell := range cells {
			if cell != own.mention && cell.isAmountCell() && agrees(other.mention, cell) != unlike {
				return fact{cell, own.source}
			}
		}
	}
	return fact{}
}
