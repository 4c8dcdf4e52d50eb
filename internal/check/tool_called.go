package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"holdfast/internal/exact"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "tool_called",
		Summary: "A tool was used, optionally with these arguments or this many times.",
		Example: "tool_called: {name: refund, arguments: {order: 17}, count: 1}",
		Shapes:  []any{"", toolCalledOptions{}},
		New:     newToolCalled,
	})
}

// toolPattern describes a use of a tool.
type toolPattern struct {
	Name      string       `json:"name" doc:"The tool."`
	Arguments record.Value `json:"arguments" doc:"Arguments that the use must have. It may have others."`
	Exact     bool         `json:"exact" doc:"The use may have no other arguments."`
}

func (p toolPattern) matches(use record.ToolUse) bool {
	switch {
	case use.Name != p.Name:
		return false
	case p.Arguments.IsNull():
		return true
	case p.Exact:
		return exact.Equal(p.Arguments.Any(), structured(use.Arguments).Any())
	}
	return includes(structured(use.Arguments).Any(), p.Arguments.Any())
}

func (p toolPattern) String() string {
	if p.Arguments.IsNull() {
		return p.Name
	}
	return p.Name + "(" + shown(structured(p.Arguments)) + ")"
}

// includes is equality in which an object, at any depth, may have keys beyond those wanted.
func includes(got, want any) bool {
	switch wanted := want.(type) {
	case map[string]any:
		object, isObject := got.(map[string]any)
		for key, value := range wanted {
			if found, present := object[key]; !present || !includes(found, value) {
				return false
			}
		}
		return isObject
	case []any:
		list, isList := got.([]any)
		return isList && slices.EqualFunc(list, wanted, includes)
	}
	return exact.Equal(want, got)
}

type toolCalledOptions struct {
	toolPattern
	Count spec.Node `json:"count" doc:"How many such uses: a number, or min and max. The default is at least one."`
}

func newToolCalled(value spec.Node, _ *Env) (Checker, error) {
	var options toolCalledOptions
	if err := decodeEither(respell(value, "args", "arguments", "times", "count"), &options, &options.Name); err != nil {
		return nil, err
	}
	if options.Name == "" {
		return nil, value.Errorf("tool_called needs a tool's name, such as `tool_called: search`")
	}
	times, err := decodeTimes(options.Count)
	if err != nil {
		return nil, err
	}
	expected := times.describe("use") + " of " + options.String()
	return onToolUses(func(uses []record.ToolUse) record.Verdict {
		var named []string
		count := 0
		for _, use := range uses {
			if use.Name == options.Name {
				named = append(named, toolPattern{Name: use.Name, Arguments: use.Arguments}.String())
			}
			if options.matches(use) {
				count++
			}
		}
		actual := record.Count(count, "use") + " among " + cmp.Or(record.Clip(strings.Join(named, ", "), shownLength), toolNames(uses))
		if len(uses) == 0 {
			actual = toolNames(uses)
		}
		return compared(times.hold(count), expected, actual)
	}), nil
}

func decodeTimes(count spec.Node) (times bounds, err error) {
	if !count.Present() {
		return bounds{Min: new(1)}, nil
	}
	if err := decodeEither(count, &times, &times.Min); err != nil {
		return times, err
	}
	if !count.Value.IsObject() {
		times.Max = times.Min
	}
	return times, times.validate(count)
}

// onToolUses builds a check of the tools that a sample used. With no recorded call, no use could have been seen.
func onToolUses(examine func(uses []record.ToolUse) record.Verdict) Checker {
	return Func(func(_ context.Context, s *Subject) record.Verdict {
		if !madeCalls(s.Sample) {
			return undecided(noCallsRecorded)
		}
		uses := toolUses(s.Sample)
		verdict := examine(uses)
		verdict.Seen, verdict.Total = max(len(uses), 1), max(len(uses), 1)
		return verdict
	})
}

const noCallsRecorded = "no model or tool call was recorded, so the system's steps are unknown"

func madeCalls(sample *record.Sample) bool {
	for range ownCalls(sample) {
		return true
	}
	return false
}

func toolNames(uses []record.ToolUse) string {
	names := make([]string, len(uses))
	for i, use := range uses {
		names[i] = use.Name
	}
	return cmp.Or(record.Clip(strings.Join(names, ", "), 2*shownLength), "no tool use")
}
