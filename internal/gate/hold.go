package gate

import (
	"cmp"
	"fmt"
	"slices"

	"holdfast/internal/record"
)

const shownOutput = 2000

// Trial is one of today's samples beside what it is held to.
type Trial struct {
	record.Graded               // under today's rubric
	Standard      record.Graded // the baseline's sample and verdicts
	// These two are set only when the rubric has been revised.
	Held *record.Grade // today's output under the baseline's rubric
	Own  *record.Grade // the baseline's output under today's rubric
}

// Review is all that decides one case.
type Review struct {
	Case    *record.Case
	Trials  []Trial
	Was     []record.Graded // the baseline's samples
	Changed []string        // what has been revised, in the case or suite-wide
	Own     bool            // the case itself has been revised
	Reason  string          // the new written reason for it
	// WasCritical is whether the baseline held the case to pass whatever it had done.
	WasCritical bool
	// Deterministic says that samples with no model call can be vouched for; Stored, that they were read from a file.
	Deterministic, Stored bool
}

// Outcome is what the gate makes of one case.
type Outcome struct {
	Case       string
	Regression *Regression
	Excused    bool // the regression was accepted, with a new written reason
	Doubt      *Doubt
	Revision   *Revision
	Waived     []string
	Flaky      string
	Warning    string
	Models     *ModelChange

	Gone, Failing, Fixed bool
}

// Status is fail for a regression, unmeasured for a doubt, and otherwise pass.
func (o *Outcome) Status() record.Status {
	switch {
	case o.Regression != nil:
		return record.Fail
	case o.Doubt != nil:
		return record.Unmeasured
	}
	return record.Pass
}

// KeepRevision takes an earlier pass's revision, if that hides a regression or there is no other.
func (o *Outcome) KeepRevision(earlier *Outcome) {
	if earlier.Revision != nil && (earlier.Revision.HidesRegression || o.Revision == nil) {
		o.Revision = earlier.Revision
	}
}

// Hold holds each sample and check to its own baseline verdict.
func Hold(review Review) *Outcome {
	outcome := &Outcome{Case: review.Case.ID}
	var hidden string
	review.raiseStandards()
	for i := range review.Trials {
		trial := &review.Trials[i]
		regression := review.regression(trial)
		if regression == nil {
			hidden = cmp.Or(hidden, review.hidden(trial))
			outcome.Doubt = cmp.Or(outcome.Doubt, review.doubt(trial, outcome))
		}
		outcome.Regression = cmp.Or(outcome.Regression, regression)
		outcome.Failing = outcome.Failing || trial.Grade.Status == record.Fail
		outcome.Fixed = outcome.Fixed || trial.Standard.Grade.Status == record.Fail
		outcome.Warning = cmp.Or(outcome.Warning, trial.newlySkipped())
		if answered := trial.Sample.Mismatch(record.ToolAnswered); answered != nil {
			outcome.Warning = answered.Summary
		}
	}
	if outcome.Regression != nil && outcome.Doubt != nil && outcome.Doubt.NoCalls {
		outcome.Doubt = nil
	}
	if review.Own || hidden != "" {
		outcome.Revision = &Revision{
			Case: review.Case.ID, Changed: review.Changed, HidesRegression: hidden != "", Hidden: hidden, Reason: review.Reason,
		}
	}
	return outcome
}

func (r *Review) regression(trial *Trial) *Regression {
	if trial.Sample.Mismatch(record.RequestChanged) != nil {
		return nil
	}
	verdict, reason := broken(trial.Grade, trial.Sample, trial.Standard.Grade, trial.Own)
	if reason == "" && r.Case.IsCritical() && trial.Grade.Status == record.Fail {
		verdict, reason = firstFailure(trial.Grade), trial.Grade.Reason
	}
	if reason == "" {
		return nil
	}
	regression := Describe(r.Case, trial.Graded, verdict, reason)
	regression.Cause = r.cause(trial, verdict)
	if was := trial.Standard.Sample.Output; was != trial.Sample.Output {
		regression.Was = clip(was)
	}
	return regression
}

