// Package formula evaluates expressions in the syntax of expr-lang.org. It walks that library's tree itself, because the
// library's own machine computes in floats and reads a misspelt key as nil.
package formula

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"holdfast/internal/exact"
	"holdfast/internal/spec"
)

// Formula is a parsed expression. It is safe for concurrent use.
type Formula struct {
	root     ast.Node
	patterns map[string]*regexp.Regexp
}

// Lookup gives the value of a name, when an expression first needs it.
type Lookup func(name string) (any, error)

// Parse checks an expression that may use the given names.
func Parse(source string, names []string) (*Formula, error) {
	tree, err := parser.Parse(source)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("%s, at character %d of the expression", syntax.Message, syntax.From+1)
	} else if err != nil {
		return nil, err
	}
	v := vetter{formula: &Formula{root: tree.Node}, known: append(slices.Clip(names), "null")}
	ast.Walk(&tree.Node, &v)
	for _, name := range v.used {
		if v.err == nil && !slices.Contains(v.known, name) {
			v.err = fmt.Errorf("unknown name %q: %s", name, spec.Suggest(name, names))
		}
	}
	return v.formula, v.err
}

// vetter finds, before anything runs, what could never be evaluated.
type vetter struct {
	formula     *Formula
	known, used []string
	err         error
}

func (v *vetter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		v.used = append(v.used, n.Value)
	case *ast.VariableDeclaratorNode:
		v.known = append(v.known, n.Name)
	case *ast.CallNode:
		v.err = fmt.Errorf("%s is not a function: write len(x), lower(x), x contains y and the like", n.Callee)
	case *ast.BuiltinNode:
		if n.Name == "now" {
			v.err = errors.New("now() would change from one grading to the next: use date(now), the time that the sample was given")
		}
	case *ast.BinaryNode:
		if pattern, constant := n.Right.(*ast.StringNode); constant && n.Operator == "matches" {
			v.compile(pattern.Value)
		}
	}
}

func (v *vetter) compile(pattern string) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		v.err = err
		return
	}
	if v.formula.patterns == nil {
		v.formula.patterns = map[string]*regexp.Regexp{}
	}
	v.formula.patterns[pattern] = compiled
}

func (f *Formula) start(lookup Lookup) *evaluation {
	return &evaluation{formula: f, lookup: lookup, given: map[string]any{}}
}

// Test evaluates a condition. Its account gives the values in the comparison that decided it.
func (f *Formula) Test(lookup Lookup) (holds bool, account func() string, err error) {
	e := f.start(lookup)
	holds, err = e.condition(f.root)
	return holds, e.account, err
}

// Number evaluates a measure. True counts as 1 and false as 0.
func (f *Formula) Number(lookup Lookup) (float64, error) {
	value, err := f.start(lookup).eval(f.root)
	if err != nil {
		return 0, err
	}
	if holds, isBool := value.(bool); isBool {
		if holds {
			return 1, nil
		}
		return 0, nil
	}
	if number, isNumber := exact.Read(value); isNumber {
		if approximate, _ := number.Float64(); !math.IsInf(approximate, 0) {
			return approximate, nil
		}
	}
	return 0, fmt.Errorf("%s is %s, not a number", f.root, show(value))
}

func (e *evaluation) account() string {
	var parts []string
	for _, side := range e.compared {
		if side.node == nil {
			continue
		}
		if source, value := side.node.String(), show(side.value); strings.ReplaceAll(source, ", ", ",") != value {
			parts = append(parts, source+" is "+value)
		}
	}
	return strings.Join(parts, " and ")
}
