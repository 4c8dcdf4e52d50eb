package check

import (
	"errors"
	"slices"

	"holdfast/internal/record"
)

func init() {
	register(Kind{
		Name:         "one_of",
		Summary:      "The output equals one of these values.",
		Example:      "one_of: [auto, manager, director]",
		Shapes:       []any{[]record.Value{}, textOptions{}},
		UsesExpected: true,
		New:          textKind("one_of", prepareOneOf),
	})
}

func prepareOneOf(reference record.Value, o textOptions) (comparison, error) {
	choices := itemsOf(reference)
	if len(choices) == 0 {
		return nil, errors.New("needs at least one choice")
	}
	expected := "one of " + shown(reference)
	return func(s *Subject) record.Verdict {
		found := slices.ContainsFunc(choices, func(choice record.Value) bool { return o.same(choice, s.Value) })
		return compared(found, expected, shown(s.Value))
	}, nil
}