// Describe reports a failed sample. With no verdict, the sample failed as a whole.
func Describe(c *record.Case, failed record.Graded, verdict *record.Verdict, reason string) *Regression {
	regression := &Regression{
		Case: c.ID, Expectation: c.Expectation, Reason: reason, Sample: failed.Sample.Index, Critical: c.IsCritical(),
		Output: clip(failed.Sample.Output),
	}
	if verdict != nil {
		regression.Check, regression.Expected, regression.Actual = verdict.Name, verdict.Expected, verdict.Actual
	}
	return regression
}

func clip(output record.Value) string {
	if text := output.Text(); len(text) <= shownOutput {
		return text
	}
	return record.Clip(output.Text(), shownOutput)
}

func firstFailure(grade *record.Grade) *record.Verdict {
	for i := range grade.Checks {
		if verdict := &grade.Checks[i]; verdict.Status == record.Fail && !verdict.Advisory {
			return verdict
		}
	}
	return nil
}

// broken finds something that held in was, or in own if there is one, and fails in now. The reason is empty if nothing does.
func broken(now *record.Grade, sample *record.Sample, was, own *record.Grade) (*record.Verdict, string) {
	if sample.State == record.Crashed || sample.State == record.TimedOut {
		if was.Status != record.Fail || slices.ContainsFunc(was.Checks, func(v record.Verdict) bool { return v.Status == record.Pass }) {
			return nil, now.Reason
		}
		return nil, ""
	}
	for i := range now.Checks {
		verdict := &now.Checks[i]
		if verdict.Status != record.Fail || verdict.Advisory {
			continue
		}
		before := statusIn(was, verdict.Name)
		if was.Status != record.Fail || before == record.Pass || before == record.Skipped || statusIn(own, verdict.Name) == record.Pass {
			return verdict, verdict.Explain()
		}
	}
	if now.Level != nil && was.Level != nil && *now.Level < *was.Level && now.Status != record.Unmeasured {
		return nil, fmt.Sprintf("the level fell from %d to %d", *was.Level, *now.Level)
	}
	return nil, ""
}

func statusIn(grade *record.Grade, name string) record.Status {
	if grade != nil {
		if verdict := grade.Check(name); verdict != nil {
			return verdict.Status
		}
	}
	return ""
}

func (r *Review) cause(trial *Trial, verdict *record.Verdict) Cause {
	calls, recorded, held := trial.Sample.ModelCalls(), trial.Standard.Sample.ModelCalls(), r.answersThatHeld(verdict)
	switch {
	case verdict != nil && statusIn(trial.Own, verdict.Name) == record.Fail:
		return Expectation
	case trial.Sample.Mismatch(record.ToolAnswered) != nil:
		return Tool
	case len(recorded) == 0 && !r.Deterministic:
		return Unknown
	case slices.ContainsFunc(calls, func(call *record.Call) bool { return !asked(recorded, call, false) }) && trial.rerecorded():
		return Prompt
	case slices.ContainsFunc(calls, func(call *record.Call) bool { return !asked(held, call, true) }) && trial.rerecorded():
		return Model
	}
	return Code
}

// answersThatHeld lists the baseline's model calls, less those of the samples that failed a check which others passed.
func (r *Review) answersThatHeld(verdict *record.Verdict) []*record.Call {
	var held, all []*record.Call
	for _, old := range r.Was {
		calls := old.Sample.ModelCalls()
		if all = append(all, calls...); verdict == nil || statusIn(old.Grade, verdict.Name) != record.Fail {
			held = append(held, calls...)
		}
	}
	if held == nil {
		return all
	}
	return held
}

// asked reports whether the recordings hold a call's request, and with sameReply its reply too.
func asked(recorded []*record.Call, call *record.Call, sameReply bool) bool {
	return slices.ContainsFunc(recorded, func(old *record.Call) bool {
		return old.Request == call.Request && (!sameReply || old.Text == call.Text && slices.Equal(old.ToolCalls, call.ToolCalls))
	})
}

// rerecorded reports whether the trial is held to a baseline other than the one that it replayed.
func (t *Trial) rerecorded() bool { return t.Standard.Grade.Index == merged }

