package figure

import "holdfast/internal/document"

// Footing is a figure of a draft and the places in the evidence that it rests on.
type Footing struct {
	document.Span
	Working string // for a derived figure
	Places  []Place
}

// Place is where a source states a figure.
type Place struct {
	*Source
	Offset int // in bytes
}

// Footings lists the figures in order. One that was neither traced nor derived has no places.
func (t *Tracing) Footings() []Footing {
	footings := make([]Footing, len(t.figures))
	for i, f := range t.figures {
		footings[i].Span = f.span
		if f.status == Derived {
			footings[i].Working = f.derivation.working
		} else if f.status != Traced && f.status != Uncited {
			continue
		}
		basis := f.basis()
		for _, fact := range basis[:min(len(basis), maxOrigins)] {
			footings[i].Places = append(footings[i].Places, Place{fact.source, fact.span.Start})
		}
	}
	return footings
}

// NamesAnOperation reports whether a word in lower case says how figures stand to each other, as "rose" and "share" do.
func NamesAnOperation(word string) bool {
	return words().cues[word].has(rising | falling | summing | differing | averaging | sharing)
}
