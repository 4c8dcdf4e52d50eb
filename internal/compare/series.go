package compare

import (
	"math"

	"holdfast/internal/metric"
	"holdfast/internal/stats"
)

// series is a metric that every sample has its own value of, on both sides.
type series struct {
	*metric.Column // what kind of metric it is
	sides          [2]*metric.Column
	repeats        [2]int
	cases          int // in the pair
}

// better goes by the metric's name when there is no series, and is unknown when the sides disagree.
func (s *series) better(name string) metric.Direction {
	if s == nil {
		return metric.Better(name)
	}
	if b := s.sides[1]; b.Name != "" && b.Better != s.Better {
		return ""
	}
	return s.Better
}

// shared yields both sides' cells of each case that the metric applies to on both.
func (s *series) shared(yield func([2][]metric.Cell) bool) {
	rest := s.sides[0].Cells
	for b := range s.sides[1].ByCase() {
		for len(rest) > 0 && rest[0].Case < b[0].Case {
			rest = rest[1:]
		}
		size := 0
		for size < len(rest) && rest[size].Case == b[0].Case {
			size++
		}
		if size > 0 && !yield([2][]metric.Cell{rest[:size], b}) {
			return
		}
	}
}

// strata lists each case's values, with fill in place of each side's unmeasured ones. A fill of NaN leaves them out,
// and with them any case that has no value left on one side.
func (s *series) strata(fill [2]float64) (strata []stats.Stratum, places []int) {
	room := make([]float64, 0, len(s.sides[0].Cells)+len(s.sides[1].Cells))
	strata, places = make([]stats.Stratum, 0, s.cases), make([]int, 0, s.cases)
	for cells := range s.shared {
		var values [2][]float64
		for side := range cells {
			start := len(room)
			for _, cell := range cells[side] {
				if !math.IsNaN(cell.Value) {
					room = append(room, snap(cell.Value))
				} else if !math.IsNaN(fill[side]) {
					room = append(room, fill[side])
				}
			}
			values[side] = room[start:len(room):len(room)]
		}
		if len(values[0]) > 0 && len(values[1]) > 0 {
			strata, places = append(strata, stats.Stratum{A: values[0], B: values[1]}), append(places, int(cells[0][0].Case))
		}
	}
	return strata, places
}

// credited is the strata as the metric itself counts them.
func (s *series) credited() (strata []stats.Stratum, places []int) {
	fill := s.Credit(metric.Cell{Value: math.NaN()})
	return s.strata([2]float64{fill, fill})
}

// scale turns a sum over cases into the metric.
func (s *series) scale(cases int) float64 {
	if s.Summed {
		return 1
	}
	return 1 / float64(cases)
}

func (s *series) values() (a, b float64) {
	strata, _ := s.credited()
	return s.valuesOf(strata)
}

func (s *series) valuesOf(strata []stats.Stratum) (a, b float64) {
	if len(strata) == 0 || s.Strict && s.sides[0].Unmeasured()+s.sides[1].Unmeasured() > 0 {
		return s.sides[0].Value(), s.sides[1].Value()
	}
	for _, stratum := range strata {
		a, b = a+stats.Mean(stratum.A), b+stats.Mean(stratum.B)
	}
	return snap(a * s.scale(len(strata))), snap(b * s.scale(len(strata)))
}

func (s *series) measure() *Metric {
	strata, _ := s.credited()
	blind := [2]int{s.sides[0].Unmeasured(), s.sides[1].Unmeasured()}
	m := &Metric{Name: s.Name, Check: s.Check, Share: s.Share, Cases: len(strata), Unmeasured: blind[0] + blind[1]}
	m.fraction = s.sides[0].Possible()[1] == 1 && s.sides[1].Possible()[1] == 1
	m.setValues(s.valuesOf(strata))
	if len(strata) == 0 || m.Difference == nil || blind[0] == len(s.sides[0].Cells) || blind[1] == len(s.sides[1].Cells) {
		return m
	}
	scale, differences := s.scale(len(strata)), make([]float64, len(strata))
	for i, stratum := range strata {
		differences[i] = stratum.Difference()
	}
	if across := stats.TInterval(differences); across != nil {
		m.AcrossCases = m.possible(new(across.Scale(scale * float64(len(strata)))))
	}
	m.TotalsA, m.TotalsB = s.totals(0), s.totals(1)
	varying := stats.Varying(strata)
	m.varies, m.noise = len(varying) > 0, scale*math.Sqrt(stats.NullVariance(varying))
	m.outlook = outlookOf(strata, varying)
	m.tails = new(stats.Permutation(varying))
	m.extremes = [2]stats.Tails{*m.tails, *m.tails}
	if m.Unmeasured > 0 {
		low, high := s.bounds()
		for i, fill := range [][2]float64{{high, low}, {low, high}} {
			filled, _ := s.strata(fill)
			m.extremes[i] = stats.Permutation(filled)
		}
	}
	return m
}

// bounds are the values that an unmeasured sample is taken to lie between.
func (s *series) bounds() (low, high float64) {
	if s.Share {
		return 0, 1
	}
	low, high = math.Inf(1), math.Inf(-1)
	if s.Summed {
		low, high = 0, 1
	}
	for _, side := range s.sides {
		for _, cell := range side.Cells {
			if !math.IsNaN(cell.Value) {
				low, high = min(low, snap(cell.Value)), max(high, snap(cell.Value))
			}
		}
	}
	return low, high
}

// totals is the metric in each repeat of the suite: over every case's first sample, its second, and so on.
func (s *series) totals(side int) []float64 {
	sums, counts := make([]float64, s.repeats[side]), make([]int, s.repeats[side])
	for cells := range s.shared {
		for _, cell := range cells[side] {
			if value := s.Credit(cell); int(cell.Repeat) < len(sums) && !math.IsNaN(value) {
				sums[cell.Repeat] += value
				counts[cell.Repeat]++
			}
		}
	}
	var totals []float64
	for repeat, sum := range sums {
		if counts[repeat] > 0 {
			totals = append(totals, snap(sum*s.scale(counts[repeat])))
		}
	}
	return totals
}
