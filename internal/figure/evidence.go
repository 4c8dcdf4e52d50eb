package figure

import (
	"regexp"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/document"
)

// Evidence is a set of sources, indexed. It is safe for concurrent use, and worth keeping for drafts that share it.
type Evidence struct {
	sources []*Source
	named   map[string]*Source
	shapes  map[string]bool

	declared func() []implied
	all      func() *pool
	each     map[*Source]func() *pool
	subsets  sync.Map
	clauses  func() map[string][]*Source
}

// Rules is how a draft marks its citations and its gaps. The zero value recognises the usual ways.
type Rules struct {
	Citations []*regexp.Regexp
	Gaps      *document.Gaps
	// MustCite makes a figure with no citation a fault.
	MustCite bool
}

// NewEvidence takes sources, which are indexed when they are first searched.
func NewEvidence(sources []Source) *Evidence {
	e := &Evidence{each: map[*Source]func() *pool{}}
	for _, source := range sources {
		e.sources = append(e.sources, &source)
		e.each[&source] = sync.OnceValue(func() *pool { return newPool([]*Source{&source}, e.declared()) })
	}
	e.indexNames()
	e.clauses = sync.OnceValue(e.indexClauses)
	e.declared = sync.OnceValue(e.declaredScales)
	e.all = sync.OnceValue(func() *pool { return newPool(e.sources, e.declared()) })
	return e
}

// Holds reports whether the evidence is exactly these sources.
func (e *Evidence) Holds(sources []Source) bool {
	return slices.EqualFunc(e.sources, sources, func(a *Source, b Source) bool { return *a == b })
}

// parallelFrom is the length of text from which a source is worth reading on another core.
const parallelFrom = 16 << 10

// declaredScales reads every source, and lists the scales that passages with no table of their own declare: a
// retriever parts "the amounts below are in millions" from the table below it.
func (e *Evidence) declaredScales() []implied {
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, source := range e.sources {
		if source.Document != nil && len(source.Document.Text) >= parallelFrom {
			readers.Go(func() error { readingOf(source.Document); return nil })
		}
	}
	_ = readers.Wait()
	var scales []implied
	var cells, stated []*mention
	for _, source := range e.sources {
		if source.Document == nil || source.Document.Format != document.Markdown {
			continue
		}
		if mentions := readingOf(source.Document).mentions; len(source.Document.Tables) > 0 {
			cells = append(cells, mentions[:min(len(mentions), muchEvidence+1-len(cells))]...)
			continue
		} else if len(stated) < muchEvidence {
			stated = append(stated, mentions[:min(len(mentions), muchEvidence)]...)
		}
		for _, said := range readingOf(source.Document).declared {
			if said = (implied{scale: said.scale}); !slices.Contains(scales, said) {
				scales = append(scales, said)
			}
		}
	}
	if len(scales) == 0 && len(cells) <= muchEvidence {
		return quotedScales(stated, cells)
	}
	return scales
}

// quotedScales finds the scale of a table that declares none, from a passage that gives one of its cells with a scale
// word. The table may still be meant as it is printed.
func quotedScales(stated, cells []*mention) []implied {
	for _, m := range stated {
		if m.Scale == 0 || !m.distinctive() {
			continue
		}
		for _, said := range [...]implied{{scale: m.Scale}, {scale: m.Scale - 3}} {
			if slices.ContainsFunc(cells, func(cell *mention) bool {
				scaled := cell.scaledBy(said)
				return scaled != cell && agrees(m, scaled) >= rounded
			}) {
				return []implied{{}, said}
			}
		}
	}
	return nil
}

// subset indexes the sources that pass a test, once for each name.
func (e *Evidence) subset(name string, keep func(*Source) bool) func() *pool {
	get, _ := e.subsets.LoadOrStore(name, sync.OnceValue(func() *pool {
		kept := slices.DeleteFunc(slices.Clone(e.sources), func(s *Source) bool { return !keep(s) })
		if len(kept) == len(e.sources) {
			return e.all()
		}
		return newPool(kept, e.declared())
	}))
	return get.(func() *pool)
}
