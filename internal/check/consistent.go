package check

import (
	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "consistent",
		Summary: "No two statements of one quantity disagree, in prose or tables, allowing for period, scope and rounding.",
		Example: "consistent",
		Shapes:  []any{figuresOptions{}},
		New: func(value spec.Node, env *Env) (Checker, error) {
			t, err := decodeTracing(value, env)
			return t.auditing(func(subject *Subject, doc *document.Document) figure.Audit {
				return evidenceOf(env, subject).Consistent(doc, t.rules)
			}), err
		},
	})
}
