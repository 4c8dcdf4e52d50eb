package target

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// This file replaces the library's built-ins that give another answer than Jinja's.

// maxRange is the limit that Jinja's sandbox sets.
const maxRange = 100_000

var jinjaEnvironment = sync.OnceValue(func() *exec.Environment {
	own := map[string]exec.FilterFunction{
		"tojson": toJSON, "dump": toJSON, "items": itemsFilter, "join": joinFilter, "format": formatFilter,
		"reverse": reverseFilter, "round": roundFilter, "min": extremeFilter("min"), "max": extremeFilter("max"),
	}
	for name, filter := range own {
		own[name] = func(evaluator *exec.Evaluator, in *exec.Value, params *exec.VarArgs) *exec.Value {
			if in.IsError() {
				return in
			}
			return filter(evaluator, in, params)
		}
	}
	methods := builtins.Methods
	methods.Dict, methods.Str = mappingMethods(), textMethods()
	return &exec.Environment{
		Context: exec.EmptyContext().Update(builtins.GlobalFunctions).Update(exec.NewContext(map[string]any{"range": rangeFunction})),
		Filters: exec.NewFilterSet(map[string]exec.FilterFunction{}).Update(builtins.Filters).Update(exec.NewFilterSet(own)),
		Tests:   builtins.Tests, ControlStructures: builtins.ControlStructures, Methods: methods,
	}
})

var errUseFormatFilter = errors.New("% and .format() do not format text here, but the filter does, as in '%.2f' | format(price)")

// refusePercentFormat catches `'%.2f' % price`, which the library would take for a remainder.
func refusePercentFormat(source string, settings *config.Config) error {
	for stream, afterText := tokens.LexAll(source, settings), false; !stream.End(); {
		token := stream.Next()
		if afterText && token.Type == tokens.Modulo {
			return errUseFormatFilter
		}
		afterText = token.Type == tokens.String
	}
	return nil
}

func libraryFilter(name string) exec.FilterFunction {
	filter, _ := builtins.Filters.Get(name)
	return filter
}

func itemsIn(in *exec.Value) (items []any) {
	in.Iterate(func(_, _ int, item, _ *exec.Value) bool {
		items = append(items, item.Interface())
		return true
	}, func() {})
	return items
}

