package formula

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// loop evaluates a function that takes a list and an expression about each item.
func (e *evaluation) loop(n *ast.BuiltinNode) (any, error) {
	value, err := e.eval(n.Arguments[0])
	if err != nil {
		return nil, err
	}
	items, isList := value.([]any)
	if !isList {
		return nil, fmt.Errorf("%s is %s, not a list", n.Arguments[0], show(value))
	}
	switch n.Name {
	case "reduce":
		return e.reduce(n, items)
	case "map", "sum", "groupBy", "sortBy":
		return e.transform(n, items)
	}
	return e.search(n, items)
}

func (e *evaluation) each(n *ast.BuiltinNode, items []any, i int) (any, error) {
	if len(n.Arguments) < 2 {
		return items[i], nil
	}
	return e.with(n.Arguments[1], binding{"#index", i}, binding{"#", items[i]})
}

func (e *evaluation) transform(n *ast.BuiltinNode, items []any) (result any, err error) {
	mapped := make([]any, len(items))
	for i := range items {
		if mapped[i], err = e.each(n, items, i); err != nil {
			return nil, err
		}
	}
	switch n.Name {
	case "map":
		return mapped, nil
	case "sum":
		return sum(mapped)
	case "groupBy":
		groups := map[string]any{}
		for i, key := range mapped {
			group, _ := groups[text(key)].([]any)
			groups[text(key)] = append(group, items[i])
		}
		return groups, nil
	}
	options, err := e.evalAll(n.Arguments[2:])
	if err != nil {
		return nil, err
	}
	sorted, err := sortBy(items, mapped)
	if len(options) > 0 && options[0] == "desc" {
		slices.Reverse(sorted)
	}
	return sorted, err
}

// search tests every item, even once the answer is known, so that an item without the key is never overlooked.
func (e *evaluation) search(n *ast.BuiltinNode, items []any) (any, error) {
	var matches []int
	decisive := e.compared
	for i := range items {
		value, err := e.each(n, items, i)
		if err != nil {
			return nil, err
		}
		holds, err := truth(n.Arguments[len(n.Arguments)-1], value)
		if err != nil {
			return nil, err
		}
		if holds {
			matches = append(matches, i)
		}
		if i == 0 || holds != (n.Name == "all") {
			decisive = e.compared
		}
	}
	e.compared = decisive
	return conclude(n.Name, items, matches), nil
}

func conclude(name string, items []any, matches []int) any {
	switch name {
	case "all":
		return len(matches) == len(items)
	case "any":
		return len(matches) > 0
	case "none":
		return len(matches) == 0
	case "one":
		return len(matches) == 1
	case "count":
		return len(matches)
	case "filter":
		kept := make([]any, len(matches))
		for i, match := range matches {
			kept[i] = items[match]
		}
		return kept
	}
	switch {
	case len(matches) == 0:
		return nil
	case name == "find":
		return items[matches[0]]
	case name == "findIndex":
		return matches[0]
	case name == "findLast":
		return items[matches[len(matches)-1]]
	}
	return matches[len(matches)-1]
}

func (e *evaluation) reduce(n *ast.BuiltinNode, items []any) (total any, err error) {
	first := 0
	switch {
	case len(n.Arguments) > 2:
		total, err = e.eval(n.Arguments[2])
	case len(items) > 0:
		total, first = items[0], 1
	default:
		err = errors.New("reduce needs a starting value for an empty list")
	}
	for i := first; i < len(items) && err == nil; i++ {
		e.weigh(total)
		total, err = e.with(n.Arguments[1], binding{"#acc", total}, binding{"#index", i}, binding{"#", items[i]})
	}
	return total, err
}

// weigh counts a value's parts as steps, so that one that doubles on every turn is stopped early.
func (e *evaluation) weigh(value any) {
	const stepsAPart = 10
	if e.steps += stepsAPart; e.steps > maxSteps {
		return
	}
	switch whole := value.(type) {
	case []any:
		for _, item := range whole {
			e.weigh(item)
		}
	case map[string]any:
		for _, item := range whole {
			e.weigh(item)
		}
	}
}
