package draft

import (
	"slices"
	"sync"

	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/record"
)

// filler is the vocabulary of prose that could be about any project.
var filler = sync.OnceValue(func() keySet {
	return setOf(keysOf(`project programme proposal paper document section company organisation organization business team work
		deliver benefit stakeholder customer robust significant value ensure approach strategy objective appropriate relevant best
		practice industry standard effective efficient improve support provide key important range various comprehensive solution
		outcome long term future need investment plan manage process risk option cost quality service high level commit continue`))
})

const (
	leastGenericWords = 6  // a shorter paragraph is a label or a lead-in
	wordsToADetail    = 30 // a longer paragraph needs more details
	leastForeignNames = 3
)

// Specificity is how much of a draft's prose is about the matter in its sources.
type Specificity struct {
	Paragraphs int
	Generic    []record.Finding
	// Foreign is true when the draft names several things, and its sources have none of its names or numbers.
	Foreign bool
}

// paragraph holds the details that one paragraph offers, as hashes: its names, and its pairs of neighbouring words.
type paragraph struct {
	block          int
	words          int
	hasFigure      bool
	proper         []key // the names that are not numbers
	names, phrases []uint64
}

// Specific tells the paragraphs that hold a figure, or names and phrases from the sources, from those that hold none.
func (d Draft) Specific(sources []*document.Document) Specificity {
	paragraphs := d.paragraphs()
	known, uses := map[uint64]bool{}, map[uint64]int{}
	for _, p := range paragraphs {
		for _, detail := range slices.Concat(p.names, p.phrases) {
			known[detail] = false
			uses[detail]++
		}
	}
	d.markKnown(known, sources)
	var proper []key
	result := Specificity{Foreign: true}
	for _, p := range paragraphs {
		proper = append(proper, p.proper...)
		result.Foreign = result.Foreign && !slices.ContainsFunc(p.names, func(name uint64) bool { return known[name] })
	}
	result.Foreign = result.Foreign && len(setOf(proper)) >= leastForeignNames
	for _, p := range paragraphs {
		// A name dropped into every paragraph makes none of them specific.
		telling := func(detail uint64) bool {
			return known[detail] && (len(paragraphs) < 4 || 2*uses[detail] <= len(paragraphs))
		}
		details := len(slices.DeleteFunc(slices.Concat(p.names, p.phrases), func(detail uint64) bool { return !telling(detail) }))
		switch specific := !result.Foreign && (p.hasFigure || details > p.words/wordsToADetail); {
		case specific:
			result.Paragraphs++
		case p.words >= leastGenericWords:
			result.Paragraphs++
			result.Generic = append(result.Generic, d.Finding(d.Blocks[p.block].Span, "could be about any project: "+Quoted(d.Blocks[p.block].Text)))
		}
	}
	return result
}

func (d Draft) paragraphs() []*paragraph {
	var paragraphs []*paragraph
	words := lexicon{}
	for _, s := range d.own() {
		if n := len(paragraphs); n == 0 || paragraphs[n-1].block != s.block {
			paragraphs = append(paragraphs, &paragraph{block: s.block})
		}
		p := paragraphs[len(paragraphs)-1]
		p.hasFigure = p.hasFigure || hasDigit(s.Text) && len(figure.Scan(s.Text)) > 0
		for span := range document.Words(s.Text) {
			word := s.Text[span.Start:span.End]
			if k := words.key(word); k != 0 && !filler().has(k) && (hasDigit(word) || isCapitalised(word) && span.Start > 0) {
				p.names = append(p.names, hashRun([]key{k}))
				if !hasDigit(word) {
					p.proper = append(p.proper, k)
				}
			}
			p.words++
		}
		for i := 1; i < len(s.keys); i++ {
			if !filler().has(s.keys[i-1]) && !filler().has(s.keys[i]) {
				p.phrases = append(p.phrases, hashRun(s.keys[i-1:i+1]))
			}
		}
	}
	for _, p := range paragraphs {
		p.names, p.phrases = slices.Compact(slices.Sorted(slices.Values(p.names))), slices.Compact(slices.Sorted(slices.Values(p.phrases)))
	}
	return paragraphs
}

// markKnown sets the details that a source has too.
func (d Draft) markKnown(details map[uint64]bool, sources []*document.Document) {
	mark := func(keys []key) {
		for i := range keys {
			for _, hash := range [2]uint64{hashRun(keys[i : i+1]), hashRun(keys[max(0, i-1) : i+1])} {
				if known, wanted := details[hash]; wanted && !known {
					details[hash] = true
				}
			}
		}
	}
	for _, source := range sources {
		for _, section := range source.Sections {
			mark(keysOf(section.Title))
		}
		for _, s := range sentencesOf(source, d.Gaps) {
			mark(s.keys)
		}
	}
}
