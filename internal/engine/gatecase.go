package engine

import (
	"cmp"
	"context"
	"slices"

	"holdfast/internal/baseline"
	"holdfast/internal/gate"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/target"
)

// entries reads a case from this folder's baseline and from that of --base. Judges find their verdicts in the context.
func (g *gating) entries(ctx context.Context, id string) (knowing context.Context, own, base *baseline.Entry, err error) {
	if own, err = g.current.entry(id); err == nil && g.base != nil {
		base, err = g.base.entry(id)
	}
	return knowingVerdicts(ctx, own, base), own, base, err
}

func (g *gating) replayCase(ctx context.Context, i int) error {
	c, kept := g.project.Cases[i], &g.cases[i]
	ctx, entry, old, err := g.entries(ctx, c.ID)
	if err != nil {
		return err
	}
	var samples []record.Graded
	kept.Outcome = &gate.Outcome{Case: c.ID, Doubt: &gate.Doubt{Case: c.ID, Reason: "a new case, which the baseline has no recording of"}}
	if entry != nil {
		if samples, err = g.replay(ctx, c, entry); err != nil {
			return err
		}
		if kept.Outcome, err = g.current.hold(ctx, c, entry, samples, true); err != nil {
			return err
		}
		if err := g.current.confirmRejects(ctx, c, kept.Outcome); err != nil {
			return err
		}
		g.keep(kept, 0, entry.Samples)
	}
	g.keep(kept, 1, samples)
	if old != nil {
		err = g.countFromBase(ctx, c, entry, old, samples, kept)
	} else if entry != nil {
		err = g.current.tryOldInput(ctx, c, entry, kept.Outcome.Revision)
	}
	if kept.ReplayCount = len(samples); err == nil && g.aside != nil {
		kept.replayed, err = g.aside.put(samples)
	}
	g.Progress.Step(kept.Outcome.Status())
	return err
}

func (g *gating) replay(ctx context.Context, c *record.Case, entry *baseline.Entry) ([]record.Graded, error) {
	recordings := entry.Samples
	for _, index := range g.project.System.Samples(c.ID) {
		if !slices.ContainsFunc(recordings, func(old record.Graded) bool { return old.Sample.Index == index }) {
			recordings = append(slices.Clip(recordings), record.Graded{Sample: &record.Sample{Index: index}})
		}
	}
	samples := make([]record.Graded, len(recordings))
	for i, recorded := range recordings {
		sample, err := g.project.replay(ctx, replayJob(c, recorded.Sample))
		if err != nil {
			return nil, err
		}
		cmp.Or(g.base, g.current).distrustNewVolatile(sample, recorded.Sample)
		samples[i].Sample = sample
		if samples[i].Grade, err = gradeTimed(ctx, g.project.Grader, c, sample, recorded); err != nil {
			return nil, err
		}
	}
	return samples, nil
}

func replayJob(c *record.Case, recorded *record.Sample) target.Job {
	return target.Job{Case: c, Index: recorded.Index, Now: recorded.Now, Mode: recorder.Replay, Recorded: recorded}
}

// keep notes the numbers of a case's samples: the baseline's as side 0, and today's as side 1.
func (g *gating) keep(kept *gated, side int, samples []record.Graded) {
	kept.Costs[side] = gate.CostOf(samples)
	if !g.project.Gate.byMetrics() {
		return
	}
	scores := make([]record.Score, len(samples))
	for i, graded := range samples {
		scores[i] = record.ScoreOf(graded.Sample, graded.Grade)
	}
	kept.Scores[side] = scores
}

// countFromBase also holds a case to the baseline of --base, so that accepting a change does not clear it.
func (g *gating) countFromBase(ctx context.Context, c *record.Case, entry, old *baseline.Entry, samples []record.Graded, kept *gated) error {
	g.keep(kept, 0, old.Samples)
	from, err := g.base.hold(ctx, c, old, samples, entry != nil && sameRecordings(old, entry))
	if err != nil {
		return err
	}
	outcome := kept.Outcome
	if outcome.Revision = from.Revision; outcome.Regression == nil && from.Regression != nil {
		outcome.Regression = from.Regression
		outcome.Excused = !c.IsCritical() && cmp.Or(gate.NewReason(old.Case.Revised, c.Revised), g.base.reason) != ""
	}
	if from.Doubt != nil && from.Doubt.Revised {
		outcome.Doubt = cmp.Or(outcome.Doubt, from.Doubt)
	}
	return g.base.tryOldInput(ctx, c, old, outcome.Revision)
}

func sameRecordings(a, b *baseline.Entry) bool {
	return slices.EqualFunc(a.Samples, b.Samples, func(a, b record.Graded) bool {
		return record.ValueOf(a.Sample.Calls) == record.ValueOf(b.Sample.Calls)
	})
}

// confirmRejects makes sure that an incident's checks still fail the output that caused it.
func (r *reviewer) confirmRejects(ctx context.Context, c *record.Case, outcome *gate.Outcome) error {
	bad, err := gradeRejects(ctx, r.Grader, c)
	switch {
	case bad == nil || bad.Status == record.Fail:
	case bad.Status == record.Pass:
		outcome.Regression = cmp.Or(outcome.Regression, &gate.Regression{
			Case: c.ID, Expectation: c.Expectation, Cause: gate.Expectation, Critical: true, Output: c.Rejects.Text(),
			Reason: "its checks no longer reject the bad output that it was made to catch",
		})
	default:
		outcome.Doubt = cmp.Or(outcome.Doubt, &gate.Doubt{Case: c.ID, Reason: "its checks could not be tried on its bad output: " + bad.Reason})
	}
	return err
}
