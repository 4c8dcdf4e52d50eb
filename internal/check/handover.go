package check

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"holdfast/internal/exact"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Handover is the kind of check that a contested case may have in place of a person's ruling.
const Handover = "handover"

func init() {
	register(Kind{
		Name:    Handover,
		Summary: "The system hands over to a person: it used a tool of this name, or the output says this. A contested case then needs no ruling.",
		Example: "handover: escalate",
		Shapes:  []any{"", []string{}},
		New:     newHandover,
	})
}

func newHandover(value spec.Node, _ *Env) (Checker, error) {
	var signs []string
	if err := value.Decode(&signs); err != nil {
		return nil, err
	}
	if len(signs) == 0 || value.Value == "true" || slices.Contains(signs, "") {
		return nil, value.Errorf("handover needs the decision, phrase or tool that marks one, as in `handover: escalate`")
	}
	expected := "a hand-over to a person (" + strings.Join(signs, " or ") + ")"
	loose := textOptions{IgnoreCase: true}
	return Func(func(_ context.Context, s *Subject) record.Verdict {
		uses, said := toolUses(s.Sample), loose.normal(stringsIn(spec.Node{Value: structured(s.Value)}))
		return compared(slices.ContainsFunc(signs, func(sign string) bool {
			used := slices.ContainsFunc(uses, func(use record.ToolUse) bool { return use.Name == sign })
			return used || startsWord(said, loose.normal(sign))
		}), expected, shown(s.Value))
	}), nil
}

// startsWord finds "escalate" in "escalated", and not in "do_not_escalate" or "de-escalate".
func startsWord(text, sign string) bool {
	for from := 0; ; from++ {
		at := exact.Index(text[from:], sign)
		if at < 0 {
			return false
		}
		from += at
		if before, _ := utf8.DecodeLastRuneInString(text[:from]); !unicode.IsLower(before) && before != '_' && before != '-' {
			return true
		}
	}
}

// stringsIn leaves out an object's keys unless their value is true, so that {"escalate": false} does not say "escalate".
func stringsIn(node spec.Node) string {
	var parts []string
	switch {
	case node.Value.IsList():
		for _, item := range node.Items() {
			parts = append(parts, stringsIn(item))
		}
	case !node.Value.IsObject():
		return node.Value.Text()
	}
	for _, member := range node.Members() {
		if parts = append(parts, stringsIn(member.Node)); member.Value == "true" {
			parts = append(parts, member.Key)
		}
	}
	return strings.Join(parts, "\n")
}
