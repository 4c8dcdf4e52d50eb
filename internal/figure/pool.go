package figure

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"holdfast/internal/document"
)

// Source is one item of evidence.
type Source struct {
	ID           string
	Kind         string
	SupersededBy string
	Document     *document.Document // nil when it could not be read
}

// partlyUnread reports whether the source may hold figures that were not seen.
func (s *Source) partlyUnread() bool { return s.Document == nil || s.Document.Unseen() > 0 }

// fact is a mention in a source.
type fact struct {
	*mention
	source *Source
}

type keyClass uint8

const (
	amountKey keyClass = iota
	baseKey            // a measure in its dimension's base unit
	dayKey
	timeKey
)

type key struct {
	class keyClass
	value float64
}

func (k key) compare(other key) int {
	if k.class != other.class {
		return int(k.class) - int(other.class)
	}
	return cmp.Compare(k.value, other.value)
}

type entry struct {
	key
	fact
	order int32 // in the evidence
}

type sourcedGrid struct {
	*grid
	source *Source
}

// pool indexes the facts of some sources by value, and by the words around them.
type pool struct {
	entries    []entry // in order of key
	currencies map[string]bool
	gridsWith  map[string][]sourcedGrid // by the stems that name their rows
	grids      []sourcedGrid
	timetable  []fact // the times that hold on certain days
	unread     *Source
	withWord   func() map[wordID][]int32 // positions in entries, in order
}

// newPool indexes sources. A table that gives no scale of its own may be read at any of the declared ones.
func newPool(sources []*Source, declared []implied) *pool {
	p := &pool{currencies: map[string]bool{}, gridsWith: map[string][]sourcedGrid{}}
	facts := 0
	for _, source := range sources {
		if source.Document != nil {
			facts += len(readingOf(source.Document).mentions)
		}
	}
	p.entries = make([]entry, 0, facts+facts/4) // some have a second key
	for _, source := range sources {
		if p.unread == nil && source.partlyUnread() {
			p.unread = source
		}
		if source.Document != nil {
			p.addSource(source, declared)
		}
	}
	slices.SortFunc(p.entries, func(a, b entry) int {
		return cmp.Or(a.compare(b.key), int(a.order-b.order))
	})
	p.withWord = sync.OnceValue(p.indexWords)
	return p
}

func (p *pool) addSource(source *Source, declared []implied) {
	read := readingOf(source.Document)
	for currency := range read.currencies {
		p.currencies[currency] = true
	}
	for _, g := range read.grids {
		p.grids = append(p.grids, sourcedGrid{g, source})
		for stem := range g.rowsWith {
			p.gridsWith[stem] = append(p.gridsWith[stem], sourcedGrid{g, source})
		}
	}
	for _, m := range read.mentions {
		for _, said := range scalesFor(source, declared) {
			p.add(fact{m.scaledBy(said), source})
		}
	}
}

// scalesFor lists the scales that a source may be read at. Only a table that was cut out of its text takes another's.
func scalesFor(source *Source, declared []implied) []implied {
	if doc := source.Document; len(declared) > 0 && doc.Format == document.Markdown && len(doc.Tables) > 0 && len(doc.Sections) == 1 {
		return declared
	}
	return asPrinted
}

var asPrinted = []implied{{}}

// scaledBy returns a cell as it reads under a scale that another source declares.
func (m *mention) scaledBy(said implied) *mention {
	if said.scale == 0 || !m.isAmountCell() || m.Scale != 0 || m.grid.declared.scale != 0 || m.Kind > Money {
		return m
	}
	scaled := *m
	scaled.loose = scaled.apply(implied{scale: said.scale})
	return &scaled
}

func (p *pool) add(f fact) {
	put := func(class keyClass, value float64) {
		p.entries = append(p.entries, entry{key{class, value}, f, int32(len(p.entries))})
	}
	switch f.Kind {
	case Time:
		put(timeKey, float64(f.Value.Digits%noon))
		if f.days != 0 {
			p.timetable = append(p.timetable, f)
		}
	case Date:
		put(dayKey, dayValue(f.Day.Month, f.Day.Day, f.Day.Year))
		if f.ambiguous && f.Day.Day != f.Day.Month {
			put(dayKey, dayValue(f.Day.Day, f.Day.Month, f.Day.Year))
		}
		if f.Day.Year != 0 {
			put(amountKey, float64(f.Day.Year))
		}
	default:
		put(amountKey, f.Value.abs().Float())
		if f.hour && f.sentence != nil {
			put(timeKey, float64(f.Value.Digits*60%noon))
		}
		if f.printed != f.Value {
			put(amountKey, f.printed.abs().Float())
		}
		if measure := f.asLength(); measure.Kind == Measure {
			put(baseKey, words().measures[measure.Unit].toBase(measure.Value.Float()))
		}
	}
}

func dayValue(month, day int8, year int16) float64 {
	return (float64(month)*32+float64(day))*1e4 + float64(year)
}

func (p *pool) indexWords() map[wordID][]int32 {
	lists := map[wordID]*[]int32{}
	for i := range p.entries {
		add := func(word wordID) {
			if list := lists[word]; list == nil {
				lists[word] = &[]int32{int32(i)}
			} else if (*list)[len(*list)-1] != int32(i) {
				*list = append(*list, int32(i))
			}
		}
		add(p.entries[i].unitWord())
		for _, word := range p.entries[i].words {
			add(word)
		}
	}
	with := make(map[wordID][]int32, len(lists))
	for word, list := range lists {
		with[word], *list = slices.Clone(*list), nil // without its spare room
	}
	return with
}

