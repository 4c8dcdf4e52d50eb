package engine

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"
	"sync"

	"holdfast/internal/check"
	"holdfast/internal/grade"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

// Graded is a stored run under one rubric. Its numbers are in memory; its samples stay in the store until asked for.
type Graded struct {
	metric.Set
	Run     *record.Run
	Rubric  string
	Changed []string // cases whose input has changed since the run, and which are therefore unmeasured
	Earlier *Earlier // set by Regrade, when the rubric has changed
	Summary func() *metric.Summary

	store  *store.Store
	prices string // for Totals
}

// Totals is what the list of runs keeps of a summary.
type Totals struct {
	Counts  metric.Counts       `json:"counts"`
	Metrics map[string]*float64 `json:"metrics"`
	Repeats []metric.Tally      `json:"repeats,omitempty"`
	Prices  string              `json:"prices,omitzero"` // names the price table, once a regrade has put the run on one
}

// Load reads a run as it was last graded. It needs no suite and calls nothing.
func (e *Engine) Load(run *record.Run) (*Graded, error) {
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	gradings, err := stored.Gradings(run.ID)
	if err != nil || len(gradings) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("run %s has not been graded: run `holdfast regrade %[1]s`", run.ID))
	}
	return e.LoadUnder(run, gradings[len(gradings)-1].Rubric)
}

// LoadUnder reads a run's grades under a rubric that it has been graded by.
func (e *Engine) LoadUnder(run *record.Run, version string) (*Graded, error) {
	grader, plan, err := e.restore(run, version)
	if err != nil {
		return nil, err
	}
	defer grader.Close()
	return e.read(run, grader, plan)
}

// restore rebuilds a stored rubric, and reads a run's cases as it saw them.
func (e *Engine) restore(run *record.Run, version string) (*grade.Grader, []record.Planned, error) {
	stored, err := e.Store()
	if err != nil {
		return nil, nil, err
	}
	rubric, err := stored.Rubric(version)
	if err != nil {
		return nil, nil, fmt.Errorf("rubric %s: %w", version, err)
	}
	plan, err := stored.Plan(run.ID, version)
	if err != nil {
		return nil, nil, err
	}
	return grade.Restore(rubric, &check.Env{Dir: e.Dir, Blobs: stored, Cache: stored, Scrub: func(text string) string { return text }}), plan, nil
}

// follow sets the run's cases. The error is of checks that cannot be built here.
func (g *Graded) follow(plan []record.Planned, grader *grade.Grader) (unbuilt error) {
	g.Plan, g.Cases = plan, record.CasesOf(plan)
	g.Pools, unbuilt = grader.Pools(g.Cases)
	return unbuilt
}

func (e *Engine) read(run *record.Run, grader *grade.Grader, plan []record.Planned) (*Graded, error) {
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	g := &Graded{Run: run, Rubric: grader.Rubric.Version, store: stored}
	if g.Scores, err = stored.Scores(run.ID, g.Rubric); err != nil {
		return nil, err
	}
	// A stored run may come from another machine, where its checks could be built and here cannot. Its grades stand.
	unbuilt := g.follow(plan, grader)
	g.Summary = sync.OnceValue(func() *metric.Summary {
		summary := metric.Summarize(g.Set)
		if unbuilt != nil {
			summary.Warnings = append(summary.Warnings, "whole-run metrics are left out: "+unbuilt.Error())
		}
		return summary
	})
	return g, nil
}

// scoresOf returns one case's scores, which the store has sorted.
func (g *Graded) scoresOf(id string) []record.Score {
	first := sort.Search(len(g.Scores), func(i int) bool { return g.Scores[i].Case >= id })
	end := first
	for end < len(g.Scores) && g.Scores[end].Case == id {
		end++
	}
	return g.Scores[first:end]
}

func (g *Graded) keepSummary() error {
	summary := g.Summary()
	if err := g.store.FinishGrading(g.Run.ID, g.Rubric, record.ValueOf(Totals{summary.Counts, summary.Metrics, summary.Repeats, g.prices})); err != nil || len(g.Cases) > digestedAtOnce {
		return err
	}
	gradings, err := g.store.Gradings(g.Run.ID)
	for _, grading := range gradings {
		if grading.Rubric == g.Rubric {
			g.keepDigest(grading)
		}
	}
	return err
}

// Status is the worst of the run's cases. A run that is not complete is never a pass.
func (g *Graded) Status() record.Status {
	switch counts := g.Summary().Counts; {
	case counts.Fail > 0:
		return record.Fail
	case counts.Unmeasured > 0 || !g.Run.Complete:
		return record.Unmeasured
	}
	return record.Pass
}

// Walk reads the samples of the cases with the given ids, or of every case, in the run's order and a few at a time.
func (g *Graded) Walk(ids ...string) iter.Seq2[store.CaseSamples, error] {
	plan := g.Plan
	if len(ids) > 0 {
		wanted := make(map[string]bool, len(ids))
		for _, id := range ids {
			wanted[id] = true
		}
		plan = slices.DeleteFunc(slices.Clone(plan), func(planned record.Planned) bool { return !wanted[planned.Case.ID] })
	}
	return g.store.Walk(g.Run.ID, g.Rubric, plan)
}

// Only narrows the run to the cases that a filter picks.
func (g *Graded) Only(filter Filter) (*Graded, error) {
	if filter.Empty() {
		return g, nil
	}
	cases, err := filter.Apply(g.Cases)
	if err != nil {
		return nil, err
	}
	narrowed := *g
	narrowed.Cases, narrowed.Plan = cases, nil
	for _, planned := range g.Plan {
		if next := len(narrowed.Plan); next < len(cases) && planned.Case == cases[next] {
			narrowed.Plan = append(narrowed.Plan, planned)
		}
	}
	narrowed.Summary = sync.OnceValue(func() *metric.Summary { return metric.Summarize(narrowed.Set) })
	return &narrowed, nil
}
