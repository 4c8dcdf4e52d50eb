package check

import (
	"slices"
	"sort"

	"holdfast/internal/document"
	"holdfast/internal/draft"
	"holdfast/internal/figure"
)

// claimScope says which sources may support each claim of one draft.
type claimScope struct {
	draft     *document.Document
	citations []figure.Citation             // those that name a source, in order
	replaced  map[*document.Document]string // the id of what supersedes it
}

func scopeOf(t tracing, s *Subject, doc *document.Document) claimScope {
	scope := claimScope{draft: doc, replaced: map[*document.Document]string{}}
	scope.citations = slices.DeleteFunc(evidenceOf(t.env, s).Citations(doc, t.rules), func(c figure.Citation) bool { return c.Source == nil })
	for _, source := range sourcesOf(t.env, s) {
		// Two sources with one text share a document, which is current if either is.
		if by, met := scope.replaced[source.Document]; !met || by != "" {
			scope.replaced[source.Document] = source.SupersededBy
		}
	}
	return scope
}

// between returns the citations that start in a stretch of the draft.
func (c claimScope) between(start, end int) []figure.Citation {
	from := func(at int) int {
		return sort.Search(len(c.citations), func(i int) bool { return c.citations[i].Start >= at })
	}
	return c.citations[from(start):from(max(start, end))]
}

// cited returns the citations in a claim or just after it, or else those that close its paragraph.
func (c claimScope) cited(claim *draft.Sentence) []figure.Citation {
	const punctuation = len(". ")
	span, passage := claim.Span(c.draft), claim.Passage(c.draft)
	if own := c.between(span.Start, min(span.End+punctuation, passage.End)); len(own) > 0 {
		return own
	}
	if later := c.between(span.End, passage.End); len(later) > 0 && passage.End-later[len(later)-1].End <= punctuation {
		return later
	}
	return nil
}

// admits tells whether a source may support a claim: any that it cites, or any at all when it cites none.
func (c claimScope) admits(claim *draft.Sentence, onlyCurrent bool) func(*document.Document) bool {
	cited := c.cited(claim)
	return func(source *document.Document) bool {
		return (!onlyCurrent || c.replaced[source] == "") &&
			(len(cited) == 0 || slices.ContainsFunc(cited, func(c figure.Citation) bool { return c.Source.Document == source }))
	}
}
