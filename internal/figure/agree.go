package figure

import "math"

// likeness is how closely a figure repeats one in the evidence.
type likeness uint8

const (
	unlike likeness = iota
	bounded
	converted
	rounded
	same
)

func (l likeness) String() string {
	return [...]string{"", "within its bound", "converted", "rounded", "exact"}[l]
}

// interval is the values that a figure can stand for, without their sign.
type interval struct{ low, high Decimal }

func (in interval) holds(value Decimal) bool {
	return in.low.compare(value) <= 0 && value.compare(in.high) <= 0
}

func around(value Decimal, half Decimal) interval {
	return interval{value.plus(half.negated()), value.plus(half)}
}

// rounds reports whether d is other, rounded to the places that d is written with.
func (d Decimal) rounds(other Decimal) bool { return around(d, Decimal{5, d.Exp - 1}).holds(other) }

// stands gives the values that a figure can stand for. "4.2m" is anything that rounds to it. The zeros of "4,200" are
// rounding too, but those of "400" only after "about". "Over 40" reaches to the next round number.
func (q *Quantity) stands() interval {
	value := q.Value.abs()
	last := value
	if trimmed := value.trimmed(); value.Exp >= int(q.Scale) && (q.Hedge != Exact || trimmed.Digits >= 10 && trimmed.Exp >= value.Exp+2) {
		last = trimmed
	}
	half, step := Decimal{5, last.Exp - 1}, Decimal{1, last.Exp}
	switch {
	case q.Kind == Percent && q.Spelled && q.Hedge != Exact && value.Digits > 20 && value.Exp == 0: // "two-thirds"
		half, step = Decimal{Digits: 4}, Decimal{Digits: 8}
	case last.Digits < 4 && last.Exp > value.Exp:
		half, step = Decimal{15 * last.Digits, last.Exp - 2}, Decimal{5 * last.Digits, last.Exp - 1}
	case q.Hedge != Exact && last.Digits > 10 && last.Digits%5 == 0 && value.Exp >= int(q.Scale):
		half, step = Decimal{25, last.Exp - 1}, Decimal{5, last.Exp}
	}
	switch q.Hedge {
	case Over:
		return interval{value, value.plus(step)}
	case Under:
		return interval{value.plus(step.negated()), value}
	case About:
		return around(value, half)
	default:
		if q.Kind == Number && q.Scale == 0 && value.Exp == 0 && value.Digits < 10 {
			return interval{value, value}
		}
		return around(value, half)
	}
}

// compareValue says how a figure stands to a value in the same unit.
func (q *Quantity) compareValue(value Decimal) likeness {
	switch value = value.abs(); {
	case q.Value.abs().compare(value) == 0:
		return same
	case !q.stands().holds(value):
		return unlike
	case q.Hedge == Over || q.Hedge == Under:
		return bounded
	default:
		return rounded
	}
}

// agrees says whether a figure repeats a fact, by value and unit alone.
func agrees(figure, fact *mention) likeness {
	switch {
	case figure.Kind == Time && fact.hour && fact.sentence != nil:
		return sameIf(figure.Value.Digits%noon == fact.Value.Digits*60%noon)
	case figure.Kind == Time || fact.Kind == Time:
		return sameIf(figure.Kind == fact.Kind && sameTime(&figure.Quantity, &fact.Quantity))
	case figure.Kind == Date:
		return sameIf(fact.Kind == Date && sameDay(&figure.Quantity, &fact.Quantity))
	case figure.Kind == Year && fact.year() != 0:
		return sameIf(figure.year() == fact.year() || figure.decade && figure.year()/10 == fact.year()/10)
	case fact.Kind == Date || opposed(figure, fact):
		return unlike
	case figure.Kind == Year && figure.noun == "":
		return sameIf(fact.Kind == Number && figure.Value == fact.Value)
	}
	if figure.metres && fact.Kind == Measure || fact.metres && figure.Kind == Measure {
		if like := agreesInAmount(&figure.asLength().Quantity, fact.asLength()); like != unlike {
			return like
		}
	}
	best := agreesInAmount(&figure.Quantity, fact)
	if best == unlike && figure.loose && fact.Kind != Money && fact.Scale == 0 {
		plain := Quantity{Value: figure.printed, Hedge: figure.Hedge}
		return agreesInAmount(&plain, fact)
	}
	return best
}

// asLength reads "30m" as metres.
func (m *mention) asLength() *mention {
	if !m.metres {
		return m
	}
	length := *m
	length.Kind, length.Unit, length.Scale, length.Value = Measure, "metre", 0, m.Value.shifted(-6)
	length.printed = length.Value
	return &length
}

func sameIf(equal bool) likeness {
	if equal {
		return same
	}
	return unlike
}

