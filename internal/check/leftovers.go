package check

import (
	"context"

	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "leftovers",
		Summary: "The document holds none of the template's guidance, no placeholder and no stray Markdown.",
		Example: "leftovers: {template: template.docx}",
		Shapes:  []any{"", templated{}},
		New:     newLeftovers,
	})
}

func newLeftovers(value spec.Node, env *Env) (Checker, error) {
	var options templated
	if err := decodeEither(value, &options, &options.Template); err != nil {
		return nil, err
	}
	return onDraft(env, options.Template, func(_ context.Context, _ *Subject, d draft.Draft) record.Verdict {
		return faultless(d.Leftovers())
	})
}
