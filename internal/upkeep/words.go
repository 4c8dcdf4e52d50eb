// Package upkeep keeps a suite honest: it chooses cases from history, finds fault with them, and damages outputs to
// measure their checks. It does no I/O.
package upkeep

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"holdfast/internal/record"
)

// wordSet is a text's words, sorted. A number is joined to the word before it, as in "seats 40".
type wordSet []string

const comparedBytes = 16 << 10

// comparedText is the part of a value that is compared with others: its start and its end.
func comparedText(value record.Value) string {
	text := value.Text()
	if len(text) > comparedBytes {
		return text[:comparedBytes/2] + " " + text[len(text)-comparedBytes/2:]
	}
	return text
}

func wordsOf(text string) wordSet {
	var words wordSet
	previous := ""
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(strings.ReplaceAll(text, `\n`, " ")), isGap) {
		switch {
		case word[0] >= '0' && word[0] <= '9':
			words = append(words, previous+" "+word)
		case strings.ContainsFunc(word, isUnspaced):
			for runes, i := []rune(word), 0; i < max(1, len(runes)-1); i++ {
				words = append(words, string(runes[i:min(i+2, len(runes))]))
			}
		default:
			words = append(words, word)
		}
		previous = word
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// isUnspaced recognises scripts that put no spaces between words, and are compared by pairs of characters.
func isUnspaced(r rune) bool {
	return r > 0xdff && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func (w wordSet) has(word string) bool {
	_, found := slices.BinarySearch(w, word)
	return found
}

// vocabulary weighs words by how few texts have them, so that sharing a template does not make two texts alike.
type vocabulary struct {
	texts  int
	having map[string]int
}

func (v *vocabulary) add(words wordSet) {
	if v.texts++; v.having == nil {
		v.having = map[string]int{}
	}
	for _, word := range words {
		v.having[word]++
	}
}

// weight is capped, or one serial number would outweigh a whole sentence. A few texts say little about what is common.
func (v *vocabulary) weight(word string) float64 {
	const rarest = 50
	return math.Log(min(rarest, float64(v.texts+rarest)/float64(max(1, v.having[word]))))
}

// likeness is the weight of the words that two texts share, over that of all their words.
func (v *vocabulary) likeness(a, b wordSet) float64 {
	var shared, all float64
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0] < b[0]:
			all, a = all+v.weight(a[0]), a[1:]
		case len(a) == 0 || b[0] < a[0]:
			all, b = all+v.weight(b[0]), b[1:]
		default:
			weight := v.weight(a[0])
			shared, all, a, b = shared+weight, all+weight, a[1:], b[1:]
		}
	}
	if all == 0 {
		return 1
	}
	return shared / all
}

func (v *vocabulary) nearDuplicates(a, b wordSet) bool { return v.likeness(a, b) >= 0.75 }

// rarestShared lists a text's rarest words among those that another text has too.
func (v *vocabulary) rarestShared(words wordSet, limit int) []string {
	shared := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return v.having[word] < 2 })
	slices.SortStableFunc(shared, func(a, b string) int { return v.having[a] - v.having[b] })
	return shared[:min(limit, len(shared))]
}

// givenWords is the words of what a case gives the system.
func givenWords(c *record.Case) wordSet {
	text := comparedText(c.Input) + " " + c.User.Text()
	for _, turn := range c.Turns {
		text += " " + comparedText(turn.Input)
	}
	return wordsOf(text)
}
