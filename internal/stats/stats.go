// Package stats holds the intervals and tests behind every verdict. It is pure, and the same input always gives the
// same answer.
package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Alpha is the false-alarm rate of a comparison. Every interval covers 1-Alpha.
const Alpha = 0.05

// AtMost reports whether p ≤ level. Exact tests land on round levels such as 1/20, so rounding error must not decide.
func AtMost(p, level float64) bool { return p <= level*(1+1e-9) }

// NewRand returns a generator whose sequence is the same on every machine.
func NewRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15)) }

// Mean is NaN for no values.
func Mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// Variance is the unbiased sample variance, and 0 for fewer than two values.
func Variance(values []float64) float64 {
	if len(values) < 2 {
		return 0
	}
	mean, squares := Mean(values), 0.0
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return squares / float64(len(values)-1)
}

// Quantile interpolates between the values of a sorted list, as NumPy does. It is NaN for no values.
func Quantile(sorted []float64, q float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	whole, part := math.Modf(q * float64(len(sorted)-1))
	below := int(whole)
	if part == 0 {
		return sorted[below]
	}
	return sorted[below] + part*(sorted[below+1]-sorted[below])
}

// Known returns nil for NaN and infinities, which is how results say "unknown".
func Known(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

// Holm adjusts p-values so that the chance of any false alarm among them is at most the level that they are held to.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	adjusted, highest := make([]float64, len(ps)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, ps[i]*float64(len(ps)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}
