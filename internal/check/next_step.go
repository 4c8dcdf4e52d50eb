package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
	"holdfast/internal/retrieval"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "next_step",
		Summary: "If the answer is a refusal, it offers a way forward.",
		Example: "next_step: {offers: [help desk]}",
		Shapes:  []any{nextStepOptions{}},
		New:     newNextStep,
	})
}

type nextStepOptions struct {
	Refusals []string `json:"refusals" doc:"Phrases that mark a refusal, beside the English ones that are built in."`
	Offers   []string `json:"offers" doc:"Phrases that offer a way forward, likewise."`
}

func newNextStep(value spec.Node, env *Env) (Checker, error) {
	var options nextStepOptions
	if err := decodeSwitch(value, &options); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Concat(options.Refusals, options.Offers), func(phrase string) bool { return document.Wording(phrase) == "" }) {
		return nil, value.Errorf("each phrase needs a word")
	}
	return Func(func(_ context.Context, s *Subject) record.Verdict {
		answer, err := answerText(env, s)
		if err != nil {
			return undecided("%v", err)
		}
		return options.examine(answer)
	}), nil
}

func (o nextStepOptions) examine(answer string) record.Verdict {
	says := func(phrase string) bool {
		return strings.Contains(" "+document.Wording(answer)+" ", " "+document.Wording(phrase)+" ")
	}
	span, refuses := retrieval.Refusal(answer)
	refuses = refuses || strings.TrimSpace(answer) == "" || slices.ContainsFunc(o.Refusals, says)
	holds := !refuses || retrieval.OffersWayForward(answer) || slices.ContainsFunc(o.Offers, says)
	verdict := compared(holds, "an answer, or a refusal with a way forward", shown(record.String(answer)))
	if verdict.Metrics = map[string]float64{"refusal_rate": 0}; refuses {
		verdict.Metrics["refusal_rate"] = 1
	}
	if !holds {
		verdict.Reason = fmt.Sprintf("it refuses, and offers no way forward: %s", verdict.Actual)
		verdict.Findings = []record.Finding{findingAt(answer, span.Start, span.End, verdict.Reason)}
	}
	return verdict
}
