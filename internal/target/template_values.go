package target

import (
	"strconv"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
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
	if whole, err := strconv.Atoi(string(value)); err == nil {
		return whole
	}
	if number, ok := value.Float(); ok {
		return asWritten(decimal(number), value)
	}
	return value.Any()
}

// toJSON replaces the library's filter, which escapes for HTML and rewrites numbers.
func toJSON(_ *exec.Evaluator, in *exec.Value, params *exec.VarArgs) *exec.Value {
	if in.IsError() {
		return in
	}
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
