package check

import (
	"context"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "max_steps",
		Summary: "The system made at most this many model calls, or tool uses.",
		Example: "max_steps: 6",
		Shapes:  []any{0, maxStepsOptions{}},
		New:     newMaxSteps,
	})
}

type maxStepsOptions struct {
	Models *int `json:"model_calls" doc:"The most model calls. A number alone means this."`
	Tools  *int `json:"tool_calls" doc:"The most tool uses."`
}

func newMaxSteps(value spec.Node, _ *Env) (Checker, error) {
	var limits maxStepsOptions
	if err := decodeEither(value, &limits, &limits.Models); err != nil {
		return nil, err
	}
	if limits.Models == nil && limits.Tools == nil {
		return nil, value.Errorf("max_steps needs a number of model calls, such as `max_steps: 6`")
	}
	for _, limit := range []*int{limits.Models, limits.Tools} {
		if limit != nil && *limit < 0 {
			return nil, value.Errorf("a count cannot be below zero")
		}
	}
	return limits, nil
}

func (o maxStepsOptions) Check(_ context.Context, s *Subject) record.Verdict {
	models := 0
	for call := range ownCalls(s.Sample) {
		if call.Kind == record.ModelCall {
			models++
		}
	}
	if !madeCalls(s.Sample) {
		return undecided(noCallsRecorded)
	}
	tools := len(toolUses(s.Sample))
	verdict := undecided("no model call was recorded: to count tool uses, write `max_steps: {tool_calls: N}`")
	if o.Models != nil && models > 0 {
		verdict = withinSteps(models, o.Models, "model call")
	}
	if o.Tools != nil && (o.Models == nil || tools > *o.Tools) {
		verdict = withinSteps(tools, o.Tools, "tool use")
	}
	verdict.Metrics = map[string]float64{"model_calls": float64(models), "tool_calls": float64(tools)}
	return verdict
}

func withinSteps(steps int, limit *int, noun string) record.Verdict {
	allowed := bounds{Max: limit}
	return compared(allowed.hold(steps), allowed.describe(noun), record.Count(steps, noun))
}
