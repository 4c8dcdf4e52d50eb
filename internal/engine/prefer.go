package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"holdfast/internal/check"
	"holdfast/internal/judge"
	"holdfast/internal/record"
	"holdfast/internal/run"
	"holdfast/internal/stats"
)

const defaultCriterion = "The output serves the input well: it is correct, complete and clear."

// Preference is which side's outputs a judge preferred, blind and in both orders.
type Preference struct {
	A          int      `json:"a"` // cases in which it preferred A
	B          int      `json:"b"`
	Ties       int      `json:"ties"`
	Unmeasured int      `json:"unmeasured"`
	Pairs      int      `json:"pairs"`
	Flips      int      `json:"flips"` // pairs on which its answer changed with the order
	P          float64  `json:"p"`
	Prefers    string   `json:"prefers"` // a, b, within-noise or unmeasured
	Cost       *float64 `json:"cost"`

	Cases []PreferredCase `json:"cases"`
}

// PreferredCase is the side that won most of one case's pairs of samples.
type PreferredCase struct {
	Case    string `json:"case"`
	Prefers string `json:"prefers"` // a, b, tie or unmeasured
	Reason  string `json:"reason,omitzero"`
}

// Prefer asks the suite's judge which side's output is better in each shared case. Without a criterion, that is the case's
// expectation.
func (e *Engine) Prefer(ctx context.Context, c *Comparison, criterion string) (*Preference, error) {
	p, err := e.Project()
	if err != nil {
		return nil, err
	}
	prefer, err := check.Preferrer(p.Grader.Env())
	if err != nil {
		return nil, err
	}
	result := &Preference{Cases: make([]PreferredCase, len(c.Shared))}
	var mu sync.Mutex
	var spent []record.Call
	e.Progress.Start("Judging pairs", len(c.Shared))
	defer e.Progress.Stop()
	err = run.EachRead(ctx, p.Suite.Concurrency, c.sidesOfEach, func(ctx context.Context, sides caseSides) error {
		own := c.Shared[sides.place]
		outcome, lead, reasons := PreferredCase{Case: own.ID}, 0, map[string]string{}
		for i := range min(len(sides.samples[0]), len(sides.samples[1])) {
			said, err := prefer(ctx, cmp.Or(criterion, own.Expectation, defaultCriterion), own, sides.samples[0][i], sides.samples[1][i])
			if err != nil {
				said.Prefers, said.Reason = string(record.Unmeasured), err.Error()
			}
			lead, reasons[said.Prefers] = lead+map[string]int{judge.PrefersA: -1, judge.PrefersB: 1}[said.Prefers], said.Reason
			mu.Lock()
			if result.Pairs++; said.Flipped {
				result.Flips++
			}
			for _, call := range said.Calls {
				spent = append(spent, record.Call{Kind: call.Kind, By: call.By, Cost: call.Cost, Transient: call.Transient})
			}
			mu.Unlock()
		}
		outcome.Prefers = map[int]string{-1: judge.PrefersA, 0: judge.Tie, 1: judge.PrefersB}[cmp.Compare(lead, 0)]
		if _, doubt := reasons[string(record.Unmeasured)]; doubt || len(reasons) == 0 {
			outcome.Prefers = string(record.Unmeasured)
		}
		outcome.Reason = reasons[outcome.Prefers]
		result.Cases[sides.place] = outcome
		e.Progress.Step(record.Pass)
		return ctx.Err()
	})
	result.Cost = record.CostOf(spent, record.ByJudge)
	result.conclude()
	return result, err
}

type caseSides struct {
	place   int // in Shared
	samples [2][]*record.Sample
}

// sidesOfEach reads the shared cases a few at a time, so that neither run is ever held whole.
func (c *Comparison) sidesOfEach(yield func(caseSides, error) bool) {
	const together = 256
	for from := 0; from < len(c.Shared); from += together {
		var ids []string
		found := map[string]*caseSides{}
		for i, own := range c.Shared[from:min(from+together, len(c.Shared))] {
			ids, found[own.ID] = append(ids, own.ID), &caseSides{place: from + i}
		}
		for side, runs := range c.Graded {
			for _, graded := range runs {
				for stored, err := range graded.Walk(ids...) {
					if err != nil {
						yield(caseSides{}, err)
						return
					}
					for _, sample := range stored.Graded {
						found[stored.Case.ID].samples[side] = append(found[stored.Case.ID].samples[side], sample.Sample)
					}
				}
			}
		}
		if slices.ContainsFunc(ids, func(id string) bool { return !yield(*found[id], nil) }) {
			return
		}
	}
}

// conclude tests cases, not pairs, since a case's samples are not independent.
func (p *Preference) conclude() {
	counts := map[string]int{}
	for _, own := range p.Cases {
		counts[own.Prefers]++
	}
	p.A, p.B, p.Ties, p.Unmeasured = counts[judge.PrefersA], counts[judge.PrefersB], counts[judge.Tie], counts[string(record.Unmeasured)]
	decide := func(a, b int) string {
		switch {
		case !stats.AtMost(stats.SignTest(b, a).TwoSided(), stats.Alpha):
			return "within-noise"
		case b > a:
			return judge.PrefersB
		}
		return judge.PrefersA
	}
	p.P, p.Prefers = stats.SignTest(p.B, p.A).TwoSided(), decide(p.A+p.Unmeasured, p.B)
	if p.Prefers != decide(p.A, p.B+p.Unmeasured) || p.Unmeasured == len(p.Cases) {
		p.Prefers = string(record.Unmeasured)
	}
}
