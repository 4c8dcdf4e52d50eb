package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"holdfast/internal/baseline"
	"holdfast/internal/check"
	"holdfast/internal/grade"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/run"
	"holdfast/internal/target"
	"holdfast/internal/upkeep"
)

// MutateOptions says whose outputs to damage.
type MutateOptions struct {
	Filter
	Run     string // by default the last run, and the baseline for the cases that did not pass in it
	MaxCost *float64
	Missed  bool // also list the cases that missed only some kinds of damage
}

// mutating is one pass of damage over a suite.
type mutating struct {
	*Project
	offline, live *grade.Grader
	budget        *run.Budget
	passing       map[string]*record.Sample
	failing       map[string]bool
}

// Mutate damages a passing output of each case, and finds the cases whose checks notice nothing. It asks a judge only
// about a case in which nothing else noticed.
func (e *Engine) Mutate(ctx context.Context, options MutateOptions) (*upkeep.Mutation, error) {
	m, err := e.beginMutating(ctx, options)
	if err != nil {
		return nil, err
	}
	cases, err := options.Apply(m.Cases)
	if err != nil {
		return nil, err
	}
	var samples []*record.Sample
	place := map[string]int{}
	for _, c := range m.Cases {
		if sample := m.passing[c.ID]; sample != nil {
			place[c.ID], samples = len(samples), append(samples, sample)
		}
	}
	results := make([]upkeep.Noticed, len(cases))
	e.Progress.Start("Damaging", len(cases))
	defer e.Progress.Stop()
	err = run.Each(ctx, m.Suite.Concurrency, slices.Values(metric.Span(0, len(cases))), func(ctx context.Context, i int) (err error) {
		defer e.Progress.Step(record.Pass)
		results[i] = upkeep.Noticed{Case: cases[i].ID, Failing: m.failing[cases[i].ID], Doubt: "it has no passing output to damage: run it"}
		if at, passes := place[cases[i].ID]; passes {
			results[i], err = m.try(ctx, cases[i], samples[at], upkeep.Damages(samples, at))
		}
		return err
	})
	return upkeep.NewMutation(results, options.Missed), err
}

func (e *Engine) beginMutating(ctx context.Context, options MutateOptions) (*mutating, error) {
	p, err := e.Project()
	if err != nil {
		return nil, err
	}
	m := &mutating{Project: p, budget: run.NewBudget(options.MaxCost), passing: map[string]*record.Sample{}, failing: map[string]bool{}}
	accepted, err := e.Baseline()
	if err != nil && !errors.Is(err, baseline.ErrMissing) {
		return nil, err
	}
	if p.System.Stored() && options.Run == "" {
		err = m.takeStored(ctx)
	} else {
		err = m.takeRun(e, cmp.Or(options.Run, Last))
	}
	if err != nil && (options.Run != "" || accepted == nil || !errors.Is(err, ErrNoRuns)) {
		return nil, err
	}
	for _, c := range p.Cases {
		if m.passing[c.ID] != nil || options.Run != "" {
			continue
		}
		if entry, err := accepted.Entry(c.ID); err != nil {
			return nil, err
		} else if entry != nil {
			m.take(entry.Case, entry.Samples)
		}
	}
	with := services{blobs: layers{p.Blobs, accepted}, cache: p.Grader.Env().Cache}
	if m.live, _, err = p.suiteGrader(p.Suite.Checks, with); err != nil {
		return nil, err
	}
	with.offline = true
	m.offline, _, err = p.suiteGrader(p.Suite.Checks, with)
	return m, err
}

func (m *mutating) takeStored(ctx context.Context) error {
	for _, c := range m.Cases {
		for _, index := range m.System.Samples(c.ID) {
			sample, err := m.Draw(ctx, target.Job{Case: c, Index: index})
			if err != nil {
				return err
			}
			graded, err := m.Grader.Grade(ctx, c, sample)
			if err != nil {
				return err
			}
			if m.take(c, []record.Graded{{Sample: sample, Grade: graded}}); m.passing[c.ID] != nil {
				break
			}
		}
	}
	return nil
}