var conversion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(\(\w+\))?([-+ 0]*\d*(?:\.\d+)?)(.?)`) })

// formatFilter is Python's printf, which converts each value to what its place asks for.
func formatFilter(_ *exec.Evaluator, in *exec.Value, params *exec.VarArgs) *exec.Value {
	left, fits := params.Args, true
	text := conversion().ReplaceAllStringFunc(in.String(), func(place string) string {
		parts := conversion().FindStringSubmatch(place)
		value, layout, verb := params.KwArgs[strings.Trim(parts[1], "()")], "%"+parts[2], parts[3]
		if verb == "%" {
			return verb
		} else if parts[1] == "" && len(left) > 0 {
			value, left = left[0], left[1:]
		}
		switch {
		case value == nil:
		case verb == "s":
			return fmt.Sprintf(layout+verb, value.String())
		case value.IsNumber() && (verb == "f" || verb == "e"):
			return fmt.Sprintf(layout+verb, value.Float())
		case value.IsNumber() && (verb == "d" || verb == "x"):
			return fmt.Sprintf(layout+verb, value.Integer())
		}
		fits = false
		return place
	})
	if !fits || len(left) > 0 {
		return exec.ValueError(fmt.Errorf("format needs one value for each %%s in %q, and a number for each %%d, %%f, %%e or %%x", in.String()))
	}
	return exec.AsValue(text)
}

// reverseFilter replaces the library's, which sorts a list and splits letters into bytes.
func reverseFilter(_ *exec.Evaluator, in *exec.Value, _ *exec.VarArgs) *exec.Value {
	if in.IsString() {
		letters := []rune(in.String())
		slices.Reverse(letters)
		return exec.AsValue(string(letters))
	}
	items := itemsIn(in)
	slices.Reverse(items)
	return exec.AsValue(items)
}

// roundFilter sends a half to the even digit, and leaves a whole number whole.
func roundFilter(evaluator *exec.Evaluator, in *exec.Value, params *exec.VarArgs) *exec.Value {
	digits := params.GetKeywordArgument("precision", params.First().Interface()).Integer()
	switch {
	case len(params.Args) > 1 || params.KwArgs["method"] != nil || digits < 0:
		return libraryFilter("round")(evaluator, in, params)
	case in.IsInteger():
		return in
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(in.Float(), 'f', digits, 64), 64)
	return exec.AsValue(rounded)
}

// extremeFilter gives the item with the least or greatest attribute, where the library gives the attribute.
func extremeFilter(name string) exec.FilterFunction {
	return func(evaluator *exec.Evaluator, in *exec.Value, params *exec.VarArgs) *exec.Value {
		if params.KwArgs["attribute"] == nil {
			return libraryFilter(name)(evaluator, in, params)
		}
		params.KwArgs["reverse"] = exec.AsValue(name == "max")
		return libraryFilter("first")(evaluator, libraryFilter("sort")(evaluator, in, params), exec.NewVarArgs())
	}
}

// rangeFunction gives a list, where the library gives a channel that only `for` can read.
func rangeFunction(_ *exec.Evaluator, params *exec.VarArgs) ([]int, error) {
	bounds := []int{0, 0, 1}
	if len(params.Args) == 0 || len(params.Args) > len(bounds) || slices.ContainsFunc(params.Args, func(v *exec.Value) bool { return !v.IsInteger() }) {
		return nil, errors.New("range needs one to three whole numbers")
	}
	for i, bound := range params.Args {
		bounds[i] = bound.Integer()
	}
	start, stop, step := bounds[0], bounds[1], bounds[2]
	if len(params.Args) == 1 {
		start, stop = 0, start
	}
	numbers := []int{}
	for next := start; step == 0 || step > 0 && next < stop || step < 0 && next > stop; next += step {
		if numbers = append(numbers, next); len(numbers) > maxRange {
			return nil, fmt.Errorf("a range may have %d numbers at most", maxRange)
		}
	}
	return numbers, nil
}

// textMethods keeps the library's methods that agree with Python's. Any other is an error.
func textMethods() *exec.MethodSet[string] {
	library := func(name string) exec.Method[string] {
		method, _ := builtins.Methods.Str.Get(name)
		return method
	}
	// withDefault adds an argument that the library does not let a template leave out.
	withDefault := func(name string, position int, value any) exec.Method[string] {
		return func(text string, self *exec.Value, params *exec.VarArgs) (any, error) {
			if len(params.Args) == position {
				params.Args = append(params.Args, exec.AsValue(value))
			}
			return library(name)(text, self, params)
		}
	}
	const spaces = " \t\r\n"
	methods := map[string]exec.Method[string]{
		"replace": withDefault("replace", 2, -1), "lstrip": withDefault("lstrip", 0, spaces), "rstrip": withDefault("rstrip", 0, spaces),
		"count": func(text string, _ *exec.Value, params *exec.VarArgs) (any, error) {
			var part string
			err := params.Take(exec.PositionalArgument("sub", nil, exec.StringArgument(&part)))
			return strings.Count(text, part), err
		},
		"split": func(text string, _ *exec.Value, params *exec.VarArgs) (any, error) {
			if len(params.Args)+len(params.KwArgs) == 0 {
				return strings.Fields(text), nil
			}
			separator, most := "", 0
			err := params.Take(exec.PositionalArgument("sep", nil, exec.StringArgument(&separator)),
				exec.KeywordArgument("maxsplit", exec.AsValue(len(text)), exec.IntArgument(&most)))
			return strings.SplitN(text, separator, cmp.Or(most+1, -1)), err
		},
		"join": func(text string, _ *exec.Value, params *exec.VarArgs) (any, error) {
			var parts []string
			for _, item := range itemsIn(params.First()) {
				parts = append(parts, exec.AsValue(item).String())
			}
			return strings.Join(parts, text), nil
		},
		"format": func(string, *exec.Value, *exec.VarArgs) (any, error) { return nil, errUseFormatFilter },
	}
	for name := range strings.FieldsSeq("upper lower title capitalize strip startswith endswith splitlines isdigit removeprefix removesuffix zfill") {
		methods[name] = library(name)
	}
	return exec.NewMethodSet(methods)
}
