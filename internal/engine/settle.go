package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"holdfast/internal/compare"
	"holdfast/internal/metric"
	"holdfast/internal/record"
)

// SettleOptions is the budget of sampling until a comparison settles.
type SettleOptions struct {
	MaxSamples int      // of each case, on each side
	MaxCost    *float64 // US dollars
}

// Sampling is what was drawn to settle a comparison.
type Sampling struct {
	Looks   int      `json:"looks"`
	Drawn   int      `json:"samples_drawn"`
	Runs    []string `json:"runs"`
	Cost    *float64 `json:"cost"`
	Stopped string   `json:"stopped,omitzero"` // why it is not settled
}

// settling is one comparison that draws its own samples.
type settling struct {
	*Engine
	SettleOptions
	sets     [2]runSet
	projects [2]*Project // nil for a side that the working tree can no longer run
	sampling Sampling
	spent    float64
	lastLook bool // the budget cut a doubling short, and each doubling has only one look
}

// Settle is Compare, except that it draws more samples of each side that the working tree can run, until the verdict
// is beyond noise or the budget is spent. Every look is at compare.LookLevel.
func (e *Engine) Settle(ctx context.Context, a, b string, options CompareOptions, budget SettleOptions) (c *Comparison, err error) {
	s := &settling{Engine: e, SettleOptions: budget}
	if s.sets, err = e.runSets(a, b); err != nil {
		return nil, err
	}
	if err := s.findSources(ctx); err != nil {
		return nil, err
	}
	options.Rule.Level = compare.LookLevel
	for {
		if c, err = e.compare(ctx, s.sets, options); err != nil {
			return nil, err
		}
		s.sampling.Looks++
		if c.Sampling = &s.sampling; c.Verdict != compare.WithinNoise || s.sampling.Stopped != "" {
			return c, nil
		}
		samples, err := s.nextLook(c)
		if err != nil || s.sampling.Stopped != "" {
			return c, err
		}
		if err := s.drawUpTo(ctx, c, samples); err != nil {
			return nil, err
		}
	}
}

// findSources loads the suite as each side ran it, and keeps those that are still the same system.
func (s *settling) findSources(ctx context.Context) error {
	if s.sets[0].has(s.sets[1].newest()) {
		return fmt.Errorf("%s and %s are the same run: start the other side with `holdfast run`", s.sets[0].name, s.sets[1].name)
	}
	for side, set := range s.sets {
		ran := set.newest()
		p, err := s.Variant(ran.Variant, slices.Concat(ran.Overrides, s.Overrides))
		if err != nil {
			continue // its variant has gone, so the working tree is not this side
		}
		if p.System.Stored() {
			return errors.New("--until-settled cannot draw samples from an `outputs` file: add rows to it, then `holdfast run`")
		}
		if err := p.System.Build(ctx); err != nil {
			return err
		}
		today, err := s.describe(p, KindRun, time.Now())
		if err != nil {
			return err
		}
		if sameSystem(today, ran) {
			s.projects[side] = p
		}
	}
	// What tells such sides apart, such as a variable or a model that changed, is as it was for the later one.
	if first, second := s.sets[0].newest(), s.sets[1].newest(); sameSystem(first, second) {
		if first.Started.After(second.Started) {
			s.projects[1] = nil
		} else {
			s.projects[0] = nil
		}
	}
	if s.projects == [2]*Project{} {
		return fmt.Errorf("the code or settings here are those of neither %s nor %s, so no more samples of them can be drawn: "+
			"record the working tree with `holdfast run`", s.sets[0].name, s.sets[1].name)
	}
	return nil
}

// nextLook is the number of samples a case to draw up to, in whole repeats that the budget is expected to pay for.
func (s *settling) nextLook(c *Comparison) (int, error) {
	sides, have := [2]compare.Side{c.A, c.B}, math.MaxInt
	for side, p := range s.projects {
		if p != nil {
			have = min(have, sides[side].Samples)
		}
	}
	samples := min(compare.NextLook(have), s.MaxSamples, compare.MostSamples)
	if samples <= have {
		s.sampling.Stopped = fmt.Sprintf("each case has %s, the most that --max-samples allows", record.Count(have, "sample"))
		return have, nil
	}
	if s.MaxCost == nil {
		return samples, nil
	}
	for wanted := samples; samples > have; samples-- {
		cost := s.spent
		for side, p := range s.projects {
			if p != nil {
				cost += float64(max(0, samples-sides[side].Samples)*c.Cases) * sides[side].Frame.CostPerSample()
			}
		}
		if math.IsNaN(cost) {
			return 0, errors.New("--max-cost cannot be kept, because the cost of a sample is unknown: add the model under `prices:`, or use --max-samples")
		}
		if cost <= *s.MaxCost {
			s.lastLook = samples < wanted
			return samples, nil
		}
	}
	s.sampling.Stopped = s.overBudget()
	return have, nil
}

func (s *settling) overBudget() string {
	return fmt.Sprintf("another repeat would pass --max-cost (%s of %s spent)", record.Money(s.spent), record.Money(*s.MaxCost))
}

func (s *settling) drawUpTo(ctx context.Context, c *Comparison, samples int) (err error) {
	var drawing []*side
	var owners []int
	started := time.Now()
	for owner, p := range s.projects {
		if p == nil {
			continue
		}
		more := &side{Project: p, plan: p.planMore(c.Shared, c.Graded[owner], samples)}
		if len(more.plan) == 0 {
			continue
		}
		if more.run, err = s.describe(p, KindRun, started); err != nil {
			return err
		}
		more.run.Label, more.run.Partial = s.sets[owner].newest().Label, len(more.plan) < len(p.Cases)
		if more.run.Label == BaselineName {
			more.run.Label = ""
		}
		count(more.run, more.plan)
		drawing, owners = append(drawing, more), append(owners, owner)
	}
	if len(drawing) == 0 {
		s.sampling.Stopped = "the cases that lack samples are no longer in the suite"
		return nil
	}
	var left *float64
	if s.MaxCost != nil {
		left = new(*s.MaxCost - s.spent)
	}
	drawn, err := s.execute(ctx, drawing, left)
	for i, graded := range drawn {
		s.sets[owners[i]].runs = append(s.sets[owners[i]].runs, graded.Run)
		s.account(graded)
	}
	if s.lastLook && s.sampling.Stopped == "" {
		s.sampling.Stopped = s.overBudget()
	}
	return err
}

// planMore numbers new samples on from those that the runs have, since a system may seed itself from the number.
func (p *Project) planMore(cases []*record.Case, runs []*Graded, samples int) (plan []record.Planned) {
	drawn := map[string]int{}
	for _, graded := range runs {
		for _, planned := range graded.Plan {
			drawn[planned.Case.ID] += len(planned.Samples)
		}
	}
	for _, c := range cases {
		if today, have := p.Case(c.ID), drawn[c.ID]; today != nil && have < samples {
			plan = append(plan, record.Planned{Case: today, Samples: metric.Span(have, samples)})
		}
	}
	return plan
}

func (s *settling) account(graded *Graded) {
	s.sampling.Runs, s.sampling.Drawn = append(s.sampling.Runs, graded.Run.ID), s.sampling.Drawn+len(graded.Scores)
	for _, score := range graded.Scores {
		for _, cost := range []*float64{score.Cost, score.JudgeCost, score.UserCost} {
			if cost != nil {
				s.spent += *cost
				s.sampling.Cost = &s.spent
			}
		}
	}
	if !graded.Run.Complete {
		s.sampling.Stopped = graded.Run.Stopped
	}
}
