package judge

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// finder finds quotations in one text, whatever their case, spacing, emphasis marks and style of quotation mark or dash.
type finder struct {
	text, folded string
	offsets      []int32        // of each byte of folded, in text
	next         map[string]int // where to look for a quotation that is given again
}

func newFinder(text string) *finder {
	f := &finder{text: text, next: map[string]int{}}
	f.folded, f.offsets = fold(text)
	return f
}

func fold(text string) (string, []int32) {
	folded, offsets := make([]byte, 0, len(text)), make([]int32, 0, len(text))
	for offset, r := range text {
		switch {
		case r == '*' || r == '`':
			continue
		case unicode.IsSpace(r):
			if r = ' '; len(folded) == 0 || folded[len(folded)-1] == ' ' {
				continue
			}
		case unicode.Is(unicode.Quotation_Mark, r):
			r = '\''
		case unicode.Is(unicode.Dash, r):
			r = '-'
		}
		for folded = utf8.AppendRune(folded, unicode.ToLower(r)); len(offsets) < len(folded); {
			offsets = append(offsets, int32(offset))
		}
	}
	return string(folded), offsets
}

// find returns a quotation's range of bytes, which is empty when it is not there. One given twice finds its second place.
func (f *finder) find(quote string) (start, end int) {
	whole, _ := fold(quote)
	for _, wanted := range []string{strings.TrimSpace(whole), strings.Trim(whole, " '.…")} {
		at := f.index(wanted, f.next[wanted])
		if at < 0 {
			at = f.index(wanted, 0)
		}
		if at >= 0 {
			f.next[wanted] = at + len(wanted)
			last := int(f.offsets[at+len(wanted)-1])
			_, size := utf8.DecodeRuneInString(f.text[last:])
			return int(f.offsets[at]), last + size
		}
	}
	if at := strings.Index(f.text, quote); at >= 0 && strings.TrimSpace(whole) == "" {
		return at, at + len(quote) // nothing but marks that folding drops
	}
	return 0, 0
}

// index refuses a match that splits a word or a number: "legal" is not a quotation from "illegal", nor "5" from "25".
func (f *finder) index(wanted string, from int) int {
	for wanted != "" && from < len(f.folded) {
		at := strings.Index(f.folded[from:], wanted)
		if at < 0 {
			break
		}
		if at += from; !f.splits(at) && !f.splits(at+len(wanted)) {
			return at
		}
		from = at + 1
	}
	return -1
}

func (f *finder) splits(at int) bool {
	inWord := func(r rune, _ int) bool { return unicode.IsDigit(r) || unicode.IsLower(r) }
	return inWord(utf8.DecodeLastRuneInString(f.folded[:at])) && inWord(utf8.DecodeRuneInString(f.folded[at:]))
}
