package grade

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"holdfast/internal/check"
	"holdfast/internal/record"
)

// Grade applies a case's checks to one of its samples. The only error is a check that cannot be built, or cancellation.
func (g *Grader) Grade(ctx context.Context, c *record.Case, sample *record.Sample) (*record.Grade, error) {
	steps, err := g.Steps(c)
	if err != nil {
		return nil, err
	}
	if sample.State != record.Done {
		return Settle(sample, unseen(steps, sample, "there is no output to check")), nil
	}
	grade := &record.Grade{Case: sample.Case, Index: sample.Index, Checks: make([]record.Verdict, 0, len(steps))}
	subject := check.NewSubject(c, sample)
	for i := range steps {
		subject.Earlier = grade.Checks
		if steps[i].Turn == 0 {
			grade.Checks = append(grade.Checks, steps[i].Run(ctx, subject))
			continue
		}
		verdict, calls := gradeTurn(ctx, &steps[i], c, sample)
		grade.Checks, grade.Calls = append(grade.Checks, verdict), append(grade.Calls, calls...)
	}
	calls, level := subject.Results()
	grade.Calls, grade.Level = append(grade.Calls, calls...), level
	grade.Measurements = check.Measure(g.env, subject)
	return Settle(sample, grade), ctx.Err()
}

// Ungradable is the grade of a sample that the case's checks cannot be applied to.
func (g *Grader) Ungradable(c *record.Case, sample *record.Sample, reason string) (*record.Grade, error) {
	steps, err := g.Steps(c)
	grade := unseen(steps, sample, reason)
	grade.Status, grade.Reason = record.Unmeasured, reason
	return grade, err
}

func unseen(steps []Step, sample *record.Sample, reason string) *record.Grade {
	grade := &record.Grade{Case: sample.Case, Index: sample.Index}
	for i := range steps {
		grade.Checks = append(grade.Checks, steps[i].unseen(reason))
	}
	return grade
}

func (s *Step) unseen(reason string) record.Verdict {
	return record.Verdict{Name: s.Name, Kind: s.Kind.Name, Advisory: s.Advisory, Status: record.Unmeasured, Total: 1, Reason: reason}
}

func gradeTurn(ctx context.Context, step *Step, c *record.Case, sample *record.Sample) (record.Verdict, []record.Call) {
	if step.Turn > len(sample.Turns) {
		return step.unseen(fmt.Sprintf("the conversation ended before turn %d", step.Turn)), nil
	}
	turn := *sample
	turn.Output, turn.Turns = sample.Turns[step.Turn-1].Output, sample.Turns[:step.Turn]
	turn.Calls = slices.DeleteFunc(slices.Clone(sample.Calls), func(call record.Call) bool { return call.Turn != step.Turn })
	subject := check.NewSubject(step.caseFor(c), &turn)
	verdict := step.Run(ctx, subject)
	calls, _ := subject.Results()
	return verdict, calls
}

// Settle sets a grade's status and reason from the sample's state and its verdicts.
func Settle(sample *record.Sample, grade *record.Grade) *record.Grade {
	grade.Status, grade.Reason = statusOf(sample, grade.Checks)
	if changed := sample.Mismatch(record.RequestChanged); changed != nil {
		grade.Status, grade.Reason = record.Unmeasured, "stale: "+changed.Summary
	} else if unused := sample.Mismatch(record.RecordingUnused); unused != nil && grade.Status != record.Fail {
		grade.Status, grade.Reason = record.Unmeasured, "stale: "+unused.Summary
	}
	return grade
}

func statusOf(sample *record.Sample, verdicts []record.Verdict) (record.Status, string) {
	switch sample.State {
	case record.Done:
	case record.Crashed, record.TimedOut:
		return record.Fail, cmp.Or(sample.Error, "the target failed")
	default:
		return record.Unmeasured, cmp.Or(sample.Error, string(sample.State))
	}
	for _, status := range []record.Status{record.Fail, record.Unmeasured, record.Pass} {
		for i := range verdicts {
			if verdict := &verdicts[i]; verdict.Status == status && !verdict.Advisory {
				return status, verdict.Explain()
			}
		}
	}
	return record.Unmeasured, "no check decided anything: each was skipped or advisory"
}

// CarryTimed gives a sample that has no latency, as in replay, the verdicts that its recording earned from the same
// checks. A check that reads more than the latency is carried over only while the output is the same.
func CarryTimed(now, recorded record.Graded) {
	if now.Sample.LatencyMS != nil || recorded.Grade == nil {
		return
	}
	for i := range now.Grade.Checks {
		verdict := &now.Grade.Checks[i]
		if verdict.Timed == "" || verdict.Kind != "latency" && !now.Sample.SameDelivery(recorded.Sample) {
			continue
		}
		if at := slices.IndexFunc(recorded.Grade.Checks, func(v record.Verdict) bool { return v.Timed == verdict.Timed }); at >= 0 {
			name := verdict.Name
			*verdict = recorded.Grade.Checks[at]
			verdict.Name = name
			Settle(now.Sample, now.Grade)
		}
	}
}
