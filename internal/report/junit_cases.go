package report

import (
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/compare"
	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

// testSuite lists the cases that did not pass first. Only their samples are read from the store.
func (r Run) testSuite() testSuite {
	statuses, seconds := map[string]record.Status{}, map[string]float64{}
	for _, score := range r.Scores {
		if score.LatencyMS != nil {
			seconds[score.Case] += *score.LatencyMS / 1000
		}
	}
	var faulty []string
	var rest []test
	if !r.Run.Complete {
		rest = append(rest, test{name: "the run is complete", status: record.Unmeasured, message: strings.Join(r.Warnings(), "; ")})
	}
	for _, tally := range r.Summary().Cases {
		if tally.Status == record.Pass {
			rest = append(rest, test{name: tally.ID, status: record.Pass, seconds: seconds[tally.ID]})
		} else {
			faulty, statuses[tally.ID] = append(faulty, tally.ID), tally.Status
		}
	}
	suite := suiteOf(strings.TrimSpace(r.Run.Suite+" "+r.Run.Label), rest)
	if len(faulty) == 0 {
		return suite
	}
	for _, status := range statuses {
		suite.counts[status]++
	}
	others := suite.tests
	suite.tests = func(yield func(test, error) bool) {
		for c, err := range r.Walk(faulty...) {
			if err != nil {
				yield(test{}, err)
				return
			}
			if !yield(caseTest(c, statuses[c.Case.ID], seconds[c.Case.ID]), nil) {
				return
			}
		}
		others(yield)
	}
	return suite
}

func caseTest(c store.CaseSamples, status record.Status, seconds float64) test {
	t := test{name: c.Case.ID, status: status, kind: string(status), message: caseReason(c, status), seconds: seconds}
	t.detail = labelled("expectation", c.Case.Expectation, "input", record.Clip(c.Case.Input.Text(), 1000))
	for _, graded := range c.Graded {
		grade := gradeOf(graded)
		if grade.Status == record.Pass {
			continue
		}
		t.detail = append(t.detail, fmt.Sprintf("sample %d: %s", graded.Sample.Index, grade.Reason))
		for i := range grade.Checks {
			if line := grade.Checks[i].Explain(); line != "" && line != grade.Reason {
				t.detail = append(t.detail, "  "+line)
			}
		}
		t.detail = append(t.detail, labelled("  output", record.Clip(graded.Sample.Output.Text(), 2000))...)
	}
	return t
}

// caseTests keeps one test a case. The first said of a case decides, and the rest join its detail.
type caseTests struct {
	all   []test
	index map[string]int
}

func (c *caseTests) add(t test) {
	if i, found := c.index[t.name]; found {
		if t.message != "" {
			c.all[i].detail = append(c.all[i].detail, "also: "+t.message)
		}
		return
	}
	if c.index == nil {
		c.index = map[string]int{}
	}
	c.index[t.name], c.all = len(c.all), append(c.all, t)
}

func (c *caseTests) regressions(all []*gate.Regression, status record.Status) {
	for _, r := range all {
		detail := slices.Concat(labelled("expectation", r.Expectation), regressionFacts(r), labelled("output", r.Output, "baseline output", r.Was))
		if r.Diff != "" {
			detail = append(detail, r.Diff)
		}
		c.add(test{name: r.Case, status: status, kind: string(r.Cause), message: r.Reason + " [" + causeOf(r) + "]", detail: detail, place: r.Place})
	}
}

func (c *caseTests) revisions(all []*gate.Revision) {
	for _, r := range all {
		if r.Blocks() {
			c.add(test{
				name: r.Case, status: record.Fail, kind: "revision", message: "a revision with no reason hides a regression: " + r.Hidden,
				detail: labelled("changed", strings.Join(r.Changed, ", "), "hides a regression", r.Hidden), place: r.Place,
			})
		}
	}
}

func (c *caseTests) notes(all []gate.Note, status record.Status, prefix string) {
	for _, note := range all {
		c.add(test{name: note.Case, status: status, message: prefix + note.Reason})
	}
}

// gateTests has a failure or an error exactly when the gate does not exit 0.
func gateTests(result *gate.Result) []test {
	var cases caseTests
	cases.regressions(result.Regressions, record.Fail)
	cases.revisions(result.Revised)
	for _, doubt := range result.Unmeasured {
		cases.add(test{name: doubt.Case, status: record.Unmeasured, message: doubt.Reason, detail: []string{doubt.Reason, doubt.Diff}, place: doubt.Place})
	}
	cases.regressions(result.Tolerated, record.Skipped)
	cases.notes(result.Flaky, record.Skipped, "flaky: ")
	for _, id := range result.Failing {
		cases.add(test{name: id, status: record.Skipped, message: "failing in the baseline too"})
	}
	cases.notes(result.Waived, record.Skipped, "not measured, and waived: ")
	for _, id := range slices.Concat(result.Fixed, result.Held) {
		cases.add(test{name: id, status: record.Pass})
	}
	tests := cases.all
	whole := func(name string, status record.Status, message string) {
		tests = append(tests, test{name: name, status: status, kind: "gate", message: message, detail: []string{message}})
	}
	for i, block := range result.Blocks {
		whole(fmt.Sprintf("gate: block %d", i+1), record.Fail, block)
	}
	for i, doubt := range result.Doubts {
		whole(fmt.Sprintf("gate: doubt %d", i+1), record.Unmeasured, doubt)
	}
	for _, rule := range result.Metrics {
		whole("gate: "+rule.Rule, rule.Status, rule.Reason)
	}
	return tests
}

func acceptanceTests(result *engine.Acceptance) []test {
	var cases caseTests
	whole := test{name: "accept " + result.Run, status: record.Pass}
	regressed, unmeasured := record.Skipped, record.Skipped
	if !result.Accepted {
		whole.status, whole.message = record.Fail, "not accepted: it lets through a regression or something unmeasured, and has no --why"
		regressed, unmeasured = record.Fail, record.Unmeasured
		cases.revisions(result.Revised)
	}
	if result.Unproved != nil {
		whole.status, whole.message = result.Unproved.Status(), "the baseline does not replay"
		for _, t := range gateTests(result.Unproved) {
			cases.add(t)
		}
	}
	cases.regressions(result.Regressions, regressed)
	for _, id := range result.Failing {
		cases.add(test{name: id, status: record.Skipped, message: "failing in this run"})
	}
	cases.notes(result.Waived, unmeasured, "not measured: ")
	return append([]test{whole}, cases.all...)
}

// comparisonTests fails only on what decides the verdict: the primary metric, and the safeguards that veto it.
func comparisonTests(c *engine.Comparison) []test {
	tests := []test{{
		name: c.Metric, status: c.Verdict.Status(), kind: string(c.Verdict),
		message: CompareVerdict(c.Result) + ": " + CompareHeadline(c.Result), detail: CompareReasons(c),
	}}
	for _, m := range c.Metrics[1:] {
		t := test{name: m.Name, status: record.Pass, message: MetricVerdict(m) + ": " + headline(m)}
		if m.Verdict.Status() != record.Pass {
			t.status = record.Skipped
		}
		if m.Verdict != "" {
			tests = append(tests, t)
		}
	}
	for _, move := range c.Vetoes {
		from, to := MoveValues(c.Result, move)
		t := test{name: "safeguard " + move.Case, status: record.Skipped, kind: string(compare.Vetoed), message: "got worse: " + from + " → " + to}
		if c.Verdict.Status() == record.Fail {
			t.status = record.Fail
		}
		tests = append(tests, t)
	}
	return tests
}
