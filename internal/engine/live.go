package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"holdfast/internal/baseline"
	"holdfast/internal/gate"
	"holdfast/internal/grade"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/run"
	"holdfast/internal/store"
	"holdfast/internal/target"
)

// livePass is the gate's second pass. Its run holds the live samples, and the replayed ones of every other case, so
// that it can be accepted whole.
type livePass struct {
	*gating
	side     *side
	reviewer *reviewer
	writer   *store.Writer
	budget   *run.Budget
	rule     gate.LiveRule

	mu sync.Mutex // guards firsts
}

// needsLive reports whether the live pass has anything to add to a case.
func (g *gating) needsLive(outcome *gate.Outcome) bool {
	runs := !g.project.System.Stored()
	if regression := outcome.Regression; regression != nil {
		// One that broke in replay has its cause. With no recorded call the replay was itself a live sample, which may
		// be noise, but a critical case gets no second chance.
		return regression.Cause == gate.Unknown && !regression.Critical && runs
	}
	return outcome.Doubt != nil || runs && g.Live == LiveAll
}

func (g *gating) livePass(ctx context.Context) error {
	chosen := slices.DeleteFunc(metric.Span(0, len(g.cases)), func(i int) bool { return !g.needsLive(g.cases[i].Outcome) })
	if len(chosen) == 0 {
		return nil
	}
	for _, i := range chosen {
		if doubt := g.cases[i].Outcome.Doubt; doubt != nil && !doubt.NoCalls {
			g.result.Doubted++
		}
	}
	stored, err := g.Store()
	if err != nil {
		return err
	}
	l := &livePass{gating: g, writer: stored.NewWriter(), budget: run.NewBudget(g.MaxCost), rule: gate.LiveRule{Cases: len(g.all), FirstDraws: g.Samples}}
	if err := l.prepare(stored); err != nil {
		return err
	}
	release, err := g.begin(stored, l.side)
	if err != nil {
		return err
	}
	defer release()
	g.Progress.Start("Running live", len(chosen))
	drawing := run.Each(ctx, g.project.concurrency(), slices.Values(chosen), l.settle)
	g.Progress.Stop()
	if err := errors.Join(l.store(stored, drawing == nil), drawing); err != nil {
		return err
	}
	if stopped := l.budget.Stopped(); stopped != "" {
		g.result.Doubts = append(g.result.Doubts, stopped)
	}
	return nil
}

// prepare builds the rubric again, with live judges.
func (l *livePass) prepare(stored *store.Store) (err error) {
	online := services{blobs: l.project.Blobs, cache: stored}
	p := *l.project
	if p.Grader, err = grade.New(p.Suite.Checks, l.all, p.checkEnv(online)); err != nil {
		return err
	}
	if l.reviewer, err = l.Engine.reviewer(&p, cmp.Or(l.base, l.current).accepted, online); err != nil {
		return err
	}
	l.side = &side{Project: &p, plan: make([]record.Planned, len(p.Cases))}
	for i, c := range p.Cases {
		l.side.plan[i].Case = c
	}
	l.side.run, err = l.describe(&p, KindGate, time.Now())
	l.side.run.Partial = len(p.Cases) < len(l.all)
	return err
}

func (l *livePass) store(stored *store.Store, ended bool) error {
	r, plan := l.side.run, l.side.plan
	for i := range l.cases {
		if len(plan[i].Samples) > 0 {
			l.result.Drawn += len(plan[i].Samples)
			continue
		}
		replayed, err := l.aside.get(l.cases[i].replayed)
		if err != nil {
			return err
		}
		for _, graded := range replayed {
			plan[i].Samples = append(plan[i].Samples, graded.Sample.Index)
			if err := errors.Join(l.writer.Sample(r.ID, graded.Sample), l.writer.Grade(r.ID, l.side.Grader.Rubric.Version, graded.Sample, graded.Grade)); err != nil {
				return err
			}
		}
	}
	for i := range plan {
		if len(plan[i].Samples) == 0 || i == 0 && (!ended || l.budget.Stopped() != "") {
			plan[i].Samples = append(plan[i].Samples, slices.Max(append([]int{-1}, plan[i].Samples...))+1) // one that is missing marks the run as incomplete
		}
	}
	count(r, plan)
	l.result.Run = r.ID
	if err := errors.Join(l.writer.Sync(), stored.SaveRun(r, plan)); err != nil {
		return err
	}
	_, err := l.finish(stored, l.side, cmp.Or(l.budget.Stopped(), "interrupted"))
	return err
}

