package check

import (
	"context"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "latency",
		Summary: "The sample took at most this long, not counting waits for a provider's rate limit.",
		Example: "latency: 2s",
		Shapes:  []any{time.Duration(0), ceiling[time.Duration]{}},
		New:     newLatency,
	})
}

func newLatency(value spec.Node, _ *Env) (Checker, error) {
	limit, err := decodeCeiling[time.Duration](value, "latency: 2s")
	if err != nil {
		return nil, err
	}
	return Func(func(_ context.Context, s *Subject) record.Verdict {
		milliseconds := s.LatencyMS()
		if milliseconds == nil {
			return undecided("the latency is unknown: this sample was not timed")
		}
		took := time.Duration(*milliseconds * float64(time.Millisecond))
		return compared(took <= limit, "at most "+limit.String(), took.Round(100*time.Microsecond).String())
	}), nil
}
