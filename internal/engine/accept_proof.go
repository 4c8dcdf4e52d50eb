package engine

import (
	"context"
	"fmt"
	"slices"

	"holdfast/internal/gate"
	"holdfast/internal/record"
)

// prove replays a new baseline, and keeps what concerns the cases that were taken and was not known already.
func (e *Engine) prove(ctx context.Context, result *Acceptance, taken map[string]bool, fromFile bool) (*Acceptance, error) {
	proof, err := e.gate(ctx, GateOptions{})
	if err != nil {
		return nil, fmt.Errorf("the baseline is written, but could not be replayed: %w", err)
	}
	unproved, unrecorded := &gate.Result{}, 0
	for _, regression := range slices.Concat(proof.Regressions, proof.Tolerated) {
		switch {
		case !taken[regression.Case]:
		case regression.Critical && slices.Contains(result.Failing, regression.Case):
			result.Warnings = append(result.Warnings, regression.Case+" is critical and fails, so the gate will block until it passes")
		case regression.Cause == gate.Unknown && !fromFile:
			unrecorded++
		default:
			unproved.Regressions = append(unproved.Regressions, regression)
		}
	}
	for _, doubt := range proof.Unmeasured {
		switch {
		case doubt.NoCalls:
			unrecorded++
		case taken[doubt.Case]:
			unproved.Unmeasured = append(unproved.Unmeasured, doubt)
		}
	}
	if unrecorded > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s made no model call that holdfast could record, so the gate cannot vouch "+
			"for them offline: if that is as it should be, add `deterministic: true` to holdfast.yaml", record.Count(unrecorded, "case")))
	}
	if unproved.Status() != record.Pass {
		result.Unproved = unproved
	}
	return result, nil
}
