package retrieval

import (
	"iter"
	"slices"
	"strings"

	"holdfast/internal/document"
)

// word is one word of a text, folded.
type word struct {
	text string
	document.Span
}

// wordsOf keeps the signs of C++ and C#, and drops a possessive.
func wordsOf(text string) []word {
	const usualWord = 6 // bytes
	words := make([]word, 0, len(text)/usualWord+1)
	for span := range document.Words(text) {
		if rest := text[span.End:]; strings.HasPrefix(rest, "++") {
			span.End += 2
		} else if strings.HasPrefix(rest, "#") && span.End-span.Start == 1 {
			span.End++
		}
		words = append(words, word{strings.TrimSuffix(document.Fold(text[span.Start:span.End]), "'s"), span})
	}
	return words
}

// nameIndex finds many names in a text in one pass. It is a tree with a word on each branch.
type nameIndex struct {
	next   map[string]*nameIndex
	owners []string // the ids that have the name ending here
}

func (n *nameIndex) add(name, id string) {
	for _, w := range wordsOf(name) {
		if n.next == nil {
			n.next = map[string]*nameIndex{}
		}
		if n.next[w.text] == nil {
			n.next[w.text] = &nameIndex{}
		}
		n = n.next[w.text]
	}
	if !slices.Contains(n.owners, id) {
		n.owners = append(n.owners, id)
	}
}

// everydayLength is the longest one-word name that may also be an everyday word, as Go and Rust are.
const everydayLength = 4

// mentions yields each name as it is written in a text, and whose it is. Of names that start together, the longest counts.
func (n *nameIndex) mentions(text string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for words := wordsOf(text); len(words) > 0; {
			length, owners := n.longest(words)
			written := text[words[0].Start:words[length-1].End]
			everyday := length == 1 && len(written) <= everydayLength && strings.Trim(written, "abcdefghijklmnopqrstuvwxyz") == "" ||
				strings.Trim(written, "0123456789") == "" || length == 1 && minorWords()[words[0].text]
			if owners != nil && !everyday && !yield(written, owners) {
				return
			}
			words = words[length:]
		}
	}
}

func (n *nameIndex) longest(words []word) (length int, owners []string) {
	length = 1
	for i, w := range words {
		if n = n.next[w.text]; n == nil {
			break
		}
		if n.owners != nil {
			length, owners = i+1, n.owners
		}
	}
	return length, owners
}
