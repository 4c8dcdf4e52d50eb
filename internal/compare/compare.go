// Package compare says whether one set of graded samples differs from another beyond noise. It does no I/O.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"holdfast/internal/metric"
	"holdfast/internal/record"
)

// Side is one side of a comparison.
type Side struct {
	Name    string   `json:"name"` // as the user wrote it
	Runs    []string `json:"runs"`
	Samples int      `json:"samples"` // that every shared case has; set by Compare

	Frame *metric.Frame `json:"-"`
	Run   *record.Run   `json:"-"` // the newest
	Given GivenChanges  `json:"-"` // set on B
}

// Result is everything that a comparison found.
type Result struct {
	Verdict   Verdict `json:"verdict"`
	Direction string  `json:"direction"`
	Metric    string  `json:"metric"` // the primary one, which is first in Metrics
	Level     float64 `json:"level"`
	Rubric    string  `json:"rubric"`
	A         Side    `json:"a"`
	B         Side    `json:"b"`

	Differs     []string     `json:"differs"`
	Differences []Difference `json:"differences"`
	DidNothing  bool         `json:"did_nothing"` // the code or settings differ, but nothing that the model was given does

	GivenDiffers bool `json:"-"` // the first requests, the evidence or the model that answered

	Cases   int      `json:"cases"` // shared
	OnlyA   []string `json:"only_a"`
	OnlyB   []string `json:"only_b"`
	LeftOut []string `json:"left_out"` // cases that have changed since a side ran

	Metrics  []*Metric        `json:"metrics"`
	Settle   *Settle          `json:"settle"`
	Vetoes   []Move           `json:"vetoes"` // safeguard cases that got worse
	Moved    []Move           `json:"moved"`  // worst first
	Buckets  []Group          `json:"buckets"`
	Tags     []Group          `json:"tags"`
	Sections []record.Section `json:"sections"`
	Unmoved  []string         `json:"unmoved"` // metrics that are the same in the last StillVersions versions
	Warnings []string         `json:"warnings"`
}

// Settle is what it would take to turn the primary metric's direction into a result.
type Settle struct {
	Samples int      `json:"samples"` // of each case, on each side
	More    int      `json:"more"`    // samples still to draw, in all
	Cost    *float64 `json:"cost"`
}

// Group is the primary metric over one bucket or tag.
type Group struct {
	Name   string  `json:"name"`
	Metric *Metric `json:"metric"`
}

// Primary is the metric that decides the verdict.
func (r *Result) Primary() *Metric { return r.Metrics[0] }

// Status is how the verdict counts in an exit code. A safeguard that got worse is a failure, whatever else improved.
func (v Verdict) Status() record.Status {
	switch v {
	case Regressed, Vetoed:
		return record.Fail
	case Unmeasured:
		return record.Unmeasured
	}
	return record.Pass
}

// Compare tests B against A. The primary metric, pass_rate if none is named, is judged by the rule and gives the verdict.
func Compare(a, b Side, primary string, rule Rule) (*Result, error) {
	pair := NewPair(a.Frame, b.Frame)
	if len(pair.B.Cases) == 0 {
		return nil, errors.New(a.Name + " and " + b.Name + " share no case: see what each ran with holdfast show RUN")
	}
	first, err := pair.Test(cmp.Or(primary, metric.PassRate), rule)
	if err != nil {
		return nil, err
	}
	a.Samples, b.Samples = pair.A.Repeats(), pair.B.Repeats()
	r := &Result{
		Verdict: first.Verdict, Direction: first.Direction, Metric: first.Name, Level: rule.level(), A: a, B: b,
		Cases: len(pair.B.Cases), OnlyA: pair.OnlyA, OnlyB: pair.OnlyB,
		Metrics: slices.Concat([]*Metric{first}, pair.passK(), pair.secondary(first, rule)),
		Settle:  pair.settle(first), Moved: pair.moved(first), Sections: pair.sections(),
	}
	rule.Better = first.Better
	r.Buckets, r.Tags = pair.groups(first.Name, rule)
	r.applyVeto(pair)
	r.explain(pair)
	r.warn(pair)
	return r, nil
}

