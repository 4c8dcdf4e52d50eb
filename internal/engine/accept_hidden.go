package engine

import (
	"context"
	"slices"

	"holdfast/internal/gate"
)

// findHidden looks for what a revision hides in today's code, when the run being accepted was made by other code or
// from other inputs. That run's own outputs cannot show it, and once the revision is the baseline's, nothing would.
func (e *Engine) findHidden(ctx context.Context, a *accepting) error {
	chosen, result := a.graded.Run, a.result
	if len(result.Revised) == 0 || result.Why != "" {
		return nil
	}
	otherCode := chosen.Code.Hash != a.Code().Hash || chosen.Settings != a.Settings()
	if !otherCode && !a.otherInputs.Load() {
		return nil
	}
	today, err := e.gate(ctx, GateOptions{})
	if err != nil {
		return err
	}
	for _, hiding := range today.Revised {
		if hiding.Blocks() && a.taken[hiding.Case] {
			result.Revised = slices.DeleteFunc(result.Revised, func(listed *gate.Revision) bool { return listed.Case == hiding.Case })
			result.Revised = append(result.Revised, hiding)
		}
	}
	if otherCode && slices.Contains(a.previous.changed, volatileKey) {
		for _, doubt := range today.Unmeasured {
			if doubt.Stale && a.taken[doubt.Case] {
				result.Waived = append(result.Waived, gate.Note{Case: doubt.Case, Reason: doubt.Reason})
			}
		}
	}
	return nil
}
