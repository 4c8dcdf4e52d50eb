package draft

import (
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// Term is a word or phrase to look for, in any case and in the plural too. One in capitals matches only capitals.
type Term struct {
	Text string
	// Fault says what is wrong with using it. A term with none is right, and shelters the terms inside it.
	Fault string

	words []string
}

// Vocabulary finds terms.
type Vocabulary struct{ byFirstWord map[string][]*Term }

// NewVocabulary indexes terms, each of which must hold a word.
func NewVocabulary(terms []Term) *Vocabulary {
	v := &Vocabulary{map[string][]*Term{}}
	for _, term := range terms {
		term.words = strings.Fields(document.Wording(term.Text))
		first := singular(term.words[0])
		v.byFirstWord[first] = append(v.byFirstWord[first], &term)
	}
	for _, rivals := range v.byFirstWord {
		slices.SortStableFunc(rivals, func(a, b *Term) int { return len(b.words) - len(a.words) })
	}
	return v
}

func singular(word string) string {
	word = strings.TrimSuffix(word, "'s")
	switch n := len(word); {
	case n > 4 && strings.HasSuffix(word, "ies"):
		return word[:n-3] + "y"
	case strings.HasSuffix(word, "sses"):
		return word[:n-2]
	case n > 3 && !strings.HasSuffix(word, "ss"):
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// Terms reports each use of a term that has a fault. used tells whether a term appears, even within a longer one.
func (d Draft) Terms(v *Vocabulary) (findings []record.Finding, used func(term string) bool) {
	met := map[*Term]bool{}
	for i := range d.Blocks {
		if d.Blocks[i].Kind == document.Comment {
			continue
		}
		for passage := range d.Blocks[i].Passages() {
			text := d.Gaps.Blank(passage.Text)
			words := slices.Collect(document.Words(text))
			for at := 0; at < len(words); at++ {
				term := v.at(text, words[at:])
				if term == nil {
					continue
				}
				start := words[at].Start
				at += len(term.words) - 1
				if met[term] = true; term.Fault != "" {
					findings = append(findings, d.Finding(d.Within(passage, start, words[at].End), Quoted(text[start:words[at].End])+" "+term.Fault))
				}
			}
		}
	}
	return findings, func(wanted string) bool {
		for term := range met {
			if strings.Contains(singulars(term.Text), singulars(wanted)) {
				return true
			}
		}
		return false
	}
}

func singulars(text string) string {
	words := " "
	for word := range strings.FieldsSeq(document.Wording(text)) {
		words += singular(word) + " "
	}
	return words
}

// at returns the longest term that some words begin with.
func (v *Vocabulary) at(text string, words []document.Span) *Term {
	folded := func(word document.Span) string { return singular(document.Fold(text[word.Start:word.End])) }
	for _, term := range v.byFirstWord[folded(words[0])] {
		if len(term.words) > len(words) {
			continue
		}
		own := words[:len(term.words)]
		written := text[own[0].Start:own[len(own)-1].End]
		same := slices.EqualFunc(own, term.words, func(word document.Span, wanted string) bool { return folded(word) == singular(wanted) })
		inCapitals := term.Text == strings.ToUpper(term.Text)
		if same && (!inCapitals || strings.HasPrefix(written, strings.ToUpper(term.words[0]))) && strings.Count(written, ". ") <= strings.Count(term.Text, ". ") {
			return term
		}
	}
	return nil
}
