package check

import (
	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "current",
		Summary: "No figure that is presented as current rests only on evidence with `superseded_by`.",
		Example: "current",
		Shapes:  []any{figuresOptions{}},
		New: func(value spec.Node, env *Env) (Checker, error) {
			t, err := decodeTracing(value, env)
			return t.auditing(func(subject *Subject, doc *document.Document) figure.Audit {
				return t.trace(subject, doc).Current()
			}), err
		},
	})
}
