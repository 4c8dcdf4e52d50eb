package figure

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxDigits is how many significant digits a float64 keeps apart, so comparing two Decimals' floats is exact.
const maxDigits = 15

// Decimal is Digits × 10^Exp. It keeps the precision that was written: 4.20 is {420, -2}.
type Decimal struct {
	Digits int64
	Exp    int
}

// Float returns the nearest float64. Equal decimals give equal floats, however they were written.
func (d Decimal) Float() float64 {
	if d.Exp < 0 {
		return float64(d.Digits) / math.Pow10(-d.Exp)
	}
	return float64(d.Digits) * math.Pow10(d.Exp)
}

// String writes the number in full, without separators.
func (d Decimal) String() string { return strconv.FormatFloat(d.Float(), 'f', max(0, -d.Exp), 64) }

func (d Decimal) abs() Decimal { return Decimal{max(d.Digits, -d.Digits), d.Exp} }

func (d Decimal) negated() Decimal { return Decimal{-d.Digits, d.Exp} }

func (d Decimal) shifted(places int) Decimal { return Decimal{d.Digits, d.Exp + places} }

func (d Decimal) compare(other Decimal) int { return cmp.Compare(d.plus(other.negated()).Digits, 0) }

// times reports false when the product has more digits than a Decimal holds.
func (d Decimal) times(other Decimal) (Decimal, bool) {
	d, other = d.trimmed(), other.trimmed()
	return Decimal{d.Digits * other.Digits, d.Exp + other.Exp}, math.Abs(float64(d.Digits)*float64(other.Digits)) < math.MaxInt64/100
}

func (d Decimal) rational() *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatInt(d.Digits, 10) + "e" + strconv.Itoa(d.Exp))
	return exact
}

// decimalOf keeps twelve digits of a converted measure, which drops the error of binary arithmetic.
func decimalOf(value float64) Decimal {
	if value == 0 {
		return Decimal{}
	}
	exp := int(math.Floor(math.Log10(math.Abs(value)))) - 11
	return Decimal{int64(math.Round(value / math.Pow10(exp))), exp}.trimmed()
}

// trimmed moves trailing zeros into the exponent.
func (d Decimal) trimmed() Decimal {
	for d.Digits != 0 && d.Digits%10 == 0 {
		d = Decimal{d.Digits / 10, d.Exp + 1}
	}
	return d
}

// significant counts the digits, leaving out the trailing zeros of a whole number.
func (d Decimal) significant() int {
	if d.Exp >= 0 {
		d = d.trimmed()
	}
	n := 1
	for rest := d.abs().Digits; rest >= 10; rest /= 10 {
		n++
	}
	return n
}

// plus is exact, unless the sum needs more digits than an int64 has: then the finer term loses its last ones.
func (d Decimal) plus(other Decimal) Decimal {
	if d.Exp < other.Exp {
		d, other = other, d
	}
	for d.Exp > other.Exp {
		if d.abs().Digits < math.MaxInt64/100 {
			d = Decimal{d.Digits * 10, d.Exp - 1}
		} else {
			other = Decimal{other.Digits / 10, other.Exp + 1}
		}
	}
	return Decimal{d.Digits + other.Digits, d.Exp}
}

// parseNumeral reads digits with grouping and decimal marks. It refuses what is no number, such as 1.2.3.
// decimalComma settles "1.234" and "1,234", which read either way.
func parseNumeral(text string, decimalComma bool) (Decimal, bool) {
	whole, fraction := text, ""
	if at := decimalMark(text, decimalComma); at >= 0 {
		whole, fraction = text[:at], text[at+1:]
	}
	if !wellGrouped(whole) {
		return Decimal{}, false
	}
	d, count := Decimal{Exp: -len(fraction)}, 0
	for _, c := range []byte(text) {
		switch {
		case !isDigit(c):
		case count == maxDigits:
			d.Exp++
		default:
			if d.Digits = d.Digits*10 + int64(c-'0'); d.Digits > 0 {
				count++
			}
		}
	}
	return d, len(text) <= 4*maxDigits
}

// decimalMark finds the point or comma that starts the fraction, or returns -1.
func decimalMark(text string, decimalComma bool) int {
	at := strings.LastIndexAny(text, ".,")
	if at < 0 || strings.IndexByte(text, text[at]) < at || !allDigits(text[at+1:]) {
		return -1
	}
	couldGroup := len(text)-at == 4 && at >= 1 && at <= 3 && text[0] != '0'
	if couldGroup && (text[at] == ',') != decimalComma {
		return -1
	}
	return at
}

// wellGrouped accepts plain digits, groups of three, and the Indian 1,23,456.
func wellGrouped(whole string) bool {
	if allDigits(whole) {
		return true
	}
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r < '0' || r > '9' })
	for i, group := range groups[1:] {
		if indian := len(group) == 2 && i < len(groups)-2 && !strings.Contains(whole, "."); len(group) != 3 && !indian {
			return false
		}
	}
	return len(groups[0]) <= 3
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return true
}
