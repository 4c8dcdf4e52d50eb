package main

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const (
	passagesKept = 2
	// A passage must share words worth this much with the question. A word that only one passage has is worth 1.
	minScore = 1.0
)

// Passage is one entry of the knowledge base.
type Passage struct {
	ID    string  `json:"id"`
	Text  string  `json:"text"`
	Score float64 `json:"score"`
}

var commonWords = strings.Fields("a an and another are because can do for get how i if in is it my of the to what you your")

// synonyms turn riders' words into the knowledge base's.
var synonyms = map[string]string{
	"flat": "puncture", "tyre": "puncture", "nicked": "stolen", "stole": "stolen", "yearly": "annual", "overdue": "late",
	"reimbursed": "refund",
}

func keywords(text string, withSynonyms bool) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		if withSynonyms {
			words[i] = cmp.Or(synonyms[word], word)
		}
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return slices.Contains(commonWords, word) })
}

// search ranks passages by the words that they share with a question. Rare words count for more.
func search(corpus []Passage, question string, withSynonyms bool) []Passage {
	ranked := slices.Clone(corpus)
	for _, word := range keywords(question, withSynonyms) {
		var holders []*Passage
		for i := range ranked {
			if slices.Contains(keywords(ranked[i].Text, false), word) {
				holders = append(holders, &ranked[i])
			}
		}
		for _, passage := range holders {
			passage.Score += 1 / float64(len(holders))
		}
	}
	ranked = slices.DeleteFunc(ranked, func(passage Passage) bool { return passage.Score < minScore })
	slices.SortStableFunc(ranked, func(a, b Passage) int { return cmp.Compare(b.Score, a.Score) })
	return ranked[:min(len(ranked), passagesKept)]
}
