package figure

import (
	"math"
	"strings"
)

func numberWords() map[string]int64 {
	numbers := map[string]int64{}
	for n, word := range strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen
		fourteen fifteen sixteen seventeen eighteen nineteen`) {
		numbers[word] = int64(n)
	}
	for n, word := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		numbers[word] = int64(n+2) * 10
	}
	return numbers
}

func ordinalWords() map[string]int {
	ordinals := map[string]int{}
	for n, word := range strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth") {
		ordinals[word] = n + 1
	}
	return ordinals
}

// spelled reads a number written in words, starting at token i.
func (s *scanner) spelled(i int) bool {
	word := s.text(i)
	n, isNumber := s.numbers[word]
	switch next := s.text(i + 1); {
	case word == "half" && next == "a" && s.scales[s.text(i+2)] > 0:
		return s.amount(Quantity{Value: Decimal{5, -1}, Spelled: true}, i, i+1)
	case word == "a" && next == "pair" && s.text(i+2) == "of":
		return s.amount(Quantity{Value: Decimal{Digits: 2}, Spelled: true}, i, i+2)
	case word == "a":
		n, isNumber = 1, next == "hundred" || next == "dozen" || len(next) > 3 && s.scales[next] > 0
		if !isNumber {
			return s.spelledShare(i, 1)
		}
	}
	if position := s.ordinals[word]; position > 0 {
		return s.keep(Quantity{Value: Decimal{Digits: int64(position)}, Spelled: true, label: true, noun: s.counted(i + 1)}, i, i)
	}
	if !isNumber {
		return false
	}
	if s.spelledShare(i, n) {
		return true
	}
	value, last := s.compound(i, n)
	value, last = s.andAHalf(value, last)
	return s.amount(Quantity{Value: value, Spelled: true}, i, last)
}

// andAHalf adds the "and a half", "-and-a-half" or "and half" that follows token last.
func (s *scanner) andAHalf(value Decimal, last int) (Decimal, int) {
	next := s.pastHyphen(last + 1)
	if s.text(next) != "and" {
		return value, last
	}
	if next = s.pastHyphen(next + 1); isOneOf(s.text(next), "a one") {
		next = s.pastHyphen(next + 1)
	}
	if s.text(next) != "half" || isOneOf(s.text(next+1), "of the a") {
		return value, last
	}
	return value.plus(Decimal{5, -1}), next
}

// compound reads the rest of "two hundred and forty-one" after its first word. A final scale word is left for suffix.
func (s *scanner) compound(last int, group int64) (Decimal, int) {
	total, room, scale := int64(0), roomAfter(group), int8(maxDigits)
	for {
		next := s.pastHyphen(last + 1)
		if s.text(next) == "and" && room >= 100 {
			next++
		}
		word := s.text(next)
		n, isNumber := s.numbers[word]
		switch power := s.scales[word]; {
		case s.at(next).opensLine:
			return Decimal{Digits: total + group}, last
		case isNumber && n > 0 && n < room:
			group, room = group+n, roomAfter(n)
		case word == "hundred" && group < 100:
			group, room = group*100, 100
		case word == "dozen" && group < 10:
			group, room = group*12, 0
		case len(word) > 3 && power > 0 && power < scale && (total > 0 || s.continuesNumber(next+1)):
			total, group, room, scale = total+group*int64(math.Pow10(int(power))), 0, 100, power
		default:
			return Decimal{Digits: total + group}, last
		}
		last = next
	}
}

// roomAfter is the bound on a word that can be added to n: "twenty" takes one to nine.
func roomAfter(n int64) int64 {
	if n >= 20 {
		return 10
	}
	return 0
}

func (s *scanner) continuesNumber(i int) bool {
	return s.numbers[s.text(i)] > 0 || s.text(i) == "and" && s.numbers[s.text(i+1)] > 0 && s.scales[s.text(i+2)] == 0
}

// spelledShare reads "two-thirds of" or "a quarter of" as a rough percentage.
func (s *scanner) spelledShare(i int, above int64) bool {
	last := s.pastHyphen(i + 1)
	part := strings.TrimSuffix(s.text(last), "s")
	below := int64(s.ordinals[part])
	if part == "quarter" {
		below = 4
	}
	if below < 3 || s.text(last+3) == "hour" || above >= below || s.text(last+1) != "of" && (above == 1 || part == "quarter") {
		return false
	}
	percent := Decimal{Digits: int64(math.Round(100 * float64(above) / float64(below)))}
	return s.keep(Quantity{Kind: Percent, Value: percent, Spelled: true, Hedge: max(About, s.hedge(i, last))}, i, last)
}
