package report

import (
	"fmt"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/record"
)

func (m *markdown) gate(result *gate.Result) {
	m.blockf("## %s holdfast gate: %s", sign(result.Status()), GateVerdict(result))
	m.blockf("%s · %s", result.Suite, GateScope(result))
	m.regressions("Regressions", result.Regressions)
	part(m, "What stops the release", result.Blocks, func(block string) { m.linef("- %s", block) })
	m.revisions(result.Revised)
	m.doubts(result.Unmeasured)
	part(m, "Could not be checked", result.Doubts, func(doubt string) { m.linef("- %s", doubt) })
	part(m, "Metrics", result.Metrics, func(rule gate.MetricResult) {
		m.linef("- %s %s: **%s** %s", sign(rule.Status), rule.Status, rule.Rule, rule.Reason)
	})
	m.regressions("Broke, but does not block", result.Tolerated)
	m.notes("Flaky", result.Flaky)
	m.notes("Waived", result.Waived)
	part(m, "The model's version changed", result.Models, func(change *gate.ModelChange) { m.linef("- %s", ModelChange(change)) })
	m.names("Fixed", result.Fixed)
	m.names("Failing in the baseline too", result.Failing)
	m.warnings(result.Warnings)
	m.next(GateAdvice(result))
	m.header("Regressions", "Cost per case", "Revised expectations")
	m.row(len(result.Regressions), CostChange(result.CostPerCase), len(result.Revised))
}

func (m *markdown) acceptance(result *engine.Acceptance) {
	switch {
	case !result.Accepted:
		m.blockf("## %s Run %s was not accepted", sign(record.Fail), result.Run)
	case result.Unproved != nil:
		m.blockf("## %s Accepted run %s, but the baseline does not replay", sign(result.Unproved.Status()), result.Run)
	default:
		m.blockf("## %s Accepted run %s", sign(record.Pass), result.Run)
	}
	if result.Accepted {
		m.blockf("%s, %s", record.Count(result.Cases, "case"), record.Count(result.Samples, "sample"))
	}
	if result.Why != "" {
		m.blockf("**Why:** %s", result.Why)
	}
	m.regressions("Regressions", result.Regressions)
	m.revisions(result.Revised)
	m.notes("Not measured", result.Waived)
	if result.Unproved != nil {
		m.regressions("Failed in replay", result.Unproved.Regressions)
		m.doubts(result.Unproved.Unmeasured)
	}
	m.names("Failing", result.Failing)
	m.warnings(result.Warnings)
}

func (m *markdown) names(title markup, ids []string) {
	if len(ids) > 0 {
		m.blockf("**%s (%d):** %s", title, len(ids), Some(ids, 8))
	}
}

func (m *markdown) notes(title markup, all []gate.Note) {
	part(m, title, all, func(note gate.Note) { m.linef("- **%s** %s", note.Case, note.Reason) })
}

func (m *markdown) regressions(title markup, all []*gate.Regression) {
	diffs := 0
	part(m, title, all, func(r *gate.Regression) {
		m.linef("- **%s** %s (%s)", r.Case, r.Expectation, causeOf(r))
		for _, fact := range regressionFacts(r) {
			m.fact("", fact)
		}
		if r.Diff != "" && diffs < diffsShown {
			m.diff(r.Diff)
			diffs++
		}
	})
}

// regressionFacts is the evidence for a regression, a line each.
func regressionFacts(r *gate.Regression) []string {
	facts := []string{r.Reason}
	if !strings.Contains(r.Reason, r.Expected) || !strings.Contains(r.Reason, r.Actual) {
		facts = append(facts, labelled("expected", r.Expected, "actual", r.Actual)...)
	}
	if r.Draws != "" {
		facts = append(facts, r.Draws)
	}
	if r.Models != nil {
		facts = append(facts, "model: "+ModelChange(r.Models))
	}
	return facts
}

// labelled turns pairs of a label and a text into lines, and leaves out those with no text.
func labelled(pairs ...string) (lines []string) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", pairs[i], pairs[i+1]))
		}
	}
	return lines
}

func (m *markdown) revisions(all []*gate.Revision) {
	part(m, "Revised", GravestFirst(all), func(r *gate.Revision) {
		m.linef("- **%s** %s", r.Case, strings.Join(r.Changed, ", "))
		if r.Blocks() {
			m.linef("  - %s blocks until a reason is given", sign(record.Fail))
		}
		m.fact("hides a regression: ", r.Hidden)
		m.fact("reason: ", r.Reason)
	})
}

func (m *markdown) doubts(all []*gate.Doubt) {
	if len(all) == 0 {
		return
	}
	m.blockf("### Not measured (%d)", len(all))
	firsts, cases := byReason(all)
	diffs := 0
	list(m, firsts, len(firsts), func(doubt *gate.Doubt) {
		m.linef("- **%s** %s", Some(cases[doubt.Reason], 8), doubt.Reason)
		m.fact("if that part always varies, add this pattern under `volatile:` in holdfast.yaml: ", doubt.Volatile)
		if doubt.Diff != "" && diffs < diffsShown {
			m.diff(doubt.Diff)
			diffs++
		}
	})
}
