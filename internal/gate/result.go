// Package gate decides whether a change may ship. It does no I/O.
package gate

import (
	"fmt"
	"slices"

	"holdfast/internal/record"
)

// Cause says whose fault a regression is.
type Cause string

// The causes.
const (
	Code        Cause = "code"
	Prompt      Cause = "prompt"
	Model       Cause = "model"
	Tool        Cause = "tool"
	Expectation Cause = "expectation"
	Unknown     Cause = "unknown"
)

// Place is where a case is written.
type Place struct {
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

// Regression is a case that held and no longer does, or a critical case that fails.
type Regression struct {
	Case        string       `json:"case"`
	Expectation string       `json:"expectation"`
	Cause       Cause        `json:"cause"`
	Reason      string       `json:"reason"`
	Sample      int          `json:"sample"`
	Check       string       `json:"check,omitzero"`
	Expected    string       `json:"expected,omitzero"`
	Actual      string       `json:"actual,omitzero"`
	Critical    bool         `json:"critical,omitzero"`
	Draws       string       `json:"draws,omitzero"` // live results beside the baseline's
	Diff        string       `json:"diff,omitzero"`  // of the request
	Models      *ModelChange `json:"models,omitzero"`
	Output      string       `json:"output,omitzero"` // the start of it
	Was         string       `json:"baseline_output,omitzero"`
	Place
}

// Doubt is a case that the gate cannot vouch for.
type Doubt struct {
	Case     string `json:"case"`
	Reason   string `json:"reason"`
	Stale    bool   `json:"stale,omitzero"`
	NoCalls  bool   `json:"no_calls,omitzero"`
	Revised  bool   `json:"revised,omitzero"` // a check that was revised away could not be tried on the new output
	Diff     string `json:"diff,omitzero"`
	Volatile string `json:"volatile,omitzero"` // a pattern that would make the request match
	Place
}

// Revision is a change to what a case is given or held to.
type Revision struct {
	Case            string   `json:"case"`
	Changed         []string `json:"changed"`
	HidesRegression bool     `json:"hides_regression"`
	Hidden          string   `json:"hidden,omitzero"` // what the baseline's own checks say
	Reason          string   `json:"reason,omitzero"` // the new written reason
	Place
}

// Blocks reports whether the revision hides a regression with no reason given.
func (r *Revision) Blocks() bool { return r.HidesRegression && r.Reason == "" }

// Note is something about a case that decides nothing.
type Note struct {
	Case   string `json:"case"`
	Reason string `json:"reason"`
}

// ModelChange is the version strings that answered in the baseline and live.
type ModelChange struct {
	Baseline []string `json:"baseline"`
	Now      []string `json:"now"`
}

// Costs is the cost of a case in US dollars, from one price table.
type Costs struct {
	Baseline  *float64 `json:"baseline"`
	Now       *float64 `json:"now"`
	Estimated bool     `json:"estimated,omitzero"` // some requests changed and were not sent
}

// Result is the gate's answer.
type Result struct {
	Ship    bool   `json:"ship"`
	Suite   string `json:"suite"`
	Live    string `json:"live,omitzero"` // "changed" or "all"
	Base    string `json:"base,omitzero"`
	Run     string `json:"run,omitzero"` // holds the live samples, for `accept`
	Cases   int    `json:"cases"`
	Samples int    `json:"samples"`          // replayed
	Drawn   int    `json:"live_samples"`     // drawn live
	Doubted int    `json:"doubted,omitzero"` // cases that needed the live pass, because replay could not vouch for them

	Regressions []*Regression  `json:"regressions"`
	Unmeasured  []*Doubt       `json:"unmeasured"`
	Flaky       []Note         `json:"flaky"`
	Revised     []*Revision    `json:"revised"`
	CostPerCase Costs          `json:"cost_per_case"`
	Blocks      []string       `json:"blocks"` // what stops the release, other than single cases
	Doubts      []string       `json:"doubts"` // what could not be measured, other than single cases
	Metrics     []MetricResult `json:"metrics"`
	Decline     *Decline       `json:"pooled,omitzero"`
	Tolerated   []*Regression  `json:"tolerated"` // left to gate.metrics, or accepted with a new reason
	Fixed       []string       `json:"fixed"`
	Failing     []string       `json:"still_failing"`
	Waived      []Note         `json:"waived"`
	Held        []string       `json:"held"`
	Models      []*ModelChange `json:"model_changes"`
	Warnings    []string       `json:"warnings"`

	Shard record.Value `json:"shard,omitzero"` // set when it covers only some cases: what merging it with the others needs
}

// Status is fail when something blocks, unmeasured when only doubts remain, and otherwise pass.
func (r *Result) Status() record.Status {
	rules := record.Pass
	for _, rule := range r.Metrics {
		rules = record.Worst(rules, rule.Status)
	}
	switch {
	case rules == record.Fail || len(r.Regressions) > 0 || len(r.Blocks) > 0 || slices.ContainsFunc(r.Revised, (*Revision).Blocks):
		return record.Fail
	case len(r.Unmeasured) > 0 || len(r.Doubts) > 0:
		return record.Unmeasured
	}
	return rules
}

// Add takes in one case's outcome. With byMetrics, only a critical case blocks by itself.
func (r *Result) Add(o *Outcome, byMetrics bool) {
	switch {
	case o.Regression == nil:
	case o.Excused || byMetrics && !o.Regression.Critical:
		r.Tolerated = append(r.Tolerated, o.Regression)
	default:
		r.Regressions = append(r.Regressions, o.Regression)
	}
	if o.Doubt != nil {
		r.Unmeasured = append(r.Unmeasured, o.Doubt)
	}
	if o.Revision != nil {
		r.Revised = append(r.Revised, o.Revision)
	}
	for _, name := range o.Waived {
		r.Waived = append(r.Waived, Note{o.Case, name})
	}
	if o.Warning != "" {
		r.Warnings = append(r.Warnings, o.Case+": "+o.Warning)
	}
	if o.Models != nil && !slices.ContainsFunc(r.Models, o.Models.equal) {
		r.Models = append(r.Models, o.Models)
	}
	switch {
	case o.Gone || o.Regression != nil || o.Doubt != nil:
	case o.Flaky != "":
		r.Flaky = append(r.Flaky, Note{o.Case, o.Flaky})
	case o.Failing:
		r.Failing = append(r.Failing, o.Case)
	case o.Fixed:
		r.Fixed = append(r.Fixed, o.Case)
	default:
		r.Held = append(r.Held, o.Case)
	}
}

func (m *ModelChange) equal(other *ModelChange) bool {
	return slices.Equal(m.Baseline, other.Baseline) && slices.Equal(m.Now, other.Now)
}

// LimitCost blocks when the cost of a case rose by more than a share.
func (r *Result) LimitCost(increase float64) {
	was, now := r.CostPerCase.Baseline, r.CostPerCase.Now
	const rounding = 1e-9
	switch {
	case was == nil || now == nil:
		r.Doubts = append(r.Doubts, "max_cost_increase cannot be checked, because the cost is unknown: add the model under `prices:`")
	case *now > *was*(1+increase+rounding):
		r.Blocks = append(r.Blocks, fmt.Sprintf("cost per case rose from %s to %s, past max_cost_increase of %.4g%%",
			record.Money(*was), record.Money(*now), 100*increase))
	}
}
