package personal

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapes pairs what URLs, HTML, JSON and Markdown write with the character that it stands for.
var escapes = [...][2]string{
	{"%40", "@"}, {"%20", " "}, {"%2B", "+"}, {"%2b", "+"}, {"%3A", ":"}, {"%3D", "="}, {"%28", "("}, {"%29", ")"},
	{"&#64;", "@"}, {"&#x40;", "@"}, {"&commat;", "@"}, {"&nbsp;", " "},
	{`\u0040`, "@"}, {`\u00a0`, " "}, {`\n`, "\n"}, {`\t`, "\t"}, {`\@`, "@"}, {`\_`, "_"}, {`\-`, "-"}, {`\.`, "."}, {`\+`, "+"},
}

// plainSpelling undoes escapes, and writes wide characters and every kind of dash and space as ASCII. offsets gives the
// place in text of each of its bytes, and of its end.
func plainSpelling(text string) (plain string, offsets []int) {
	spelt, offsets := make([]byte, 0, len(text)), make([]int, 0, len(text)+1)
	for at := 0; at < len(text); {
		r, size := firstCharacter(text[at:])
		for spelt = utf8.AppendRune(spelt, r); len(offsets) < len(spelt); {
			offsets = append(offsets, at)
		}
		at += size
	}
	return string(spelt), append(offsets, len(text))
}

func firstCharacter(text string) (r rune, size int) {
	switch r, size = utf8.DecodeRuneInString(text); {
	case r == '%' || r == '&' || r == '\\':
		for _, escape := range escapes {
			if strings.HasPrefix(text, escape[0]) {
				return rune(escape[1][0]), len(escape[0])
			}
		}
	case r < utf8.RuneSelf:
	case r >= '！' && r <= '～':
		r -= '！' - '!'
	case unicode.Is(unicode.Zs, r):
		r = ' '
	case r >= '\u2010' && r <= '\u2013' || r == '−':
		r = '-'
	}
	return r, size
}
