package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/run"
	"holdfast/internal/store"
	"holdfast/internal/target"
)

// Names that `--variant` takes beside the suite's own.
const (
	DefaultVariant = "default"
	AllVariants    = "all"
)

// RunOptions says what to run.
type RunOptions struct {
	Filter
	Samples  int // 0 for the suite's
	Label    string
	Variants []string
	MaxCost  *float64 // US dollars
	Shard    Shard
}

// side is one run in progress. Variants run as several sides at once.
type side struct {
	*Project
	run    *record.Run
	plan   []record.Planned
	stored map[record.Key]bool
}

// Run draws samples live, stores each as it ends, and grades it. There is one result for each variant. When ctx is
// cancelled, it returns what was finished along with the error.
func (e *Engine) Run(ctx context.Context, options RunOptions) ([]*Graded, error) {
	if err := checkLabel(options.Label); err != nil {
		return nil, err
	}
	projects, err := e.variants(options.Variants)
	if err != nil {
		return nil, err
	}
	sides := make([]*side, len(projects))
	for i, p := range projects {
		sides[i] = &side{Project: p}
		if sides[i].plan, err = p.plan(options); err != nil {
			return nil, err
		}
	}
	started := time.Now()
	for _, s := range sides {
		if err := e.ready(ctx, s.Project); err != nil {
			return nil, err
		}
		if s.run, err = e.describe(s.Project, KindRun, started); err != nil {
			return nil, err
		}
		s.run.Label, s.run.Partial = cmp.Or(options.Label, s.variant), len(s.plan) < len(s.Cases)
		if len(sides) > 1 {
			s.run.Label = strings.TrimPrefix(options.Label+"-"+cmp.Or(s.variant, DefaultVariant), "-")
		}
		count(s.run, s.plan)
		if err := s.narrow(options.Shard); err != nil {
			return nil, err
		}
	}
	return e.execute(ctx, sides, options.MaxCost)
}

func count(r *record.Run, plan []record.Planned) {
	r.Planned = 0
	for _, planned := range plan {
		r.Planned += len(planned.Samples)
		r.Samples = max(r.Samples, len(planned.Samples))
	}
}

func (e *Engine) variants(names []string) ([]*Project, error) {
	if len(names) == 0 {
		p, err := e.Project()
		return []*Project{p}, err
	}
	loaded, err := e.Suite()
	if err != nil {
		return nil, err
	}
	if slices.Contains(names, AllVariants) && !slices.Contains(loaded.Variants, AllVariants) {
		names = loaded.Variants
		if !slices.Contains(names, DefaultVariant) {
			names = append([]string{DefaultVariant}, names...)
		}
	}
	projects := make([]*Project, len(names))
	for i, name := range names {
		if name == DefaultVariant && !slices.Contains(loaded.Variants, name) {
			name = ""
		}
		if projects[i], err = e.Variant(name, e.Overrides); err != nil {
			return nil, err
		}
	}
	return projects, nil
}

func (p *Project) plan(options RunOptions) ([]record.Planned, error) {
	cases, err := options.Apply(p.Cases)
	if err != nil {
		return nil, err
	}
	numbers := metric.Span(0, cmp.Or(options.Samples, p.Suite.Samples))
	plan := make([]record.Planned, len(cases))
	for i, c := range cases {
		plan[i] = record.Planned{Case: c, Samples: numbers}
		if inFile := p.System.Samples(c.ID); len(inFile) > 0 {
			plan[i].Samples = inFile
			if options.Samples > 0 {
				plan[i].Samples = inFile[:min(options.Samples, len(inFile))]
			}
		}
	}
	return plan, nil
}

// execute draws whatever the sides have not stored yet.
func (e *Engine) execute(ctx context.Context, sides []*side, maxCost *float64) ([]*Graded, error) {
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	plans, left := make([][]record.Planned, len(sides)), 0
	for i, s := range sides {
		release, err := e.begin(stored, s)
		if err != nil {
			return nil, err
		}
		defer release()
		plans[i], left = s.plan, left+s.run.Planned-len(s.stored)
	}
	writer, budget, sent := stored.NewWriter(), run.NewBudget(maxCost), e.sideEffects(sides[0].Project)
	e.Progress.Start("Running", left)
	drawing := run.Each(ctx, sides[0].concurrency(), run.Interleave(plans...), func(ctx context.Context, job run.Job) error {
		s := sides[job.Side]
		if s.stored[record.Key{Case: job.Case.ID, Index: job.Index}] {
			return nil
		}
		drawn, err := s.drawLive(ctx, writer, budget, target.Job{Case: job.Case, Index: job.Index, Mode: recorder.Live, Recorded: sent(job)})
		if drawn.Grade != nil {
			e.Progress.Step(drawn.Grade.Status)
		}
		return err
	})
	e.Progress.Stop()
	if err := writer.Sync(); err != nil || drawing != nil && ctx.Err() == nil {
		return nil, cmp.Or(err, drawing)
	}
	results := make([]*Graded, len(sides))
	for i, s := range sides {
		if results[i], err = e.finish(stored, s, cmp.Or(budget.Stopped(), "interrupted")); err != nil {
			return nil, err
		}
	}
	return results, drawing
}

// begin stores a new run, and keeps any other process from drawing its samples.
func (e *Engine) begin(stored *store.Store, s *side) (release func(), err error) {
	if release, err = e.claim(s.run.ID); err != nil {
		return nil, err
	}
	if s.stored != nil {
		if s.workers != nil {
			err = s.workers.Withdraw(context.Background(), s.run.ID)
		}
		return release, err
	}
	return release, errors.Join(stored.SaveRun(s.run, s.plan), stored.BeginGrading(s.run.ID, s.Grader.Rubric, nil))
}

// drawLive draws, stores and grades one sample. The result is empty when the budget has no room for it.
func (s *side) drawLive(ctx context.Context, writer *store.Writer, budget *run.Budget, job target.Job) (record.Graded, error) {
	if job.Now = cmp.Or(job.Now, nowOf(s.run)); s.workers != nil && !s.System.Stored() {
		return s.workers.drawLive(ctx, s.run, budget, job)
	}
	if !budget.Admit() {
		return record.Graded{}, nil
	}
	var spent []record.Call
	defer func() { budget.Spend(spent) }()
	sample, err := s.Draw(ctx, job)
	if err != nil {
		return record.Graded{}, err
	}
	// The sample is stored before it is graded, since a judge may take long and the sample has been paid for.
	if err := writer.Sample(s.run.ID, sample); err != nil {
		return record.Graded{}, err
	}
	grade, err := s.gradeAnew(ctx, s.run.ID, job.Case, record.Graded{Sample: sample})
	if err != nil {
		return record.Graded{}, err
	}
	if budget != nil {
		spent = slices.Concat(sample.Calls, grade.Calls)
	}
	if err = writer.Grade(s.run.ID, s.Grader.Rubric.Version, sample, grade); err == nil && !s.System.Stored() {
		err = writer.Sync()
	}
	return record.Graded{Sample: sample, Grade: grade}, err
}

// finish takes a run's totals from its stored rows. stopped is the reason to give if any are missing.
func (e *Engine) finish(stored *store.Store, s *side, stopped string) (*Graded, error) {
	graded, err := e.read(s.run, s.Grader, s.plan)
	if err != nil {
		return nil, err
	}
	if s.run.Complete, s.run.Stopped = len(graded.Scores) >= s.run.Planned, ""; !s.run.Complete {
		s.run.Stopped = stopped
	}
	return graded, errors.Join(stored.SaveRun(s.run, nil), graded.keepSummary())
}
