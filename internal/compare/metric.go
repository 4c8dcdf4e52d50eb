package compare

import (
	"cmp"
	"math"
	"slices"

	"holdfast/internal/metric"
	"holdfast/internal/stats"
)

// Verdict is what a comparison concludes.
type Verdict string

// The verdicts.
const (
	Improved    Verdict = "improved"
	Regressed   Verdict = "regressed"
	WithinNoise Verdict = "within-noise"
	Unmeasured  Verdict = "unmeasured" // samples that could not be graded might change the answer
	Changed     Verdict = "changed"    // beyond noise, in a metric whose better direction is not known
	Vetoed      Verdict = "vetoed"     // it would be improved, but a safeguard case got worse
)

// Which way something moved. Up and Down are for metrics whose better direction is not known.
const (
	Better = "better"
	Worse  = "worse"
	Up     = "up"
	Down   = "down"
	Flat   = "none"
)

// Rule is how a metric is judged. The zero Rule is a two-sided test at stats.Alpha.
type Rule struct {
	Better   metric.Direction // empty to go by the metric's name
	Level    float64
	OneSided bool // the better direction was named before the data existed
}

func (r Rule) level() float64 { return cmp.Or(r.Level, stats.Alpha) }

// Metric is one metric on both sides.
type Metric struct {
	Name       string   `json:"name"`
	A          *float64 `json:"a"`
	B          *float64 `json:"b"`
	Difference *float64 `json:"difference"`
	P          *float64 `json:"p"`
	Adjusted   *float64 `json:"p_adjusted"` // after Holm's correction; the verdict goes by this

	Verdict   Verdict          `json:"verdict,omitzero"` // empty for a metric that is shown but not tested
	Direction string           `json:"direction"`
	Better    metric.Direction `json:"better,omitzero"`

	OnTheseCases *stats.Interval `json:"on_these_cases"` // 95%: where the difference would settle with more samples
	AcrossCases  *stats.Interval `json:"across_cases"`   // 95%: where it would settle with more cases like these
	Extends      bool            `json:"extends"`        // AcrossCases leaves out zero, and rests on enough cases

	TotalsA     []float64 `json:"totals_a"` // the metric in each repeat of the suite
	TotalsB     []float64 `json:"totals_b"`
	Spread      *float64  `json:"spread"` // the wider of the two sides' ranges
	BeatsSpread *bool     `json:"beats_spread"`

	Cases          int   `json:"cases"`
	Unmeasured     int   `json:"unmeasured"`                // samples, on both sides
	Reachable      bool  `json:"reachable"`                 // false when no result from this few samples could be significant
	Strong         bool  `json:"strong"`                    // within noise only because of that, and beyond the spread
	SamplesNeeded  *int  `json:"samples_needed"`            // for each case on each side, to settle a direction if it is real
	SamplesToReach int   `json:"samples_to_reach,omitzero"` // when not Reachable: the fewest, a side, at which any result could be
	LessSeen       *Seen `json:"less_seen,omitzero"`

	// AtWorst and AtBest are the verdicts when every unmeasured sample goes against B, and for B.
	AtWorst, AtBest Verdict `json:"-"`
	Check           string  `json:"-"`
	Share           bool    `json:"-"`

	tails    *stats.Tails // nil when there is nothing to test
	extremes [2]stats.Tails
	outlook  outlook // for a whole-set metric, that of its check's pass rate
	fraction bool    // it runs from 0 to 1
	varies   bool
	noise    float64 // the difference's standard deviation if nothing changed
}

func (m *Metric) setValues(a, b float64) {
	m.A, m.B, m.Difference = stats.Known(a), stats.Known(b), stats.Known(snap(b-a))
}

func directionOf(difference float64, better metric.Direction) string {
	switch {
	case difference == 0:
		return Flat
	case better == "" && difference > 0:
		return Up
	case better == "":
		return Down
	case difference*better.Sign() > 0:
		return Better
	}
	return Worse
}

func (m *Metric) setDirection() {
	m.Direction = Flat
	if m.Difference != nil {
		m.Direction = directionOf(*m.Difference, m.Better)
	}
	m.Extends = m.AcrossCases != nil && m.Direction != Flat && !m.AcrossCases.Contains(0) && m.Cases >= fewestToExtend
}

// fewestToExtend is the least number of cases whose all moving one way is beyond chance. Fewer can agree exactly by
// luck, which leaves Student's interval no width.
const fewestToExtend = 6

