package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/stats"
)

// Pair is two sets of graded samples, lined up on the cases that they share.
type Pair struct {
	A, B         *metric.Frame
	OnlyA, OnlyB []string

	effort  float64  // the share of the usual work that a test of whole-set metrics may take
	names   []string // of the metrics that samples have their own values of
	sources map[string][2]func() *metric.Column
	pools   map[string]*pooled
	tallies [2][]metric.CheckTally
}

// NewPair lines up two frames, in B's order.
func NewPair(a, b *metric.Frame) *Pair {
	if slices.EqualFunc(a.Cases, b.Cases, func(x, y *record.Case) bool { return x.ID == y.ID }) {
		return &Pair{A: &metric.Frame{Cases: b.Cases, Samples: a.Samples, Pools: b.Pools}, B: b, effort: 1}
	}
	pair := emptyPair(b)
	inA := make(map[string]int, len(a.Cases))
	for i, c := range a.Cases {
		inA[c.ID] = i
	}
	for i, c := range b.Cases {
		if place, shared := inA[c.ID]; shared {
			pair.add(c, a.Samples[place], b.Samples[i])
			delete(inA, c.ID)
		} else {
			pair.OnlyB = append(pair.OnlyB, c.ID)
		}
	}
	for _, c := range a.Cases {
		if _, left := inA[c.ID]; left {
			pair.OnlyA = append(pair.OnlyA, c.ID)
		}
	}
	return pair
}

func emptyPair(like *metric.Frame) *Pair {
	return &Pair{A: &metric.Frame{Pools: like.Pools}, B: &metric.Frame{Pools: like.Pools}, effort: 1}
}

func (p *Pair) add(c *record.Case, a, b []*record.Score) {
	p.A.Cases, p.A.Samples = append(p.A.Cases, c), append(p.A.Samples, a)
	p.B.Cases, p.B.Samples = p.A.Cases, append(p.B.Samples, b)
}

// Where returns the pair of the cases that keep accepts.
func (p *Pair) Where(keep func(*record.Case) bool) *Pair {
	return &Pair{A: p.A.Where(keep), B: p.B.Where(keep), effort: p.effort}
}

// Names lists the metrics that can be tested.
func (p *Pair) Names() []string {
	names := slices.Clone(p.seriesNames())
	for _, check := range p.checks()[1] {
		if pool := p.pool(check.Name); pool != nil {
			names = append(names, slices.DeleteFunc(pool.names(), func(name string) bool { return slices.Contains(names, name) })...)
		}
	}
	return names
}

// Test compares one metric. It fails when neither side has a metric of that name.
func (p *Pair) Test(name string, rule Rule) (*Metric, error) {
	name = metric.Canonical(name)
	own, pool := p.seriesNamed(name), p.poolWith(name)
	var m *Metric
	switch {
	case own != nil && (pool == nil || pool.agreesWith(own)):
		m = own.measure()
	case pool != nil:
		m = pool.measure(name)
	case metric.Complete(name, p.Names()) != name:
		return p.Test(metric.Complete(name, p.Names()), rule)
	default:
		return nil, fmt.Errorf("there is no metric %q to test: %s", name, spec.Suggest(name, p.Names()))
	}
	rule.Better = cmp.Or(rule.Better, own.better(name))
	m.LessSeen = p.lessSeen(m, rule)
	m.decide(rule, 1)
	return m, nil
}

// seriesNamed is nil for a metric that samples have no values of.
func (p *Pair) seriesNamed(name string) *series {
	p.seriesNames()
	sources, known := p.sources[name]
	if !known {
		return nil
	}
	s := &series{sides: [2]*metric.Column{{}, {}}, repeats: [2]int{p.A.Repeats(), p.B.Repeats()}, cases: len(p.B.Cases)}
	for side, column := range sources {
		if column != nil {
			s.sides[side] = column()
			s.Column = cmp.Or(s.Column, s.sides[side])
		}
	}
	return s
}

func (p *Pair) seriesNames() []string {
	if p.names != nil {
		return p.names
	}
	p.sources = map[string][2]func() *metric.Column{}
	for side, frame := range []*metric.Frame{p.A, p.B} {
		for _, source := range frame.Sources() {
			sides, known := p.sources[source.Name]
			if !known {
				p.names = append(p.names, source.Name)
			}
			sides[side] = source.Column
			p.sources[source.Name] = sides
		}
	}
	return p.names
}

func (p *Pair) checks() [2][]metric.CheckTally {
	if p.tallies[1] == nil {
		p.tallies = [2][]metric.CheckTally{p.A.CheckTallies(), p.B.CheckTallies()}
	}
	return p.tallies
}

// passK reports pass^k and pass@k at the largest k that both sides have, since more samples make "all pass" stricter.
func (p *Pair) passK() []*Metric {
	k := min(p.A.Repeats(), p.B.Repeats())
	if k < 2 {
		return nil
	}
	var all, some [2][]float64
	for side, frame := range []*metric.Frame{p.A, p.B} {
		for _, samples := range frame.Samples {
			tally := metric.TallyOf(samples)
			all[side] = append(all[side], metric.AllOf(k, tally.Pass, len(samples)))
			some[side] = append(some[side], 1-metric.AllOf(k, len(samples)-tally.Pass, len(samples)))
		}
	}
	return []*Metric{described(fmt.Sprintf("pass^%d", k), all), described(fmt.Sprintf("pass@%d", k), some)}
}

// described is a metric that is shown but not tested.
func described(name string, byCase [2][]float64) *Metric {
	differences := make([]float64, len(byCase[0]))
	for i := range differences {
		differences[i] = byCase[1][i] - byCase[0][i]
	}
	m := &Metric{Name: name, Better: metric.Higher, Share: true, Cases: len(differences), fraction: true}
	m.AcrossCases = m.possible(stats.TInterval(differences))
	m.setValues(stats.Mean(byCase[0]), stats.Mean(byCase[1]))
	m.setDirection()
	return m
}

// snap removes rounding error, such as that of adding the same costs in another order, so that it is not tested as a move.
func snap(value float64) float64 {
	if math.Abs(value) > 1e3 {
		return value
	}
	return math.Round(value*1e12) / 1e12
}
