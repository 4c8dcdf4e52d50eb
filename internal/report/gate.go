package report

import (
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/gate"
	"holdfast/internal/record"
)

const (
	diffLines  = 24
	diffsShown = 2 // a changed prompt usually changes every case alike
)

// Gate prints regressions first, then what could not be vouched for, and always ends with the same three numbers.
func Gate(p *Printer, result *gate.Result) {
	regressions(p, "Regressions", result.Regressions)
	if len(result.Blocks) > 0 {
		p.Gap()
	}
	for _, block := range result.Blocks {
		p.Linef("%s %s", p.Mark(record.Fail), block)
	}
	revisions(p, result.Revised)
	doubts(p, result.Unmeasured)
	if len(result.Doubts) > 0 {
		p.Gap()
	}
	for _, doubt := range result.Doubts {
		p.Linef("%s %s", p.Mark(record.Unmeasured), doubt)
	}
	if len(result.Metrics) > 0 {
		p.Heading("Metrics")
	}
	for _, rule := range result.Metrics {
		p.Linef("  %s %s  %s", p.Mark(rule.Status), rule.Rule, p.Dim(rule.Reason))
	}
	regressions(p, "Broke, but does not block", result.Tolerated)
	notes(p, "Flaky", result.Flaky)
	notes(p, "Waived", result.Waived)
	p.Gap()
	for _, change := range result.Models {
		p.Linef("%s %s", p.Doubtful("The model's version changed:"), ModelChange(change))
	}
	if len(result.Fixed) > 0 {
		p.Linef("Fixed: %s", Some(result.Fixed, 8))
	}
	if len(result.Failing) > 0 {
		p.Linef("Failing in the baseline too: %s", Some(result.Failing, 8))
	}
	p.Warnings(result.Warnings)
	if next := GateAdvice(result); next != "" {
		p.Next("%s", next)
	}
	p.Gap()
	p.Linef("%s %s  %s", p.Mark(result.Status()), p.Bold(GateVerdict(result)), p.Dim(GateScope(result)))
	p.Linef("  regressions           %d", len(result.Regressions))
	p.Linef("  cost per case         %s", CostChange(result.CostPerCase))
	p.Linef("  revised expectations  %d", len(result.Revised))
}

// GateVerdict is the gate's answer in a few words.
func GateVerdict(result *gate.Result) string {
	switch result.Status() {
	case record.Fail:
		return "Blocked"
	case record.Unmeasured:
		return "Not proven"
	}
	if result.Shard != "" {
		return "This shard held"
	}
	return "Ship"
}

// GateScope says what the gate looked at.
func GateScope(result *gate.Result) string {
	scope := fmt.Sprintf("%s, %s replayed", record.Count(result.Cases, "case"), record.Count(result.Samples, "sample"))
	if result.Live != "" {
		scope += fmt.Sprintf(", %d drawn live", result.Drawn)
	}
	if len(result.Unmeasured) > 0 {
		scope += fmt.Sprintf(", %s unmeasured", record.Count(len(result.Unmeasured), "case"))
	}
	if result.Base != "" {
		scope += ", counted from " + result.Base
	}
	return scope
}

// GateAdvice names the next thing to do. It is empty when there is nothing.
func GateAdvice(result *gate.Result) string {
	switch {
	case len(result.Regressions) > 0 && result.Run != "":
		return fmt.Sprintf("see what happened with `holdfast show %s %s`", result.Run, ShellWord(result.Regressions[0].Case))
	case len(result.Regressions) > 0 && result.Base != "":
		return "fix it. If the change is meant, accept a new run and say why under `revised:` in the case"
	case len(result.Regressions) > 0:
		return "fix it. If the change is meant, update the case with a `revised:` reason, or `holdfast run` and `holdfast accept --why …`"
	case slices.ContainsFunc(result.Revised, (*gate.Revision).Blocks):
		return "say why under `revised:` in the case or in holdfast.yaml, or keep the case with a `retired:` reason"
	case result.Shard != "" && result.Status() == record.Pass:
		return "write each shard's result with --out, and merge them with `holdfast import`"
	case result.Live == "" && slices.ContainsFunc(result.Unmeasured, needsSamples):
		advice := "run those cases for real with `holdfast gate --live=changed`"
		if slices.ContainsFunc(result.Unmeasured, func(doubt *gate.Doubt) bool { return doubt.NoCalls }) {
			advice += ", or add `deterministic: true` to holdfast.yaml if they need no model"
		}
		return advice
	case result.Run != "" && result.Ship && result.Doubted+len(result.Models) > 0:
		return fmt.Sprintf("keep these recordings with `holdfast accept %s`", result.Run)
	}
	return ""
}

// needsSamples is false for a doubt that only people's labels can settle, whose reason names its own command.
func needsSamples(doubt *gate.Doubt) bool {
	return doubt.Stale || doubt.NoCalls || !strings.Contains(doubt.Reason, "judge demoted") && !strings.Contains(doubt.Reason, "`holdfast label`")
}

