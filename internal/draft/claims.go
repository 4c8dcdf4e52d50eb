package draft

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/figure"
)

var signpost = lazyRegexp(`(?i)^(?:(?:this|the next|the following) (?:section|paper|document|chapter|appendix|table)|the (?:table|figure|chart) (?:below|above)) ` +
	`(?:sets out|describes|explains|summari[sz]es|lists|covers|outlines|presents) (?:the|how|what|why|our|each)\b`)

var recollection = lazyRegexp(`(?i)\b(?:previous(?:ly)?|former(?:ly)?|earlier|original(?:ly)?|superseded|used to|at the time)\b`)

// Recalls reports whether a claim is presented as out of date.
func (s *Sentence) Recalls() bool { return recollection().MatchString(s.Text) }

// leastCellClaim is how many words make a cell a statement, and not a label.
const leastCellClaim = 5

// Claim is a sentence that needs support, with any figures in it.
type Claim struct {
	Sentence
	Figures []figure.Footing
}

// Claims lists the writer's own statements, given the draft's figures and citations in order. Questions, lead-ins and
// signposts claim nothing, and nor does a sentence that only states figures.
func (d Draft) Claims(figures []figure.Footing, citations []figure.Citation) (claims []Claim) {
	from := func(offset int) int {
		return sort.Search(len(figures), func(i int) bool { return figures[i].Start >= offset })
	}
	for _, s := range d.own() {
		span := s.Span(d.Document)
		claim := Claim{s, figures[from(span.Start):from(span.End)]}
		if d.asserts(&s) && (len(claim.Figures) == 0 || !d.onlyStatesFigures(&claim, citations)) {
			claims = append(claims, claim)
		}
	}
	return claims
}

func (d Draft) asserts(s *Sentence) bool {
	block := &d.Blocks[s.block]
	isLabel := len(s.keys) < 2 || (block.Table != nil || block.Kind == document.Field) && document.CountWords(s.Text) < leastCellClaim ||
		block.Kind == document.Paragraph && len(s.keys) <= leastContent && !strings.ContainsAny(s.Text, ".!。") && len(d.Blocks) > 1
	return !isLabel && block.Kind != document.Code && !strings.HasSuffix(s.Text, "?") && !strings.HasSuffix(s.Text, ":") && !signpost().MatchString(s.Text)
}

// Excerpt is a part of one source.
type Excerpt struct {
	Source int // an index into the library's sources
	Text   string
	Place  string
}

// Library finds the parts of some sources that bear on a claim.
type Library struct {
	sources   []*document.Document
	indexes   []*index
	sentences int
	gaps      *document.Gaps
}

// index says where each word of one source is.
type index struct {
	sentences []Sentence
	byKey     map[key][]int32
	byWording map[uint64][]int32 // by the hash of a sentence's keys
}

// NewLibrary indexes sources, each only once for as long as it is kept.
func NewLibrary(sources []*document.Document, gaps *document.Gaps) *Library {
	l := &Library{sources: sources, gaps: gaps}
	for _, source := range sources {
		built := document.Derived(source, fmt.Sprintf("index %p", gaps), func() *index {
			x := &index{sentencesOf(source, gaps), map[key][]int32{}, map[uint64][]int32{}}
			for i, s := range x.sentences {
				for _, k := range setOf(s.keys) {
					x.byKey[k] = append(x.byKey[k], int32(i))
				}
				hash := s.wordingHash()
				x.byWording[hash] = append(x.byWording[hash], int32(i))
			}
			return x
		})
		l.indexes, l.sentences = append(l.indexes, built), l.sentences+len(built.sentences)
	}
	return l
}

func (s *Sentence) wordingHash() uint64 {
	if text := uncited(s.Text); text != s.Text {
		return hashRun(keysOf(text))
	}
	return hashRun(s.keys)
}

// Only is the library without the text of the sources that are not kept. The others keep their numbers.
func (l *Library) Only(keep func(*document.Document) bool) *Library {
	only := &Library{sources: l.sources, indexes: slices.Clone(l.indexes), sentences: l.sentences, gaps: l.gaps}
	for i, source := range l.sources {
		if !keep(source) {
			only.indexes[i] = &index{}
		}
	}
	return only
}

// Verbatim finds a claim as a whole sentence of a source, which needs no judge.
func (l *Library) Verbatim(claim *Sentence) (Excerpt, bool) {
	words, hash := wordsOf(claim.Text), claim.wordingHash()
	for source, x := range l.indexes {
		for _, at := range x.byWording[hash] {
			if s := &x.sentences[at]; slices.Equal(wordsOf(s.Text), words) && !strings.HasSuffix(s.Text, "?") {
				return Excerpt{source, s.Text, l.place(source, s)}, true
			}
		}
	}
	return Excerpt{}, false
}

