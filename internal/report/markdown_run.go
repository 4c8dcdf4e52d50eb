package report

import (
	"cmp"
	"fmt"
	"slices"

	"holdfast/internal/compare"
	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

func (m *markdown) runs(runs []Run) (err error) {
	switch len(runs) {
	case 0:
		return ErrNoRendering
	case 1:
		return m.run(runs[0])
	}
	m.blockf("## holdfast: %d runs", len(runs))
	m.header("Run", "Label", "Result", "Pass", "Fail", "Unmeasured", "Cost per case")
	list(m, runs, len(runs), func(r Run) {
		summary := r.Summary()
		m.row(r.Run.ID, r.Run.Label, markupf("%s %s", sign(r.Status()), r.Status()),
			summary.Counts.Pass, summary.Counts.Fail, summary.Counts.Unmeasured, Cost(summary.Metrics[metric.CostPerCase]))
	})
	runs = slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Status() == record.Pass && len(r.Warnings()) == 0 })
	list(m, runs, len(runs), func(r Run) {
		m.blockf("## %s", cmp.Or(r.Run.Label, r.Run.ID))
		err = cmp.Or(err, m.cases(r, markdownListed/5))
		m.warnings(r.Warnings())
	})
	return err
}

func (m *markdown) run(r Run) error {
	summary := r.Summary()
	m.blockf("## %s holdfast run: %s", sign(r.Status()), r.outcome())
	m.blockf("Run %s · %s", r.Run.ID, about(r.Run, summary.Counts.Cases))
	if err := m.cases(r, markdownListed); err != nil {
		return err
	}
	m.warnings(r.Warnings())
	if len(summary.Checks) > 0 {
		m.header("Check", "Pass", "Fail", "Unmeasured", "Skipped", "Seen")
	}
	list(m, summary.Checks, len(summary.Checks), func(check metric.CheckTally) {
		m.row(checkTitle(check), check.Pass, check.Fail, check.Unmeasured, check.Skipped, fmt.Sprintf("%d/%d", check.Seen, check.Items))
	})
	if len(summary.Buckets) > 1 {
		m.header("Bucket", "Pass", "Fail", "Unmeasured")
		list(m, summary.Buckets, len(summary.Buckets), func(bucket metric.Group) {
			m.row(cmp.Or(bucket.Name, "(none)"), bucket.Pass, bucket.Fail, bucket.Unmeasured)
		})
	}
	m.sections(summary.Sections)
	part(m, "Flaky", summary.Flaky, func(tally metric.CaseTally) {
		m.linef("- **%s** passed %d of %d", tally.ID, tally.Pass, tally.Total())
	})
	m.blockf("%s", r.measures())
	return nil
}

// cases lists the first cases that failed, and the first that were not measured.
func (m *markdown) cases(r Run, shown int) error {
	for _, status := range []record.Status{record.Fail, record.Unmeasured} {
		ids := r.CasesWith(status)
		if len(ids) == 0 {
			continue
		}
		var items [][3]string
		for c, err := range r.Walk(ids[:min(len(ids), shown)]...) {
			if err != nil {
				return err
			}
			items = append(items, [3]string{c.Case.ID, c.Case.Expectation, caseReason(c, status)})
		}
		m.blockf("### %s (%d)", statusTitle(status), len(ids))
		list(m, items, len(ids), func(item [3]string) {
			m.linef("- **%s** %s", item[0], item[1])
			m.fact("", item[2])
		})
	}
	return nil
}

// caseReason says in one line why a case has its status.
func caseReason(c store.CaseSamples, status record.Status) string {
	share, reason := whyCase(c, status)
	if share == "" {
		return reason
	}
	return share + " " + reason
}

func (m *markdown) comparison(c *engine.Comparison) {
	mark := sign(c.Verdict.Status())
	if c.Verdict == compare.WithinNoise || c.Verdict == compare.Changed {
		mark = "➖"
	}
	m.blockf("## %s holdfast compare: %s", mark, CompareVerdict(c.Result))
	m.blockf("**%s** → **%s** · %s", c.A.Name, c.B.Name, CompareScope(c.Result))
	m.blockf("%s", CompareHeadline(c.Result))
	for _, reason := range CompareReasons(c) {
		m.linef("- %s", reason)
	}
	move := func(move compare.Move) {
		from, to := MoveValues(c.Result, move)
		m.linef("- **%s** %s, %s → %s", move.Case, move.Direction, from, to)
		m.fact("", move.Expectation)
	}
	part(m, "Safeguard cases that got worse", c.Vetoes, move)
	part(m, "Cases that moved, worst first", c.Moved, move)
	part(m, "What differs", c.Differences, func(d compare.Difference) { m.linef("- **%s** %s", d.Kind, d.Detail) })
	m.warnings(c.Warnings)
	m.metrics(c.Result, "Metric", ShownMetrics(c.Result))
	if len(c.Buckets) > 1 {
		m.metrics(c.Result, c.Metric+" by bucket", c.Buckets)
	}
	m.sections(c.Sections)
	m.next(CompareAdvice(c))
}

func (m *markdown) metrics(r *compare.Result, title string, all []compare.Group) {
	m.header(title, sideTitle(r.A), sideTitle(r.B), "Change", "p", "Verdict")
	list(m, all, len(all), func(group compare.Group) {
		one, unit := group.Metric, UnitOf(group.Metric)
		m.row(group.Name, unit.Value(one.A), unit.Value(one.B), unit.Change(one.Difference), PValue(one.Adjusted), MetricVerdict(one))
	})
}
