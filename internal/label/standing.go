package label

import (
	"fmt"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Threshold is what a judge must measure up to.
type Threshold struct {
	MinPrecision spec.Share `json:"min_precision" doc:"A judge stops deciding when people confirm less than this share of its failures. Default: 70%."`
	MinLabels    int        `json:"min_labels" doc:"How many of its failures must be labelled before that applies. Default: 20."`
}

// DefaultThreshold applies unless the suite gives another.
var DefaultThreshold = Threshold{MinPrecision: 0.7, MinLabels: 20}

// Standing is how far a judge has earned trust.
type Standing string

// The standings.
const (
	NeverMeasured Standing = "never-measured"
	TooFewLabels  Standing = "too-few-labels"
	Trusted       Standing = "trusted"
	Demoted       Standing = "demoted"
)

// Tally counts how a judge's verdicts fared with people.
type Tally struct {
	Labels    int `json:"n"`
	Failures  int `json:"failures"`  // of the judge's, that were labelled
	Confirmed int `json:"confirmed"` // of those
}

// Add counts one item, unless people are evenly split on it.
func (t *Tally) Add(given *Consensus) {
	if given.Disputed {
		return
	}
	if t.Labels++; given.Judge == Fail && !given.Covered {
		if t.Failures++; given.Faulty() {
			t.Confirmed++
		}
	}
}

// Standing holds a tally to the threshold.
func (t Threshold) Standing(tally Tally) Standing {
	const rounding = 1e-9
	switch {
	case tally.Labels == 0:
		return NeverMeasured
	case tally.Failures < t.MinLabels:
		return TooFewLabels
	case float64(tally.Confirmed)+rounding < float64(t.MinPrecision)*float64(tally.Failures):
		return Demoted
	}
	return Trusted
}

// Deciding picks the tally that one part of a judge stands on: its own once that is enough, and until then the whole judge's.
// A part that nobody has labelled borrows no trust.
func (t Threshold) Deciding(part, whole Tally) Tally {
	if part.Failures >= t.MinLabels || part.Labels >= whole.Labels || part.Labels == 0 && t.Standing(whole) != Demoted {
		return part
	}
	return whole
}

// Describe says what a reader of the judge's verdicts must know. It is empty for a trusted judge.
func (t Threshold) Describe(tally Tally) string {
	switch t.Standing(tally) {
	case NeverMeasured:
		return "judge never measured"
	case TooFewLabels:
		return fmt.Sprintf("judge not yet measured: %s of the %d needed", record.Count(tally.Failures, "labelled failure"), t.MinLabels)
	case Demoted:
		return fmt.Sprintf("judge demoted: %d of %d failures held up, under %.4g%%", tally.Confirmed, tally.Failures, 100*float64(t.MinPrecision))
	}
	return ""
}
