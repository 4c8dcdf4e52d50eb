package report

import (
	"holdfast/internal/engine"
	"holdfast/internal/record"
)

// Acceptance prints what accept let through and whether the new baseline replays, or why it needs a reason.
func Acceptance(p *Printer, result *engine.Acceptance) {
	regressions(p, "Regressions", result.Regressions)
	revisions(p, result.Revised)
	notes(p, "Not measured", result.Waived)
	if !result.Accepted {
		return
	}
	p.Warnings(result.Warnings)
	p.Gap()
	p.Linef("%s %s  %s, %s", p.Mark(record.Pass), p.Bold("Accepted run "+result.Run), record.Count(result.Cases, "case"), record.Count(result.Samples, "sample"))
	if len(result.Failing) > 0 {
		p.Linef("  accepted as failing: %s", Some(result.Failing, 8))
	}
	if result.Unproved == nil {
		p.Next("commit baseline/, and run `holdfast gate` after each change")
		return
	}
	regressions(p, "Failed in replay", result.Unproved.Regressions)
	doubts(p, result.Unproved.Unmeasured)
	p.Gap()
	p.Linef("%s %s", p.Mark(result.Unproved.Status()), p.Bold("The baseline does not replay"))
	p.Next("the code has changed since the run, or does not do the same thing twice: mend that, then `holdfast gate`")
}
