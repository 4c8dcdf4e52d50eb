package retrieval

import (
	"cmp"
	"fmt"
	"slices"
)

// Layer is the stage at which a needed item was lost.
type Layer string

// The layers, in the order that an item passes through them.
const (
	Missing      Layer = "missing_from_corpus"
	NotRetrieved Layer = "not_retrieved"
	RankedLow    Layer = "ranked_too_low"
	NotUsed      Layer = "not_used"
	Answer       Layer = "wrong_answer" // nothing was lost: the answer had the item, and used it
)

type remedy struct {
	layer     Layer
	what, fix string
}

var remedies = []remedy{
	{Missing, "missing from the corpus", "add to the knowledge base"},
	{NotRetrieved, "not retrieved", "improve the search, or the items' text and links"},
	{RankedLow, "ranked too low", "improve the ranking"},
	{NotUsed, "retrieved and not used", "change the prompt that writes the answer"},
	{Answer, "used, yet the case failed", "read the checks that failed, since retrieval did its part"},
}

func (l Layer) place() int {
	return slices.IndexFunc(remedies, func(r remedy) bool { return r.layer == l })
}

// Blame is how far a needed item got.
type Blame struct {
	Layer Layer  `json:"layer"`
	Item  string `json:"item,omitzero"`
	Rank  int    `json:"rank,omitzero"`
}

func (b Blame) String() string {
	words := b.Item + " was " + remedies[b.Layer.place()].what
	if b.Layer == RankedLow {
		return fmt.Sprintf("%s, at %d", words, b.Rank)
	}
	return words
}

// Path is what became of one question.
type Path struct {
	Corpus  *Corpus
	Ranking []string
	Cutoff  func(id string) int // the lowest place that is good enough for an item
	Used    func(id string) bool
}

// Blame finds the earliest layer that lost any of the needed items, of which there must be one.
func (p Path) Blame(needed []string) Blame {
	ranks := make(map[string]int, len(p.Ranking))
	for i, id := range slices.Backward(p.Ranking) {
		ranks[id] = i + 1
	}
	blames := make([]Blame, len(needed))
	for i, id := range needed {
		blames[i] = Blame{NotUsed, id, ranks[id]}
		switch {
		case ranks[id] == 0 && p.Corpus.Lacks(id):
			blames[i].Layer = Missing
		case ranks[id] == 0:
			blames[i].Layer = NotRetrieved
		case ranks[id] > p.Cutoff(id):
			blames[i].Layer = RankedLow
		}
	}
	earliest := slices.MinFunc(blames, func(a, b Blame) int { return cmp.Or(a.Layer.place()-b.Layer.place(), a.Rank-b.Rank) })
	if earliest.Layer != NotUsed {
		return earliest
	}
	if unused := slices.IndexFunc(blames, func(b Blame) bool { return !p.Used(b.Item) }); unused >= 0 {
		return blames[unused]
	}
	earliest.Layer = Answer
	return earliest
}
