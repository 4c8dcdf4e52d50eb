package gate

import (
	"fmt"
	"math"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// LiveRule tells a case that broke from one that fails now and then, with as few live samples as it can.
type LiveRule struct {
	Cases      int // in the suite: more cases are more chances of a false alarm
	FirstDraws int // samples that every case gets; 0 means 1
}

// LiveCase is what is known of one case so far.
type LiveCase struct {
	Baseline metric.Tally // empty for a new case
	Draws    metric.Tally // every live sample, the first ones included
	Critical bool
	Partly   bool  // it mostly failed already, so a pass is a sample that kept the checks that had always passed
	Cause    Cause // of a failure, were there one
}

// LiveOutcome is what to do about a case.
type LiveOutcome string

// The outcomes. All but LiveDraw are final.
const (
	LiveDraw       LiveOutcome = "draw"       // draw More samples, then ask again
	LiveHeld       LiveOutcome = "held"       // every draw passed
	LiveBlock      LiveOutcome = "block"      // a regression
	LiveFlaky      LiveOutcome = "flaky"      // it failed, but not beyond its own noise
	LiveFailing    LiveOutcome = "failing"    // it failed, but the baseline passed at most half the time, or lacks it
	LiveUnmeasured LiveOutcome = "unmeasured" // too few draws could be graded
)

// LiveDecision is the rule's answer for one case.
type LiveDecision struct {
	Outcome LiveOutcome
	More    int    // for LiveDraw: no answer is possible sooner, so they can all be drawn at once
	Reason  string // one line of evidence, for a case that did not hold
	Advice  string // set when the baseline is too thin for a test
}

const (
	caseLevel      = 0.005 // of each case's Fisher test, in a suite of up to usualSuite cases
	pooledLevel    = 0.01
	usualSuite     = 40
	usualDraws     = 15
	usualBaseline  = 5
	thinBaseline   = 3 // with fewer samples, no test can reach caseLevel soon
	thinDraws      = 5
	mostUnmeasured = 3
)

// Decide says what to do about a case, given its draws so far.
func (r LiveRule) Decide(c LiveCase) LiveDecision {
	decision := r.decide(c)
	if decision.Outcome == LiveDraw || decision.Outcome == LiveHeld {
		return decision
	}
	passed := "passed"
	if c.Partly {
		passed = "kept its passing checks in"
	}
	decision.Reason = fmt.Sprintf("%s %d of %s", passed, c.Draws.Pass, record.Count(c.Draws.Total(), "live sample"))
	if c.Draws.Unmeasured > 0 {
		decision.Reason += fmt.Sprintf(" (%d unmeasured)", c.Draws.Unmeasured)
	}
	if recorded := measured(c.Baseline); recorded > 0 {
		decision.Reason += fmt.Sprintf(", and %d of %d in the baseline", c.Baseline.Pass, recorded)
		if recorded < thinBaseline && !c.Critical && (decision.Outcome == LiveBlock || decision.Outcome == LiveFlaky) {
			decision.Advice = "the baseline has too few samples to tell a break from noise well: holdfast run --samples 5, then holdfast accept"
		}
	}
	return decision
}

func measured(t metric.Tally) int { return t.Pass + t.Fail }

func (r LiveRule) decide(c LiveCase) LiveDecision {
	switch {
	case c.Critical && c.Draws.Fail > 0:
		return LiveDecision{Outcome: LiveBlock}
	case c.Draws.Total() < r.firstDraws():
		return LiveDecision{Outcome: LiveDraw, More: r.firstDraws() - c.Draws.Total()}
	case c.Draws.Fail == 0 && c.Draws.Unmeasured > 0:
		return LiveDecision{Outcome: LiveUnmeasured}
	case c.Draws.Fail == 0:
		return LiveDecision{Outcome: LiveHeld}
	case c.Baseline.Pass <= c.Baseline.Fail:
		return LiveDecision{Outcome: LiveFailing}
	}
	passes, failures, limit := c.Draws.Pass, c.Draws.Fail, r.mostDraws(c.Baseline)
	// A failure only ever strengthens the case for blocking, so the strongest case left is that every other draw fails.
	cleared := func(passes int) bool { return passes+failures > limit || !r.blocks(c.Baseline, passes, limit-passes) }
	switch {
	case r.blocks(c.Baseline, passes, failures):
		return LiveDecision{Outcome: LiveBlock}
	case cleared(passes):
		return LiveDecision{Outcome: LiveFlaky}
	case c.Draws.Unmeasured >= mostUnmeasured:
		return LiveDecision{Outcome: LiveUnmeasured}
	}
	more := 1
	for !r.blocks(c.Baseline, passes, failures+more) && !cleared(passes+more) {
		more++
	}
	return LiveDecision{Outcome: LiveDraw, More: more}
}

func (r LiveRule) firstDraws() int { return max(1, r.FirstDraws) }

func (r LiveRule) growth() float64 { return max(1, float64(r.Cases)/usualSuite) }

// mostDraws grows with the fourth root of the suite, because the chance that a poor case passed 3 of 5 baseline samples
// by luck and then fails n in a row falls with the fourth power of n.
func (r LiveRule) mostDraws(baseline metric.Tally) int {
	if measured(baseline) < thinBaseline {
		return max(thinDraws, r.firstDraws())
	}
	return int(usualDraws*math.Pow(r.growth(), 0.25)) + 4*(r.firstDraws()-1)
}

func (r LiveRule) blocks(baseline metric.Tally, passes, failures int) bool {
	if passes == 0 && failures >= r.mostDraws(baseline) {
		return true
	}
	p := stats.Fisher(baseline.Pass, measured(baseline), passes, passes+failures).Lower
	return stats.AtMost(p, r.level(baseline))
}

// level tightens for a deep baseline too. A shallow one leaves the test so few outcomes that it spends little of its
// level; a deep one spends all of it, at every look.
func (r LiveRule) level(baseline metric.Tally) float64 {
	depth := max(1, float64(measured(baseline))/usualBaseline)
	return caseLevel / r.growth() / math.Pow(depth, 1.25)
}

// Decline is the test of all cases together, which catches a drop too thin to show in any one of them.
type Decline struct {
	Cases    int     `json:"cases"`
	Baseline float64 `json:"baseline"` // pass rates over those cases
	Now      float64 `json:"now"`
	P        float64 `json:"p"`
	Blocks   bool    `json:"blocks"`
	Cause    Cause   `json:"cause,omitzero"` // when it blocks: that of most of the cases that fell
}

// String is the decline on one line.
func (d *Decline) String() string {
	return fmt.Sprintf("%s together pass less often: %.1f of them live, %.1f in the baseline (p = %.2g)  [cause: %s]",
		record.Count(d.Cases, "case"), d.Now*float64(d.Cases), d.Baseline*float64(d.Cases), d.P, d.Cause)
}

// PooledDecline tests the cases' first draws against their baselines. Draws must hold no redraws, which were chosen by
// a failure. It is nil when no case has a measured sample on both sides.
func PooledDecline(cases []LiveCase) *Decline {
	var decline Decline
	var strata []stats.Stratum
	var commonest Cause
	fell := map[Cause]int{}
	for _, c := range cases {
		if measured(c.Baseline) > 0 && measured(c.Draws) > 0 {
			stratum := stats.Stratum{A: onesAndZeros(c.Baseline), B: onesAndZeros(c.Draws)}
			if strata = append(strata, stratum); stratum.Difference() < 0 {
				if fell[c.Cause]++; fell[c.Cause] > fell[commonest] {
					commonest = c.Cause
				}
			}
			decline.Baseline, decline.Now = decline.Baseline+stats.Mean(stratum.A), decline.Now+stats.Mean(stratum.B)
		}
	}
	if decline.Cases = len(strata); decline.Cases == 0 {
		return nil
	}
	decline.Baseline, decline.Now = decline.Baseline/float64(decline.Cases), decline.Now/float64(decline.Cases)
	decline.P = stats.Permutation(strata).Lower
	if decline.Blocks = stats.AtMost(decline.P, pooledLevel); decline.Blocks {
		decline.Cause = commonest
	}
	return &decline
}

func onesAndZeros(t metric.Tally) []float64 {
	values := make([]float64, measured(t))
	for i := range t.Pass {
		values[i] = 1
	}
	return values
}
