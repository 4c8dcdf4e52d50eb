package gate

import (
	"cmp"
	"slices"

	"holdfast/internal/metric"
	"holdfast/internal/record"
)

// LiveTrial follows one case through the live pass, and names the cause if it breaks.
type LiveTrial struct {
	Draws []record.Graded
	First []record.Graded // the draws that no failure prompted

	c         *record.Case
	rule      LiveRule
	baseline  []record.Graded
	standard  record.Graded // what held in all of the baseline's samples
	byMetrics bool
}

// NewLiveTrial starts a case's trial. baseline is empty for a new case; with byMetrics, nothing is drawn again.
func NewLiveTrial(c *record.Case, rule LiveRule, baseline []record.Graded, byMetrics bool) *LiveTrial {
	t := &LiveTrial{c: c, rule: rule, baseline: baseline, byMetrics: byMetrics}
	if len(baseline) > 0 {
		t.standard = Merge(baseline)
	}
	return t
}

// Add takes in draws.
func (t *LiveTrial) Add(draws []record.Graded) {
	if t.Draws = append(t.Draws, draws...); t.First == nil {
		t.First = draws
	}
}

// More is the number of draws to make next.
func (t *LiveTrial) More() int {
	if t.byMetrics {
		return 0
	}
	return t.decide().More
}

// FirstTally is the case's part in the pooled test.
func (t *LiveTrial) FirstTally(replays []record.Graded) LiveCase {
	c := LiveCase{Baseline: tally(t.baseline, gradeStatus), Draws: tally(t.First, gradeStatus)}
	if len(t.baseline) > 0 {
		c.Cause, _ = t.cause(t.First[0], replays)
	}
	return c
}

func gradeStatus(graded record.Graded) record.Status { return graded.Grade.Status }

func tally(samples []record.Graded, status func(record.Graded) record.Status) (counted metric.Tally) {
	for _, graded := range samples {
		counted.Add(status(graded))
	}
	return counted
}

func (t *LiveTrial) decide() LiveDecision {
	return t.rule.Decide(LiveCase{Baseline: tally(t.baseline, t.status), Draws: tally(t.Draws, t.status), Critical: t.c.IsCritical(), Partly: t.partly()})
}

func (t *LiveTrial) partly() bool {
	return len(t.baseline) > 0 && !t.c.IsCritical() && 2*Passes(t.baseline) <= len(t.baseline)
}

// status is what a sample counts as. A case that mostly failed already is still held to the checks that it always passed,
// and a check that was waived in the baseline does not count against it.
func (t *LiveTrial) status(graded record.Graded) record.Status {
	if len(t.baseline) == 0 || t.c.IsCritical() || graded.Sample.State == record.Outage || graded.Sample.State == record.Refused {
		return graded.Grade.Status
	}
	if _, reason := broken(graded.Grade, graded.Sample, t.standard.Grade, nil); reason != "" {
		return record.Fail
	}
	if !t.partly() {
		return graded.Grade.Status
	}
	return record.Pass
}

