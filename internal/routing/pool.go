package routing

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"holdfast/internal/record"
)

// Pool measures any subset of a list of decisions. It satisfies record.Pool.
type Pool struct {
	labels   []Label // by name; the last stands for no answer, and is not a class
	cases    []*record.Case
	outcomes []outcome // the distinct decisions, so that counting members is one increment each
	outcome  []int32   // by member
	longest  int       // of the shortlists
	types    []string  // of fallback
}

type outcome struct {
	expected, route int
	listed          bool
	rank            int
	fault           Fault
}

// NewPool arranges the decisions that were made on the given cases.
func NewPool(catalog Catalog, decisions []Decision, cases []*record.Case) *Pool {
	places := map[string]int{}
	for name, label := range catalog {
		if label.Name != "" {
			places[name] = 0
		}
	}
	for _, d := range decisions {
		places[d.Expected], places[d.Route] = 0, 0
	}
	delete(places, "")
	p := &Pool{cases: cases, outcome: make([]int32, len(decisions))}
	for place, name := range append(slices.Sorted(maps.Keys(places)), "") {
		label := catalog.Describe(name)
		places[name], p.labels = place, append(p.labels, label)
		if label.FallbackType != "" && !slices.Contains(p.types, label.FallbackType) {
			p.types = append(p.types, label.FallbackType)
		}
	}
	known := map[outcome]int32{}
	for member, d := range decisions {
		o := outcome{places[d.Expected], places[d.Route], d.Offered != nil, d.Rank, d.Fault}
		if _, seen := known[o]; !seen {
			known[o], p.outcomes = int32(len(p.outcomes)), append(p.outcomes, o)
		}
		if p.outcome[member] = known[o]; o.listed {
			p.longest = max(p.longest, *d.Offered)
		}
	}
	return p
}

// counts is how often a class, or a group of classes, was expected, chosen, and both.
type counts struct {
	Support   int `json:"support"`
	Predicted int `json:"predicted"`
	Correct   int `json:"correct"`
}

// scores gives 0 for what is undefined, as scikit-learn does.
func (c counts) scores() (precision, recall, f1 float64) {
	correct := float64(c.Correct)
	return correct / float64(max(c.Predicted, 1)), correct / float64(max(c.Support, 1)), 2 * correct / float64(max(c.Support+c.Predicted, 1))
}

func (c *counts) add(expected, chosen bool, n int) {
	if expected {
		c.Support += n
	}
	if chosen {
		c.Predicted += n
	}
	if expected && chosen {
		c.Correct += n
	}
}

type tally struct {
	samples, correct               int
	classes                        []counts
	filterMisses, classifierMisses int
	listed                         int   // samples with a shortlist
	ranks                          []int // of expected operations; [0] counts those left out
	clarify, fallback              counts
	askedWithList, askedListed     int
	types                          []counts
}

func (p *Pool) tally(members []int) *tally {
	times := make([]int32, len(p.outcomes))
	for _, member := range members {
		times[p.outcome[member]]++
	}
	t := &tally{samples: len(members), classes: make([]counts, len(p.labels)), ranks: make([]int, p.longest+1), types: make([]counts, len(p.types))}
	for i, n := range times {
		if n > 0 {
			t.add(p, &p.outcomes[i], int(n))
		}
	}
	t.classes = t.classes[:len(p.labels)-1]
	return t
}

func (t *tally) add(p *Pool, o *outcome, n int) {
	expected, got := &p.labels[o.expected], &p.labels[o.route]
	t.classes[o.expected].Support += n
	t.classes[o.route].Predicted += n
	switch {
	case o.fault == "":
		t.correct += n
		t.classes[o.expected].Correct += n
	case o.fault == FilterMiss:
		t.filterMisses += n
	case o.fault != Unanswered && (o.listed || expected.Role != Operation):
		t.classifierMisses += n
	}
	t.clarify.add(expected.Role == Clarify, got.Role == Clarify, n)
	t.fallback.add(expected.Role == Fallback, got.Role == Fallback, n)
	for i, name := range p.types {
		t.types[i].add(expected.FallbackType == name, got.FallbackType == name, n)
	}
	if !o.listed {
		return
	}
	if t.listed += n; expected.Role != Operation {
		return
	}
	if t.ranks[o.rank] += n; got.Role == Clarify {
		t.askedWithList += n
		t.askedListed += n * min(o.rank, 1)
	}
}

// shortlisted counts the expected operations that were among the first size of their shortlist, and all that could be.
func (t *tally) shortlisted(size int) (hits, of int) {
	for rank, n := range t.ranks {
		if of += n; rank > 0 && rank <= size {
			hits += n
		}
	}
	return hits, of
}

// share is NaN, which is reported as unknown, when there is nothing to divide by.
func share(part, whole int) float64 { return float64(part) / float64(whole) }

// Metrics returns the whole-set metrics.
func (p *Pool) Metrics(members []int) map[string]float64 { return p.metrics(p.tally(members)) }

func (p *Pool) metrics(t *tally) map[string]float64 {
	m := make(map[string]float64, 40)
	m["accuracy"] = share(t.correct, t.samples)
	t.addAverages(m)
	m["filter_misses"], m["classifier_misses"] = math.NaN(), math.NaN()
	if t.listed > 0 {
		m["filter_misses"], m["classifier_misses"] = float64(t.filterMisses), float64(t.classifierMisses)
	}
	m["shortlist_recall"] = share(t.shortlisted(p.longest))
	for size := 1; size <= p.longest; size++ {
		if size <= 10 || size == 15 || size == 20 || size%25 == 0 && size <= 100 {
			m["shortlist_recall@"+strconv.Itoa(size)] = share(t.shortlisted(size))
		}
	}
	for name, c := range map[string]counts{"clarify": t.clarify, "fallback": t.fallback} {
		m[name+"_rate"] = share(c.Predicted, t.samples)
		m[name+"_precision"], m[name+"_recall"] = share(c.Correct, c.Predicted), share(c.Correct, c.Support)
	}
	m["clarify_shortlist_recall"] = share(t.askedListed, t.askedWithList)
	for i, name := range p.types {
		m["fallback_accuracy_"+name] = share(t.types[i].Correct, t.types[i].Support)
	}
	return m
}

func (t *tally) addAverages(m map[string]float64) {
	var all counts
	var macro, weighted [3]float64
	classes := 0
	for _, c := range t.classes {
		if c.Support+c.Predicted == 0 {
			continue
		}
		classes++
		all.Predicted, all.Correct = all.Predicted+c.Predicted, all.Correct+c.Correct
		precision, recall, f1 := c.scores()
		for i, score := range [3]float64{precision, recall, f1} {
			macro[i] += score
			weighted[i] += score * float64(c.Support)
		}
	}
	all.Support = t.samples
	m["precision_micro"], m["recall_micro"], m["f1_micro"] = all.scores()
	for i, name := range [3]string{"precision", "recall", "f1"} {
		m[name+"_macro"], m[name+"_weighted"] = macro[i]/float64(classes), weighted[i]/float64(t.samples)
	}
}

// ClassMetrics returns one class's precision, recall and f1, or nil for a class that is not known.
func (p *Pool) ClassMetrics(members []int, class string) map[string]float64 {
	place, known := slices.BinarySearchFunc(p.labels[:len(p.labels)-1], class, func(l Label, name string) int { return cmp.Compare(l.Name, name) })
	if !known {
		return nil
	}
	c := p.tally(members).classes[place]
	return map[string]float64{
		"precision": share(c.Correct, c.Predicted), "recall": share(c.Correct, c.Support), "f1": share(2*c.Correct, c.Support+c.Predicted),
	}
}