// newlySkipped names a check that passed on the same recordings, and whose `when` no longer holds.
func (t *Trial) newlySkipped() string {
	for _, verdict := range t.Grade.Checks {
		if verdict.Status == record.Skipped && statusIn(t.Standard.Grade, verdict.Name) == record.Pass && !t.rerecorded() {
			return verdict.Name + " passed in the baseline and is now skipped, since its `when` no longer holds"
		}
	}
	return ""
}

// hidden says what a revision keeps from being a regression.
func (r *Review) hidden(trial *Trial) string {
	if trial.Held == nil || trial.Sample.Mismatch(record.RequestChanged) != nil {
		return ""
	}
	if _, reason := broken(trial.Held, trial.Sample, trial.Standard.Grade, nil); reason != "" {
		return reason
	}
	if r.WasCritical && trial.Held.Status == record.Fail {
		return trial.Held.Reason
	}
	return ""
}

// doubt says why a sample that did not regress still cannot be vouched for, and notes the checks that were waived.
func (r *Review) doubt(trial *Trial, outcome *Outcome) *Doubt {
	sample, doubt := trial.Sample, &Doubt{Case: r.Case.ID, Reason: trial.Grade.Reason}
	stale := sample.Mismatch(record.RequestChanged)
	if trial.Grade.Status != record.Fail || sample.State == record.Done {
		stale = cmp.Or(stale, sample.Mismatch(record.RecordingUnused))
	}
	switch {
	case stale != nil:
		doubt.Stale, doubt.Diff, doubt.Volatile, doubt.Reason = true, stale.Diff, stale.Volatile, "stale: "+stale.Summary
		if answered := sample.Mismatch(record.ToolAnswered); answered != nil {
			doubt.Reason = "stale: " + answered.Summary + ", so " + stale.Summary
		}
		return doubt
	case sample.State == record.Outage || sample.State == record.Refused:
		return doubt
	case sample.State == record.Done:
		if doubt.Reason = r.untried(trial); doubt.Reason != "" {
			doubt.Revised = true
			return doubt
		}
		if doubt.Reason = r.unchecked(trial, outcome); doubt.Reason != "" {
			return doubt
		}
	}
	if len(trial.Standard.Sample.ModelCalls()) == 0 && !r.Deterministic && !r.Stored {
		doubt.Reason, doubt.NoCalls = "no model call was recorded, so replay proves nothing", true
		return doubt
	}
	return nil
}

// untried names a check of the baseline's that has been revised away, and cannot say whether a new output would pass it.
func (r *Review) untried(trial *Trial) string {
	if trial.Held == nil || r.Reason != "" || trial.Sample.SameDelivery(trial.Standard.Sample) {
		return ""
	}
	blindToo := func(name string) bool {
		today := trial.Grade.Check(name)
		return today != nil && today.Status == record.Unmeasured && !today.Advisory
	}
	for i := range trial.Held.Checks {
		if verdict := &trial.Held.Checks[i]; verdict.Status == record.Unmeasured && !verdict.Advisory &&
			statusIn(trial.Standard.Grade, verdict.Name) == record.Pass && !blindToo(verdict.Name) {
			return "the checks were revised, and the baseline's own cannot be applied to the new output: " + verdict.Explain()
		}
	}
	return ""
}

func (r *Review) unchecked(trial *Trial, outcome *Outcome) string {
	was, waived := trial.Standard.Grade, false
	for i := range trial.Grade.Checks {
		verdict := &trial.Grade.Checks[i]
		if verdict.Status != record.Unmeasured || verdict.Advisory {
			continue
		}
		if statusIn(was, verdict.Name) != record.Unmeasured || trial.Standard.Sample.State != record.Done || r.Case.IsCritical() {
			return verdict.Explain()
		}
		if waived = true; !slices.Contains(outcome.Waived, verdict.Name) {
			outcome.Waived = append(outcome.Waived, verdict.Name)
		}
	}
	if trial.Grade.Status == record.Unmeasured && !waived {
		if was.Status != record.Unmeasured || r.Case.IsCritical() {
			return trial.Grade.Reason
		}
		outcome.Waived = []string{"no check decided anything"}
	}
	return ""
}
