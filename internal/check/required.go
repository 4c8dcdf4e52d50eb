package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/theory/jsonpath"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "required",
		Summary: "The output is JSON in which each of these fields is present, and not null or blank.",
		Example: "required: [total, customer.name, 'lines[*].sku']",
		Shapes:  []any{"", []string{}},
		New:     newRequired,
	})
}

type requiredField struct {
	name string
	// holder selects what must have the field, so that one line without a sku is noticed among lines that have one.
	holder, path *jsonpath.Path
}

func newRequired(value spec.Node, _ *Env) (Checker, error) {
	var names []string
	if err := value.Decode(&names); err != nil {
		return nil, err
	}
	if len(names) == 0 || slices.Contains(names, "") {
		return nil, value.Errorf("required needs the names of fields, such as `required: [total, approval]`")
	}
	fields := make([]requiredField, len(names))
	for i, name := range names {
		var err error
		if fields[i], err = parseRequiredField(name); err != nil {
			return nil, value.Errorf("%q is not a field's name or a JSONPath: %v", name, err)
		}
	}
	expected := "the fields " + record.Clip(strings.Join(names, ", "), shownLength)
	return Func(func(_ context.Context, s *Subject) record.Verdict {
		output := structured(s.Value).Any()
		var missing []string
		for _, field := range fields {
			if !field.filledIn(output) {
				missing = append(missing, field.name)
			}
		}
		verdict := compared(len(missing) == 0, expected, shown(structured(s.Value)))
		verdict.Seen, verdict.Total = len(fields), len(fields)
		if len(missing) > 0 {
			verdict.Reason = fmt.Sprintf("missing or blank: %s, in %s", strings.Join(missing, ", "), verdict.Actual)
		}
		return verdict
	}), nil
}

func parseRequiredField(name string) (field requiredField, err error) {
	source := name
	if !strings.HasPrefix(name, "$") {
		source = "$"
		for step := range strings.SplitSeq(name, ".") {
			key, index, indexed := strings.Cut(step, "[")
			if key != "" {
				source += "[" + string(record.String(key)) + "]"
			}
			if indexed {
				source += "[" + index
			}
		}
	}
	field.name = name
	if every := strings.LastIndex(source, "[*]"); every >= 0 {
		if field.holder, err = jsonpath.Parse(source[:every+3]); err != nil {
			return field, err
		}
		source = "$" + source[every+3:]
	}
	field.path, err = jsonpath.Parse(source)
	return field, err
}

func (f requiredField) filledIn(output any) bool {
	if object, _ := output.(map[string]any); filled(object[f.name]) {
		return true
	}
	holders := []any{output}
	if f.holder != nil {
		holders = f.holder.Select(output)
	}
	for _, holder := range holders {
		if values := f.path.Select(holder); len(values) == 0 || slices.ContainsFunc(values, func(v any) bool { return !filled(v) }) {
			return false
		}
	}
	return len(holders) > 0
}

func filled(value any) bool {
	text, isText := value.(string)
	return value != nil && (!isText || strings.TrimSpace(text) != "")
}
