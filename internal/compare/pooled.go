package compare

import (
	"maps"
	"math"
	"slices"
	"strings"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// pooled is the metrics of one check that only a whole set of samples can give, such as macro F1.
type pooled struct {
	check        string
	pool         record.Pool
	observations []record.Observation
	cases        []pooledCase
	effort       float64
	standIn      *series // the check's pass rate

	counts   map[string]bool // metrics that grow with the number of samples; they are given for one repeat of the suite
	observed [2]map[string]float64
	trial    *trial
	sighted  *trial // without the cases that have an unmeasured sample
	errors   map[string]float64
}

// pooledCase is one case's members of the pool, on each side.
type pooledCase [2][]int

// trial is a permutation test of all of a pool's metrics at once.
type trial struct {
	moving   int
	observed map[string]float64 // B less A
	draws    map[string][]float64
}

func (p *Pair) pool(check string) *pooled {
	if known, tried := p.pools[check]; tried || p.B.Pools[check] == nil {
		return known
	}
	if p.pools == nil {
		p.pools = map[string]*pooled{}
	}
	p.pools[check] = nil
	a, b := p.A.Observations(check), p.B.Observations(check)
	w := &pooled{check: check, observations: slices.Concat(a, b), effort: p.effort, standIn: p.seriesNamed(check + "." + metric.PassRate)}
	byCase := map[*record.Case]pooledCase{}
	for member, observation := range w.observations {
		members, side := byCase[observation.Case], min(1, member/max(1, len(a)))
		members[side] = append(members[side], member)
		byCase[observation.Case] = members
	}
	for _, c := range p.B.Cases {
		if members := byCase[c]; len(a) > 0 && len(members[0]) > 0 && len(members[1]) > 0 {
			w.cases = append(w.cases, members)
		}
	}
	if len(w.cases) == 0 {
		return nil
	}
	if w.pool = p.B.Pools[check](w.observations); w.pool == nil {
		return nil
	}
	w.observe()
	p.pools[check] = w
	return w
}

func (p *Pair) poolWith(name string) *pooled {
	for _, check := range slices.Sorted(maps.Keys(p.B.Pools)) {
		if strings.HasPrefix(name, check+".") {
			if pool := p.pool(check); pool != nil && slices.Contains(pool.names(), name) {
				return pool
			}
		}
	}
	return nil
}

func membersOf(cases []pooledCase, side int, room []int) []int {
	room = room[:0]
	for _, c := range cases {
		room = append(room, c[side]...)
	}
	return room
}

func (w *pooled) observe() {
	w.counts = map[string]bool{}
	for side := range 2 {
		members := membersOf(w.cases, side, nil)
		once, twice := w.pool.Metrics(members), w.pool.Metrics(slices.Concat(members, members))
		for name, value := range once {
			w.counts[name] = w.counts[name] || value != 0 && math.Abs(twice[name]/value-2) < 1e-9
		}
	}
	for side := range 2 {
		w.observed[side] = w.metrics(membersOf(w.cases, side, nil), len(w.cases))
	}
}

func (w *pooled) metrics(members []int, cases int) map[string]float64 {
	values := w.pool.Metrics(members)
	for name, value := range values {
		if w.counts[name] {
			values[name] = value * float64(cases) / float64(len(members))
		}
	}
	return values
}

// differences returns B less A, for the metrics that both have.
func (w *pooled) differences(a, b []int, cases int) map[string]float64 {
	before, after := w.metrics(a, cases), w.metrics(b, cases)
	for name := range after {
		if after[name] = snap(after[name] - valueOf(before, name)); math.IsNaN(after[name]) {
			delete(after, name)
		}
	}
	return after
}

func valueOf(values map[string]float64, name string) float64 {
	if value, known := values[name]; known {
		return value
	}
	return math.NaN()
}

func (w *pooled) names() []string {
	names := slices.Sorted(maps.Keys(w.counts))
	for i := range names {
		names[i] = w.check + "." + names[i]
	}
	return names
}

func (w *pooled) ownName(name string) string { return name[len(w.check)+1:] }

// agreesWith reports whether the metric is also a mean of samples' own values, for which the test is exact.
func (w *pooled) agreesWith(s *series) bool {
	a, b := s.values()
	name := w.ownName(s.Name)
	return math.Abs(a-valueOf(w.observed[0], name)) < 1e-9 && math.Abs(b-valueOf(w.observed[1], name)) < 1e-9
}

func (w *pooled) measure(fullName string) *Metric {
	name := w.ownName(fullName)
	m := &Metric{Name: fullName, Check: w.check, Cases: len(w.cases), Share: metric.IsShare(name) && !w.counts[name]}
	m.fraction = metric.IsFraction(name) && !w.counts[name]
	if m.setValues(valueOf(w.observed[0], name), valueOf(w.observed[1], name)); m.Difference == nil {
		return m
	}
	sighted := slices.DeleteFunc(slices.Clone(w.cases), func(c pooledCase) bool {
		blind := w.unmeasured(c[0]) + w.unmeasured(c[1])
		m.Unmeasured += blind
		return blind > 0
	})
	if len(sighted) == 0 {
		return m
	}
	if w.trial == nil {
		w.trial, w.errors = w.permute(w.cases), w.standardErrors()
		if w.sighted = w.trial; m.Unmeasured > 0 {
			w.sighted = w.permute(sighted)
		}
	}
	m.tails, m.noise = new(w.trial.tails(name)), math.Sqrt(stats.Variance(w.trial.draws[name]))
	m.varies, m.extremes = m.noise > 1e-12, [2]stats.Tails{*m.tails, w.sighted.tails(name)}
	if m.extremes[0].Lower > m.extremes[1].Lower {
		m.extremes[0], m.extremes[1] = m.extremes[1], m.extremes[0]
	}
	standIn, _ := w.standIn.credited()
	m.outlook = outlookOf(standIn, stats.Varying(standIn))
	m.TotalsA, m.TotalsB = w.totals(0, name), w.totals(1, name)
	if standardError, known := w.errors[name]; known {
		half := stats.TCritical(float64(len(w.cases)-1)) * standardError
		m.AcrossCases = m.possible(&stats.Interval{*m.Difference - half, *m.Difference + half})
	}
	return m
}

func (w *pooled) unmeasured(members []int) int {
	count := 0
	for _, member := range members {
		if o := w.observations[member]; o.Mark.Status == record.Unmeasured && !metric.TargetFailed(o.Score) {
			count++
		}
	}
	return count
}

func (w *pooled) totals(side int, name string) []float64 {
	var totals []float64
	for repeat := 0; ; repeat++ {
		members := make([]int, len(w.cases))
		for i, c := range w.cases {
			if repeat == len(c[side]) {
				return totals
			}
			members[i] = c[side][repeat]
		}
		if value := valueOf(w.metrics(members, len(members)), name); !math.IsNaN(value) {
			totals = append(totals, value)
		}
	}
}

// draws is how many times the whole pool can be measured in about a tenth of a second.
func (w *pooled) draws() int {
	const observationBudget, fewest, most = 8_000_000, 99, 1999
	return min(most, max(fewest, int(w.effort*observationBudget)/len(w.observations)))
}

func (w *pooled) alike(c pooledCase) bool {
	first, status := w.observations[c[0][0]].Mark, w.observations[c[0][0]].Score.Status
	differs := func(member int) bool {
		mark := w.observations[member].Mark
		if w.observations[member].Score.Status != status { // a pool may count failures of any check
			return true
		}
		return mark != first && (mark.Status != first.Status || mark.Facts != first.Facts || mark.Findings != first.Findings ||
			mark.Seen != first.Seen || mark.Total != first.Total || !maps.Equal(mark.Metrics, first.Metrics))
	}
	return !slices.ContainsFunc(c[0], differs) && !slices.ContainsFunc(c[1], differs)
}

func (w *pooled) permute(cases []pooledCase) *trial {
	a, b := membersOf(cases, 0, nil), membersOf(cases, 1, nil)
	t := &trial{observed: w.differences(a, b, len(cases)), draws: map[string][]float64{}}
	// Each hand holds the places, in a and then in b, of one case whose samples are not all alike.
	var hands [][]*int
	restA, restB := a, b
	for _, c := range cases {
		if !w.alike(c) {
			var hand []*int
			for i := range c[0] {
				hand = append(hand, &restA[i])
			}
			for i := range c[1] {
				hand = append(hand, &restB[i])
			}
			hands = append(hands, hand)
		}
		restA, restB = restA[len(c[0]):], restB[len(c[1]):]
	}
	if t.moving = len(hands); t.moving == 0 {
		return t
	}
	random := stats.NewRand(1)
	for range w.draws() {
		for _, hand := range hands {
			random.Shuffle(len(hand), func(i, j int) { *hand[i], *hand[j] = *hand[j], *hand[i] })
		}
		for name, difference := range w.differences(a, b, len(cases)) {
			t.draws[name] = append(t.draws[name], difference)
		}
	}
	return t
}

// tails counts the draws. A large pool allows too few of them for a small p, but there the many moving cases make the
// difference normal, provided that it does not hang on a few of them, which would leave it few distinct values.
func (t *trial) tails(name string) stats.Tails {
	const manyCases, manyValues = 100, 20
	draws, observed := t.draws[name], t.observed[name]
	if t.moving < manyCases || len(slices.Compact(slices.Sorted(slices.Values(draws)))) < manyValues {
		return stats.TailsAmong(draws, observed)
	}
	return stats.NormalTails((observed - stats.Mean(draws)) / math.Sqrt(stats.Variance(draws)))
}

// standardErrors resamples whole cases, keeping each case's two sides together.
func (w *pooled) standardErrors() map[string]float64 {
	if len(w.cases) < 2 {
		return nil
	}
	random, draws := stats.NewRand(2), map[string][]float64{}
	picked := make([]pooledCase, len(w.cases))
	var a, b []int
	for range max(50, w.draws()/4) {
		for i := range picked {
			picked[i] = w.cases[random.IntN(len(w.cases))]
		}
		a, b = membersOf(picked, 0, a), membersOf(picked, 1, b)
		for name, difference := range w.differences(a, b, len(picked)) {
			draws[name] = append(draws[name], difference)
		}
	}
	errors := map[string]float64{}
	for name, differences := range draws {
		errors[name] = math.Sqrt(stats.Variance(differences))
	}
	return errors
}

func (w *pooled) moved() record.Section {
	section := w.pool.Moved(membersOf(w.cases, 0, nil), membersOf(w.cases, 1, nil))
	section.Check, section.Kind = w.check, w.observations[0].Mark.Kind
	return section
}
