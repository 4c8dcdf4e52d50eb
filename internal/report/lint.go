package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"holdfast/internal/record"
	"holdfast/internal/suite"
	"holdfast/internal/upkeep"
)

// lintTopics gives each kind of finding its title and its remedy, in the order shown.
var lintTopics = []struct{ kind, title, remedy string }{
	{upkeep.Uncovered, "Kinds of production failure that no case resembles", "holdfast cases add ITEM"},
	{upkeep.NoExpectation, "No expectation", "write one sentence under `expectation`"},
	{upkeep.NoChecks, "No checks", "add `checks`"},
	{upkeep.NoReason, "No reason", "say under `why` what the case is for"},
	{upkeep.Old, "Older than a quarter", "set `selected` to today if it still matters, or holdfast cases retire ID --why …"},
	{upkeep.EvidenceChanged, "Evidence has changed", "check the expectation, then set `selected` to today"},
	{upkeep.Duplicate, "Duplicates", "move its checks to the other, then holdfast cases retire ID --why …"},
	{upkeep.MissingLink, "Missing links in the corpus", ""},
	{upkeep.NearDuplicate, "Near-duplicates", "keep both only if the difference matters"},
	{upkeep.Undated, "Age unknown", "give `selected` the date on which it was chosen"},
	{upkeep.Unbalanced, "Thin buckets", "holdfast cases pick"},
}

// Lint prints the make-up of a suite, and then what to mend.
func Lint(p *Printer, l *upkeep.Lint) {
	var buckets []string
	for _, name := range slices.SortedFunc(maps.Keys(l.Buckets), func(a, b string) int {
		return cmp.Or(cmp.Compare(uint(slices.Index(suite.Buckets, a)), uint(slices.Index(suite.Buckets, b))), cmp.Compare(a, b))
	}) {
		buckets = append(buckets, fmt.Sprintf("%s %d", name, l.Buckets[name]))
	}
	p.Linef("%s in use, %d retired", p.Bold(record.Count(l.Cases, "case")), l.Retired)
	p.Linef("  %s  %s", p.Dim("buckets   "), Some(buckets, 10))
	p.Linef("  %s  code %d, tolerance %d, a judge %d, a person %d", p.Dim("graded by "), l.GradedBy.Code, l.GradedBy.Tolerance, l.GradedBy.Judge, l.GradedBy.Person)
	compared := record.Count(l.Failures, "recent failure") + " compared with the cases"
	if l.Failures == 0 {
		compared = "nothing to compare with the cases: see `holdfast production add`"
	}
	p.Linef("  %s  %s", p.Dim("production"), compared)
	for _, topic := range lintTopics {
		findings := slices.DeleteFunc(slices.Clone(l.Findings), func(f upkeep.Finding) bool { return f.Kind != topic.kind })
		if len(findings) == 0 {
			continue
		}
		mark := map[bool]Styled{false: p.Mark(record.Fail), true: p.Doubtful("!")}[findings[0].Advice]
		p.Gap()
		p.Linef("%s %s", mark, p.Bold(fmt.Sprintf("%s (%d)", topic.title, len(findings))))
		lintFindings(p, findings)
		if topic.remedy != "" {
			p.Linef("  %s", p.Dim("Fix: "+topic.remedy))
		}
	}
	if l.Status() == record.Pass {
		p.Gap()
		p.Linef("%s Nothing needs mending. `holdfast cases lint --mutate` measures the checks.", p.Mark(record.Pass))
	}
}

// lintFindings lists cases by name alone when the same is wrong with them all.
func lintFindings(p *Printer, findings []upkeep.Finding) {
	const namesShown = 60
	if !slices.ContainsFunc(findings, func(f upkeep.Finding) bool { return f.Case == "" || f.Message != findings[0].Message }) && len(findings) > 1 {
		var ids []string
		for _, f := range findings {
			ids = append(ids, f.Case)
		}
		p.Linef("  Each %s:", findings[0].Message)
		p.Block("  ", ansi.Wordwrap(Clean(Some(ids, namesShown)), p.Width-2, ""), 0)
		return
	}
	for _, f := range findings[:min(listed, len(findings))] {
		p.Linef("  %s", strings.TrimSpace(f.Case+" "+f.Message))
	}
	p.More(len(findings), listed, "use --format json")
}

var damageNames = map[string]string{
	upkeep.Blank: "a blank output", upkeep.Figure: "a changed figure", upkeep.DropField: "a dropped field", upkeep.Swap: "another case's answer",
}

// Mutation prints what the checks noticed of damaged outputs.
func Mutation(p *Printer, m *upkeep.Mutation) {
	p.Linef("Damaged a passing output of %s", p.Bold(record.Count(m.Cases, "case")))
	var rows [][]any
	for _, kind := range upkeep.DamageKinds {
		if tally := m.Damage[kind]; tally.Tried > 0 {
			rows = append(rows, []any{damageNames[kind], fmt.Sprintf("noticed in %d of %d", tally.Noticed, tally.Tried)})
		}
	}
	p.Table("  ", nil, rows)
	if m.Partly == nil && slices.ContainsFunc(slices.Collect(maps.Values(m.Damage)), func(t upkeep.Tally) bool { return t.Tried-t.Noticed > len(m.Blind) }) {
		p.Linef("%s", p.Dim("Add --missed to see which cases missed what."))
	}
	for _, partly := range m.Partly {
		p.Linef("%s %s missed %s", p.Doubtful("!"), partly.Case, strings.Join(partly.Missed, ", "))
	}
	if len(m.Failing) > 0 {
		p.Linef("%s", p.Dim("Left out, since their checks already reject their output: "+Some(m.Failing, 3)))
	}
	if len(m.Blind) > 0 {
		p.Gap()
		p.Linef("%s %s", p.Mark(record.Fail), p.Bold(fmt.Sprintf("Checks that notice nothing, beyond the form of the output (%d)", len(m.Blind))))
		rows = nil
		for _, blind := range m.Blind[:min(listed, len(m.Blind))] {
			rows = append(rows, []any{blind.Case, p.Dim(strings.Join(blind.Checks, ", "))})
		}
		p.Table("  ", nil, rows)
		p.More(len(m.Blind), listed, "use --format json")
		p.Linef("  %s", p.Dim("Fix: give each a check on what the answer says, such as `equals`, `near` or `judge`"))
	}
	if len(m.Unmeasured) > 0 {
		p.Gap()
		p.Linef("%s %s", p.Mark(record.Unmeasured), p.Bold(fmt.Sprintf("Not measured (%d)", len(m.Unmeasured))))
		rows = nil
		for _, untried := range m.Unmeasured[:min(listed, len(m.Unmeasured))] {
			rows = append(rows, []any{untried.Case, untried.Reason})
		}
		p.Table("  ", nil, rows)
		p.More(len(m.Unmeasured), listed, "use --format json")
	}
	if len(m.Blind) == 0 && m.Cases > 0 {
		p.Gap()
		p.Linef("%s Every case that was tried noticed some damage.", p.Mark(record.Pass))
	}
}
