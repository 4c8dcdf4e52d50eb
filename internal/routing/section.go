package routing

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/record"
)

const noRoute = "(no route)"

// remedies words each fault and its usual fix, in the order that breaks ties.
var remedies = []struct {
	fault     Fault
	what, fix string
	byRoute   bool // the class that was chosen is the one to look at
}{
	{Unanswered, "got no route", "find out why the target failed", false},
	{FilterMiss, "never had their operation shortlisted", "lengthen the shortlist or improve the filter", false},
	{WrongOperation, "went to the wrong class", "reword the descriptions of the confused pairs", false},
	{MissedFallback, "needed a fallback but got a route", "make the classifier fall back more readily", true},
	{NeedlessRefusal, "fell back needlessly", "make the classifier fall back less readily", false},
	{NeedlessAsking, "drew a needless question", "make the classifier ask less readily", false},
	{MissedClarify, "needed a question but got a route", "make the classifier ask more readily", true},
	{WrongFallback, "got the wrong type of fallback", "reword the fallback types", false},
}

// advise names the fix for the commonest fault, and says why.
func (p *Pool) advise(members []int, faults map[Fault]int) (fix, why string) {
	worst := remedies[0]
	for _, remedy := range remedies {
		if faults[remedy.fault] > faults[worst.fault] {
			worst = remedy
		}
	}
	if faults[worst.fault] == 0 {
		return "", ""
	}
	classes := map[string]int{}
	for _, member := range members {
		if o := p.outcomes[p.outcome[member]]; o.fault == worst.fault && worst.byRoute {
			classes[p.labels[o.route].Name]++
		} else if o.fault == worst.fault {
			classes[p.labels[o.expected].Name]++
		}
	}
	names := slices.SortedFunc(maps.Keys(classes), func(a, b string) int { return cmp.Or(classes[b]-classes[a], cmp.Compare(a, b)) })
	return worst.fix, fmt.Sprintf("%d %s, most often %s", faults[worst.fault], worst.what, firstFew(names[:min(len(names), 2)], 2, ", ", short))
}

func short(name string) string { return record.Clip(cmp.Or(name, noRoute), 32) }

func firstFew[T any](items []T, limit int, separator string, word func(T) string) string {
	var words []string
	for _, item := range items[:min(len(items), limit)] {
		words = append(words, word(item))
	}
	if len(items) > limit {
		words = append(words, fmt.Sprintf("%d more", len(items)-limit))
	}
	return strings.Join(words, separator)
}

// Section summarises the members in about a dozen lines, however many classes there are.
func (p *Pool) Section(members []int) record.Section {
	r, t := p.Report(members), p.tally(members)
	m := p.metrics(t)
	section := record.Section{
		Title: fmt.Sprintf("Routing: %d of %d right, macro F1 %.4f (more: holdfast confusion)", r.Correct, r.Samples, m["f1_macro"]),
		Data:  record.ValueOf(r),
	}
	add := func(when bool, format string, args ...any) {
		if when {
			section.Lines = append(section.Lines, fmt.Sprintf(format, args...))
		}
	}
	hits, of := t.shortlisted(p.longest)
	add(r.Advice != "", "Fix first: %s.", r.Advice)
	add(r.Advice != "", "%s.", r.Why)
	add(t.listed > 0, "Misses: %d filter, %d classifier. The shortlist held %d of %d.", t.filterMisses, t.classifierMisses, hits, of)
	add(t.listed < t.samples-r.Faults[Unanswered], "%d of %d have no `candidates`, so their misses cannot be split by stage.",
		t.samples-r.Faults[Unanswered]-t.listed, t.samples)
	asides := t.asides()
	add(asides != "", "%s", asides)
	add(len(p.types) > 0, "Fallback types: %s.", p.typeCounts(t))
	if len(r.Groups) > 0 {
		add(true, "Overlap: %s, led by %s.", record.Count(len(r.Groups), "group"), firstFew(r.Groups[0].Labels, 3, ", ", short))
	}
	add(len(r.Domains) > 1, "Domains: %s.", firstFew(r.Domains, 3, ", ", func(d Domain) string { return fmt.Sprintf("%s %d of %d", short(d.Name), d.Correct, d.Support) }))
	untested := slices.DeleteFunc(slices.Clone(r.Untested), func(name string) bool { return r.Class(name).Role == Clarify })
	add(len(untested) > 0, "No cases for: %s.", firstFew(untested, 4, ", ", short))
	if pairs := r.worstPairs(); len(pairs) > 0 {
		section.Tables = []record.Table{r.pairTable(pairs)}
	}
	return section
}

