package check

import (
	"context"
	"math"
	"strconv"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "cost",
		Summary: "The system's model calls for the sample cost at most this many US dollars.",
		Example: "cost: 0.01",
		Shapes:  []any{0.0, "", ceiling[float64]{}},
		New:     newCost,
	})
}

// ceiling is the long form of a check that sets an upper limit.
type ceiling[T any] struct {
	Max *T `json:"max" doc:"The most that passes."`
}

func decodeCeiling[T any](value spec.Node, example string) (limit T, err error) {
	var options ceiling[T]
	if err := decodeEither(value, &options, &options.Max); err != nil {
		return limit, err
	}
	if options.Max == nil {
		return limit, value.Errorf("this check needs a limit, such as `%s`", example)
	}
	return *options.Max, nil
}

func newCost(value spec.Node, _ *Env) (Checker, error) {
	written, err := decodeCeiling[string](value, "cost: 0.01")
	if err != nil {
		return nil, err
	}
	limit, err := strconv.ParseFloat(strings.TrimPrefix(written, "$"), 64)
	if err != nil || !(limit >= 0) || math.IsInf(limit, 0) {
		return nil, value.Errorf("cost needs an amount in US dollars, such as 0.01, not %q", written)
	}
	inDollars := func(amount float64) string { return "$" + strconv.FormatFloat(amount, 'f', -1, 64) }
	return Func(func(_ context.Context, s *Subject) record.Verdict {
		cost := roundedCost(s.Sample)
		if cost == nil {
			return undecided("%s", whyCostIsUnknown(s.Sample))
		}
		return compared(*cost <= limit, "at most "+inDollars(limit), inDollars(*cost))
	}), nil
}

// roundedCost drops the error that adding floats leaves, which is far below any token's price.
func roundedCost(sample *record.Sample) *float64 {
	cost := sample.Cost()
	if cost != nil {
		*cost = math.Round(*cost*1e12) / 1e12
	}
	return cost
}

func whyCostIsUnknown(sample *record.Sample) string {
	for call := range ownCalls(sample) {
		if call.Kind == record.ModelCall && call.Usage == nil && call.Cost == nil {
			return "the cost is unknown: a model's reply gave no token counts"
		} else if call.Kind == record.ModelCall && call.Cost == nil {
			return "the cost is unknown: add " + strconv.Quote(call.Model) + " to `prices:`"
		}
	}
	return "the cost is unknown: no model call was recorded"
}
