package figure

import "math"

// nearest finds the fact most like a claim that nothing supports: the same digits in another scale or unit, the cell
// that it names, or a figure of its sort among the same words.
func (p *pool) nearest(c *claim) (best fact, merit float64) {
	defer c.forgetAddresses()
	consider := func(f fact, bonus float64) {
		if f.label {
			return
		}
		a, b := math.Abs(c.Value.Float()), math.Abs(f.Value.Float())
		if score := bonus + c.fit(f.mention) + min(a, b)/max(a, b, 1e-9); score > merit {
			best, merit = f, score
		}
	}
	alike := func(f fact) {
		if c.comparable(f.mention) {
			consider(f, 0.01+float64(sameIf(c.Kind == f.Kind && c.Unit == f.Unit))/4)
		}
	}
	if cell, _ := p.addressed(c); cell.mention != nil {
		consider(cell, 2)
	}
	for _, at := range p.sharing(c, 0, len(p.entries)) {
		alike(p.entries[at].fact)
	}
	if c.Kind.isAmount() {
		for _, shift := range [...]int{0, -2, 2, -3, 3, -6, 6} {
			value := c.Value.abs().shifted(shift).Float()
			p.between(amountKey, value, value, c, func(f fact) {
				if f.Kind.isAmount() && c.printed.significant() > 1 {
					consider(f, 2)
				}
			})
		}
		value := c.Value.abs().Float()
		p.between(amountKey, value*0.9, value*1.1, c, alike)
	}
	return best, merit
}