// Conclude turns the draws into the case's outcome. replayed is what the first pass made of it, and held is the draws
// held one by one to the baseline, from which the revision and the doubts carry over.
func (t *LiveTrial) Conclude(replayed, held *Outcome, replays []record.Graded) *Outcome {
	decision := t.decide()
	outcome := &Outcome{Case: t.c.ID, Revision: held.Revision, Waived: held.Waived, Warning: cmp.Or(decision.Advice, held.Warning, replayed.Warning), Models: t.modelChange()}
	if held.Doubt != nil && !held.Doubt.NoCalls {
		outcome.Doubt = held.Doubt
	}
	outcome.KeepRevision(replayed)
	failed := slices.IndexFunc(t.Draws, func(graded record.Graded) bool { return t.status(graded) == record.Fail })
	switch {
	case failed >= 0 && (decision.Outcome == LiveBlock || len(t.baseline) == 0 || t.byMetrics):
		outcome.Regression, outcome.Doubt = t.regression(t.Draws[failed], replayed, held, replays), nil
		outcome.Regression.Draws, outcome.Regression.Models = decision.Reason, outcome.Models
	case decision.Outcome == LiveFlaky:
		outcome.Flaky = decision.Reason
	case decision.Outcome == LiveDraw:
		outcome.Doubt = &Doubt{Case: t.c.ID, Reason: "the live samples that would settle it were not drawn"}
	case decision.Outcome == LiveUnmeasured:
		at := slices.IndexFunc(t.Draws, func(graded record.Graded) bool { return t.status(graded) == record.Unmeasured })
		outcome.Doubt = &Doubt{Case: t.c.ID, Reason: t.Draws[at].Grade.Reason}
	default:
		outcome.Failing = slices.ContainsFunc(t.Draws, func(graded record.Graded) bool { return graded.Grade.Status == record.Fail })
		outcome.Fixed = held.Fixed && Passes(t.baseline) == 0
	}
	return outcome
}

func (t *LiveTrial) regression(failed record.Graded, replayed, held *Outcome, replays []record.Graded) *Regression {
	verdict, reason := firstFailure(failed.Grade), failed.Grade.Reason
	if len(t.baseline) > 0 {
		if broke, why := broken(failed.Grade, failed.Sample, t.standard.Grade, nil); why != "" {
			verdict, reason = broke, why
		}
	}
	regression := Describe(t.c, failed, verdict, reason)
	if len(t.baseline) == 0 {
		regression.Cause, regression.Reason = Unknown, "a new case that fails: "+reason
		return regression
	}
	regression.Cause, regression.Diff = t.cause(failed, replays)
	switch {
	case held.Regression != nil && held.Regression.Cause == Expectation:
		regression.Cause = Expectation
	case regression.Cause == Model && replayed.Doubt != nil: // replay did not pass, so it does not clear the code
		regression.Cause = Unknown
	case regression.Cause == Prompt && verdict != nil && failsInAll(replays, verdict.Name) && statusIn(t.standard.Grade, verdict.Name) == record.Pass:
		regression.Reason += " (it also fails on the old replies, so the code may be at fault)"
	}
	regression.Was = clip(t.baseline[0].Sample.Output)
	return regression
}

func failsInAll(samples []record.Graded, check string) bool {
	return len(samples) > 0 && !slices.ContainsFunc(samples, func(graded record.Graded) bool { return statusIn(graded.Grade, check) != record.Fail })
}

// cause names what differs between a live sample and the baseline, with the diff that shows it.
func (t *LiveTrial) cause(live record.Graded, replays []record.Graded) (Cause, string) {
	departed := func(kind string) *record.Mismatch {
		for _, graded := range replays {
			if mismatch := graded.Sample.Mismatch(kind); mismatch != nil {
				return mismatch
			}
		}
		return nil
	}
	stale, answered := cmp.Or(departed(record.RequestChanged), departed(record.RecordingUnused)), departed(record.ToolAnswered)
	if stale == nil {
		answered = cmp.Or(answered, live.Sample.Mismatch(record.ToolAnswered))
	}
	switch {
	case answered != nil:
		return Tool, answered.Diff
	case stale != nil:
		return Prompt, stale.Diff
	case len(t.standard.Sample.ModelCalls()) == 0:
		return Unknown, ""
	}
	return Model, ""
}

func (t *LiveTrial) modelChange() *ModelChange {
	if len(t.baseline) == 0 {
		return nil
	}
	change := &ModelChange{Baseline: t.standard.Sample.Models(), Now: Merge(t.Draws).Sample.Models()}
	if len(change.Baseline) == 0 || !slices.ContainsFunc(change.Now, func(model string) bool { return !slices.Contains(change.Baseline, model) }) {
		return nil
	}
	return change
}
