package gate

import (
	"math/rand/v2"
	"testing"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// liveWorld is a simulated suite: 70% of its cases pass 99% of the time, 20% pass 70 to 95%, and 10% under 60%.
type liveWorld struct {
	cases, baselineSamples, firstDraws, trials int
}

type rateChange func(index int, rate float64) float64

func unchanged(_ int, rate float64) float64 { return rate }

func dropEverywhere(by float64) rateChange {
	return func(_ int, rate float64) float64 { return max(0, rate-by) }
}

func firstCaseFallsTo(to float64) rateChange {
	return func(index int, rate float64) float64 {
		if index == 0 {
			return to
		}
		return rate
	}
}

func (w liveWorld) rate(index int, random *rand.Rand) float64 {
	switch {
	case index*10 < w.cases*7:
		return 0.99
	case index*10 < w.cases*9:
		return 0.70 + 0.25*random.Float64()
	}
	return 0.6 * random.Float64()
}

func drawInto(tally *metric.Tally, samples int, rate float64, random *rand.Rand) {
	for range samples {
		if random.Float64() < rate {
			tally.Add(record.Pass)
		} else {
			tally.Add(record.Fail)
		}
	}
}

// simulate returns the share of releases blocked, and the live samples drawn for each case.
func (w liveWorld) simulate(change rateChange) (blocked, samples float64) {
	random, rule := stats.NewRand(7), LiveRule{Cases: w.cases, FirstDraws: w.firstDraws}
	for range w.trials {
		blocks, first := false, make([]LiveCase, w.cases)
		for i := range first {
			var c LiveCase
			rate := w.rate(i, random)
			drawInto(&c.Baseline, w.baselineSamples, rate, random)
			decision := rule.Decide(c)
			for decision.Outcome == LiveDraw {
				isFirst := c.Draws.Total() == 0
				if drawInto(&c.Draws, decision.More, change(i, rate), random); isFirst {
					first[i] = c
				}
				decision = rule.Decide(c)
			}
			blocks, samples = blocks || decision.Outcome == LiveBlock, samples+float64(c.Draws.Total())
		}
		if blocks || PooledDecline(first).Blocks {
			blocked++
		}
	}
	return blocked / float64(w.trials), samples / float64(w.trials*w.cases)
}

func TestLiveErrorRates(t *testing.T) {
	world := liveWorld{cases: 40, baselineSamples: 5, firstDraws: 1, trials: 10_000}
	falseAlarms, samples := world.simulate(unchanged)
	world.trials = 4000
	broken, _ := world.simulate(firstCaseFallsTo(0))
	wide, _ := world.simulate(dropEverywhere(0.25))
	half, _ := world.simulate(firstCaseFallsTo(0.5))
	t.Logf("blocked: unchanged %.4f (%.3f samples a case), one case broken %.4f, 25 points everywhere %.4f, one case at half %.4f",
		falseAlarms, samples, broken, wide, half)
	if falseAlarms > 0.02 || samples > 1.25 || broken < 0.99 || wide < 0.90 {
		t.Error("wanted at most 0.02 (1.25), at least 0.99 and at least 0.90")
	}
}

func TestMoreSamplesCatchACaseThatFallsToHalf(t *testing.T) {
	caught := 0.0
	for _, bought := range [][2]int{{5, 1}, {10, 1}, {10, 3}, {20, 5}} {
		world := liveWorld{cases: 40, baselineSamples: bought[0], firstDraws: bought[1], trials: 2000}
		falseAlarms, samples := world.simulate(unchanged)
		half, _ := world.simulate(firstCaseFallsTo(0.5))
		t.Logf("baseline %d, first draws %d: unchanged %.4f (%.2f samples a case), one case at half %.4f", bought[0], bought[1], falseAlarms, samples, half)
		if half <= caught || falseAlarms > 0.02 {
			t.Errorf("wanted more than %.4f caught, and at most 0.02 false alarms", caught)
		}
		caught = half
	}
}

func TestMoreFirstDrawsCatchAThinnerDecline(t *testing.T) {
	caught := 0.0
	for _, draws := range []int{1, 3} {
		world := liveWorld{cases: 40, baselineSamples: 5, firstDraws: draws, trials: 1000}
		thin, _ := world.simulate(dropEverywhere(0.1))
		if t.Logf("first draws %d: 10 points everywhere %.3f", draws, thin); thin < caught+0.2 {
			t.Errorf("wanted well over %.3f", caught)
		}
		caught = thin
	}
}

func TestALargeSuiteRaisesNoMoreFalseAlarms(t *testing.T) {
	world := liveWorld{cases: 1000, baselineSamples: 5, firstDraws: 1, trials: 400}
	falseAlarms, samples := world.simulate(unchanged)
	world.trials = 50
	broken, _ := world.simulate(firstCaseFallsTo(0))
	t.Logf("blocked: unchanged %.4f (%.3f samples a case), one case broken %.4f", falseAlarms, samples, broken)
	if falseAlarms > 0.03 || broken < 0.98 {
		t.Error("wanted at most 0.03 and at least 0.98")
	}
}