func (m *mutating) takeRun(e *Engine, name string) error {
	from, err := e.Resolve(name)
	if err != nil {
		return err
	}
	graded, err := e.Load(from)
	if err != nil {
		return err
	}
	for c, err := range graded.Walk() {
		if err != nil {
			return err
		}
		m.take(c.Case, c.Graded)
	}
	return nil
}

func (m *mutating) take(was *record.Case, samples []record.Graded) {
	if c := m.Case(was.ID); c == nil || !c.SameStimulus(was) {
		return
	}
	for _, graded := range slices.Backward(samples) {
		switch {
		case graded.Grade == nil || graded.Sample.State != record.Done:
		case graded.Grade.Status == record.Pass:
			m.passing[was.ID] = graded.Sample
		case graded.Grade.Status == record.Fail:
			m.failing[was.ID] = true
		}
	}
}

func (m *mutating) try(ctx context.Context, c *record.Case, sample *record.Sample, damages []upkeep.Damage) (upkeep.Noticed, error) {
	steps, err := m.offline.Steps(c)
	if err != nil {
		return upkeep.Noticed{}, err
	}
	result, err := noticed(steps, sample, damages, func(sample *record.Sample) (*record.Grade, error) { return m.offline.Grade(ctx, c, sample) })
	judged := slices.ContainsFunc(steps, func(step grade.Step) bool { return step.Kind.GradedBy == check.ByJudge && !step.Advisory })
	if result.Case = c.ID; err != nil || len(result.Noticed) > 0 || result.Failing || !judged {
		return result, err
	}
	if !m.budget.Admit() {
		result.Doubt = "only a judge could notice, and " + m.budget.Stopped()
		return result, nil
	}
	var calls []record.Call
	defer func() { m.budget.Spend(calls) }()
	oneOfEach := slices.CompactFunc(damages, func(a, b upkeep.Damage) bool { return a.Kind == b.Kind })
	result, err = noticed(steps, sample, oneOfEach, func(sample *record.Sample) (*record.Grade, error) {
		graded, err := m.live.Grade(ctx, c, sample)
		if err == nil {
			calls = append(calls, graded.Calls...)
		}
		return graded, err
	})
	result.Case = c.ID
	return result, err
}

// noticed compares the verdicts on each damaged sample with those on the sound one.
func noticed(steps []grade.Step, sample *record.Sample, damages []upkeep.Damage,
	gradeOf func(*record.Sample) (*record.Grade, error),
) (result upkeep.Noticed, err error) {
	sound, err := gradeOf(sample)
	if err != nil {
		return result, err
	} else if sound.Status == record.Fail {
		result.Failing = true
		return result, nil
	}
	for _, step := range steps {
		result.Checks = append(result.Checks, step.Name)
	}
	seen := map[string]record.Status{}
	doubt := ""
	for _, damage := range damages {
		if seen[damage.Kind] == record.Fail {
			continue
		}
		spoilt, err := gradeOf(damage.Sample)
		if err != nil {
			return result, err
		}
		status, why := verdictOn(damage, steps, sound, spoilt)
		seen[damage.Kind], doubt = record.Worst(status, seen[damage.Kind]), cmp.Or(doubt, why)
	}
	for _, kind := range upkeep.DamageKinds {
		switch seen[kind] {
		case record.Fail:
			result.Noticed = append(result.Noticed, kind)
		case record.Pass:
			result.Missed = append(result.Missed, kind)
		}
	}
	if len(result.Noticed) == 0 {
		result.Doubt = doubt
	}
	return result, nil
}

// verdictOn is fail when a check noticed the damage, and unmeasured, with the reason, when a judge did not say.
func verdictOn(damage upkeep.Damage, steps []grade.Step, sound, spoilt *record.Grade) (status record.Status, doubt string) {
	status = record.Pass
	for i, step := range steps {
		switch was, now := sound.Checks[i], spoilt.Checks[i]; {
		case step.Advisory || now.Status == record.Pass || now.Status == record.Skipped:
		case step.Kind.Name == "json" && damage.Reshaped: // well-formed nonsense would pass
		case step.Kind.GradedBy == check.ByJudge && now.Status == record.Unmeasured:
			status, doubt = record.Unmeasured, now.Explain()
		case now.Status == record.Fail || was.Status == record.Pass:
			return record.Fail, ""
		}
	}
	return status, doubt
}