func (m *Metric) setSpread() {
	for _, totals := range [][]float64{m.TotalsA, m.TotalsB} {
		if len(totals) > 1 {
			if width := snap(slices.Max(totals) - slices.Min(totals)); m.Spread == nil || width > *m.Spread {
				m.Spread = &width
			}
		}
	}
	if m.Spread != nil && m.Difference != nil {
		m.BeatsSpread = new(math.Abs(*m.Difference) > *m.Spread)
	}
}

// decide applies a rule to what was measured. Holm's correction multiplies p by penalty.
func (m *Metric) decide(rule Rule, penalty float64) {
	m.Better = rule.Better
	m.setDirection()
	m.setSpread()
	m.Strong, m.SamplesNeeded = false, nil
	if m.tails == nil {
		m.Verdict, m.AtWorst, m.AtBest = Unmeasured, Unmeasured, Unmeasured
		return
	}
	p := rule.p(*m.tails)
	m.P, m.Adjusted = &p, new(min(1, p*penalty))
	m.Reachable = stats.AtMost(rule.p(m.outlook.least), rule.level())
	if !m.Reachable {
		m.SamplesToReach = SamplesToReach(m.Cases, rule)
	}
	m.setInterval()
	rule.Level = rule.level() / penalty
	m.AtWorst, m.AtBest = rule.verdict(m.extremes[0]), rule.verdict(m.extremes[1])
	if rule.Better == metric.Lower {
		m.AtWorst, m.AtBest = m.AtBest, m.AtWorst
	}
	m.Verdict = rule.verdict(*m.tails)
	if m.AtWorst != m.Verdict || m.AtBest != m.Verdict || m.Verdict == Improved && m.LessSeen != nil {
		m.Verdict = Unmeasured
	}
	if m.Verdict == WithinNoise && m.Direction != Flat {
		m.Strong = m.LessSeen == nil && m.BeatsSpread != nil && *m.BeatsSpread && (!m.Reachable || !stats.AtMost(rule.p(m.outlook.leastOfVarying), stats.Alpha))
		rule.Level *= penalty // a metric worth settling is made the primary one
		m.SamplesNeeded = m.outlook.samplesNeeded(rule)
	}
}

// WorseP is the one-sided p of a move in the worse direction.
func (m *Metric) WorseP() float64 {
	if m.Better == metric.Lower {
		return m.tails.Upper
	}
	return m.tails.Lower
}

// setInterval takes its width from the test's own distribution, and leaves out zero exactly when the test does.
func (m *Metric) setInterval() {
	if !m.varies {
		return
	}
	size, half := math.Abs(*m.Difference), stats.NormalQuantile(1-stats.Alpha/2)*m.noise
	if stats.AtMost(m.tails.TwoSided(), stats.Alpha) {
		half = min(half, size*0.99)
	} else {
		half = max(half, size)
	}
	m.OnTheseCases = m.possible(&stats.Interval{*m.Difference - half, *m.Difference + half})
}

// possible cuts an interval to the differences that the metric can have.
func (m *Metric) possible(interval *stats.Interval) *stats.Interval {
	if m.fraction {
		return interval.Within(stats.Interval{-1, 1})
	}
	return interval
}

func (r Rule) p(tails stats.Tails) float64 {
	switch {
	case !r.OneSided:
		return tails.TwoSided()
	case r.Better == metric.Lower:
		return tails.Lower
	}
	return tails.Upper
}

func (r Rule) verdict(tails stats.Tails) Verdict {
	good, bad := tails.Upper, tails.Lower
	if r.Better == metric.Lower {
		good, bad = bad, good
	}
	switch {
	case r.Better == "" && stats.AtMost(tails.TwoSided(), r.level()):
		return Changed
	case stats.AtMost(2*bad, r.level()):
		return Regressed
	case stats.AtMost(2*good, r.level()), r.OneSided && stats.AtMost(good, r.level()):
		return Improved
	}
	return WithinNoise
}

// correct applies Holm's correction to a family of tests. A metric in which no sample differs from its case's others
// cannot raise a false alarm, so it costs the rest nothing.
func correct(family []*Metric, rule Rule) {
	family = slices.DeleteFunc(slices.Clone(family), func(m *Metric) bool { return m.P == nil || !m.varies })
	ps := make([]float64, len(family))
	for i, m := range family {
		ps[i] = *m.P
	}
	for i, adjusted := range stats.Holm(ps) {
		rule.Better = family[i].Better
		family[i].decide(rule, adjusted/ps[i])
	}
}
