package label

import (
	"slices"
	"strings"
)

// Consensus is what people have said of one item: the latest label of the side that has more of them.
type Consensus struct {
	Label
	Disputed bool     // as many people are on each side
	Covered  bool     // its findings have labels of their own, so it is not counted as one more failure
	People   []string // everyone who labelled it
}

// Faulty reports whether the person found a fault. An overstated finding is not one.
func (l *Label) Faulty() bool { return l.Human == Fail || l.Human == Real }

// Settle reduces labels to one an item, in order. A person's later label replaces their earlier one.
func Settle(labels []Label) []Consensus {
	type key struct{ item, prompt string }
	var order []key
	voices := map[key][]Label{}
	for _, label := range labels {
		k := key{label.Item, label.Prompt}
		own := slices.IndexFunc(voices[k], func(other Label) bool { return strings.EqualFold(other.By, label.By) })
		switch {
		case voices[k] == nil:
			order, voices[k] = append(order, k), []Label{label}
		case own < 0:
			voices[k] = append(voices[k], label)
		case !label.At.Before(voices[k][own].At): // a merge may have put the lines in any order
			voices[k][own] = label
		}
	}
	covered := map[key]bool{}
	for _, k := range order {
		if verdict, _, isFinding := strings.Cut(k.item, findingMark); isFinding {
			covered[key{verdict, k.prompt}] = true
		}
	}
	settled := make([]Consensus, len(order))
	for i, k := range order {
		sides := map[bool][]Label{}
		for _, voice := range voices[k] {
			sides[voice.Faulty()], settled[i].People = append(sides[voice.Faulty()], voice), append(settled[i].People, voice.By)
		}
		settled[i].Covered = covered[k]
		larger := sides[len(sides[true]) > len(sides[false])]
		settled[i].Label, settled[i].Disputed = larger[len(larger)-1], len(sides[true]) == len(sides[false])
	}
	return settled
}
