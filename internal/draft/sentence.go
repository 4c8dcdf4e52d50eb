// Package draft examines the prose of a document by code: what it covers, repeats, leaves over and claims.
package draft

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/record"
)

// Draft is a document with what it takes to tell the writer's own words from the rest.
type Draft struct {
	*document.Document
	Gaps     *document.Gaps
	Template *Template // may be nil
}

// key stands for a word that carries meaning, whatever its ending. It is 0 for any other word.
type key uint32

// keyLength joins words such as "delivered" and "delivery", which stemming leaves apart.
const keyLength = 6

func keyOf(word string) key {
	word = strings.TrimSuffix(document.Fold(word), "'s")
	if !hasDigit(word) {
		if word = figure.Stem(word); word == "" {
			return 0
		} else if len(word) > keyLength && utf8.RuneCountInString(word) == len(word) {
			word = word[:keyLength]
		}
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(word))
	return max(key(hash.Sum32()), 1)
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// lexicon remembers the key of each word that it has met.
type lexicon map[string]key

func (l lexicon) key(word string) key {
	k, known := l[word]
	if !known {
		k = keyOf(word)
		l[word] = k
	}
	return k
}

func (l lexicon) appendKeys(keys []key, text string) []key {
	for word := range document.Words(text) {
		if k := l.key(text[word.Start:word.End]); k != 0 {
			keys = append(keys, k)
		}
	}
	return keys
}

func keysOf(text string) []key { return lexicon{}.appendKeys(nil, text) }

// keySet is sorted, and has no repeats.
type keySet []key

func setOf(keys []key) keySet { return slices.Compact(slices.Sorted(slices.Values(keys))) }

func (s keySet) has(k key) bool {
	_, found := slices.BinarySearch(s, k)
	return found
}

func (s keySet) shared(other keySet) (count int) {
	for i, j := 0, 0; i < len(s) && j < len(other); {
		switch {
		case s[i] < other[j]:
			i++
		case s[i] > other[j]:
			j++
		default:
			count, i, j = count+1, i+1, j+1
		}
	}
	return count
}

// Sentence is one sentence of a paragraph or a cell, with spaces in place of its marked gaps.
type Sentence struct {
	Text string

	block   int
	passage document.Passage
	start   int // in the passage
	keys    []key
}

// Span is where the sentence stands in the document that it came from.
func (s *Sentence) Span(doc *document.Document) document.Span {
	return doc.Within(s.passage, s.start, s.start+len(s.Text))
}

// Passage is where the sentence's paragraph or cell stands in that document.
func (s *Sentence) Passage(doc *document.Document) document.Span {
	return doc.Within(s.passage, 0, len(s.passage.Text))
}

// sentencesOf lists what a document states outside its headings, in order.
func sentencesOf(doc *document.Document, gaps *document.Gaps) []Sentence {
	return document.Derived(doc, fmt.Sprintf("sentences %p", gaps), func() []Sentence {
		var sentences []Sentence
		var keys []key
		words := lexicon{}
		for i := range doc.Blocks {
			if block := &doc.Blocks[i]; !block.Stated() || block.Kind == document.Heading {
				continue
			}
			for passage := range doc.Blocks[i].Passages() {
				text := gaps.Blank(passage.Text)
				for _, span := range document.Sentences(text) {
					keys = words.appendKeys(keys[:0], text[span.Start:span.End])
					sentences = append(sentences, Sentence{text[span.Start:span.End], i, passage, span.Start, slices.Clone(keys)})
				}
			}
		}
		return sentences
	})
}

// own lists the sentences that the writer wrote: not the template's, no stand-in for text to come, and no table's header.
func (d Draft) own() []Sentence {
	return document.Derived(d.Document, fmt.Sprintf("own sentences %p %p", d.Gaps, d.Template), func() []Sentence {
		return slices.DeleteFunc(slices.Clone(sentencesOf(d.Document, d.Gaps)), func(s Sentence) bool {
			return len(s.keys) == 0 || d.inHeader(&s) || d.Template.says(s.Text) || isStandIn(s.Text)
		})
	})
}

func (d Draft) inHeader(s *Sentence) bool {
	table := d.Blocks[s.block].Table
	if table == nil {
		return false
	}
	row, _ := table.CellAt(s.passage.Start)
	return row < table.HeaderRows
}

// HasContent reports whether the writer wrote anything.
func (d Draft) HasContent() bool { return hasContent(d.own()) }

const leastContent = 3 // words that carry meaning

func hasContent(sentences []Sentence) bool {
	words := 0
	for i := range sentences {
		if words += len(sentences[i].keys); words >= leastContent || len(figure.Scan(sentences[i].Text)) > 0 {
			return true
		}
	}
	return false
}

func (d Draft) finding(s *Sentence, format string, args ...any) record.Finding {
	return d.Finding(s.Span(d.Document), fmt.Sprintf(format, args...))
}

const quotedLength = 90

// Quoted puts text in quotes, on one short line.
func Quoted(text string) string { return `"` + record.Clip(text, quotedLength) + `"` }

// hashRun stands for some keys in their order.
func hashRun(keys []key) uint64 {
	var hash uint64
	for _, k := range keys {
		hash = (hash ^ uint64(k)) * 0x9e3779b97f4a7c15
	}
	return hash
}
