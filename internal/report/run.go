package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

// Under this many cases, a percentage says more than the counts can back.
const percentFrom = 100

// Text prints what failed, what was not measured, each check's tally and the run's totals.
func (r Run) Text(p *Printer) error {
	summary := r.Summary()
	p.Linef("%s  %s", p.Bold("Run "+r.Run.ID), p.Dim(about(r.Run, summary.Counts.Cases)))
	shown := listed
	if len(summary.Sections) > 0 {
		shown = 3 // the sections say more about a failure than a long list would
	}
	for _, status := range []record.Status{record.Fail, record.Unmeasured} {
		if err := r.listCases(p, status, shown); err != nil {
			return err
		}
	}
	r.checks(p)
	r.buckets(p)
	for _, section := range summary.Sections {
		p.Section(section)
	}
	r.noise(p)
	p.Warnings(r.Warnings())
	p.Gap()
	r.totals(p)
	return nil
}

func about(run *record.Run, cases int) string {
	parts := []string{run.Suite, run.Label, record.Count(cases, "case"), When(run.Started), commitOf(run)}
	if run.Samples > 1 {
		parts[2] += fmt.Sprintf(" × %d samples", run.Samples)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func commitOf(run *record.Run) string {
	commit := run.Code.Commit[:min(len(run.Code.Commit), 8)]
	if commit != "" && run.Code.Dirty {
		commit += "+dirty"
	}
	return commit
}

// CasesWith lists the ids of the cases that have a status.
func (r Run) CasesWith(status record.Status) (ids []string) {
	for _, tally := range r.Summary().Cases {
		if tally.Status == status {
			ids = append(ids, tally.ID)
		}
	}
	return ids
}

func (r Run) listCases(p *Printer, status record.Status, shown int) error {
	ids := r.CasesWith(status)
	if len(ids) == 0 {
		return nil
	}
	p.Heading("%s", statusTitle(status))
	for c, err := range r.Walk(ids[:min(len(ids), shown)]...) {
		if err != nil {
			return err
		}
		listCase(p, c, status, shown < listed)
	}
	p.More(len(ids), shown, "use --format json")
	return nil
}

func statusTitle(status record.Status) string {
	return map[record.Status]string{record.Fail: "Failed", record.Unmeasured: "Not measured"}[status]
}

// whyCase gives the first reason for a case's status, and how many of its samples share that status if it has several.
func whyCase(c store.CaseSamples, status record.Status) (share, reason string) {
	alike := slices.DeleteFunc(slices.Clone(c.Graded), func(graded record.Graded) bool { return gradeOf(graded).Status != status })
	if len(alike) == 0 {
		return "", fmt.Sprintf("%d of %s drawn", len(c.Graded), record.Count(len(c.Samples), "sample"))
	}
	if len(c.Samples) > 1 {
		share = fmt.Sprintf("(%d of %d samples)", len(alike), len(c.Samples))
	}
	return share, gradeOf(alike[0]).Reason
}

// listCase keeps a brief entry to one line of a terminal, so that a summary fits the screen.
func listCase(p *Printer, c store.CaseSamples, status record.Status, brief bool) {
	share, reason := whyCase(c, status)
	line := Sprintf("  %s %s%s  %s", p.Mark(status), p.Bold(c.Case.ID), strings.TrimRight(" "+share, " "), reason)
	if brief && p.colour {
		line = Styled(ansi.Truncate(string(line), p.Width, "…"))
	}
	p.Linef("%s", line)
	if status == record.Fail && c.Case.Expectation != "" {
		p.Linef("      %s", p.Dim(c.Case.Expectation))
	}
}

func (r Run) checks(p *Printer) {
	var rows [][]any
	summary := r.Summary()
	if len(summary.Checks) == 1 && len(summary.Sections) == 1 && summary.Checks[0].Unmeasured+summary.Checks[0].Skipped == 0 {
		return // the section and the totals say it all
	}
	for _, check := range summary.Checks[:min(len(summary.Checks), listed)] {
		rows = append(rows, []any{
			checkTitle(check), check.Pass, count(p, record.Fail, check.Fail), count(p, record.Unmeasured, check.Unmeasured), check.Skipped,
			fmt.Sprintf("%d/%d", check.Seen, check.Items), r.metricsOf(check),
		})
	}
	p.Gap()
	p.Table("  ", []string{"check", "pass", "fail", "unmeasured", "skipped", "seen", ""}, rows)
	p.More(len(summary.Checks), listed, "use --format json")
}

func checkTitle(check metric.CheckTally) string {
	if check.Advisory {
		return check.Name + " (advisory)"
	}
	return check.Name
}

// metricsOf lists a check's own numbers, unless it has a section to show them in.
func (r Run) metricsOf(check metric.CheckTally) string {
	summary := r.Summary()
	if slices.ContainsFunc(summary.Sections, func(s record.Section) bool { return s.Check == check.Name }) {
		return ""
	}
	var parts []string
	if check.Findings > check.Fail {
		parts = append(parts, record.Count(check.Findings, "finding"))
	}
	for _, name := range summary.Names {
		own, found := strings.CutPrefix(name, check.Name+".")
		if value := summary.Metrics[name]; found && value != nil && own != metric.PassRate && own != metric.Findings {
			parts = append(parts, own+" "+Number(*value))
		}
	}
	return strings.Join(parts, ", ")
}

func count(p *Printer, status record.Status, n int) any {
	if n == 0 {
		return n
	}
	return p.As(status, n)
}

func (r Run) buckets(p *Printer) {
	buckets := r.Summary().Buckets
	if len(buckets) < 2 {
		return
	}
	var rows [][]any
	for _, bucket := range buckets[:min(len(buckets), listed)] {
		rows = append(rows, []any{cmp.Or(bucket.Name, "(none)"), bucket.Pass, count(p, record.Fail, bucket.Fail), count(p, record.Unmeasured, bucket.Unmeasured)})
	}
	p.Gap()
	p.Table("  ", []string{"bucket", "pass", "fail", "unmeasured"}, rows)
	p.More(len(buckets), listed, "use --format json")
}

func (r Run) noise(p *Printer) {
	summary := r.Summary()
	if len(summary.Repeats) < 2 {
		return
	}
	var totals, flaky, every, some []string
	for k, repeat := range summary.Repeats {
		totals = append(totals, fmt.Sprint(repeat.Pass))
		every = append(every, share(summary.Metrics[fmt.Sprintf("pass^%d", k+1)]))
		some = append(some, share(summary.Metrics[fmt.Sprintf("pass@%d", k+1)]))
	}
	for _, tally := range summary.Flaky {
		flaky = append(flaky, fmt.Sprintf("%s (%d/%d)", tally.ID, tally.Pass, tally.Total()))
	}
	p.Heading("Noise")
	p.Linef("  passes in each repeat    %s, of %d", Some(totals, listed), summary.Counts.Cases)
	p.Linef("  all of k pass (pass^k)   %s", Some(every, 10))
	p.Linef("  any of k passes (pass@k) %s", Some(some, 10))
	p.Linef("  flaky cases              %s", cmp.Or(Some(flaky, 5), "none"))
}

func share(value *float64) string {
	if value == nil {
		return "–"
	}
	return fmt.Sprintf("%.3f", *value)
}

// outcome counts the run's cases in words.
func (r Run) outcome() string {
	counts := r.Summary().Counts
	line := fmt.Sprintf("%d of %s passed", counts.Pass, record.Count(counts.Cases, "case"))
	if counts.Fail > 0 {
		line += fmt.Sprintf(", %d failed", counts.Fail)
	}
	if counts.Unmeasured > 0 {
		line += fmt.Sprintf(", %d unmeasured", counts.Unmeasured)
	}
	return line
}

// measures is the run's rate, cost and time on one line.
func (r Run) measures() string {
	summary := r.Summary()
	var parts []string
	if interval, known := summary.Intervals[metric.PassRate]; known && summary.Counts.Cases >= percentFrom {
		parts = append(parts, fmt.Sprintf("pass rate %.1f%% (95%% interval %.1f to %.1f)", 100**summary.Metrics[metric.PassRate], 100*interval[0], 100*interval[1]))
	}
	parts = append(parts, "cost per case "+Cost(summary.Metrics[metric.CostPerCase]))
	for _, extra := range []struct {
		name, label string
		write       func(float64) string
	}{
		{"judge_cost", "judges", record.Money}, {"user_cost", "simulated user", record.Money},
		{metric.Latency, "latency", Milliseconds}, {metric.Level, "mean level", Number},
	} {
		if value := summary.Metrics[extra.name]; value != nil {
			parts = append(parts, extra.label+" "+extra.write(*value))
		}
	}
	return strings.Join(parts, " · ")
}

func (r Run) totals(p *Printer) {
	p.Linef("%s %s", p.Mark(r.Status()), p.Bold(r.outcome()))
	p.Linef("  %s", r.measures())
	if earlier := r.Earlier; earlier != nil {
		p.Linef("  graded under rubric %s; %d passed under %s, which `show --rubric` still has", r.Rubric, earlier.Counts.Pass, earlier.Rubric)
	}
}

// Text prints several runs side by side, and the cases on which they differ.
func (r Runs) Text(p *Printer) error {
	var rows [][]any
	header, results := []string{"case"}, map[string][]metric.CaseTally{}
	for _, run := range r.Runs {
		summary, latency := run.Summary(), "–"
		if value := summary.Metrics[metric.Latency]; value != nil {
			latency = Milliseconds(*value)
		}
		rows = append(rows, []any{
			run.Run.ID, run.Run.Label, summary.Counts.Pass, count(p, record.Fail, summary.Counts.Fail), count(p, record.Unmeasured, summary.Counts.Unmeasured),
			fmt.Sprintf("%d/%d", summary.SampleCounts.Pass, summary.SampleCounts.Total()), Cost(summary.Metrics[metric.CostPerCase]), latency,
		})
		header = append(header, cmp.Or(run.Run.Label, run.Run.ID))
		for _, tally := range summary.Cases {
			results[tally.ID] = append(results[tally.ID], tally)
		}
	}
	p.Table("", []string{"run", "label", "pass", "fail", "unmeasured", "samples passed", "cost per case", "latency"}, rows)
	const sideBySide = 8
	if rows = differences(p, r.Runs[0].Cases, results, len(r.Runs)); len(rows) > 0 && len(r.Runs) <= sideBySide {
		p.Heading("Where they differ")
		p.Table("  ", header, rows[:min(len(rows), listed)])
		p.More(len(rows), listed, "use --format json")
	}
	var warnings []string
	for _, run := range r.Runs {
		for _, warning := range run.Warnings() {
			warnings = append(warnings, cmp.Or(run.Run.Label, run.Run.ID)+": "+warning)
		}
	}
	p.Warnings(warnings)
	return nil
}

func differences(p *Printer, cases []*record.Case, results map[string][]metric.CaseTally, runs int) (rows [][]any) {
	for _, c := range cases {
		tallies := results[c.ID]
		if len(tallies) < runs || !slices.ContainsFunc(tallies, func(t metric.CaseTally) bool { return t.Tally != tallies[0].Tally }) {
			continue
		}
		row := []any{c.ID}
		for _, tally := range tallies {
			row = append(row, Sprintf("%s %d/%d", p.Mark(tally.Status), tally.Pass, tally.Total()))
		}
		rows = append(rows, row)
	}
	return rows
}
