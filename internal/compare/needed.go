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

// samplesNeeded projects how many samples of each case, on each side, would settle a direction four times in five if
// every case kept the rates seen so far. It is nil when that is over mostSamplesNeeded.
func samplesNeeded(strata []stats.Stratum, rule Rule) *int {
	var difference, within, between float64
	moving, have := 0, math.MaxInt
	for _, stratum := range stats.Varying(strata) {
		own := stratum.Difference()
		difference, between = difference+own, between+own*own/4
		within += (plugInVariance(stratum.A) + plugInVariance(stratum.B)) / 2
		moving, have = moving+1, min(have, len(stratum.A), len(stratum.B))
	}
	if moving == 0 || have >= mostSamplesNeeded {
		return nil
	}
	tail := rule.tail()
	settles := func(samples int) bool {
		n := float64(samples)
		ifUnchanged, ifReal := math.Sqrt((within+between)*4/(2*n-1)), math.Sqrt(within*2/n)
		return reaches(moving, samples, tail) &&
			math.Abs(difference) >= stats.NormalQuantile(1-tail)*ifUnchanged+stats.NormalQuantile(wantedPower)*ifReal
	}
	needed := have + 1 + sort.Search(mostSamplesNeeded-have, func(more int) bool { return settles(have + 1 + more) })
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
