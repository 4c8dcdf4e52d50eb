package figure

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// operand is a figure that a derivation uses: a fact of the evidence, or a figure of the draft that was traced.
type operand struct {
	*mention
	basis []fact // what it rests on
}

// derivation is arithmetic that gives a claim's value.
type derivation struct {
	working  string
	operands []operand
}

// deriver tries arithmetic on groups of operands until some gives the claim's value.
//
// With enough operands any number can be made, so an operation is tried only when the claim's words call for it, or
// when the claim has too many digits to be hit by chance.
type deriver struct {
	*claim
	cues      cue
	stands    interval
	low, high float64
	found     *derivation
	unrounded bool // take a figure of the draft at the value of its source
}

func newDeriver(c *claim) *deriver {
	in := c.stands()
	if value := c.Value.abs(); c.Hedge != Exact && value.significant() == 1 && c.Kind != Percent {
		in = around(value, Decimal{5, value.trimmed().Exp - 2}) // "about 400" is too wide a target
	}
	return &deriver{claim: c, cues: c.wideCues() | c.asked, stands: in, low: in.low.Float(), high: in.high.Float()}
}

// gives reports whether above ÷ below is a value that the claim can stand for, whatever its sign.
func (d *deriver) gives(above, below Decimal) bool {
	const slack = 1e-9
	if value := math.Abs(above.Float() / below.Float()); d.found != nil || !(value >= d.low*(1-slack) && value <= d.high*(1+slack)) {
		return false
	}
	exact := new(big.Rat).Quo(above.abs().rational(), below.abs().rational())
	return exact.Cmp(d.stands.low.rational()) >= 0 && exact.Cmp(d.stands.high.rational()) <= 0
}

// keep records a derivation. Each # in the pattern is the next operand shown.
func (d *deriver) keep(pattern string, shown ...operand) {
	d.found = &derivation{}
	var working strings.Builder
	for i, part := range strings.Split(pattern, "#") {
		if working.WriteString(part); i < len(shown) {
			working.WriteString(shown[i].shown())
			if !slices.ContainsFunc(d.found.operands, func(o operand) bool { return o.mention == shown[i].mention }) {
				d.found.operands = append(d.found.operands, shown[i])
			}
		}
	}
	d.found.working = working.String() + " = " + d.shown()
}

// shown writes a figure as it was printed, on one line.
func (m *mention) shown() string {
	text := strings.Join(strings.Fields(m.Text), " ")
	if m.Value.Digits < 0 && !strings.ContainsAny(text, "-−–(") {
		return "−" + text
	}
	return text
}

var one = Decimal{Digits: 1}

// sameSort reports whether two operands can be added.
func sameSort(a, b *mention) bool {
	switch {
	case a.Kind == Money && b.Kind == Money:
		return sameCurrency(a.Unit, b.Unit)
	case a.Kind != b.Kind:
		return a.isCell() && b.isCell() && (a.Kind == Number && a.bare || b.Kind == Number && b.bare) && a.Scale == b.Scale
	}
	return a.Unit == b.Unit && (a.noun == b.noun || a.noun == "" || b.noun == "")
}

// inUnit reports whether the claim is in an operand's unit, so that it can be a sum or difference of such.
func (d *deriver) inUnit(o operand) bool {
	return sameUnit(&d.Quantity, o.mention) && (d.Kind == Percent) == (o.Kind == Percent) && d.Kind != Points
}

