package retrieval

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"holdfast/internal/document"
)

// Expansion is an acronym and what a text says that it stands for.
type Expansion struct {
	Acronym, Phrase string
	document.Span   // of the phrase
}

const (
	longestAcronym = 10
	phraseReach    = 160 // bytes
	jointReach     = 24
)

// What may stand between an acronym and its phrase. After `declares`, any phrase is an expansion; after the others,
// only one that spells the acronym.
var joints = sync.OnceValue(func() (j struct{ declares, follows, precedes *regexp.Regexp }) {
	const marks = `[\s*_"'“”‘’]*`
	j.declares = regexp.MustCompile(`(?i)^` + marks + `[,(]?\s*(?:which |that )?(?:stands? for|(?:is )?short for|is an? (?:acronym|abbreviation) (?:for|of)):?` + marks + `(?:the )?`)
	j.follows = regexp.MustCompile(`(?i)^` + marks + `(?:[(:=–—]|- |,? or |,? (?:which )?(?:means|refers to|is) |,)` + marks + `(?:the |an? )?`)
	j.precedes = regexp.MustCompile(`(?i)` + marks + `(?:\(|,? or|,? (?:also )?known as|,? abbreviated(?: as| to)?)` + marks + `$`)
	return j
})

// Expansions finds "Long Form (LF)", "LF (Long Form)", "LF stands for Long Form" and their like.
func Expansions(text string) (found []Expansion) {
	for span := range document.Words(text) {
		acronym := text[span.Start:span.End]
		letters := lettersOf(acronym)
		if letters == "" {
			continue
		}
		phrase, spelt := phraseBefore(text, span.Start, letters)
		if !spelt {
			phrase, spelt = phraseAfter(text, span.End, letters)
		}
		if spelt {
			found = append(found, Expansion{acronym, text[phrase.Start:phrase.End], phrase})
		}
	}
	return found
}

// lettersOf returns an acronym's letters, folded and without a plural. It is empty for any other word.
func lettersOf(written string) string {
	capitals := 0
	for _, r := range written {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	if capitals < 2 || len(written) > longestAcronym || 2*capitals < len([]rune(strings.TrimSuffix(written, "s"))) {
		return ""
	}
	if singular := strings.TrimSuffix(written, "s"); singular == strings.ToUpper(singular) {
		written = singular
	}
	return strings.ToLower(written)
}

const phraseEnds = ".;:!?()[]\n|"

func phraseBefore(text string, end int, letters string) (document.Span, bool) {
	start := max(0, end-phraseReach)
	near := max(start, end-jointReach)
	joint := joints().precedes.FindStringIndex(text[near:end])
	if joint == nil {
		return document.Span{}, false
	}
	end = near + joint[0]
	start += strings.LastIndexAny(text[start:end], phraseEnds) + 1
	words := wordsOf(text[start:end])
	for first := range slices.Backward(words) {
		if isPhrase(words[first:], letters) {
			return document.Span{Start: start + words[first].Start, End: start + words[len(words)-1].End}, true
		}
	}
	return document.Span{}, false
}

func phraseAfter(text string, start int, letters string) (document.Span, bool) {
	rest := text[start:min(len(text), start+phraseReach)]
	declared := joints().declares.FindString(rest)
	joint := declared
	if joint == "" {
		joint = joints().follows.FindString(rest)
	}
	rest, start = rest[len(joint):], start+len(joint)
	if end := strings.IndexAny(rest, phraseEnds); end >= 0 {
		rest = rest[:end]
	}
	words := wordsOf(rest)
	if joint == "" || len(words) == 0 {
		return document.Span{}, false
	}
	spanOf := func(words []word) document.Span {
		return document.Span{Start: start + words[0].Start, End: start + words[len(words)-1].End}
	}
	for length := min(len(words), 2*len(letters)); length > 0; length-- {
		// In running prose two words spell two letters by chance too often, so there the phrase must be set off.
		setOff := declared != "" || strings.Contains(joint, "(") || unicode.IsUpper(rune(rest[words[length-1].Start])) || len(letters) > 2 && length > 2
		if setOff && isPhrase(words[:length], letters) {
			return spanOf(words[:length]), true
		}
	}
	clause, _, _ := strings.Cut(rest, ",")
	if words = wordsOf(clause); declared == "" || len(words) == 0 {
		return document.Span{}, false
	}
	return spanOf(words), true
}

func isPhrase(words []word, letters string) bool {
	return len(words) > 1 && len(words) <= 2*len(letters) && !isJoiner(words[0]) && !isJoiner(words[len(words)-1]) &&
		!slices.ContainsFunc(words, func(w word) bool { return w.text == letters }) && spells(words, letters)
}

func isJoiner(w word) bool {
	return slices.Contains([]string{"a", "an", "and", "as", "at", "by", "for", "in", "of", "on", "the", "to", "with"}, w.text)
}

// spells reports whether each word gives its first letter, and perhaps one more, in order. A joining word may give none.
func spells(words []word, letters string) bool {
	if len(words) == 0 || letters == "" {
		return len(words) == 0 && letters == ""
	}
	if isJoiner(words[0]) && spells(words[1:], letters) {
		return true
	}
	w := words[0].text
	if letters[0] == 'x' {
		w = strings.TrimPrefix(w, "e")
	}
	if w == "" || w[0] != letters[0] {
		return false
	}
	return spells(words[1:], letters[1:]) || len(letters) > 1 && strings.IndexByte(w[1:], letters[1]) >= 0 && spells(words[1:], letters[2:])
}

// Gist writes a text so that a phrase is found in it whatever its case, hyphens, plurals and joining words.
func Gist(text string) string {
	var gist strings.Builder
	gist.WriteByte(' ')
	for _, w := range wordsOf(text) {
		if !isJoiner(w) {
			gist.WriteString(stem(strings.ReplaceAll(w.text, "iz", "is")) + " ")
		}
	}
	return gist.String()
}