func (t *tally) asides() string {
	var parts []string
	if t.fallback.Support+t.fallback.Predicted > 0 {
		parts = append(parts, fmt.Sprintf("Fell back on %d, catching %d of %d.", t.fallback.Predicted, t.fallback.Correct, t.fallback.Support))
	}
	if t.clarify.Support+t.clarify.Predicted > 0 {
		parts = append(parts, fmt.Sprintf("Asked on %d: %d rightly, %d shortlisted.", t.clarify.Predicted, t.clarify.Correct, t.askedListed))
	}
	return strings.Join(parts, " ")
}

func (p *Pool) typeCounts(t *tally) string {
	parts := make([]string, len(p.types))
	for i, name := range p.types {
		parts[i] = fmt.Sprintf("%s %d of %d", name, t.types[i].Correct, t.types[i].Support)
	}
	return firstFew(parts, 4, ", ", func(part string) string { return part })
}

// worstPairs keeps room for pairs of operations, which a large fallback class would otherwise crowd out.
func (r *Report) worstPairs() []Cell {
	const room = 3
	pairs, others := r.splitMistakes()
	others = others[:min(len(others), max(room/2, room-len(pairs)))]
	pairs = append(pairs[:min(len(pairs), room-len(others))], others...)
	slices.SortStableFunc(pairs, func(a, b Cell) int { return b.Count - a.Count })
	return pairs
}

// pairTable lists confused pairs, each with a message and, on the next row, the two classes' descriptions.
func (r *Report) pairTable(pairs []Cell) record.Table {
	table := record.Table{Header: []string{"expected", "routed to", "count", "example"}}
	for _, cell := range pairs {
		table.Rows = append(table.Rows, []string{short(cell.Expected), short(cell.Route), strconv.Itoa(cell.Count), record.Clip(cell.Examples[0], 60)})
		if a, b := r.Class(cell.Expected).Description, r.Class(cell.Route).Description; a+b != "" {
			table.Rows = append(table.Rows, []string{"  " + record.Clip(a, 48), "  " + record.Clip(b, 48), "", ""})
		}
	}
	return table
}

// Move is how one class changed between two sides.
type Move struct {
	Label string  `json:"label"`
	A     Class   `json:"a"`
	B     Class   `json:"b"`
	F1    float64 `json:"f1_change"`
}

// Moved says how each kind of miss changed, and lists the classes whose F1 moved most.
func (p *Pool) Moved(a, b []int) record.Section {
	const shownMoves = 8
	before, after := p.Report(a), p.Report(b)
	var moves []Move
	fell := 0
	for i, class := range after.Classes {
		if change := class.F1 - before.Classes[i].F1; math.Abs(change) > 1e-12 {
			if moves = append(moves, Move{class.Name, before.Classes[i], class, change}); change < 0 {
				fell++
			}
		}
	}
	if len(moves) == 0 && maps.Equal(before.Faults, after.Faults) {
		return record.Section{}
	}
	slices.SortStableFunc(moves, func(x, y Move) int { return cmp.Compare(math.Abs(y.F1), math.Abs(x.F1)) })
	section := record.Section{
		Title: fmt.Sprintf("Routing: F1 fell in %d classes and rose in %d", fell, len(moves)-fell),
		Data:  record.ValueOf(map[string]any{"moved": moves, "faults_a": before.Faults, "faults_b": after.Faults}),
	}
	if x, y := p.tally(a), p.tally(b); x.listed > 0 && y.listed > 0 {
		section.Lines = []string{
			fmt.Sprintf("Filter misses: %d of %d → %d of %d.", x.filterMisses, x.samples, y.filterMisses, y.samples),
			fmt.Sprintf("Classifier misses: %d of %d → %d of %d.", x.classifierMisses, x.samples, y.classifierMisses, y.samples),
		}
	}
	table := record.Table{Header: []string{"class", "F1", "found", "wrongly chosen"}}
	for _, m := range moves[:min(len(moves), shownMoves)] {
		table.Rows = append(table.Rows, []string{
			short(m.Label), fmt.Sprintf("%.2f → %.2f", m.A.F1, m.B.F1),
			fmt.Sprintf("%d of %d → %d of %d", m.A.Correct, m.A.Support, m.B.Correct, m.B.Support),
			fmt.Sprintf("%d → %d", m.A.Predicted-m.A.Correct, m.B.Predicted-m.B.Correct),
		})
	}
	section.Tables = []record.Table{table}
	return section
}
