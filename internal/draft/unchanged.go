package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// typography is what a word processor changes by itself, and the marks of emphasis in Markdown.
var typography = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "…", "...", "*", "", "_", "")

// token is a run of characters between spaces.
type token struct {
	text       string
	passage    *document.Passage
	start, end int // in the passage
}

func tokensOf(doc *document.Document) []token {
	return document.Derived(doc, "tokens", func() (tokens []token) {
		for _, passage := range doc.Passages() {
			at := 0
			for field := range strings.FieldsSeq(passage.Text) {
				start := at + strings.Index(passage.Text[at:], field)
				at = start + len(field)
				if text := norm.NFC.String(typography.Replace(field)); text != "" && text != ">" {
					tokens = append(tokens, token{text, &passage, start, at})
				}
			}
		}
		return tokens
	})
}

// Altered reports a text that the draft does not hold word for word, at the first word that differs.
func (d Draft) Altered(fixed *document.Document) (finding record.Finding, altered bool) {
	want, have := tokensOf(fixed), tokensOf(d.Document)
	starts := likelyStarts(want, have)
	for _, start := range starts {
		if firstDifference(want, have, start) < 0 {
			return finding, false
		}
	}
	if len(starts) == 0 {
		return record.Finding{Message: "fixed text is missing: " + Quoted(fixed.Text)}, true
	}
	at := firstDifference(want, have, starts[0])
	index := min(max(starts[0]+at, 0), len(have)-1)
	found := have[index]
	message := fmt.Sprintf("fixed text was altered: expected %s, got %s", excerpt(want, at), excerpt(have, index))
	return d.Finding(d.Within(*found.passage, found.start, found.end), message), true
}

// likelyStarts lists where the wanted tokens may begin, the best first. Each pair of words votes for a start.
func likelyStarts(want, have []token) []int {
	size := min(2, len(want))
	pair := func(tokens []token, at int) [2]string {
		return [2]string{strings.ToLower(strings.Trim(tokens[at].text, edgeMarks)), strings.ToLower(strings.Trim(tokens[at+size-1].text, edgeMarks))}
	}
	offsets := map[[2]string]int{}
	for at := len(want) - size; at >= 0; at-- {
		offsets[pair(want, at)] = at
	}
	votes := map[int]int{}
	for at := 0; at+size <= len(have); at++ {
		if offset, found := offsets[pair(have, at)]; found {
			votes[at-offset]++
		}
	}
	var starts []int
	for start, count := range votes {
		if 4*count >= len(offsets) {
			starts = append(starts, start)
		}
	}
	slices.SortFunc(starts, func(a, b int) int { return cmp.Or(votes[b]-votes[a], a-b) })
	return starts
}

const edgeMarks = `"'()[].,;:!?`

// firstDifference is -1 when there is none. The text may stand in quotes, or end before a sentence's own punctuation.
func firstDifference(want, have []token, start int) int {
	for i, wanted := range want {
		if start+i < 0 || start+i >= len(have) {
			return i
		}
		before, after, found := strings.Cut(have[start+i].text, wanted.text)
		if i == 0 {
			before = strings.Trim(before, edgeMarks)
		}
		if i == len(want)-1 {
			after = strings.Trim(after, edgeMarks)
		}
		if !found || before != "" || after != "" && !strings.HasPrefix(after, "[^") {
			return i
		}
	}
	return -1
}

func excerpt(tokens []token, at int) string {
	var words []string
	for _, t := range tokens[max(0, at-2):min(len(tokens), at+4)] {
		words = append(words, t.text)
	}
	return Quoted(strings.Join(words, " "))
}
