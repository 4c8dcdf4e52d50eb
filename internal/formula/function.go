package formula

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"holdfast/internal/exact"
	"holdfast/internal/record"
)

const (
	memoryBudget = 1_000_000
	maxPlaces    = 100
)

func (e *evaluation) call(n *ast.BuiltinNode) (any, error) {
	function := builtin.Builtins[builtin.Index[n.Name]]
	if function.Predicate {
		return e.loop(n)
	}
	args, err := e.evalAll(n.Arguments)
	if err != nil {
		return nil, err
	}
	result, err := apply(function, args)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", n, err)
	}
	return result, nil
}

// apply computes what floats or a map's order would spoil, and leaves the other functions to the library.
func apply(function *builtin.Function, args []any) (any, error) {
	if len(args) == 0 {
		return nil, errors.New("it needs an argument")
	}
	switch function.Name {
	case "abs", "round", "float":
		return reshape(function.Name, args)
	case "mean", "median", "min", "max":
		return summarize(function.Name, args)
	case "string":
		return text(args[0]), nil
	case "keys", "values":
		if object, isObject := args[0].(map[string]any); isObject {
			return entries(object, function.Name == "keys"), nil
		}
	}
	return borrow(function, plain(args).([]any))
}

func entries(object map[string]any, keys bool) []any {
	list := make([]any, 0, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if keys {
			list = append(list, key)
		} else {
			list = append(list, object[key])
		}
	}
	return list
}

// borrow calls one of the library's functions, which report a wrong argument by panicking.
func borrow(function *builtin.Function, args []any) (result any, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("it cannot take %s", strings.Trim(show(args), "[]"))
		}
	}()
	switch {
	case function.Fast != nil && len(args) == 1:
		result = function.Fast(args[0])
	case function.Safe != nil:
		result, _, err = function.Safe(memoryBudget, args...)
	default:
		result, err = function.Func(args...)
	}
	return asJSON(result), err
}

// asJSON gives the library's typed lists and maps the shapes that JSON decodes to.
func asJSON(value any) any {
	switch whole := reflect.ValueOf(value); whole.Kind() {
	case reflect.Slice, reflect.Array:
		items := make([]any, whole.Len())
		for i := range items {
			items[i] = asJSON(whole.Index(i).Interface())
		}
		return items
	case reflect.Map:
		object := make(map[string]any, whole.Len())
		for key, item := range whole.Seq2() {
			object[text(key.Interface())] = asJSON(item.Interface())
		}
		return object
	}
	return value
}

func reshape(name string, args []any) (any, error) {
	number, isNumber := exact.Read(args[0])
	switch {
	case !isNumber:
		return nil, fmt.Errorf("%s is not a number", show(args[0]))
	case name == "abs":
		return new(big.Rat).Abs(number), nil
	case name == "float":
		return number, nil
	}
	places, isWhole := 0, true
	if len(args) > 1 {
		places, isWhole = plain(args[1]).(int)
	}
	if !isWhole || places < 0 || places > maxPlaces {
		return nil, fmt.Errorf("it rounds to between 0 and %d places", maxPlaces)
	}
	return record.Number(number.FloatString(places)), nil
}

func summarize(name string, args []any) (any, error) {
	if list, isList := args[0].([]any); isList && len(args) == 1 {
		args = list
	}
	if len(args) == 0 {
		return nil, errors.New("the list is empty")
	}
	sorted, err := sortBy(args, args)
	switch {
	case err != nil:
		return nil, err
	case name == "min":
		return sorted[0], nil
	case name == "max":
		return sorted[len(sorted)-1], nil
	case name == "median":
		sorted = sorted[(len(sorted)-1)/2 : len(sorted)/2+1]
	}
	total, err := sum(sorted)
	if err != nil {
		return nil, err
	}
	return arithmetic("/", total, len(sorted))
}

func sum(values []any) (total any, err error) {
	total = 0
	for _, value := range values {
		if total, err = arithmetic("+", total, value); err != nil {
			return nil, fmt.Errorf("%s cannot be added", show(value))
		}
	}
	return total, nil
}

func sortBy(items, keys []any) (sorted []any, err error) {
	places := make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(i, j int) int {
		sign, fault := order(keys[i], keys[j])
		if fault != nil {
			err = fmt.Errorf("%s and %s: %w", show(keys[i]), show(keys[j]), fault)
		}
		return sign
	})
	sorted = make([]any, len(items))
	for i, place := range places {
		sorted[i] = items[place]
	}
	return sorted, err
}

// plain turns exact numbers into the int and float64 that the library knows.
func plain(value any) any {
	switch whole := value.(type) {
	case []any:
		list := make([]any, len(whole))
		for i, item := range whole {
			list[i] = plain(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(whole))
		for key, item := range whole {
			object[key] = plain(item)
		}
		return object
	}
	number, isNumber := exact.Of(value)
	if !isNumber {
		return value
	}
	if number.IsInt() && number.Num().IsInt64() {
		return int(number.Num().Int64())
	}
	approximate, _ := number.Float64()
	return approximate
}

// text is a string as it is, and anything else as JSON.
func text(value any) string {
	if number, isNumber := exact.Of(value); isNumber {
		return exact.Format(number)
	}
	switch typed := value.(type) {
	case string:
		return typed
	case fmt.Stringer:
		return typed.String()
	}
	return string(record.ValueOf(plain(value)))
}

func show(value any) string {
	if words, isText := value.(string); isText {
		return `"` + record.Clip(words, 80) + `"`
	}
	return record.Clip(text(value), 80)
}
