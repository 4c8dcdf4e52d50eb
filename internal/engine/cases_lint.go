package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"holdfast/internal/check"
	"holdfast/internal/record"
	"holdfast/internal/upkeep"
)

// linter finds one kind of fault in a suite. Each case's checks have been built by the time that it is called.
type linter func(e *Engine, u *Upkeep) ([]upkeep.Finding, error)

var linters []linter

func registerLinter(find linter) { linters = append(linters, find) }

// Lint reports what is going stale in the suite, and what it lacks.
func (e *Engine) Lint() (*upkeep.Lint, error) {
	if _, err := e.Suite(); err != nil {
		return nil, err
	}
	u, err := e.Upkeep()
	if err != nil {
		return nil, err
	}
	if len(u.Cases) == 0 {
		return nil, errors.New("the suite has no cases in use: choose some from production with `holdfast cases pick`")
	}
	lint := upkeep.NewLint(u.Cases, time.Now())
	lint.Retired = len(u.Retired)
	if err := u.countGraders(lint); err != nil {
		return nil, err
	}
	for _, find := range linters {
		findings, err := find(e, u)
		if err != nil {
			return nil, err
		}
		lint.Findings = append(lint.Findings, findings...)
	}
	return lint, e.findUncovered(u, lint)
}

func (u *Upkeep) countGraders(lint *upkeep.Lint) error {
	counts := map[check.Grader]int{}
	for _, c := range u.Cases {
		steps, err := u.Grader.Steps(c)
		if err != nil {
			return err
		}
		weakest := check.Grader(-1)
		for _, step := range steps {
			if !step.Advisory {
				weakest = max(weakest, step.Kind.GradedBy)
			}
		}
		if counts[weakest]++; weakest < 0 {
			lint.Findings = append(lint.Findings, upkeep.About(c, upkeep.NoChecks, "has no check that decides"))
		}
	}
	lint.GradedBy = upkeep.GradedBy{Code: counts[check.ByCode], Tolerance: counts[check.ByTolerance], Judge: counts[check.ByJudge], Person: counts[check.ByPerson]}
	return nil
}

func (e *Engine) findUncovered(u *Upkeep, lint *upkeep.Lint) error {
	if !e.HasStore() {
		return nil
	}
	stored, err := e.Store()
	if err != nil {
		return err
	}
	counts, err := stored.ItemCounts()
	if err != nil || len(counts) == 0 {
		return err
	}
	grades, err := stored.ItemGrades("")
	if err != nil {
		return err
	}
	latest := slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b record.ItemKind) int { return cmp.Compare(a.Week, b.Week) })
	return lint.FindUncovered(stored.Items(), latest.Week.Start(), grades, u.Cases)
}
