package engine

import (
	"cmp"

	"holdfast/internal/gate"
	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
)

// rulesRevision reports a change to gate.metrics since --base. Those rules stand in for blocking on each case, so a
// pull request could otherwise let its own regressions through by adding or loosening one.
func (g *gating) rulesRevision() []*gate.Revision {
	if g.base == nil || !g.project.Gate.byMetrics() {
		return nil
	}
	rulesOf := func(root spec.Node) record.Value {
		return cmp.Or(root.Get("gate").Get("metrics").Value, "null").Canonical()
	}
	was, _ := spec.Parse(suite.FileName, repo.FileAt(g.Dir, g.Base, suite.FileName))
	if rulesOf(was) == rulesOf(g.project.Suite.Root) {
		return nil
	}
	revision := &gate.Revision{Case: gate.WholeSuite, Changed: []string{"gate.metrics"}, Reason: g.base.reason}
	for _, kept := range g.cases {
		if broke := kept.Outcome.Regression; broke != nil && !kept.Outcome.Excused && !broke.Critical {
			revision.HidesRegression, revision.Hidden = true, broke.Case+": "+broke.Reason
			break
		}
	}
	return []*gate.Revision{revision}
}
