package judge

import (
	"context"
	"slices"

	"holdfast/internal/record"
)

// The results of a pairwise comparison.
const (
	PrefersA = "a"
	PrefersB = "b"
	Tie      = "tie"
)

// Preference is which of two outputs a judge preferred.
type Preference struct {
	Prefers string
	Flipped bool // its answer changed with the order, which counts as a tie
	Reason  string
	Calls   []record.Call
}

// Prefer asks in both orders which output better meets a criterion. The judge is never told which is which.
func (j *Judge) Prefer(ctx context.Context, criterion string, about []Text, a, b string) (Preference, error) {
	result := Preference{Prefers: Tie}
	if a == b {
		return result, nil
	}
	var said [2]string
	for turn, order := range [2][2]string{{PrefersA, PrefersB}, {PrefersB, PrefersA}} {
		outputs := map[string]string{PrefersA: a, PrefersB: b}
		answer, err := j.Ask(ctx, Question{
			Statement: criterion, QuoteFrom: []string{"first", "second"},
			Texts: slices.Concat(about, []Text{{"first", outputs[order[0]]}, {"second", outputs[order[1]]}}),
			Choices: []Choice{
				{Name: "first", When: "the statement is truer of the first output"},
				{Name: "second", When: "it is truer of the second"},
				{Name: Tie, When: "neither is better; order and length count for nothing", Unquoted: true},
			},
		})
		if result.Calls = append(result.Calls, answer.Calls...); err != nil {
			return result, err
		}
		said[turn], result.Reason = map[string]string{"first": order[0], "second": order[1], Tie: Tie}[answer.Name], answer.Citations[0].Reason
	}
	if result.Flipped = said[0] != said[1]; !result.Flipped {
		result.Prefers = said[0]
	}
	return result, nil
}
