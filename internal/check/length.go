package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "length",
		Summary: "The number of characters, words, lines or items is within limits.",
		Example: "length: {max: 200, unit: words}",
		Shapes:  []any{lengthOptions{}},
		New:     newLength,
	})
}

// bounds is a range of counts.
type bounds struct {
	Min *int `json:"min" doc:"The least that passes."`
	Max *int `json:"max" doc:"The most that passes."`
}

func (b bounds) validate(value spec.Node) error {
	switch {
	case b.Min == nil && b.Max == nil:
		return value.Errorf("give min, max or both, such as {max: 200}")
	case b.Min != nil && *b.Min < 0, b.Max != nil && *b.Max < 0:
		return value.Errorf("a count cannot be below zero")
	case b.Min != nil && b.Max != nil && *b.Min > *b.Max:
		return value.Errorf("min is above max, so nothing could pass")
	}
	return nil
}

func (b bounds) hold(n int) bool {
	return (b.Min == nil || n >= *b.Min) && (b.Max == nil || n <= *b.Max)
}

func (b bounds) describe(noun string) string {
	switch {
	case b.Min == nil:
		return "at most " + record.Count(*b.Max, noun)
	case b.Max == nil:
		return "at least " + record.Count(*b.Min, noun)
	case *b.Min == *b.Max:
		return record.Count(*b.Min, noun)
	}
	return fmt.Sprintf("%d to %s", *b.Min, record.Count(*b.Max, noun))
}

type lengthOptions struct {
	bounds
	Unit string `json:"unit" doc:"characters, words, lines or items. The default is items for a list, otherwise characters."`
}

var lengthUnits = map[string]func(text string) int{
	"characters": utf8.RuneCountInString,
	"words":      func(text string) int { return len(strings.Fields(text)) },
	"lines":      func(text string) int { return len(slices.Collect(strings.Lines(text))) },
	"items":      func(list string) int { return len(itemsOf(record.Value(list))) },
}

func newLength(value spec.Node, _ *Env) (Checker, error) {
	var options lengthOptions
	if !value.Value.IsObject() {
		return nil, value.Errorf("length needs min, max or both, such as `length: {max: 200}`")
	}
	if err := value.Decode(&options); err != nil {
		return nil, err
	}
	if options.Unit != "" && lengthUnits[options.Unit] == nil {
		return nil, value.Get("unit").Errorf("unknown unit %q: %s", options.Unit, spec.Suggest(options.Unit, slices.Sorted(maps.Keys(lengthUnits))))
	}
	return &options, options.validate(value)
}

func (o *lengthOptions) Check(_ context.Context, s *Subject) record.Verdict {
	unit := cmp.Or(o.Unit, "characters")
	if o.Unit == "" && s.Value.IsList() {
		unit = "items"
	}
	noun := strings.TrimSuffix(unit, "s")
	if unit == "items" && !structured(s.Value).IsList() {
		return compared(false, "a list of "+o.describe(noun), shown(s.Value))
	}
	length := lengthUnits[unit](strings.TrimSpace(s.Text()))
	return compared(o.hold(length), o.describe(noun), record.Count(length, noun))
}