// secondary tests every other metric. One that is the primary under another name is the same test, not one more.
func (p *Pair) secondary(primary *Metric, rule Rule) []*Metric {
	var metrics, family []*Metric
	for _, name := range p.Names() {
		if name == primary.Name {
			continue
		}
		m, err := p.Test(name, Rule{})
		if err != nil {
			continue
		}
		if metrics = append(metrics, m); m.sameTest(primary) {
			rule.Better = m.Better
			m.decide(rule, 1)
		} else {
			family = append(family, m)
		}
	}
	correct(family, Rule{})
	return metrics
}

func (m *Metric) sameTest(other *Metric) bool {
	return m.tails != nil && other.tails != nil && *m.tails == *other.tails && *m.A == *other.A && *m.B == *other.B && m.Better == other.Better
}

func (p *Pair) sections() []record.Section {
	var sections []record.Section
	for _, check := range p.checks()[1] {
		if pool := p.pool(check.Name); pool != nil {
			if section := pool.moved(); section.Title != "" {
				sections = append(sections, section)
			}
		}
	}
	return sections
}

func (p *Pair) groups(name string, rule Rule) (buckets, tags []Group) {
	type key struct {
		isTag bool
		name  string
	}
	var order []key
	parts := map[key]*Pair{}
	for i, c := range p.B.Cases {
		for place, label := range append([]string{c.Bucket}, c.Tags...) {
			k := key{place > 0, label}
			if label == "" || place > 0 && slices.Index(c.Tags, label) != place-1 {
				continue
			}
			if parts[k] == nil {
				parts[k], order = emptyPair(p.B), append(order, k)
			}
			parts[k].add(c, p.A.Samples[i], p.B.Samples[i])
		}
	}
	var family []*Metric
	for _, k := range order {
		parts[k].effort = 1 / float64(len(order))
		m, err := parts[k].Test(name, rule)
		if delete(parts, k); err != nil {
			continue // none of the group's cases has the check
		}
		if family = append(family, m); k.isTag {
			tags = append(tags, Group{k.name, m})
		} else {
			buckets = append(buckets, Group{k.name, m})
		}
	}
	correct(family, rule)
	return buckets, tags
}

func (p *Pair) settle(m *Metric) *Settle {
	if m.SamplesNeeded == nil {
		return nil
	}
	settle, cost := &Settle{Samples: *m.SamplesNeeded}, 0.0
	for _, frame := range []*metric.Frame{p.A, p.B} {
		more := 0
		for _, samples := range frame.Samples {
			more += max(0, settle.Samples-len(samples))
		}
		if settle.More += more; more > 0 {
			cost += float64(more) * frame.CostPerSample()
		}
	}
	if !math.IsNaN(cost) {
		settle.Cost = &cost
	}
	return settle
}

func (r *Result) warn(pair *Pair) {
	for _, warning := range slices.Concat(pair.B.CheckWarnings(), pair.A.CheckWarnings()) {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	if r.Primary().Better == "" {
		r.Warnf("the name %s does not say which way is better, so it cannot improve or regress: add --better higher or --better lower", r.Metric)
	}
	for _, only := range []struct {
		side  string
		cases []string
	}{{r.A.Name, r.OnlyA}, {r.B.Name, r.OnlyB}} {
		if len(only.cases) > 0 {
			r.Warnf("%s only in %s, and left out: %s", record.Count(len(only.cases), "case"), only.side, ListOf(only.cases, 5))
		}
	}
	for _, m := range r.Metrics {
		if m.LessSeen != nil {
			r.Warnings = append(r.Warnings, m.LessSeen.warning(m.Name))
		}
	}
	if blind := r.Primary().Unmeasured; blind > 0 && r.Primary().Verdict != Unmeasured {
		r.Warnf("%s could not be measured; no result of theirs would change the verdict", record.Count(blind, "sample"))
	}
}

// Warnf adds a warning.
func (r *Result) Warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