func (l *Library) place(source int, s *Sentence) string {
	return l.sources[source].Place(s.passage.Start)
}

func (l *Library) excerpt(source int, s *Sentence) Excerpt {
	return Excerpt{source, surroundings(l.sources[source], s), l.place(source, s)}
}

type hit struct {
	source int
	at     int32
}

// commonWord is in too many sentences to score them all.
const commonWord = 128

// score rates the sentences that share words with a claim: the rarer a word, the more it counts.
func (l *Library) score(claim *Sentence) map[hit]float64 {
	uses := map[key]int{}
	for _, k := range setOf(claim.keys) {
		for _, x := range l.indexes {
			uses[k] += len(x.byKey[k])
		}
	}
	weight := func(k key) float64 {
		return math.Round(100 * math.Log1p(float64(l.sentences)/float64(uses[k]))) // whole, so that every machine ranks alike
	}
	scores := map[hit]float64{}
	var common []key
	for _, k := range slices.SortedFunc(maps.Keys(uses), func(a, b key) int { return cmp.Or(uses[a]-uses[b], cmp.Compare(a, b)) }) {
		if uses[k] > commonWord {
			common = append(common, k)
			continue
		}
		for source, x := range l.indexes {
			for _, at := range x.byKey[k] {
				scores[hit{source, at}] += weight(k)
			}
		}
	}
	for source, x := range l.indexes {
		for _, at := range x.mostOf(common) {
			scores[hit{source, at}] += 0
		}
	}
	for _, k := range common {
		worth := weight(k)
		for found := range scores {
			if l.indexes[found.source].has(k, found.at) {
				scores[found] += worth
			}
		}
	}
	return scores
}

// Search returns up to limit excerpts, the nearest to the claim first. Those that its figures rest on follow.
func (l *Library) Search(claim *Claim, limit int) []Excerpt {
	scores := l.score(&claim.Sentence)
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b hit) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), a.source-b.source, int(a.at-b.at))
	})
	var excerpts []Excerpt
	add := func(excerpt Excerpt) {
		if !slices.ContainsFunc(excerpts, func(other Excerpt) bool { return other.Text == excerpt.Text }) {
			excerpts = append(excerpts, excerpt)
		}
	}
	for _, found := range ranked {
		if add(l.excerpt(found.source, &l.indexes[found.source].sentences[found.at])); len(excerpts) == limit {
			break
		}
	}
	for _, excerpt := range l.figureExcerpts(claim) {
		add(excerpt)
	}
	return excerpts
}

// mostOf finds a few sentences with many of some common words: it narrows those of the first by each of the others in turn.
func (x *index) mostOf(words []key) (sentences []int32) {
	const few, most = 8, 2000
	for _, k := range words {
		others := x.byKey[k]
		if len(sentences) == 0 {
			sentences = others[:min(len(others), most)]
		} else if len(sentences) > few && len(others) < len(x.sentences) {
			if kept := slices.DeleteFunc(slices.Clone(sentences), func(at int32) bool { return !x.has(k, at) }); len(kept) > 0 {
				sentences = kept
			}
		}
	}
	return sentences[:min(len(sentences), few)]
}

func (x *index) has(k key, sentence int32) bool {
	_, found := slices.BinarySearch(x.byKey[k], sentence)
	return found
}

// maxExcerpt is in bytes.
const maxExcerpt = 800

// surroundings is a sentence with what it takes to understand it: its paragraph, its row or its field's name.
func surroundings(doc *document.Document, s *Sentence) string {
	text := s.passage.Text
	switch block := &doc.Blocks[s.block]; {
	case block.Table != nil:
		row, _ := block.Table.CellAt(s.passage.Start)
		var cells []string
		for column, cell := range block.Table.Rows[row] {
			if name := block.Table.ColumnName(column); cell.Text == "" || cell.Merged {
				continue
			} else if name != "" && row >= block.Table.HeaderRows {
				cell.Text = name + ": " + cell.Text
			}
			cells = append(cells, cell.Text)
		}
		text = strings.Join(cells, "; ")
	case block.Kind == document.Field:
		text = block.Label + ": " + text
	}
	if len(text) <= maxExcerpt {
		return text
	}
	margin := max(0, maxExcerpt-len(s.Text)) / 2
	start, end := max(0, s.start-margin), min(len(s.passage.Text), s.start+min(len(s.Text), 4*maxExcerpt)+margin)
	return strings.ToValidUTF8(s.passage.Text[start:end], "")
}

// Bears reports whether a quotation has any of the claim's words.
func (s *Sentence) Bears(quotation string) bool {
	return setOf(s.keys).shared(setOf(keysOf(quotation))) > 0
}
