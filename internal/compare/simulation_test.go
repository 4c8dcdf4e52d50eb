package compare

import (
	"math/rand/v2"
	"testing"

	"holdfast/internal/stats"
)

// noisyRates is a suite in which every case is flaky, where a test has most room to be wrong.
func noisyRates(cases int, lift float64) []float64 {
	rates := make([]float64, cases)
	for i := range rates {
		rates[i] = 0.2 + 0.5*float64(i)/float64(cases) + lift
	}
	return rates
}

func shareOf(trials int, happens func(*rand.Rand) bool) float64 {
	random, count := stats.NewRand(5), 0
	for range trials {
		if happens(random) {
			count++
		}
	}
	return float64(count) / float64(trials)
}

func simulated(samples int, lift float64, rule Rule, random *rand.Rand) *Metric {
	const cases = 40
	return passRate(drawnWords(noisyRates(cases, 0), samples, random), drawnWords(noisyRates(cases, lift), samples, random), rule)
}

func TestSimulatedFalseAlarms(t *testing.T) {
	plain := shareOf(4000, func(random *rand.Rand) bool { return simulated(3, 0, Rule{}, random).Verdict != WithinNoise })
	planned := shareOf(4000, func(random *rand.Rand) bool {
		return simulated(3, 0, Rule{OneSided: true}, random).Verdict == Improved
	})
	t.Logf("an unchanged system is called changed %.4f of the time, and improved under a plan %.4f", plain, planned)
	if plain > stats.Alpha || planned > stats.Alpha {
		t.Error("wanted at most 0.05")
	}
}

func TestSimulatedPower(t *testing.T) {
	for _, lift := range []float64{0.1, 0.2} {
		last := 0.0
		for _, samples := range []int{1, 3, 5, 10} {
			found := shareOf(500, func(random *rand.Rand) bool { return simulated(samples, lift, Rule{}, random).Verdict == Improved })
			if t.Logf("a gain of %v with %d samples is found %.3f of the time", lift, samples, found); found <= last {
				t.Errorf("fewer samples found it %.3f of the time", last)
			}
			last = found
		}
	}
}

func TestSimulatedCoverageOnTheseCases(t *testing.T) {
	const lift = 0.15
	covered := shareOf(2000, func(random *rand.Rand) bool {
		return simulated(3, lift, Rule{}, random).OnTheseCases.Contains(lift)
	})
	if t.Logf("the interval holds the true gain %.4f of the time", covered); covered < 0.94 {
		t.Error("wanted 0.95")
	}
}

// The projection is for the rates that were seen, so it is tried on exactly those.
func TestSimulatedSamplesNeededSettleFourTimesInFive(t *testing.T) {
	a, b := []string{"+--", "++-", "+--", "+++"}, []string{"++-", "++-", "++-", "+++"}
	needed := *passRate(a, b, Rule{}).SamplesNeeded
	settled := shareOf(1000, func(random *rand.Rand) bool {
		before := drawnWords([]float64{1. / 3, 2. / 3, 1. / 3, 1}, needed, random)
		return passRate(before, drawnWords([]float64{2. / 3, 2. / 3, 2. / 3, 1}, needed, random), Rule{}).Verdict == Improved
	})
	if t.Logf("%d samples settle it %.3f of the time", needed, settled); settled < 0.72 || settled > 0.9 {
		t.Error("wanted about 0.8")
	}
}

// looksAgain draws both sides from 3 samples a case up to 32, and reports whether any look was beyond noise.
func looksAgain(lift float64, rule Rule, next func(int) int, random *rand.Rand) bool {
	const cases, most = 12, 32
	a, b := drawnWords(noisyRates(cases, 0), most, random), drawnWords(noisyRates(cases, lift), most, random)
	firstA, firstB := make([]string, cases), make([]string, cases)
	for samples := 3; samples <= most; samples = next(samples) {
		for i := range cases {
			firstA[i], firstB[i] = a[i][:samples], b[i][:samples]
		}
		if passRate(firstA, firstB, rule).Verdict != WithinNoise {
			return true
		}
	}
	return false
}

func TestSimulatedRepeatedLooks(t *testing.T) {
	settling := Rule{Level: LookLevel}
	alarms := shareOf(1000, func(random *rand.Rand) bool { return looksAgain(0, settling, NextLook, random) })
	found := shareOf(300, func(random *rand.Rand) bool { return looksAgain(0.15, settling, NextLook, random) })
	naive := shareOf(300, func(random *rand.Rand) bool { return looksAgain(0, Rule{}, func(n int) int { return n + 1 }, random) })
	t.Logf("false alarms: %.3f, against %.3f for a plain test after every repeat; a gain of 0.15 is found %.3f of the time", alarms, naive, found)
	if alarms > stats.Alpha || naive <= stats.Alpha || found < 0.9 {
		t.Error("wanted at most 0.05, more than 0.05, and at least 0.9")
	}
}
