package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"holdfast/internal/compare"
	"holdfast/internal/grade"
	"holdfast/internal/judge"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/run"
	"holdfast/internal/spec"
	"holdfast/internal/store"
)

// Current returns a run under today's rubric, grading from its stored outputs whatever has not been yet.
func (e *Engine) Current(ctx context.Context, stored *record.Run) (*Graded, error) {
	p, err := e.Project()
	if err != nil {
		return nil, err
	}
	return e.regrade(ctx, p, stored, false)
}

// Regrade grades every sample of a run again under today's rubric. Grades under other rubrics are kept.
func (e *Engine) Regrade(ctx context.Context, stored *record.Run) (*Graded, error) {
	p, err := e.Project()
	if err == nil && e.Distributed {
		err = e.ready(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	kept, err := e.Store()
	if err != nil {
		return nil, err
	}
	gradings, err := kept.Gradings(stored.ID)
	if err != nil {
		return nil, err
	}
	graded, err := e.regrade(ctx, p, stored, true)
	if err != nil || len(gradings) == 0 {
		return graded, err
	}
	return graded, graded.noteEarlier(gradings[len(gradings)-1].Rubric)
}

// noteEarlier sets the run beside its grades under another rubric.
func (g *Graded) noteEarlier(rubric string) (err error) {
	if rubric == g.Rubric {
		return nil
	}
	earlier := metric.Set{Cases: g.Cases, Plan: g.Plan}
	if earlier.Scores, err = g.store.Scores(g.Run.ID, rubric); err != nil {
		return err
	}
	before, summary := metric.NewFrame(earlier), g.Summary()
	g.Earlier = &Earlier{Rubric: rubric, Counts: before.Counts()}
	summary.Warnings = append(summary.Warnings, compare.NewPair(before, metric.NewFrame(g.Set)).LessSeenWarnings()...)
	return nil
}

// Earlier is how a run stood under the rubric that a regrade replaced.
type Earlier struct {
	Rubric string        `json:"rubric"`
	Counts metric.Counts `json:"counts"`
}

func (e *Engine) regrade(ctx context.Context, p *Project, r *record.Run, again bool) (*Graded, error) {
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	plan, changed, err := p.upToDatePlan(stored, r.ID)
	if err != nil {
		return nil, err
	}
	gradings, err := stored.Gradings(r.ID)
	if err != nil {
		return nil, err
	}
	rubric := p.Grader.Rubric
	have, err := stored.CountGrades(r.ID, rubric.Version) // a run may have been resumed or imported since it was graded
	if err != nil {
		return nil, err
	}
	done := r.Complete && have >= r.Planned && slices.ContainsFunc(gradings, func(g store.Grading) bool { return g.Rubric == rubric.Version && g.Summary != "" })
	if again || !done {
		if err := stored.BeginGrading(r.ID, rubric, plan); err != nil {
			return nil, err
		}
		// Samples that have no latency carry those verdicts over from this rubric's earlier grades, or else from the first.
		pass := regrading{p, stored, stored.NewWriter(), r, changed, rubric.Version, again}
		if len(gradings) > 0 && !done {
			pass.first = gradings[0].Rubric
		}
		if err := pass.all(ctx, plan, e.Progress); err != nil {
			return nil, err
		}
	}
	graded, err := e.read(r, p.Grader, plan)
	if err != nil {
		return nil, err
	}
	if again || have == 0 {
		graded.prices = priceTable(p.Suite.Root)
	}
	if graded.Changed = slices.Sorted(maps.Keys(changed)); again || !done {
		err = graded.keepSummary()
	}
	return graded, err
}

// upToDatePlan reads a run's plan with today's version of each case, and names those whose input is no longer the same.
func (p *Project) upToDatePlan(stored *store.Store, runID string) (plan []record.Planned, changed map[string]bool, err error) {
	changed = map[string]bool{}
	err = stored.PlanParts(runID, func(part []record.Planned) {
		for _, planned := range part {
			switch today := p.Case(planned.Case.ID); {
			case today == nil:
			case today.SameStimulus(planned.Case):
				planned.Case = today
			case p.Suite.HasCases: // rows that are their own cases may differ from file to file
				changed[today.ID] = true
			}
			plan = append(plan, planned)
		}
	})
	return plan, changed, err
}

type regrading struct {
	*Project
	stored  *store.Store
	writer  *store.Writer
	run     *record.Run
	changed map[string]bool
	first   string
	again   bool
}

func (r *regrading) all(ctx context.Context, plan []record.Planned, progress Progress) error {
	skip := map[record.Key]bool{}
	if !r.again {
		scores, err := r.stored.Scores(r.run.ID, r.Grader.Rubric.Version)
		if err != nil {
			return err
		}
		for _, score := range scores {
			skip[record.Key{Case: score.Case, Index: score.Index}] = true
		}
	}
	progress.Start("Grading", r.run.Planned-len(skip))
	defer progress.Stop()
	err := run.EachRead(ctx, r.concurrency(), r.stored.Walk(r.run.ID, r.first, plan), func(ctx context.Context, c store.CaseSamples) error {
		for _, old := range c.Graded {
			if skip[record.Key{Case: old.Sample.Case, Index: old.Sample.Index}] {
				continue
			}
			now, err := r.grade(ctx, c.Case, old)
			if err != nil {
				return err
			}
			if err := r.writer.Grade(r.run.ID, r.Grader.Rubric.Version, old.Sample, now); err != nil {
				return err
			}
			progress.Step(now.Status)
		}
		return nil
	})
	return cmp.Or(r.writer.Sync(), err)
}

func (r *regrading) grade(ctx context.Context, c *record.Case, old record.Graded) (*record.Grade, error) {
	if r.changed[c.ID] {
		return r.Grader.Ungradable(c, old.Sample, "the case's input has changed since this run")
	}
	r.reprice(old.Sample)
	return r.gradeAnew(ctx, r.run.ID, c, old)
}

// gradeLike is gradeTimed, with the judges' verdicts of the recording at hand.
func gradeLike(ctx context.Context, grader *grade.Grader, c *record.Case, sample *record.Sample, recorded record.Graded) (*record.Grade, error) {
	return gradeTimed(judge.Knowing(ctx, recorded.Grade), grader, c, sample, recorded)
}

// gradeTimed grades a sample, with the latency verdicts of its recording if it has no latency of its own.
func gradeTimed(ctx context.Context, grader *grade.Grader, c *record.Case, sample *record.Sample, recorded record.Graded) (*record.Grade, error) {
	now, err := grader.Grade(ctx, c, sample)
	if err == nil {
		grade.CarryTimed(record.Graded{Sample: sample, Grade: now}, recorded)
	}
	return now, err
}

// priceTable names a suite's own prices.
func priceTable(suite spec.Node) string {
	return record.Hash([]byte(suite.Get("prices").Value.Canonical()))[:12]
}

// onTodaysPrices is Current, with every cost from today's price table.
func (e *Engine) onTodaysPrices(ctx context.Context, p *Project, r *record.Run) (*Graded, error) {
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	gradings, err := stored.Gradings(r.ID)
	var totals Totals
	for _, grading := range gradings {
		if grading.Rubric == p.Grader.Rubric.Version {
			err = grading.Summary.Decode(&totals)
		}
	}
	if err != nil {
		return nil, err
	}
	used := cmp.Or(totals.Prices, priceTable(spec.Node{Value: r.Config}))
	return e.regrade(ctx, p, r, used != priceTable(p.Suite.Root))
}

// reprice puts a stored sample on today's price table.
func (p *Project) reprice(sample *record.Sample) { p.Prices.Apply(sample.Calls) }
