package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Interval is a low and a high bound.
type Interval [2]float64

// Contains reports whether value lies within the bounds.
func (i Interval) Contains(value float64) bool { return i[0] <= value && value <= i[1] }

// Scale multiplies both bounds by a positive factor.
func (i Interval) Scale(factor float64) Interval { return Interval{i[0] * factor, i[1] * factor} }

// Within cuts the interval to the values that are possible. A nil interval stays nil.
func (i *Interval) Within(possible Interval) *Interval {
	if i == nil {
		return nil
	}
	cut := func(value float64) float64 { return min(max(value, possible[0]), possible[1]) }
	return &Interval{cut(i[0]), cut(i[1])}
}

// NormalTails is the chance that a standard normal value is at most z, and at least z.
func NormalTails(z float64) Tails {
	return Tails{Lower: max(smallestP, math.Erfc(-z/math.Sqrt2)/2), Upper: max(smallestP, math.Erfc(z/math.Sqrt2)/2)}
}

// NormalQuantile is the z that a standard normal value stays under with chance p.
func NormalQuantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }

// Wilson is the 95% interval of a share. With no trials it is 0 to 1.
func Wilson(successes, trials int) Interval {
	if trials == 0 {
		return Interval{0, 1}
	}
	return WilsonShare(float64(successes)/float64(trials), float64(trials))
}

// WilsonShare is Wilson for a share and an effective number of trials, which need not be whole.
func WilsonShare(share, trials float64) Interval {
	z := NormalQuantile(1 - Alpha/2)
	pull := z * z / trials
	centre := (share + pull/2) / (1 + pull)
	half := z * math.Sqrt(share*(1-share)/trials+pull/(4*trials)) / (1 + pull)
	return Interval{max(0, min(share, centre-half)), min(1, max(share, centre+half))}
}

// TCritical is the half-width of Student's 95% interval, in standard errors.
func TCritical(degrees float64) float64 {
	x := mathext.InvRegIncBeta(degrees/2, 0.5, Alpha)
	return math.Sqrt(degrees * (1 - x) / x)
}

// StandardError is that of the mean of independent values.
func StandardError(values []float64) float64 {
	return math.Sqrt(Variance(values) / float64(len(values)))
}

// TInterval is Student's 95% interval for the mean, or nil for fewer than two values.
func TInterval(values []float64) *Interval {
	if len(values) < 2 {
		return nil
	}
	mean, half := Mean(values), TCritical(float64(len(values)-1))*StandardError(values)
	return &Interval{mean - half, mean + half}
}
