package check

import (
	"context"
	"fmt"

	"holdfast/internal/diagnose"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "literal",
		Summary: "Every amount, reference and instruction in the output stands as it is in the evidence or the input.",
		Example: "literal",
		New: func(value spec.Node, env *Env) (Checker, error) {
			return Func(func(_ context.Context, s *Subject) record.Verdict { return checkLiterals(env, s) }), decodeSwitch(value, &struct{}{})
		},
	})
}

func checkLiterals(env *Env, s *Subject) record.Verdict {
	if len(s.Evidence()) == 0 {
		return undecided("%v", errNoEvidence)
	}
	shown, err := exhibitsOf(env, s, sees{"evidence", "input"})
	if err != nil {
		return undecided("%v", err)
	}
	var sources []string
	for _, text := range shown.texts {
		sources = append(sources, text.Body)
	}
	answer := shown.output.Body()
	literals := diagnose.Literals(answer, sources)
	verdict := record.Verdict{Seen: len(literals), Total: len(literals) + shown.unseen}
	for _, literal := range literals {
		if !literal.Found {
			message := fmt.Sprintf("the %s %q is not in the evidence", literal.Kind, record.Clip(answer[literal.Start:literal.End], shownLength/2))
			verdict.Findings = append(verdict.Findings, shown.output.Finding(literal.Span, message))
		}
	}
	return conclude(verdict, len(verdict.Findings) > 0, nil)
}
