package check

import (
	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "authoritative",
		Summary: "Each type of figure comes from the kind of evidence that is named for it.",
		Example: "authoritative: {money: workbook, peak demand: [forecast, survey]}",
		Shapes:  []any{map[string]string{}, map[string][]string{}},
		New:     newAuthoritative,
	})
}

func newAuthoritative(value spec.Node, env *Env) (Checker, error) {
	var authorities []figure.Authority
	for _, item := range value.Items() {
		for _, member := range item.Members() {
			var from []string
			if err := member.Decode(&from); err != nil {
				return nil, err
			}
			if len(from) == 0 {
				return nil, member.Errorf("%s needs the kind or id of the evidence that it must come from", member.Key)
			}
			authorities = append(authorities, figure.NewAuthority(member.Key, from))
		}
	}
	if len(authorities) == 0 {
		return nil, value.Errorf("authoritative needs a source for each type of figure, such as `authoritative: {money: workbook}`")
	}
	t, err := newTracing(env, figuresOptions{})
	return t.auditing(func(subject *Subject, doc *document.Document) figure.Audit {
		return t.trace(subject, doc).Authoritative(authorities)
	}), err
}
