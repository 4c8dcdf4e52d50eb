package check

import (
	"context"
	"regexp"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "regex",
		Summary: "A regular expression (RE2 syntax) matches somewhere in the output.",
		Example: `regex: '^Q-\d{4}$'`,
		Shapes:  []any{""},
		New:     newRegex,
	})
}

func newRegex(value spec.Node, env *Env) (Checker, error) {
	var source string
	if err := value.Decode(&source); err != nil {
		return nil, err
	}
	if source == "" {
		return nil, value.Errorf("regex needs a pattern, such as `regex: '^Q-\\d+$'`")
	}
	pattern, err := Shared(env, "regex "+source, func() (*regexp.Regexp, error) { return regexp.Compile(source) })
	if err != nil {
		return nil, value.Errorf("%v (the syntax is RE2, which has no look-around or back-references)", err)
	}
	expected := "a match for /" + record.Clip(source, shownLength) + "/"
	return Func(func(_ context.Context, s *Subject) record.Verdict {
		text := s.Text()
		match := pattern.FindStringIndex(text)
		if line, ended := strings.CutSuffix(text, "\n"); match == nil && ended {
			// As in Perl and Python, $ also matches before a final line break.
			match = pattern.FindStringIndex(strings.TrimSuffix(line, "\r"))
		}
		if match == nil {
			return compared(false, expected, shown(s.Value))
		}
		return compared(true, expected, excerptAt(text, match[0]))
	}), nil
}
