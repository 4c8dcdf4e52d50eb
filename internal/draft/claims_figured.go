package draft

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"holdfast/internal/document"
	"holdfast/internal/figure"
)

var (
	negation     = lazyRegexp(`(?i)\b(?:not|no|never|neither|nor|none|cannot|without)\b|n['’]t\b`)
	startsClause = lazyRegexp(`(?i)^(?:and|but|which|who|that|because|while|whereas|although|though|after|since|so|as)$`)
)

// statingWords only lead in to a figure.
var statingWords = sync.OnceValue(func() keySet {
	return setOf(keysOf("total amount figure value number come came stand stood reach against"))
})

// clause is a part of a sentence, without its figures and citations.
type clause struct {
	words            []string
	figured, faulted bool // it has a figure; it has one that the evidence lacks
}

func (d Draft) clausesOf(c *Claim, citations []figure.Citation) []clause {
	clauses, last := []clause{{}}, 0
	for word := range document.Words(c.Text) {
		text, at := c.Text[word.Start:word.End], d.Within(c.passage, c.start+word.Start, c.start+word.End)
		in := slices.IndexFunc(c.Figures, func(f figure.Footing) bool { return f.Start < at.End && at.Start < f.End })
		if strings.ContainsAny(c.Text[last:word.Start], ",;:()—") || startsClause().MatchString(text) {
			clauses = append(clauses, clause{})
		}
		now, cited := &clauses[len(clauses)-1], sort.Search(len(citations), func(i int) bool { return citations[i].End > at.Start })
		if last = word.End; in >= 0 {
			now.figured, now.faulted = true, now.faulted || len(c.Figures[in].Places) == 0
		} else if cited == len(citations) || citations[cited].Start >= at.End {
			now.words = append(now.words, text)
		}
	}
	return clauses
}

// maxFigures bounds the work on text with no full stops. A sentence with more is for the judge.
const maxFigures = 32

// onlyStatesFigures reports whether a sentence says nothing but what the sources of its figures say beside them. A clause
// whose figure is not in the evidence is left out, since that is a finding already.
func (d Draft) onlyStatesFigures(c *Claim, citations []figure.Citation) bool {
	if len(c.Figures) > maxFigures {
		return false
	}
	var all, current []key
	negated, compares := false, len(c.Figures) > 1
	for _, f := range c.Figures {
		compares = compares || f.Working != ""
		for _, place := range f.Places {
			statement := d.statementAt(place)
			keys := keysOf(statement + " " + headingsOver(place.Document, place.Offset))
			if all, negated = append(all, keys...), negated || negation().MatchString(statement); place.SupersededBy == "" {
				current = append(current, keys...)
			}
		}
	}
	var stated []string
	for _, part := range d.clausesOf(c, citations) {
		unknown := func(word string) bool {
			k := keyOf(word)
			if !part.figured {
				return k != 0 && !slices.Contains(current, k) // `current` looks only at figures
			}
			return k != 0 && !slices.Contains(all, k) && !statingWords().has(k) && (!compares || !figure.NamesAnOperation(document.Fold(word)))
		}
		if part.faulted {
			continue
		} else if slices.ContainsFunc(part.words, unknown) {
			return false
		}
		stated = append(stated, part.words...)
	}
	return len(stated) == 0 || negation().MatchString(strings.Join(stated, " ")) == negated
}

// sentenceAt finds the sentence or cell of a source that holds a figure. It is nil for a heading.
func (d Draft) sentenceAt(place figure.Place) *Sentence {
	sentences := sentencesOf(place.Document, d.Gaps)
	at := sort.Search(len(sentences), func(i int) bool { return sentences[i].Span(place.Document).End > place.Offset })
	if at == len(sentences) || sentences[at].Span(place.Document).Start > place.Offset {
		return nil
	}
	return &sentences[at]
}

// statementAt is the sentence or row that holds a figure.
func (d Draft) statementAt(place figure.Place) string {
	if s := d.sentenceAt(place); s != nil {
		return labelled(place.Document, s)
	}
	return ""
}

// labelled is a sentence of prose as it stands, or a cell or field with what names it.
func labelled(doc *document.Document, s *Sentence) string {
	if block := &doc.Blocks[s.block]; block.Table != nil || block.Kind == document.Field {
		return surroundings(doc, s)
	}
	return s.Text
}

// headingsOver joins the caption and the headings that an offset stands under.
func headingsOver(doc *document.Document, offset int) string {
	block, text := doc.BlockAt(offset), ""
	if block.Table != nil {
		text = block.Table.Caption
	}
	for section := block.Section; section > 0; section = doc.Sections[section].Parent {
		text += " " + doc.Sections[section].Title
	}
	return text
}

// figureExcerpts lists the passages that a claim's figures rest on, and the working of those that are derived.
func (l *Library) figureExcerpts(claim *Claim) (excerpts []Excerpt) {
	for _, f := range claim.Figures[:min(len(claim.Figures), maxFigures)] {
		for i, place := range f.Places {
			source, s := slices.Index(l.sources, place.Document), Draft{Gaps: l.gaps}.sentenceAt(place)
			if source < 0 || s == nil || l.indexes[source].sentences == nil {
				continue
			}
			if i == 0 && f.Working != "" {
				excerpts = append(excerpts, Excerpt{source, f.Working, l.place(source, s)})
			}
			excerpts = append(excerpts, l.excerpt(source, s))
		}
	}
	return excerpts
}
