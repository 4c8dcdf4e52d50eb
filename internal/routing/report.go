package routing

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"

	"holdfast/internal/record"
)

// Report is everything that a set of decisions shows. It is a routing Section's Data.
type Report struct {
	Samples int           `json:"samples"`
	Correct int           `json:"correct"`
	Faults  map[Fault]int `json:"faults"`
	Classes []Class       `json:"classes"` // by name
	// Cells is the confusion matrix without its zeros: mistakes first, the most frequent at the top.
	Cells     []Cell    `json:"cells"`
	Groups    []Group   `json:"overlapping"`
	Domains   []Domain  `json:"domains"`
	Untested  []string  `json:"classes_without_cases"`
	Shortlist []float64 `json:"shortlist_recall"` // had the shortlists been cut to 1, 2, 3…
	Advice    string    `json:"fix_first,omitzero"`
	Why       string    `json:"why,omitzero"`
}

// Class is one class's row.
type Class struct {
	Label
	counts
	Precision    float64 `json:"precision"`
	Recall       float64 `json:"recall"`
	F1           float64 `json:"f1"`
	FilterMisses int     `json:"filter_misses"`
}

// Cell is one cell of the confusion matrix.
type Cell struct {
	Expected     string   `json:"expected"`
	Route        string   `json:"route"` // empty when the system gave no answer
	Count        int      `json:"count"`
	FilterMisses int      `json:"filter_misses"`
	Cases        []string `json:"cases,omitempty"`    // for a mistake: every case
	Examples     []string `json:"examples,omitempty"` // and the first few messages
}

// Group is operations that are taken for one another.
type Group struct {
	Labels []string `json:"labels"`
	Errors int      `json:"errors"`
}

// Domain rolls up the classes of one domain.
type Domain struct {
	Name    string `json:"domain"`
	Classes int    `json:"classes"`
	Support int    `json:"support"`
	Correct int    `json:"correct"`
	Within  int    `json:"errors_within"` // sent to another class of the same domain
}

const (
	examplesPerCell = 3
	largestGroup    = 8
)

// Report describes some members of the pool in full.
func (p *Pool) Report(members []int) *Report {
	t := p.tally(members)
	r := &Report{Samples: t.samples, Correct: t.correct, Faults: map[Fault]int{}}
	missed := make([]int, len(p.labels))
	for _, member := range members {
		o := p.outcomes[p.outcome[member]]
		if o.fault == FilterMiss {
			missed[o.expected]++
		}
		r.Faults[o.fault]++
	}
	delete(r.Faults, "")
	for i, c := range t.classes {
		class := Class{Label: p.labels[i], counts: c, FilterMisses: missed[i]}
		class.Precision, class.Recall, class.F1 = c.scores()
		if r.Classes = append(r.Classes, class); c.Support == 0 {
			r.Untested = append(r.Untested, class.Name)
		}
	}
	for size := 1; size <= p.longest; size++ {
		if hits, of := t.shortlisted(size); of > 0 {
			r.Shortlist = append(r.Shortlist, share(hits, of))
		}
	}
	r.Cells = p.cells(members)
	r.Groups, r.Domains = r.overlaps(), r.rollUp()
	r.Advice, r.Why = p.advise(members, r.Faults)
	return r
}

func (p *Pool) cells(members []int) (cells []Cell) {
	places := map[[2]int]int{}
	for _, member := range members {
		o, c := p.outcomes[p.outcome[member]], p.cases[member]
		place, seen := places[[2]int{o.expected, o.route}]
		if !seen {
			place, places[[2]int{o.expected, o.route}] = len(cells), len(cells)
			cells = append(cells, Cell{Expected: p.labels[o.expected].Name, Route: p.labels[o.route].Name})
		}
		cell := &cells[place]
		if cell.Count++; o.fault == FilterMiss {
			cell.FilterMisses++
		}
		if o.fault == "" || len(cell.Cases) > 0 && cell.Cases[len(cell.Cases)-1] == c.ID {
			continue
		}
		if cell.Cases = append(cell.Cases, c.ID); len(cell.Examples) < examplesPerCell {
			cell.Examples = append(cell.Examples, record.Clip(cmp.Or(c.Input.Text(), c.ID), 200))
		}
	}
	slices.SortFunc(cells, func(a, b Cell) int {
		return cmp.Or(min(len(b.Cases), 1)-min(len(a.Cases), 1), b.Count-a.Count, cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Route, b.Route))
	})
	return cells
}