// unitWord lets the index find facts by their unit as it does by their words.
func (m *mention) unitWord() wordID {
	if m.Kind == Measure {
		return idOf(m.Unit)
	}
	return wordID(m.Kind)
}

// crowd is how many facts are looked at for one value, or for one value and word. It keeps the work for each figure
// the same, however much evidence there is.
const crowd = 24

// span finds the entries whose key is in a range.
func (p *pool) span(class keyClass, low, high float64) (first, end int) {
	first = sort.Search(len(p.entries), func(i int) bool { return p.entries[i].compare(key{class, low}) >= 0 })
	end = sort.Search(len(p.entries), func(i int) bool { return p.entries[i].compare(key{class, high}) > 0 })
	return first, max(first, end)
}

// within returns the positions of a list that are in a span.
func within(list []int32, first, end int) []int32 {
	from, _ := slices.BinarySearch(list, int32(first))
	to, _ := slices.BinarySearch(list, int32(end))
	return list[from:to]
}

// between visits the facts whose key is in a range. Of a crowd, it visits those that share the claim's rarest words.
func (p *pool) between(class keyClass, low, high float64, c *claim, visit func(fact)) {
	first, end := p.span(class, low, high)
	if end-first > 2*crowd {
		for _, at := range p.sharing(c, first, end) {
			visit(p.entries[at].fact)
		}
		end = first + crowd/2
	}
	for at := first; at < end; at++ {
		visit(p.entries[at].fact)
	}
}

// sharing lists some of the entries in a range that share words with a claim: all for its rarest words, and then those
// that share the most.
func (p *pool) sharing(c *claim, first, end int) []int32 {
	var lists [][]int32
	add := func(word wordID) {
		if list := within(p.withWord()[word], first, end); len(list) > 0 {
			lists = append(lists, list)
		}
	}
	add(c.unitWord())
	for _, t := range c.about {
		add(t.id)
	}
	slices.SortStableFunc(lists, func(a, b []int32) int { return len(a) - len(b) })
	var found []int32
	for i, list := range lists {
		if len(found) >= crowd {
			break
		}
		if len(list) > crowd {
			list = common(list, lists[i+1:])
		}
		found = append(found, list[:min(len(list), crowd)]...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// common narrows a list by each of the others in turn, as long as something is left.
func common(list []int32, others [][]int32) []int32 {
	list = list[:min(len(list), crowd*crowd)]
	for _, other := range others {
		if len(list) <= crowd {
			break
		}
		first, end := int(list[0]), int(list[len(list)-1])+1
		if other = within(other, first, end); len(other) == end-first {
			continue // every fact has this word
		}
		var kept []int32
		for _, at := range list {
			skipped, found := slices.BinarySearch(other, at)
			if other = other[skipped:]; found {
				kept = append(kept, at)
			}
		}
		if len(kept) > 0 {
			list = kept
		}
	}
	return list
}

// candidates visits the facts whose value may be the claim's.
func (p *pool) candidates(c *claim, visit func(fact)) {
	exactly := func(class keyClass, value float64) { p.between(class, value, value, c, visit) }
	switch day := c.Day; c.Kind {
	case Time:
		exactly(timeKey, float64(c.Value.Digits%noon))
	case Date:
		if day.Day == 0 {
			p.between(dayKey, dayValue(day.Month, 0, 0), dayValue(day.Month, 31, 9999), c, visit)
			return
		}
		exactly(dayKey, dayValue(day.Month, day.Day, day.Year))
		p.between(dayKey, dayValue(day.Month, day.Day, 0), dayValue(day.Month, day.Day, 9999), c, visit)
		if c.ambiguous {
			exactly(dayKey, dayValue(day.Day, day.Month, day.Year))
		}
	case Year:
		if exactly(amountKey, c.Value.Float()); c.decade {
			p.between(amountKey, c.Value.Float()+1, c.Value.Float()+9, c, visit)
		}
	default:
		p.amounts(c, visit)
	}
}

func (p *pool) amounts(c *claim, visit func(fact)) {
	value, in := c.Value.abs().Float(), c.stands()
	low, high := in.low.Float(), in.high.Float()
	p.between(amountKey, value, value, c, visit)
	p.between(amountKey, low, value*(1-1e-15), c, visit)
	p.between(amountKey, value*(1+1e-15), high, c, visit)
	if c.loose {
		p.between(amountKey, c.printed.abs().Float(), c.printed.abs().Float(), c, visit)
	}
	switch u := words().measures[c.Unit]; {
	case c.metres:
		p.between(baseKey, low/1e6, high/1e6, c, visit)
	case c.Kind == Percent:
		p.between(amountKey, low/100, high/100, c, visit)
	case c.Kind == Measure && c.Value.Digits < 0:
		p.between(baseKey, u.toBase(-high), u.toBase(-low), c, visit)
	case c.Kind == Measure:
		p.between(baseKey, u.toBase(min(low, value*(1-roundEnough))), u.toBase(max(high, value*(1+roundEnough))), c, visit)
	}
}
