package wave

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"holdfast/internal/compare"
	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// Outcome is how the runs answered a plan.
type Outcome string

// The outcomes.
const (
	Met        Outcome = "met"
	NotMet     Outcome = "not-met"
	Worse      Outcome = "worse"
	Unmeasured Outcome = "unmeasured"
)

// Status is how the outcome counts in an exit code.
func (o Outcome) Status() record.Status {
	switch o {
	case Worse:
		return record.Fail
	case Unmeasured:
		return record.Unmeasured
	}
	return record.Pass
}

// Result is what the runs showed.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	Test
	Groups []Test   `json:"groups,omitempty"`
	Before []string `json:"runs_before"`
	After  []string `json:"runs_after"`
	Rubric string   `json:"rubric"`
}

// Test is the plan's metric over all cases, or over one group.
type Test struct {
	Group   string          `json:"group,omitzero"`
	Verdict compare.Verdict `json:"verdict"`
	Cases   int             `json:"cases"`
	A       *float64        `json:"a"`
	B       *float64        `json:"b"`
	P       *float64        `json:"p"` // one-sided
}

func testOf(group string, m *compare.Metric) Test {
	return Test{Group: group, Verdict: m.Verdict, Cases: m.Cases, A: m.A, B: m.B, P: m.P}
}

// InGroup reports whether a case is in a group, which is a bucket or a tag.
func InGroup(c *record.Case, group string) bool {
	return c.Bucket == group || slices.Contains(c.Tags, group)
}

// Read holds a comparison, made under the plan's rule, to the plan. Every group must pass the test by itself, and
// since all of them must, none needs a correction.
func (p *Plan) Read(compared *compare.Result) *Result {
	r := &Result{Test: testOf("", compared.Primary()), Before: compared.A.Runs, After: compared.B.Runs, Rubric: compared.Rubric}
	r.Verdict = compared.Verdict
	pair := compare.NewPair(compared.A.Frame, compared.B.Frame)
	for _, group := range p.Groups {
		tested := Test{Group: group, Verdict: compare.Unmeasured}
		if m, err := pair.Where(func(c *record.Case) bool { return InGroup(c, group) }).Test(p.Metric, p.Rule()); err == nil {
			tested = testOf(group, m)
		}
		r.Groups = append(r.Groups, tested)
	}
	r.Outcome, r.Reason = p.judge(r, compared)
	return r
}

func (r *Result) groupsWith(verdict compare.Verdict) string {
	var names []string
	for _, group := range r.Groups {
		if group.Verdict == verdict {
			names = append(names, group.Group)
		}
	}
	return strings.Join(names, ", ")
}

func (p *Plan) judge(r *Result, compared *compare.Result) (Outcome, string) {
	m := compared.Primary()
	switch {
	case r.Verdict == compare.Regressed:
		return Worse, "it moved the wrong way, beyond noise"
	case r.Verdict == compare.Vetoed:
		return Worse, "it improved, but the safeguard case " + compared.Vetoes[0].Case + " got worse"
	case m.LessSeen != nil:
		return Unmeasured, "it fell, but so did the share of items that the check saw"
	case r.Verdict == compare.Unmeasured:
		return Unmeasured, "samples that could not be measured might change the answer"
	case m.Direction == compare.Worse && r.Verdict == compare.WithinNoise:
		return NotMet, "it moved the wrong way, within noise"
	case r.Verdict == compare.WithinNoise:
		return NotMet, "it did not move beyond noise"
	}
	wanted := p.MinMove
	if p.Relative {
		wanted *= math.Abs(*m.A)
	}
	if move := math.Abs(*m.Difference); !stats.AtMost(wanted, move) {
		return NotMet, fmt.Sprintf("it improved by %.3g, short of the planned %.3g", move, wanted)
	}
	if groups := r.groupsWith(compare.Regressed); groups != "" {
		return Worse, "it improved overall, but got worse in " + groups
	}
	if groups := r.groupsWith(compare.WithinNoise); groups != "" {
		return NotMet, "it improved overall, but is not shown to hold in " + groups
	}
	if groups := r.groupsWith(compare.Unmeasured); groups != "" {
		return Unmeasured, "it improved overall, but could not be measured in " + groups
	}
	return Met, "it improved beyond noise, and by as much as planned"
}