// Mistakes lists the cells off the diagonal, the most frequent first.
func (r *Report) Mistakes() []Cell {
	if first := slices.IndexFunc(r.Cells, func(c Cell) bool { return len(c.Cases) == 0 }); first >= 0 {
		return r.Cells[:first]
	}
	return r.Cells
}

// Class finds a class's row. It is the zero Class for a name that has none.
func (r *Report) Class(name string) Class {
	if place, found := slices.BinarySearchFunc(r.Classes, name, func(c Class, name string) int { return cmp.Compare(c.Name, name) }); found {
		return r.Classes[place]
	}
	return Class{}
}

// overlaps joins operations when at least two messages, and a tenth of the rarer one's, went from one to the other.
func (r *Report) overlaps() (groups []Group) {
	between := map[[2]string]int{}
	operations, _ := r.splitMistakes()
	for _, cell := range operations {
		between[[2]string{min(cell.Expected, cell.Route), max(cell.Expected, cell.Route)}] += cell.Count
	}
	pairs := slices.SortedFunc(maps.Keys(between), func(a, b [2]string) int {
		return cmp.Or(between[b]-between[a], slices.Compare(a[:], b[:]))
	})
	groupOf := map[string]*Group{}
	for _, pair := range pairs {
		if n := between[pair]; n >= 2 && 10*n >= min(r.Class(pair[0]).Support, r.Class(pair[1]).Support) {
			join(groupOf, pair)
		}
	}
	for pair, n := range between {
		if group := groupOf[pair[0]]; group != nil && group == groupOf[pair[1]] {
			group.Errors += n
		}
	}
	for name, group := range groupOf {
		if group.Labels[0] == name {
			groups = append(groups, *group)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Errors-a.Errors, slices.Compare(a.Labels, b.Labels)) })
	return groups
}

// join merges two classes' groups, unless that would make one too large to act on.
func join(groupOf map[string]*Group, pair [2]string) {
	a, b := cmp.Or(groupOf[pair[0]], &Group{Labels: pair[:1]}), cmp.Or(groupOf[pair[1]], &Group{Labels: pair[1:]})
	if a == b || len(a.Labels)+len(b.Labels) > largestGroup {
		return
	}
	merged := &Group{Labels: slices.Concat(a.Labels, b.Labels)}
	slices.Sort(merged.Labels)
	for _, name := range merged.Labels {
		groupOf[name] = merged
	}
}

// rollUp lists the domains, the one with the most errors first.
func (r *Report) rollUp() []Domain {
	named := map[string]Domain{}
	for _, class := range r.Classes {
		d := named[class.Domain]
		named[class.Domain] = Domain{Name: class.Domain, Classes: d.Classes + 1, Support: d.Support + class.Support, Correct: d.Correct + class.Correct}
	}
	for _, cell := range r.Mistakes() {
		if d := named[r.Class(cell.Expected).Domain]; d.Name == r.Class(cell.Route).Domain {
			d.Within += cell.Count
			named[d.Name] = d
		}
	}
	delete(named, "")
	return slices.SortedFunc(maps.Values(named), func(a, b Domain) int {
		return cmp.Or((b.Support-b.Correct)-(a.Support-a.Correct), cmp.Compare(a.Name, b.Name))
	})
}

// Matrix yields the whole confusion matrix under a header: a row for each expected class, a column for each route.
func (r *Report) Matrix() iter.Seq[[]string] {
	names := r.Names()
	if r.Faults[Unanswered] > 0 {
		names = append(names, "")
	}
	count := map[[2]string]int{}
	for _, cell := range r.Cells {
		count[[2]string{cell.Expected, cell.Route}] = cell.Count
	}
	return func(yield func([]string) bool) {
		row := []string{"expected"}
		for _, name := range names {
			row = append(row, cmp.Or(name, noRoute))
		}
		for i := 0; yield(row) && i < len(r.Classes); i++ {
			row = []string{names[i]}
			for _, route := range names {
				row = append(row, strconv.Itoa(count[[2]string{names[i], route}]))
			}
		}
	}
}
