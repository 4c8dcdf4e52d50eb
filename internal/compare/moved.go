package compare

import (
	"cmp"
	"slices"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// Move is one case whose result differs between the sides.
type Move struct {
	Case        string       `json:"case"`
	Bucket      string       `json:"bucket,omitzero"`
	Expectation string       `json:"expectation,omitzero"`
	Metric      string       `json:"metric"`
	A           float64      `json:"a"`
	B           float64      `json:"b"`
	Direction   string       `json:"direction"`
	SamplesA    metric.Tally `json:"samples_a"`
	SamplesB    metric.Tally `json:"samples_b"`
}

func (p *Pair) moveOf(place int, name string, better metric.Direction, a, b float64) Move {
	c := p.B.Cases[place]
	return Move{
		Case: c.ID, Bucket: c.Bucket, Expectation: c.Expectation, Metric: name, A: a, B: b, Direction: directionOf(snap(b-a), better),
		SamplesA: metric.TallyOf(p.A.Samples[place]), SamplesB: metric.TallyOf(p.B.Samples[place]),
	}
}

// moved lists the cases that moved in a metric. No case has its own value of a whole-set metric, so the pass rate of
// its check stands in.
func (p *Pair) moved(m *Metric) []Move {
	s, better := p.seriesNamed(m.Name), m.Better
	if s == nil {
		s, better = p.seriesNamed(m.Check+"."+metric.PassRate), metric.Higher
	}
	var moves []Move
	strata, places := s.credited()
	for i, stratum := range strata {
		if snap(stratum.Difference()) != 0 {
			moves = append(moves, p.moveOf(places[i], s.Name, better, stats.Mean(stratum.A), stats.Mean(stratum.B)))
		}
	}
	sign := cmp.Or(better.Sign(), 1)
	slices.SortStableFunc(moves, func(x, y Move) int { return cmp.Compare(snap((x.B-x.A)*sign), snap((y.B-y.A)*sign)) })
	return moves
}

// Safeguards lists the safeguard and other critical cases that fail more often in B, and those that might, were their
// unmeasured samples known.
func (p *Pair) Safeguards() (worse, unsure []Move) {
	for i, c := range p.B.Cases {
		if c.Bucket != "safeguard" && !c.IsCritical() {
			continue
		}
		a, b := metric.TallyOf(p.A.Samples[i]), metric.TallyOf(p.B.Samples[i])
		move := p.moveOf(i, metric.PassRate, metric.Higher, float64(a.Pass)/float64(a.Total()), float64(b.Pass)/float64(b.Total()))
		switch {
		case b.Fail*a.Total() > (a.Fail+a.Unmeasured)*b.Total():
			worse = append(worse, move)
		case (b.Fail+b.Unmeasured)*a.Total() > a.Fail*b.Total():
			unsure = append(unsure, move)
		}
	}
	return worse, unsure
}

func (r *Result) applyVeto(pair *Pair) {
	var unsure []Move
	r.Vetoes, unsure = pair.Safeguards()
	switch {
	case r.Verdict != Improved:
	case len(r.Vetoes) > 0:
		r.Verdict = Vetoed
	case len(unsure) > 0:
		r.Verdict = Unmeasured
		r.Warnf("%s improved, but %s could not be fully measured: holdfast show RUN %s",
			r.Metric, record.Count(len(unsure), "safeguard case"), unsure[0].Case)
	}
}