// pair tries what two figures of one sort can give. With sure, they are few and close enough to need no cue.
func (d *deriver) pair(a, b operand, sure bool) {
	if a.mention == b.mention || !sameSort(a.mention, b.mention) {
		return
	}
	if b.period.from > a.period.from {
		a, b = b, a
	}
	wants := func(cues cue) bool { return sure || d.cues.has(cues) }
	difference := a.Value.plus(b.Value.negated())
	// Between two percentages lie points. "Rose 5%" would be a relative change, but "the change was 5%" can be either.
	inPoints := a.Kind == Percent && (d.Kind == Points || d.noun == "point" || d.Kind == Percent && d.move == 0)
	rightWay := d.goesTheWayOf(difference, a, b)
	switch {
	case wants(differing) && rightWay && (inPoints || d.inUnit(a) && a.Kind != Percent) && d.gives(difference, one):
		if difference.Digits < 0 && d.Value.Digits > 0 {
			a, b = b, a
		}
		d.keep("# − #", a, b)
	case d.Kind == Percent:
		d.percentage(a, b, wants(differing) && rightWay, sure || d.move == 0)
		d.percentage(b, a, wants(differing) && (a.period == b.period || a.period.from == 0 || b.period.from == 0), sure || d.move == 0)
	case d.Kind == Number && d.cues.has(sharing) && d.Scale == 0 && (d.Value.Exp < 0 || d.noun == "tim" || d.noun == "x"):
		d.ratio(a, b)
		d.ratio(b, a)
	}
	d.run([]operand{a, b}, sure)
}

// goesTheWayOf refuses a rise where the later figure is the smaller, and a fall where it is the greater.
func (d *deriver) goesTheWayOf(difference Decimal, later, earlier operand) bool {
	if later.period.from == earlier.period.from || earlier.period.from == 0 || later.Value.Digits < 0 || earlier.Value.Digits < 0 {
		return true
	}
	return int64(d.move)*difference.Digits >= 0
}

func (d *deriver) percentage(a, b operand, change, share bool) {
	switch {
	case change && d.gives(a.Value.plus(b.Value.negated()).shifted(2), b.Value):
		d.keep("(# − #) ÷ #", a, b, b)
	case share && a.Kind != Percent && d.gives(a.Value.shifted(2), b.Value):
		d.keep("# ÷ #", a, b)
	}
}

func (d *deriver) ratio(a, b operand) {
	if d.gives(a.Value, b.Value) {
		d.keep("# ÷ #", a, b)
	}
}

// run tries the sum and the mean of some figures.
func (d *deriver) run(operands []operand, sure bool) {
	if len(operands) < 2 || d.found != nil || !d.inUnit(operands[0]) {
		return
	}
	var sum Decimal
	for _, o := range operands {
		if !sameSort(operands[0].mention, o.mention) {
			return
		}
		sum = sum.plus(o.Value)
	}
	terms := func() string { return strings.Repeat(" + #", len(operands))[3:] }
	count := Decimal{Digits: int64(len(operands))}
	switch {
	case (sure || d.cues.has(summing)) && d.gives(sum, one):
		d.keep(terms(), operands...)
	case d.cues.has(averaging) && d.gives(sum, count):
		d.keep("("+terms()+") ÷ "+count.String(), operands...)
	}
}

// rate tries what two figures of different sorts can give: a price times a count, a share of an amount, a unit cost.
func (d *deriver) rate(a, b operand) {
	if !d.inUnit(a) || a.Kind == Percent || d.Kind != a.Kind || b.Kind == Money || b.Kind == Points || a.mention == b.mention {
		return
	}
	product, fits := a.Value.times(b.Value)
	switch {
	case !fits || b.Value.compare(one) == 0:
	case b.Kind == Percent:
		switch part := product.shifted(-2); {
		case d.gives(part, one):
			d.keep("# × #", a, b)
		case d.gives(a.Value.plus(part), one):
			d.keep("# × (1 + #)", a, b)
		case d.gives(a.Value.plus(part.negated()), one):
			d.keep("# × (1 − #)", a, b)
		}
	case a.Kind == Number && !d.distinctive():
	case d.gives(product, one):
		d.keep("# × #", a, b)
	case d.cues.has(averaging|sharing) && d.gives(a.Value, b.Value):
		d.keep("# ÷ #", a, b)
	}
}

// among tries the pairs and the runs of a group of figures.
func (d *deriver) among(group []operand, sure bool) {
	for i, a := range group {
		alike := []operand{a}
		for _, b := range group[i+1:] {
			if d.pair(a, b, sure); sameSort(a.mention, b.mention) {
				if alike = append(alike, b); len(alike) > 2 {
					d.run(alike, sure)
				}
			}
		}
	}
}

// rates tries every figure of a group as a rate for every other.
func (d *deriver) rates(group []operand) {
	for _, a := range group {
		for _, b := range group {
			d.rate(a, b)
		}
	}
}
