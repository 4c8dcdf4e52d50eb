package target

import (
	"strconv"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/exec"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// The interpreter tells numbers, lists and mappings by their Go kind, which leaves them no field for their text. So each
// is handed over as a pointer to the first field of a written, and finds its text beside itself: 1.50 can then be
// multiplied, and still prints as 1.50.
type (
	written[T any] struct {
		value T
		text  record.Value
	}
	decimal float64
	list    []any
	mapping map[string]any
)

func asWritten[T any](value T, text record.Value) *T { return &(&written[T]{value, text}).value }

func textOf[T any](value *T) string { return string((*written[T])(unsafe.Pointer(value)).text) }

func (d *decimal) String() string { return textOf(d) }
func (l *list) String() string    { return textOf(l) }
func (m *mapping) String() string { return textOf(m) }

func jinjaValue(value record.Value) any {
	node := spec.Node{Value: value}
	switch {
	case value.IsObject():
		members := mapping{}
		for _, member := range node.Members() {
			members[member.Key] = jinjaValue(member.Value)
		}
		return asWritten(members, value)
	case value.IsList():
		items := list{}
		for _, item := range node.Items() {
			items = append(items, jinjaValue(item.Value))
		}
		return asWritten(items, value)
	}
	if whole, err := strconv.Atoi(string(value)); err == nil && value != "-0" {
		return whole
	}
	if number, ok := value.Float(); ok {
		return asWritten(decimal(number), value)
	}
	return value.Any()
}

// inOrder lists something of each key of a mapping: in the order written for a case's own, and otherwise as it iterates.
func inOrder(in *exec.Value, part func(key, value any) any) []any {
	parts := []any{}
	if members, ours := in.Interface().(*mapping); ours {
		for _, member := range (spec.Node{Value: record.Value(members.String())}).Members() {
			parts = append(parts, part(member.Key, (*members)[member.Key]))
		}
		return parts
	}
	for _, key := range in.Keys() {
		value, _ := in.GetItem(key.Interface())
		parts = append(parts, part(key.Interface(), value.Interface()))
	}
	return parts
}

func pair(key, value any) any { return []any{key, value} }

// mappingMethods replaces the library's methods that sort keys and rewrite numbers.
func mappingMethods() *exec.MethodSet[map[string]any] {
	methods := map[string]exec.Method[map[string]any]{}
	for _, name := range []string{"get", "pop", "setdefault", "update", "copy", "clear"} {
		methods[name], _ = builtins.Methods.Dict.Get(name)
	}
	for name, part := range map[string]func(key, value any) any{
		"items": pair, "keys": func(key, _ any) any { return key }, "values": func(_, value any) any { return value },
	} {
		methods[name] = func(_ map[string]any, self *exec.Value, _ *exec.VarArgs) (any, error) {
			return inOrder(self, part), nil
		}
	}
	return exec.NewMethodSet(methods)
}

// itemsFilter replaces the library's, whose order is random and would make every replay stale.
func itemsFilter(_ *exec.Evaluator, in *exec.Value, _ *exec.VarArgs) *exec.Value {
	if !in.IsDict() {
		return in
	}
	return exec.AsValue(inOrder(in, pair))
}

// joinFilter refuses an unknown name inside a list, which the library would print as an error's type.
func joinFilter(evaluator *exec.Evaluator, in *exec.Value, params *exec.VarArgs) *exec.Value {
	items, _ := in.Interface().(exec.ValuesList)
	for _, item := range items {
		if item.IsError() {
			return item
		}
	}
	return libraryFilter("join")(evaluator, in, params)
}

// toJSON replaces the library's filter, which escapes for HTML and rewrites numbers.
func toJSON(_ *exec.Evaluator, in *exec.Value, params *exec.VarArgs) *exec.Value {
	var text jsontext.Value
	switch in.Interface().(type) {
	case *decimal, *list, *mapping:
		text = []byte(in.String())
	default:
		text = []byte(record.ValueOf(in.ToGoSimpleType(false)))
	}
	indent := params.KwArgs["indent"]
	if len(params.Args) > 0 {
		indent = params.Args[0]
	}
	if indent != nil {
		if err := text.Indent(jsontext.WithIndent(strings.Repeat(" ", indent.Integer()))); err != nil {
			return exec.ValueError(err)
		}
	}
	return exec.AsSafeValue(string(text))
}
