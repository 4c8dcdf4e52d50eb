package figure

import (
	"cmp"
	"slices"
	"strings"
)

// implied is the scale and unit that a heading gives to the bare numbers under it.
type implied struct {
	unit       unit
	scale      int8
	declared   bool // it says "in thousands", so it speaks of a whole table
	exceptions bool // it goes on "except for …"
}

// impliedBy reads headings such as "£m", "$'000", "(in millions)", "Length (km)", "Share %" and "cost_usd".
// With terse false, the text is prose, and only a declaration counts.
func impliedBy(ts tokens, terse bool) implied {
	var said implied
	for i := range ts {
		if word := ts[i].text; (word == "except" || word == "unless") && (said.scale != 0 || said.unit.kind != Number) {
			said.exceptions = true
			break
		}
		before := ts.text(i - 1)
		opened := isOneOf(before, "( _ [ in ,")
		switch power, declared := scaleAt(ts, i, opened); {
		case ts.at(i-1).kind == numeralToken && before != "000" && ts.integer(i-1) < 1900:
		case power > 0 && (terse || declared || scalesMoney(ts, i)):
			said.scale, said.declared = cmp.Or(said.scale, power), said.declared || declared || !terse
		case terse && !isOneOf(before, "except for") || isCurrency(ts.text(i)):
			said.takeUnit(ts, i, opened)
		}
	}
	return said
}

func isCurrency(word string) bool { return words().units[word].kind == Money }

// scalesMoney reports whether the scale at token i stands with no amount, as in "$000", "(000s)" or "EUR million".
func scalesMoney(ts tokens, i int) bool {
	if word := ts.text(i - 1); word == "'" || word == "," {
		return ts[i].text == "000" && ts.at(i-2).kind != numeralToken
	}
	if ts.text(i-1) == "(" {
		return ts[i].text == "000" && isOneOf(ts.text(i+1), "s '")
	}
	return isCurrency(ts.text(i-1)) && ts.at(i-2).kind != numeralToken && ts.at(i+1).kind != numeralToken && len(ts.text(i-1)) <= 3
}

// scaleAt reads a scale at token i, and reports whether it is declared, as in "in thousands" or "($ million)".
func scaleAt(ts tokens, i int, opened bool) (power int8, declared bool) {
	word, before := ts[i].text, ts.text(i-1)
	power, afterCurrency := words().scales[word], isCurrency(before) || isOneOf(before, "' _") && isCurrency(ts.text(i-2))
	switch {
	case strings.HasSuffix(word, "inthousands"): // text from a PDF loses spaces
		return 3, true
	case strings.HasSuffix(word, "inmillions"):
		return 6, true
	case word == "000" && (afterCurrency || before == "'" || opened || ts.text(i+1) == "s"):
		return 3, before == "in" || afterCurrency && isOneOf(ts.text(i+1), ") s")
	case word == "mm" && afterCurrency:
		return 6, false
	case power == 0 || len(word) <= 3 && !afterCurrency && !isCurrency(ts.text(i+1)) && (!opened || len(word) == 1 && word != "k"):
		return 0, false
	case len(word) <= 3:
		return power, false
	case ts.text(i+1) == "of": // "in thousands of euros", but not "in thousands of homes"
		ofMoney := slices.ContainsFunc(ts[i:min(len(ts), i+maxOperands)], func(t token) bool { return isCurrency(t.text) || t.text == "pounds" })
		return power, (opened || i == 0) && ofMoney
	}
	return power, before == "in" || (afterCurrency || before == "(" || before == ",") && isOneOf(ts.text(i+1), ") ,")
}

func (said *implied) takeUnit(ts tokens, i int, opened bool) {
	v := words()
	u, length := longest(ts, i, v.units)
	closes := ts.at(i+length).kind != wordToken
	switch word := ts[i].text; {
	case said.unit.kind != Number && (said.unit.kind != Measure || u.kind != Percent):
	case word == "m" && opened && ts.text(i+1) == ")":
		said.unit = v.measures["metre"]
	case length == 0 && len(word) == 4 && v.currencies[word[:3]] != "" && v.scales[word[3:]] > 0:
		said.unit, said.scale = v.units[word[:3]], v.scales[word[3:]]
	case length == 0 && len(word) == 4 && v.currencies[word[1:]] != "" && isOneOf(word[:1], "k t m") && ts[i].shouted:
		said.unit, said.scale = v.units[word[1:]], map[byte]int8{'k': 3, 't': 3, 'm': 6}[word[0]] // MSEK, TEUR
	case length == 0, ts.at(i+length).kind == numeralToken && ts.text(i+length) != "000" && u.kind == Money:
	case u.kind == Money && (u.shift == 0 || opened), u.kind == Percent, u.kind == Points:
		said.unit = u
	case u.kind == Measure && closes && (opened && ts.text(i-1) != "," || u.dimension != "time" && len(word) > 1):
		said.unit = u
	}
}

// or fills what one heading leaves unsaid from a wider one.
func (said implied) or(wider implied) implied {
	if said.unit.kind == Number {
		said.unit = wider.unit
	}
	if said.scale == 0 && said.unit.shift == 0 && (said.unit.kind == wider.unit.kind || said.unit.kind == Money || wider.unit.kind == Number) {
		said.scale, said.exceptions = wider.scale, wider.exceptions
	}
	return said
}

// apply gives a mention the scale and unit that it does not state itself, and reports whether it changed.
func (m *mention) apply(said implied) bool {
	changed := false
	if m.Kind == Number && m.noun == "" && said.unit.kind != Number {
		m.Kind, m.Unit, m.Value, changed = said.unit.kind, said.unit.name, m.Value.shifted(said.unit.shift), true
	}
	if m.Scale == 0 && said.scale != 0 && (m.Kind == Number || m.Kind == Money || m.Kind == Measure && said.unit.kind == Measure) {
		m.Scale, m.Value, changed = said.scale, m.Value.shifted(int(said.scale)), true
	}
	return changed
}

// splitCamel parts "unitPrice" into words.
func splitCamel(name string) string {
	var parted strings.Builder
	for i := range len(name) {
		if c := name[i]; i > 1 && c >= 'A' && c <= 'Z' && isLower(name[i-1]) && isLower(name[i-2]) {
			parted.WriteByte('_')
		}
		parted.WriteByte(name[i])
	}
	return parted.String()
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
