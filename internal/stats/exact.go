package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Tails is the chance, if nothing changed, of a result at most (Lower) or at least (Upper) the one observed.
type Tails struct{ Lower, Upper float64 }

// TwoSided doubles the smaller tail.
func (t Tails) TwoSided() float64 { return min(1, 2*min(t.Lower, t.Upper)) }

// BinomialTail is the chance of at least k successes in n trials that each succeed with chance p.
func BinomialTail(k, n int, p float64) float64 {
	switch {
	case k <= 0:
		return 1
	case k > n:
		return 0
	}
	return mathext.RegIncBeta(float64(k), float64(n-k+1), p)
}

// SignTest asks whether wins and losses are equally likely. Upper is small when wins dominate.
func SignTest(wins, losses int) Tails {
	return Tails{Lower: BinomialTail(losses, wins+losses, 0.5), Upper: BinomialTail(wins, wins+losses, 0.5)}
}

// Fisher is the exact test of two shares. Lower is small when B's share is the lower one.
func Fisher(successesA, trialsA, successesB, trialsB int) Tails {
	successes, trials := successesA+successesB, trialsA+trialsB
	var tails Tails
	for k := max(0, successes-trialsA); k <= min(successes, trialsB); k++ {
		chance := Hypergeometric(k, trialsB, successes, trials)
		if k <= successesB {
			tails.Lower += chance
		}
		if k >= successesB {
			tails.Upper += chance
		}
	}
	return Tails{Lower: min(1, tails.Lower), Upper: min(1, tails.Upper)}
}

// Hypergeometric is the chance of k successes among draws taken, without replacement, from a population.
func Hypergeometric(k, draws, successes, population int) float64 {
	if k < 0 || k > successes || k > draws || draws-k > population-successes {
		return 0
	}
	return math.Exp(logChoose(successes, k) + logChoose(population-successes, draws-k) - logChoose(population, draws))
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1))
	return value
}
