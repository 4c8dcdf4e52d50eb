package document

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words yields the span of each run of letters and digits. An apostrophe inside a word and the separators inside a
// number belong to it. In scripts written without spaces, each character is a word.
func Words(text string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for at := 0; at < len(text); {
			end := wordEnd(text, at)
			if end == at {
				_, size := utf8.DecodeRuneInString(text[at:])
				at += size
				continue
			}
			if !yield(Span{at, end}) {
				return
			}
			at = end
		}
	}
}

func wordEnd(text string, start int) int {
	at := start
	for at < len(text) {
		if c := text[at]; c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) {
			at++
			continue
		}
		char, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case char >= 0x3040 && unicode.In(char, unicode.Han, unicode.Hiragana, unicode.Katakana):
			if at == start {
				return at + size
			}
			return at
		case char >= utf8.RuneSelf && (unicode.IsLetter(char) || unicode.IsDigit(char) || unicode.IsMark(char)):
		case at == start || at+size == len(text):
			return at
		case (char == '.' || char == ',') && isDigit(text[at-1]) && isDigit(text[at+1]):
		case (char == '\'' || char == '’') && unicode.IsLetter(rune(text[at+size])):
		default:
			return at
		}
		at += size
	}
	return at
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// CountWords counts the words of a text.
func CountWords(text string) int {
	count := 0
	for range Words(text) {
		count++
	}
	return count
}

// Fold writes a word so that it equals the same word in another case or with another apostrophe.
func Fold(word string) string { return strings.ReplaceAll(strings.ToLower(word), "’", "'") }

// Wording is a text's words, folded and parted by single spaces, for comparing texts whatever their layout.
func Wording(text string) string {
	var words strings.Builder
	words.Grow(len(text))
	for word := range Words(text) {
		if words.Len() > 0 {
			words.WriteByte(' ')
		}
		words.WriteString(text[word.Start:word.End])
	}
	return Fold(words.String())
}

var abbreviations = []string{
	"approx", "c", "ca", "cf", "cl", "co", "dr", "e.g", "eg", "fig", "i.e", "ie", "inc", "ltd", "mr", "mrs", "ms", "no", "p",
	"para", "pp", "prof", "ref", "sec", "st", "vol", "vs",
}

// Sentences parts a passage into sentences. A citation in square brackets after the stop stays with its sentence.
func Sentences(text string) []Span {
	var spans []Span
	start := 0
	add := func(end int) {
		if sentence := trimmed(text, start, end); sentence.Text != "" {
			spans = append(spans, sentence.Span)
		}
		start = end
	}
	for at := 0; at < len(text); at++ {
		if c := text[at]; c == '.' || c == '?' || c == '!' {
			if end := sentenceEnd(text, at); end > 0 {
				add(end)
				at = end - 1
			}
		} else if c == "。"[0] && strings.HasPrefix(text[at:], "。") {
			add(at + len("。"))
		}
	}
	add(len(text))
	return spans
}

const citationLimit = 40

// sentenceEnd returns where the sentence with a stop at an offset ends, or 0 when the stop ends none.
func sentenceEnd(text string, stop int) int {
	rest := strings.TrimLeft(text[stop+1:], `"')”’*_`)
	for {
		cited := strings.TrimPrefix(rest, " ")
		closer := strings.IndexByte(cited[:min(len(cited), citationLimit)], ']')
		if closer < 0 || cited[0] != '[' {
			break
		}
		rest = cited[closer+1:]
	}
	next := strings.TrimLeft(rest, " \t\r\n\u00a0")
	if first, _ := utf8.DecodeRuneInString(next); len(next) == len(rest) || unicode.IsLower(first) {
		return 0
	}
	before := text[max(0, stop-8):stop]
	word := before[strings.LastIndexAny(before, " (\n")+1:]
	if initial := len(word) == 1 && unicode.IsUpper(rune(word[0])); text[stop] == '.' && (initial || slices.Contains(abbreviations, strings.ToLower(word))) {
		return 0
	}
	if (word == "a.m" || word == "p.m") && text[stop] == '.' && goesOnFromATime(next) {
		return 0
	}
	return len(text) - len(rest)
}

// goesOnFromATime finds the "Monday" or "(local time)" that follows "5 p.m." in the same sentence.
func goesOnFromATime(next string) bool {
	word := next[:wordEnd(next, 0)]
	return word == "" || strings.HasSuffix(strings.TrimSuffix(word, "s"), "day") && len(word) > len("Today") && word != "Yesterday"
}