// settle draws live samples of one case until the rule has an answer.
func (l *livePass) settle(ctx context.Context, i int) error {
	c, kept := l.project.Cases[i], &l.cases[i]
	ctx, recorded, standard, err := l.entries(ctx, c.ID)
	if err != nil {
		return err
	}
	standard = cmp.Or(standard, recorded)
	replayed, err := l.aside.get(kept.replayed)
	if err != nil {
		return err
	}
	if err := l.judgeReplays(ctx, c, kept, replayed, recorded, standard); err != nil || !l.needsLive(kept.Outcome) {
		l.Progress.Step(kept.Outcome.Status())
		return err
	}
	trial := gate.NewLiveTrial(c, l.rule, samplesOf(standard), l.project.Gate.byMetrics())
	for more := l.firstDraws(c, standard); more > 0; more = trial.More() {
		drawn, err := l.draw(ctx, i, recorded, more)
		if err != nil {
			return err
		}
		if trial.Add(drawn); len(drawn) < more || l.project.System.Stored() {
			break
		}
	}
	if len(trial.Draws) == 0 {
		kept.Outcome.Doubt = cmp.Or(kept.Outcome.Doubt, &gate.Doubt{Case: c.ID, Reason: "the budget left no room for a live sample"})
		return nil
	}
	held := &gate.Outcome{Case: c.ID}
	if standard != nil {
		if held, err = l.reviewer.hold(ctx, c, standard, trial.Draws, l.project.System.Stored()); err != nil {
			return err
		}
	}
	if standard == nil || !l.project.System.Stored() {
		held = trial.Conclude(kept.Outcome, held, replayed)
	}
	kept.Outcome = held
	l.keep(kept, 1, trial.First)
	l.mu.Lock()
	l.firsts = append(l.firsts, trial.FirstTally(replayed))
	l.mu.Unlock()
	l.Progress.Step(held.Status())
	return l.reviewer.confirmRejects(ctx, c, held)
}

// judgeReplays settles a case that replayed exactly, and lacks only a verdict that the baseline does not hold. Asking
// the judge costs no new sample, and a failure keeps the cause that replay gives it. It updates replayed.
func (l *livePass) judgeReplays(ctx context.Context, c *record.Case, kept *gated, replayed []record.Graded, recorded, standard *baseline.Entry) (err error) {
	doubt := kept.Outcome.Doubt
	inexact := func(graded record.Graded) bool {
		return graded.Sample.State != record.Done || len(graded.Sample.Mismatches) > 0
	}
	if doubt == nil || doubt.NoCalls || recorded == nil || len(replayed) != len(recorded.Samples) || slices.ContainsFunc(replayed, inexact) {
		return nil
	}
	judged := slices.Clone(replayed)
	for i, old := range replayed {
		if !l.budget.Admit() {
			return nil
		}
		if judged[i].Grade, err = gradeTimed(ctx, l.side.Grader, c, old.Sample, recorded.Samples[i]); err != nil {
			l.budget.Spend()
			return err
		}
		l.budget.Spend(judged[i].Grade.Calls)
	}
	outcome, err := l.reviewer.hold(ctx, c, standard, judged, standard == recorded || sameRecordings(standard, recorded))
	if err != nil {
		return err
	}
	outcome.KeepRevision(kept.Outcome)
	kept.Outcome = outcome
	l.keep(kept, 1, judged)
	if kept.replayed, err = l.aside.put(judged); err != nil {
		return err
	}
	copy(replayed, judged)
	return l.reviewer.confirmRejects(ctx, c, outcome)
}

func samplesOf(entry *baseline.Entry) []record.Graded {
	if entry == nil {
		return nil
	}
	return entry.Samples
}

// firstDraws gives a new case as many samples as a run would, since they may become its baseline.
func (l *livePass) firstDraws(c *record.Case, entry *baseline.Entry) int {
	switch {
	case l.project.System.Stored():
		return max(1, len(l.project.System.Samples(c.ID)))
	case entry == nil:
		return max(l.Samples, l.project.Suite.Samples)
	}
	return max(1, l.Samples)
}

func (l *livePass) draw(ctx context.Context, i int, entry *baseline.Entry, more int) (drawn []record.Graded, err error) {
	planned, inFile := &l.side.plan[i], l.project.System.Samples(l.side.plan[i].Case.ID)
	for range more {
		job := target.Job{Case: planned.Case, Index: len(planned.Samples), Mode: recorder.LiveModel}
		if job.Index < len(inFile) {
			job.Index = inFile[job.Index]
		}
		if recordings := samplesOf(entry); recordings != nil {
			job.Recorded = recordings[job.Index%len(recordings)].Sample
			job.Now = job.Recorded.Now // or a date in a prompt or a tool's arguments would differ from the baseline's
		} else {
			job.Mode = recorder.Live
		}
		graded, err := l.side.drawLive(ctx, l.writer, l.budget, job)
		if err != nil || graded.Sample == nil {
			return drawn, err
		}
		planned.Samples, drawn = append(planned.Samples, job.Index), append(drawn, graded)
	}
	return drawn, nil
}

func (c GateConfig) byMetrics() bool { return len(c.Metrics) > 0 }

func (g *gating) applyMetricRules() error {
	if !g.project.Gate.byMetrics() {
		return nil
	}
	pools, err := g.project.Grader.Pools(g.project.Cases)
	if err != nil {
		return err
	}
	was, now := metric.Set{Pools: pools}, metric.Set{Cases: g.project.Cases, Pools: pools}
	for i, kept := range g.cases {
		if len(kept.Scores[0]) > 0 {
			was.Cases = append(was.Cases, g.project.Cases[i])
		}
		was.Scores, now.Scores = append(was.Scores, kept.Scores[0]...), append(now.Scores, kept.Scores[1]...)
	}
	g.result.Metrics = gate.CheckMetrics(g.project.Gate.Metrics, was, now)
	return nil
}