// CostChange writes the cost of a case against the baseline's.
func CostChange(costs gate.Costs) string {
	was, now := costs.Baseline, costs.Now
	switch {
	case was == nil && now == nil:
		return "unknown"
	case was == nil || now == nil:
		return Cost(was) + " → " + Cost(now)
	case record.Money(*was) == record.Money(*now):
		return Cost(now) + ", as in the baseline"
	}
	change := record.Money(*now - *was)
	if *now > *was {
		change = "+" + change
	}
	if *was > 0 {
		change += ", " + Number(*now / *was) + "×"
	}
	if costs.Estimated {
		change += ", estimated"
	}
	return fmt.Sprintf("%s → %s (%s)", Cost(was), Cost(now), change)
}

// ModelChange writes the old and new version strings.
func ModelChange(change *gate.ModelChange) string {
	return strings.Join(change.Baseline, ", ") + " → " + strings.Join(change.Now, ", ")
}

func regressions(p *Printer, title string, all []*gate.Regression) {
	if len(all) == 0 {
		return
	}
	p.Heading("%s", title)
	diffs := 0
	for _, r := range all[:min(len(all), listed)] {
		p.Linef("  %s %s  %s", p.Mark(record.Fail), p.Bold(r.Case), Sprintf("%s%s", withGap(r.Expectation), p.Bad("["+causeOf(r)+"]")))
		p.Linef("      %s", r.Reason)
		expectedAndActual(p, r.Reason, r.Expected, r.Actual)
		if r.Draws != "" {
			p.Linef("      %s", p.Dim(r.Draws))
		}
		if r.Models != nil {
			p.Linef("      model: %s", ModelChange(r.Models))
		}
		if r.Diff != "" && diffs < diffsShown {
			p.Diff("      ", r.Diff, diffLines)
			diffs++
		}
	}
	p.More(len(all), listed, "use --format json")
}

func causeOf(r *gate.Regression) string {
	if r.Critical {
		return "cause: " + string(r.Cause) + ", critical"
	}
	return "cause: " + string(r.Cause)
}

func withGap(text string) string {
	if text == "" {
		return ""
	}
	return text + "  "
}

func revisions(p *Printer, all []*gate.Revision) {
	if len(all) == 0 {
		return
	}
	all = GravestFirst(all)
	p.Heading("Revised")
	for _, r := range all[:min(len(all), listed)] {
		mark := p.Dim("·")
		if r.Blocks() {
			mark = p.Mark(record.Fail)
		}
		p.Linef("  %s %s  %s", mark, p.Bold(r.Case), strings.Join(r.Changed, ", "))
		if r.HidesRegression {
			p.Linef("      hides a regression: %s", r.Hidden)
		}
		if r.Reason != "" {
			p.Linef("      %s", p.Dim("reason: "+r.Reason))
		}
	}
	p.More(len(all), listed, "use --format json")
}

// GravestFirst orders revisions: those that block, those that hide a regression, then the rest.
func GravestFirst(all []*gate.Revision) []*gate.Revision {
	return slices.SortedStableFunc(slices.Values(all), func(a, b *gate.Revision) int { return weight(b) - weight(a) })
}

func weight(revision *gate.Revision) int {
	switch {
	case revision.Blocks():
		return 2
	case revision.HidesRegression:
		return 1
	}
	return 0
}

// byReason returns the first doubt with each reason, and the cases that share it.
func byReason(all []*gate.Doubt) (firsts []*gate.Doubt, cases map[string][]string) {
	cases = map[string][]string{}
	for _, doubt := range all {
		if cases[doubt.Reason] == nil {
			firsts = append(firsts, doubt)
		}
		cases[doubt.Reason] = append(cases[doubt.Reason], doubt.Case)
	}
	return firsts, cases
}

// doubts lists the cases that share a reason together.
func doubts(p *Printer, all []*gate.Doubt) {
	if len(all) == 0 {
		return
	}
	firsts, cases := byReason(all)
	p.Heading("Not measured")
	diffs, offered := 0, map[string]bool{"": true}
	for _, doubt := range firsts[:min(len(firsts), listed)] {
		p.Linef("  %s %s  %s", p.Mark(record.Unmeasured), p.Bold(Some(cases[doubt.Reason], 3)), doubt.Reason)
		if doubt.Diff != "" && diffs < diffsShown {
			p.Diff("      ", doubt.Diff, diffLines)
			diffs++
		}
		if !offered[doubt.Volatile] {
			offered[doubt.Volatile] = true
			p.Linef("      If that part always varies, add to holdfast.yaml:  volatile: ['%s']", strings.ReplaceAll(doubt.Volatile, "'", "''"))
		}
	}
	p.More(len(firsts), listed, "use --format json")
}

func notes(p *Printer, title string, all []gate.Note) {
	if len(all) == 0 {
		return
	}
	p.Heading("%s", title)
	for _, note := range all[:min(len(all), listed)] {
		p.Linef("  %s %s  %s", p.Dim("·"), note.Case, note.Reason)
	}
	p.More(len(all), listed, "use --format json")
}
