package check

import (
	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "cites",
		Summary: "The output cites something, every source or clause that it cites is in the evidence and current, and the expected ones are among them.",
		Example: "cites: policy clause 4.2",
		Shapes:  []any{"", []string{}, citesOptions{}},
		New:     newCites,
	})
}

type citesOptions struct {
	Expected  []string  `json:"expected" doc:"The ids or clauses that must be cited."`
	Only      bool      `json:"only" doc:"Nothing else may be cited."`
	Citations spec.Node `json:"citations" doc:"Regular expressions for a citation, with the id as the first group. The default is the suite's citations, or else [id]."`
}

func newCites(value spec.Node, env *Env) (Checker, error) {
	var options citesOptions
	if value.Value != "true" {
		if err := decodeEither(value, &options, &options.Expected); err != nil {
			return nil, err
		}
	}
	if options.Only && len(options.Expected) == 0 {
		return nil, value.Errorf("only needs expected, the ids or clauses that may be cited")
	}
	t, err := newTracing(env, figuresOptions{Citations: options.Citations})
	return t.auditing(func(subject *Subject, doc *document.Document) figure.Audit {
		return evidenceOf(env, subject).Cites(doc, t.rules, figure.Expected{Names: options.Expected, Only: options.Only})
	}), err
}
