package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"holdfast/internal/record"
)

// Resume finishes a run that was stopped, along with any variants that ran beside it. If it was stopped before anything
// was stored, the options start it afresh.
func (e *Engine) Resume(ctx context.Context, name string, options RunOptions) ([]*Graded, error) {
	stopped, err := e.Resolve(name)
	if errors.Is(err, ErrNoRuns) {
		return e.Run(ctx, options)
	} else if err != nil {
		return nil, err
	}
	if stopped.Merged != nil {
		return nil, fmt.Errorf("run %s is made of shards: finish those where they ran, and import them", stopped.ID)
	}
	if stopped.Kind != KindRun {
		return nil, fmt.Errorf("run %s came from a %s, and cannot be resumed: name another with --resume=RUN", stopped.ID, stopped.Kind)
	}
	listed, err := e.Runs()
	if err != nil {
		return nil, err
	}
	var sides []*side
	for _, other := range listed {
		if other.Run.Started.Equal(stopped.Started) {
			s, err := e.reopen(ctx, other.Run)
			if err != nil {
				return nil, err
			}
			sides = append(sides, s)
		}
	}
	return e.execute(ctx, sides, options.MaxCost)
}

func (e *Engine) reopen(ctx context.Context, stopped *record.Run) (*side, error) {
	p, err := e.Variant(stopped.Variant, slices.Concat(stopped.Overrides, e.Overrides))
	if err != nil {
		return nil, err
	}
	if err := e.ready(ctx, p); err != nil {
		return nil, err
	}
	refuse := func(what string) error {
		return fmt.Errorf("%s changed since run %s began, so resuming would mix two versions: start again with `holdfast run`", what, stopped.ID)
	}
	if p.Settings() != stopped.Settings {
		return nil, refuse("the target's settings")
	}
	if p.Code().Hash != stopped.Code.Hash {
		return nil, refuse("the code")
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	s := &side{Project: p, run: stopped}
	if s.plan, err = stored.Plan(stopped.ID, ""); err != nil {
		return nil, err
	}
	for i, planned := range s.plan {
		today := p.Case(planned.Case.ID)
		if today == nil || !today.SameStimulus(planned.Case) {
			return nil, refuse(fmt.Sprintf("case %q", planned.Case.ID))
		}
		s.plan[i].Case = today
	}
	// This grades any sample that was stored but not yet graded, or graded under a rubric that has since changed.
	if _, err := e.regrade(ctx, p, stopped, false); err != nil {
		return nil, err
	}
	s.stored, err = stored.Stored(stopped.ID)
	return s, err
}
