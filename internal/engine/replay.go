package engine

import (
	"context"

	"holdfast/internal/gate"
)

// TryGate is Gate for work in progress: its result is kept out of the history.
func (e *Engine) TryGate(ctx context.Context, options GateOptions) (*gate.Result, error) {
	return e.gate(ctx, options)
}
