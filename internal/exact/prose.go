package exact

import (
	"iter"
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mention is one number in a text.
type Mention struct {
	Value      *big.Rat
	Digits     string // as written, without sign, grouping or scale
	Start, End int    // in bytes, with its sign and scale
}

// Mentions finds each whole number in a text: "-£1,200.50", "(42)", "20%" (which is 20), "4.2 million".
// Digits that follow a letter, and runs such as 1.2.3 or 3,14, are not numbers.
func Mentions(text string) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		for at := 0; at < len(text); at++ {
			if !isDigit(text[at]) {
				continue
			}
			end := runEnd(text, at)
			if mention, ok := mentionAt(text, at, end); ok && !yield(mention) {
				return
			}
			at = end
		}
	}
}

// Lone returns the number in a text that has no other word or number.
func Lone(text string) (Mention, bool) {
	for mention := range Mentions(text) {
		rest := text[:mention.Start] + text[mention.End:]
		return mention, !strings.ContainsFunc(rest, func(r rune) bool {
			return isWordy(r) || unicode.IsNumber(r) || unicode.Is(unicode.Sm, r) || unicode.Is(unicode.Pd, r)
		})
	}
	return Mention{}, false
}

// Index finds part in text, but never as a piece of a longer number: "5 seats" is not in "25 seats" or "-5 seats".
func Index(text, part string) int {
	for from := 0; part != ""; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		at += from
		end := at + len(part)
		hyphen := len(part) > 1 && part[0] == '-' && isDigit(part[1]) && signStart(text, at+1) > at
		cutBefore, cutAfter := isDigit(part[0]) && continuesNumber(text, at), isDigit(text[end-1]) && numberGoesOn(text, end)
		if !hyphen && !cutBefore && !cutAfter {
			return at
		}
		from = at + 1
	}
	return -1
}

func continuesNumber(text string, at int) bool {
	switch {
	case at >= 1 && isDigit(text[at-1]), bareFraction(text, at):
		return true
	case at >= 2 && isDigit(text[at-2]) && numberGoesOn(text, at-1):
		return true
	}
	return signStart(text, at) < at
}

// numberGoesOn reports whether what stands at an offset extends the digits before it.
func numberGoesOn(text string, at int) bool {
	rest := text[at:]
	switch {
	case rest == "":
		return false
	case rest[0] == '.':
		return digitsIn(rest[1:]) > 0
	case rest[0] == ',':
		return digitsIn(rest[1:]) == 3
	}
	return isDigit(rest[0])
}

func digitsIn(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }

// runEnd finds the end of digits joined by points and commas, and of any exponent.
func runEnd(text string, at int) int {
	at += digitsIn(text[at:])
	for at+1 < len(text) && (text[at] == '.' || text[at] == ',') && isDigit(text[at+1]) {
		at += 1 + digitsIn(text[at+1:])
	}
	if at+1 < len(text) && text[at]|0x20 == 'e' {
		digits := at + 1
		if text[digits] == '-' || text[digits] == '+' {
			digits++
		}
		if count := digitsIn(text[digits:]); count > 0 {
			return digits + count
		}
	}
	return at
}

func mentionAt(text string, start, end int) (Mention, bool) {
	digits, grouped := ungroup(text[start:end])
	if bareFraction(text, start) {
		digits, start = "0."+digits, start-1
	}
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	value, valid := decimal(digits)
	if !grouped || !valid || isWordy(before) && before < unicode.MaxLatin1 && !afterCurrencyCode(text[:start]) {
		return Mention{}, false
	}
	mention := Mention{Value: value, Digits: digits, Start: signStart(text, start), End: end}
	if mention.Start < start {
		value.Neg(value)
	}
	if scale, length := scaleOf(text[end:], unicode.Is(unicode.Sc, before)); length > 0 {
		value.Mul(value, big.NewRat(scale, 1))
		mention.End += length
	}
	return mention, true
}

func afterCurrencyCode(before string) bool {
	return strings.HasSuffix(before, "USD") || strings.HasSuffix(before, "EUR") || strings.HasSuffix(before, "GBP")
}

// ungroup removes commas that mark thousands, in the Western or the Indian way.
func ungroup(run string) (digits string, ok bool) {
	whole, fraction, _ := strings.Cut(run, ".")
	groups := strings.Split(whole, ",")
	for i, group := range groups[1:] {
		if last := i == len(groups)-2; len(group) != 3 && (last || len(group) != 2) {
			return "", false
		}
	}
	return strings.ReplaceAll(run, ",", ""), !strings.Contains(fraction, ",")
}

// bareFraction reports whether the digits at an offset follow a point with nothing before it, as in ".5".
func bareFraction(text string, at int) bool {
	if at == 0 || text[at-1] != '.' {
		return false
	}
	before, size := utf8.DecodeLastRuneInString(text[:at-1])
	return size == 0 || unicode.IsSpace(before) || unicode.Is(unicode.Sc, before) || strings.ContainsRune("(-−=", before)
}

// signStart steps back over a minus sign and any currency symbol. The hyphen of "3-5" or "INV-7" is not a sign.
func signStart(text string, at int) int {
	rest := strings.TrimRightFunc(text[:at], func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	sign, size := utf8.DecodeLastRuneInString(rest)
	before, _ := utf8.DecodeLastRuneInString(rest[:len(rest)-size])
	if (sign == '-' || sign == '−' || sign == '–') && !isWordy(before) && !strings.ContainsRune("-%", before) {
		return len(rest) - size
	}
	return at
}

var scales = map[string]int64{
	"k": 1e3, " thousand": 1e3, "m": 1e6, "mn": 1e6, " million": 1e6, "bn": 1e9, " billion": 1e9, " trillion": 1e12,
}

// scaleOf reads a word such as "million" after a number. A bare "m" may be metres or minutes, so it needs money.
func scaleOf(after string, money bool) (scale int64, length int) {
	rest := strings.TrimLeftFunc(strings.TrimPrefix(after, " "), unicode.IsLetter)
	word := strings.ToLower(after[:len(after)-len(rest)])
	if scale, known := scales[word]; known && (word != "m" || money) {
		return scale, len(word)
	}
	return 1, 0
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
