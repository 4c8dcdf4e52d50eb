package figure

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	noToken tokenKind = iota
	wordToken
	numeralToken
	markToken
)

// token is a run of letters, a run of digits with the marks inside it, or one other character.
type token struct {
	text       string // in lower case, with one form of dash and of apostrophe
	start, end int32
	kind       tokenKind
	spaced     bool // white space comes before it
	opensLine  bool
	capital    bool
	shouted    bool // its last letter is a capital too
}

// tokenize appends the tokens of text to into. A web address is one mark, so that its digits are not figures.
func tokenize(text string, into []token) []token {
	spaced, opensLine := true, true
	for at := 0; at < len(text); {
		r, size := runeAt(text, at)
		if unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' {
			spaced, opensLine = true, opensLine || r == '\n'
			at += size
			continue
		}
		if strings.HasPrefix(text[at:], "\x1b[") { // a terminal's colour code
			at += 2 + runLength(text[at+2:], func(r rune) bool { return r == ';' || r >= '0' && r <= '9' })
			if strings.HasPrefix(text[at:], "m") {
				at++
			}
			continue
		}
		t := token{start: int32(at), spaced: spaced, opensLine: opensLine, kind: markToken}
		end := at + size
		switch {
		case isDigit(text[at]), r == '.' && end < len(text) && isDigit(text[end]) && (spaced || text[at-1] == '$'):
			t.kind, end = numeralToken, numeralEnd(text, end)
			t.text = text[at:end]
		case (r == 'h' || r == 'w') && isAddress(text[at:]):
			end = at + runLength(text[at:], func(r rune) bool { return !unicode.IsSpace(r) && r != ')' })
			t.text = "://"
		case isLetter(r):
			t.kind, t.capital, end = wordToken, unicode.IsUpper(r), at+runLength(text[at:], isLetter)
			t.text, t.shouted = strings.ToLower(text[at:end]), t.capital && !isLower(text[end-1])
		default:
			t.text = plainMark(r, text[at:end])
		}
		t.end, at, spaced, opensLine = int32(end), end, false, false
		into = append(into, t)
	}
	return into
}

func runeAt(text string, at int) (rune, int) {
	if c := text[at]; c < utf8.RuneSelf {
		return rune(c), 1
	}
	return utf8.DecodeRuneInString(text[at:])
}

// isLetter leaves out scripts that are written without spaces, where a digit next to a letter is still a figure.
func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	return r != 'º' && unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func isAddress(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "www.")
}

func runLength(text string, belongs func(rune) bool) int {
	for at, r := range text {
		if !belongs(r) {
			return at
		}
	}
	return len(text)
}

func numeralEnd(text string, at int) int {
	for at < len(text) {
		r, size := runeAt(text, at)
		digits := leadingDigits(text[at+size:])
		switch {
		case r == ',' && digits == 4 && endsInDayOrYear(text[max(0, at-len(" September 30")):at]):
			return at
		case isDigit(text[at]), (r == '.' || r == ',') && digits > 0:
		case digits == 3 && strings.ContainsRune("'’\u00a0\u2009\u202f", r):
		default:
			return at
		}
		at += size + digits
	}
	return at
}

// endsInDayOrYear finds the first part of "May 31,2018" and "2017,2018", whose comma is no decimal mark.
func endsInDayOrYear(text string) bool {
	before := strings.TrimRight(text, "0123456789")
	digits := text[len(before):]
	before = strings.TrimRight(before, " .")
	word := before[strings.LastIndexAny(before, " |(\n")+1:]
	return len(digits) <= 2 && words().months[strings.ToLower(word)] != 0 || len(digits) == 4 && isOneOf(digits[:2], "19 20")
}

func leadingDigits(text string) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func plainMark(r rune, text string) string {
	switch r {
	case '‐', '‑', '‒', '–', '−':
		return "-"
	case '’', '‘':
		return "'"
	case 'º':
		return "°"
	case '⁄':
		return "/"
	case '％':
		return "%"
	}
	return text
}

// tokens is a text's tokens. Reading past either end gives an empty token.
type tokens []token

var pastTheEnd = token{spaced: true, opensLine: true}

func (ts tokens) at(i int) *token {
	if i < 0 || i >= len(ts) {
		return &pastTheEnd
	}
	return &ts[i]
}

func (ts tokens) text(i int) string { return ts.at(i).text }

// touches reports whether token i is the given text, with no space before it.
func (ts tokens) touches(i int, text string) bool { return ts.text(i) == text && !ts.at(i).spaced }

// integer reads token i as a whole number of up to four digits, or returns -1.
func (ts tokens) integer(i int) int {
	t := ts.at(i)
	if t.kind != numeralToken || len(t.text) > 4 || !allDigits(t.text) {
		return -1
	}
	n := 0
	for _, c := range []byte(t.text) {
		n = n*10 + int(c-'0')
	}
	return n
}

// longest finds the longest phrase of a lexicon that starts at token i, and how many tokens it takes.
func longest[T any](ts tokens, i int, lexicon map[string]T) (found T, length int) {
	var buffer [64]byte
	phrase := buffer[:0]
	for n := 1; n <= 3 && i+n <= len(ts) && (n == 1 || !ts[i+n-1].opensLine); n++ {
		phrase = append(phrase, ts[i+n-1].text...)
		if value, ok := lexicon[string(phrase)]; ok {
			found, length = value, n
		}
		phrase = append(phrase, ' ')
	}
	return found, length
}

// isOneOf reports whether a word is in a short list that spaces part.
func isOneOf(word, list string) bool {
	for known := range strings.FieldsSeq(list) {
		if known == word {
			return true
		}
	}
	return false
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
