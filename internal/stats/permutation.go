package stats

import (
	"math"
	"slices"
)

// Stratum is one case's values on each side. Both sides need at least one.
type Stratum struct{ A, B []float64 }

// Difference is B's mean less A's.
func (s Stratum) Difference() float64 { return Mean(s.B) - Mean(s.A) }

func (s Stratum) size() int { return len(s.A) + len(s.B) }

func (s Stratum) pooled(room []float64) []float64 { return append(append(room[:0], s.A...), s.B...) }

func (s Stratum) varies() bool {
	differs := func(value float64) bool { return value != s.A[0] }
	return slices.ContainsFunc(s.A, differs) || slices.ContainsFunc(s.B, differs)
}

// weight is how far Difference moves when B's sum rises by one at A's expense.
func (s Stratum) weight() float64 { return 1/float64(len(s.A)) + 1/float64(len(s.B)) }

// Varying keeps the strata whose values are not all the same. The others say nothing about a change.
func Varying(strata []Stratum) []Stratum {
	count := 0
	for _, stratum := range strata {
		if stratum.varies() {
			count++
		}
	}
	if count == len(strata) {
		return strata
	}
	varying := make([]Stratum, 0, count)
	for _, stratum := range strata {
		if stratum.varies() {
			varying = append(varying, stratum)
		}
	}
	return varying
}

// NullVariance is that of the sum of the strata's differences, over every way to deal the values between the sides.
func NullVariance(strata []Stratum) float64 {
	total, room := 0.0, make([]float64, 0, 32)
	for _, stratum := range strata {
		total += Variance(stratum.pooled(room)) * stratum.weight()
	}
	return total
}

// smallestP is the floor of every p-value: tails beyond it are not worth computing.
const smallestP = 1e-30

// Permutation tests the sum of the strata's differences against every way to swap values within a stratum. Upper is
// small when B is higher.
//
// It is exact for pass/fail and small counts, and for any values when the arrangements are few enough to list.
// Otherwise it draws seeded arrangements.
func Permutation(strata []Stratum) Tails {
	varying := Varying(strata)
	observed, variance := 0.0, NullVariance(varying)
	for _, stratum := range varying {
		observed += stratum.Difference()
	}
	if variance == 0 {
		return Tails{1, 1}
	}
	tails, exact := latticeTails(varying, math.Sqrt(variance))
	if !exact && LogArrangements(varying) <= math.Log(mostListed) {
		tails = listedTails(varying, observed, math.Sqrt(variance))
	} else if !exact {
		tails = drawnTails(varying, observed, variance)
	}
	return Tails{Lower: min(1, max(smallestP, tails.Lower)), Upper: min(1, max(smallestP, tails.Upper))}
}

// LogArrangements is the logarithm of the number of ways to deal the strata. No one-sided p can be under one in that many.
func LogArrangements(strata []Stratum) float64 {
	total := 0.0
	for _, stratum := range strata {
		total += logChoose(stratum.size(), len(stratum.B))
	}
	return total
}

const (
	mostListed = 100_000
	tieWidth   = 1e-9 // in standard deviations: closer sums differ only by rounding
)

func listedTails(strata []Stratum, observed, deviation float64) Tails {
	sums := []float64{0}
	for _, stratum := range strata {
		var next []float64
		values := stratum.centred()
		subsetSums(values, len(stratum.B), 0, func(own float64) {
			for _, sum := range sums {
				next = append(next, sum+own)
			}
		})
		sums = next
	}
	var tails Tails
	for _, sum := range sums {
		tails.count(sum, observed, deviation*tieWidth)
	}
	return Tails{Lower: tails.Lower / float64(len(sums)), Upper: tails.Upper / float64(len(sums))}
}

// centred scales the values so that those dealt to B add up to the stratum's difference.
func (s Stratum) centred() []float64 {
	values := s.pooled(nil)
	mean := Mean(values)
	for i := range values {
		values[i] = (values[i] - mean) * s.weight()
	}
	return values
}

func subsetSums(values []float64, size int, sum float64, visit func(float64)) {
	if size == 0 {
		visit(sum)
		return
	}
	for i := 0; i+size <= len(values); i++ {
		subsetSums(values[i+1:], size-1, sum+values[i], visit)
	}
}

func (t *Tails) count(drawn, observed, tie float64) {
	if drawn <= observed+tie {
		t.Lower++
	}
	if drawn >= observed-tie {
		t.Upper++
	}
}

// TailsAmong places an observed value among seeded draws. It counts as one of them, which keeps the test valid.
func TailsAmong(draws []float64, observed float64) Tails {
	tails, tie := Tails{1, 1}, math.Sqrt(Variance(draws))*tieWidth+math.Abs(observed)*1e-12
	for _, drawn := range draws {
		tails.count(drawn, observed, tie)
	}
	return Tails{Lower: tails.Lower / float64(len(draws)+1), Upper: tails.Upper / float64(len(draws)+1)}
}

// drawnTails deals only the strata that are large enough to bend the distribution, such as one with an outlier. The
// sum of the many others is normal, with a variance that is known exactly.
func drawnTails(strata []Stratum, observed, variance float64) Tails {
	const fewStrata, largeShare = 100, 0.01
	var large []Stratum
	rest := 0.0
	for i, stratum := range strata {
		if own := NullVariance(strata[i : i+1]); len(strata) <= fewStrata || own > largeShare*variance {
			large = append(large, stratum)
		} else {
			rest += own
		}
	}
	draws := dealSums(large)
	if rest == 0 {
		return TailsAmong(draws, observed)
	}
	var tails Tails
	for _, drawn := range draws {
		own := NormalTails((observed - drawn) / math.Sqrt(rest))
		tails.Lower, tails.Upper = tails.Lower+own.Lower, tails.Upper+own.Upper
	}
	return Tails{Lower: tails.Lower / float64(len(draws)), Upper: tails.Upper / float64(len(draws))}
}

func dealSums(strata []Stratum) []float64 {
	const swapBudget, fewestDraws, mostDraws = 2_000_000, 1999, 19_999
	swaps := 0
	for _, stratum := range strata {
		swaps += len(stratum.B)
	}
	if swaps == 0 {
		return []float64{0}
	}
	sums, random := make([]float64, min(mostDraws, max(fewestDraws, swapBudget/swaps))), NewRand(1)
	for _, stratum := range strata {
		values := stratum.centred()
		slices.Sort(values) // so that the order of samples cannot change the answer
		for draw := range sums {
			for i := range stratum.B {
				j := i + random.IntN(len(values)-i)
				values[i], values[j] = values[j], values[i]
				sums[draw] += values[i]
			}
		}
	}
	return sums
}
