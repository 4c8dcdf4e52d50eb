package check

import (
	"cmp"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "tool_sequence",
		Summary: "These tools were used: in this order, exactly so, or in any order.",
		Example: "tool_sequence: {tools: [search, refund], order: exact}",
		Shapes:  []any{[]any{}, toolSequenceOptions{}},
		New:     newToolSequence,
	})
}

type toolSequenceOptions struct {
	Tools spec.Node `json:"tools" doc:"Each is a name, or name and arguments as in tool_called."`
	Order string    `json:"order" doc:"in_order (the default) and any_order allow other uses too; exact does not."`
}

var toolOrders = map[string]struct {
	phrase string
	holds  func(wanted []toolPattern, uses []record.ToolUse) bool
}{
	"in_order":  {" in that order", usedInOrder},
	"any_order": {" in any order", usedInAnyOrder},
	"exact": {" and nothing else", func(wanted []toolPattern, uses []record.ToolUse) bool {
		return slices.EqualFunc(wanted, uses, toolPattern.matches)
	}},
}

func newToolSequence(value spec.Node, _ *Env) (Checker, error) {
	var options toolSequenceOptions
	if err := decodeEither(respell(value, "mode", "order"), &options, &options.Tools); err != nil {
		return nil, err
	}
	if options.Order == "any" {
		options.Order = "any_order"
	}
	order, known := toolOrders[cmp.Or(strings.NewReplacer(" ", "_", "-", "_").Replace(options.Order), "in_order")]
	if !known {
		return nil, value.Get("order").Errorf("order is exact, in_order or any_order, not %q", options.Order)
	}
	items := options.Tools.Items()
	if len(items) == 0 && (options.Order != "exact" || !options.Tools.Present()) {
		return nil, value.Errorf("tool_sequence needs tools, such as `tool_sequence: [search, refund]`")
	}
	wanted, names := make([]toolPattern, len(items)), make([]string, len(items))
	for i, item := range items {
		if err := decodeEither(respell(item, "args", "arguments"), &wanted[i], &wanted[i].Name); err != nil {
			return nil, err
		}
		if names[i] = wanted[i].String(); wanted[i].Name == "" {
			return nil, item.Errorf("each tool needs a name")
		}
	}
	expected := strings.Join(names, ", ") + order.phrase
	if len(wanted) == 0 {
		expected = toolNames(nil)
	}
	return onToolUses(func(uses []record.ToolUse) record.Verdict {
		return compared(order.holds(wanted, uses), expected, toolNames(uses))
	}), nil
}

func usedInOrder(wanted []toolPattern, uses []record.ToolUse) bool {
	for _, use := range uses {
		if len(wanted) > 0 && wanted[0].matches(use) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// usedInAnyOrder gives each pattern a use of its own. A loose pattern gives way when it holds the use that a strict one needs.
func usedInAnyOrder(wanted []toolPattern, uses []record.ToolUse) bool {
	holder := map[int]toolPattern{}
	var place func(pattern toolPattern, tried []bool) bool
	place = func(pattern toolPattern, tried []bool) bool {
		for i, use := range uses {
			if tried[i] || !pattern.matches(use) {
				continue
			}
			tried[i] = true
			if other, taken := holder[i]; !taken || place(other, tried) {
				holder[i] = pattern
				return true
			}
		}
		return false
	}
	return !slices.ContainsFunc(wanted, func(pattern toolPattern) bool { return !place(pattern, make([]bool, len(uses))) })
}
