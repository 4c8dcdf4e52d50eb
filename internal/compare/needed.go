package compare

import (
	"math"
	"math/bits"
	"sort"

	"holdfast/internal/stats"
)

const (
	mostSamplesNeeded = 1000
	wantedPower       = 0.8
)

// outlook is what a metric's values say of the results that these samples, or more, could give.
type outlook struct {
	least, leastOfVarying stats.Tails // the smallest p that all the cases allow, and those whose samples are not all alike

	moving, have                int     // the cases that vary, and the fewest samples that any has on a side
	difference, within, between float64 // summed over those cases
}

func outlookOf(strata, varying []stats.Stratum) outlook {
	least := func(strata []stats.Stratum) stats.Tails {
		p := math.Exp(-stats.LogArrangements(strata))
		return stats.Tails{Lower: p, Upper: p}
	}
	o := outlook{least: least(strata), leastOfVarying: least(varying), moving: len(varying), have: math.MaxInt}
	for _, stratum := range varying {
		own := stratum.Difference()
		o.difference, o.between = o.difference+own, o.between+own*own/4
		o.within += (plugInVariance(stratum.A) + plugInVariance(stratum.B)) / 2
		o.have = min(o.have, len(stratum.A), len(stratum.B))
	}
	return o
}

// samplesNeeded projects how many samples of each case, on each side, would settle a direction four times in five if
// every case kept the rates seen so far. It is nil when that is over mostSamplesNeeded.
func (o outlook) samplesNeeded(rule Rule) *int {
	if o.moving == 0 || o.have >= mostSamplesNeeded {
		return nil
	}
	tail := rule.tail()
	settles := func(samples int) bool {
		n := float64(samples)
		ifUnchanged, ifReal := math.Sqrt((o.within+o.between)*4/(2*n-1)), math.Sqrt(o.within*2/n)
		return reaches(o.moving, samples, tail) &&
			math.Abs(o.difference) >= stats.NormalQuantile(1-tail)*ifUnchanged+stats.NormalQuantile(wantedPower)*ifReal
	}
	needed := o.have + 1 + sort.Search(mostSamplesNeeded-o.have, func(more int) bool { return settles(o.have + 1 + more) })
	if needed > mostSamplesNeeded {
		return nil
	}
	return &needed
}

func plugInVariance(values []float64) float64 {
	return stats.Variance(values) * float64(len(values)-1) / float64(len(values))
}

// tail is the one-sided p that the rule asks for.
func (r Rule) tail() float64 {
	if r.OneSided {
		return r.level()
	}
	return r.level() / 2
}

// SamplesToReach is the fewest samples a side at which any result at all, from at least one case, could meet the rule.
func SamplesToReach(cases int, rule Rule) int {
	samples := 1
	for !reaches(max(1, cases), samples, rule.tail()) {
		samples++
	}
	return samples
}

// reaches reports whether any result at all, from this many cases and samples a side, has a one-sided p within tail.
func reaches(cases, samples int, tail float64) bool {
	return stats.AtMost(math.Pow(stats.Hypergeometric(samples, samples, samples, 2*samples), float64(cases)), tail)
}

// Sampling until a comparison settles looks at the data again and again. It looks at most once for each doubling of the
// samples, and each doubling has an equal part of the error rate, so the verdict holds whenever and however often it stops.
const (
	doublings = 8
	// LookLevel is the level of each look.
	LookLevel = stats.Alpha / doublings
	// MostSamples is the last look, in samples a case.
	MostSamples = 1 << (doublings - 1)
)

// NextLook is the number of samples a case at which to look next.
func NextLook(samples int) int { return 1 << bits.Len(uint(samples)) }