func agreesInAmount(q *Quantity, fact *mention) likeness {
	if !sameUnit(q, fact) {
		return convertedFrom(q, fact)
	}
	best := q.compareValue(fact.Value)
	if best == unlike && fact.Kind == Percent && fact.Spelled && fact.Hedge == About && math.Abs(q.Value.Float()-fact.Value.Float()) <= 1 {
		return rounded // two-thirds is 66% as well as 67%
	}
	if best == same || fact.printed == fact.Value {
		return best
	}
	// A table in thousands may be quoted as it is printed, and holds rates and counts that are not in thousands at all.
	if q.Scale == 0 && q.Value.abs().compare(fact.printed.abs()) == 0 {
		return same
	}
	if fact.loose && fact.bare && q.Kind != Money && (q.noun != "" || q.Kind != Number) {
		return max(best, q.compareValue(fact.printed))
	}
	return best
}

// sameUnit lets a number with no unit stand for any, unless it counts something.
func sameUnit(q *Quantity, fact *mention) bool {
	plain := func(kind Kind) bool { return kind == Number || kind == Year }
	switch {
	case q.Kind == Money && fact.Kind == Money:
		return sameCurrency(q.Unit, fact.Unit)
	case q.Unit == "pound" && fact.Unit == "£", q.Unit == "£" && fact.Unit == "pound":
		return true
	case q.Kind == fact.Kind:
		return q.Unit == fact.Unit
	case plain(q.Kind):
		return plain(fact.Kind) || q.noun == "" || fact.bare || fact.Kind == Measure
	case plain(fact.Kind):
		return fact.isCell() && fact.noun == "" || q.Kind == Measure || q.Kind == Money && (fact.noun == "" || fact.Value.Exp == -2)
	}
	return fact.bare && fact.loose
}

const roundEnough = 0.025

// convertedFrom matches a measure to the same one in another unit.
func convertedFrom(q *Quantity, fact *mention) likeness {
	value, ok := inUnitOf(q, &fact.Quantity)
	// A converted value is often made round: 250°F is given as 120°C.
	madeRound := q.Value.Exp == 0 && q.Value.Digits%5 == 0 && math.Abs(value.Float()/q.Value.Float()-1) < roundEnough
	if ok && (madeRound || q.compareValue(value) != unlike) && (value.Digits < 0) == (q.Value.Digits < 0) {
		return converted
	}
	return unlike
}

// inUnitOf converts a measure to the unit of another.
func inUnitOf(q, other *Quantity) (Decimal, bool) {
	to, from := words().measures[q.Unit], words().measures[other.Unit]
	if q.Kind != Measure || other.Kind != Measure || to.dimension != from.dimension {
		return Decimal{}, false
	}
	return decimalOf((from.toBase(other.Value.Float()) - to.offset) / to.factor), true
}

func (u unit) toBase(value float64) float64 { return value*u.factor + u.offset }

// isFraction reports whether a bare cell such as 0.31 can be the percentage that a figure gives.
func isFraction(figure, fact *mention) bool {
	return figure.Kind == Percent && fact.bare && fact.isCell() && fact.printed.Exp < 0 && math.Abs(fact.printed.Float()) < 1 &&
		figure.compareValue(fact.printed.shifted(2)) != unlike
}

// opposed reports whether two figures with the same digits say opposite things: over and under, a rise and a fall, a
// profit and a loss.
func opposed(figure, fact *mention) bool {
	if figure.Hedge+fact.Hedge == Over+Under && figure.Unit == fact.Unit && words().measures[fact.Unit].dimension != "time" {
		return true
	}
	negative, factNegative := figure.Value.Digits < 0, fact.Value.Digits < 0
	switch {
	case figure.Kind == Measure && fact.Kind == Measure && figure.Unit != fact.Unit:
		return false
	case negative == factNegative:
		return figure.Kind != Number && figure.move*fact.move < 0
	case negative:
		return !fact.wideCues().has(losing) && !fact.bracketed && !figure.bracketed
	case figure.bracketed || figure.wideCues().has(losing) && figure.move <= 0:
		return false
	}
	// Accounts put brackets round whatever is taken away, so a rise contradicts them only in a column of changes.
	contradicts := figure.cues().has(gaining) || figure.move > 0 && fact.cues().has(differing)
	return contradicts && !figure.wideCues().has(losing) || !fact.bracketed && !fact.isCell()
}

func sameTime(a, b *Quantity) bool {
	if a.ambiguous || b.ambiguous {
		return a.Value.Digits%noon == b.Value.Digits%noon
	}
	return a.Value.Digits == b.Value.Digits
}

// sameDay needs every part that the figure states, except a year that the fact leaves out.
func sameDay(figure, fact *Quantity) bool {
	a, b := figure.Day, fact.Day
	if a.Year != 0 && b.Year != 0 && a.Year != b.Year {
		return false
	}
	if a.Month == b.Month && (a.Day == 0 || a.Day == b.Day) {
		return true
	}
	return (figure.ambiguous || fact.ambiguous) && a.Month == b.Day && (a.Day == b.Month || a.Day == 0 && fact.ambiguous)
}
