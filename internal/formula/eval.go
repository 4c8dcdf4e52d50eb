package formula

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"holdfast/internal/spec"
)

// maxSteps stops an expression whose loops multiply out of hand.
const maxSteps = 20_000_000

type evaluation struct {
	formula  *Formula
	lookup   Lookup
	given    map[string]any // what lookup has returned
	bound    []binding      // by `let` and by loops; the innermost is last
	compared [2]operand
	steps    int
}

type binding struct {
	name  string
	value any
}

type operand struct {
	node  ast.Node
	value any
}

// absentError is a key or item that is not there. Only `??` forgives it.
type absentError struct{ message string }

func (e *absentError) Error() string { return e.message }

// errChainEnded carries the nil of `a?.b` past the rest of its chain.
var errChainEnded = errors.New("nil in an optional chain")

func (e *evaluation) eval(node ast.Node) (any, error) {
	if e.steps++; e.steps > maxSteps {
		return nil, fmt.Errorf("the expression takes over %d steps", maxSteps)
	}
	if value, ok := literal(node); ok {
		return value, nil
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return e.variable(n.Value)
	case *ast.PointerNode:
		return e.variable("#" + n.Name)
	case *ast.PredicateNode:
		return e.eval(n.Node)
	case *ast.UnaryNode:
		return e.unary(n)
	case *ast.BinaryNode:
		return e.binary(n)
	case *ast.MemberNode:
		return e.member(n)
	case *ast.SliceNode:
		return e.slice(n)
	case *ast.ChainNode:
		return e.chain(n)
	case *ast.BuiltinNode:
		return e.call(n)
	case *ast.ConditionalNode:
		return e.choose(n)
	case *ast.VariableDeclaratorNode:
		return e.let(n)
	case *ast.ArrayNode:
		return e.evalAll(n.Nodes)
	case *ast.MapNode:
		return e.object(n)
	}
	return nil, fmt.Errorf("%s is not one expression: join conditions with `and`", node)
}

func literal(node ast.Node) (value any, ok bool) {
	switch n := node.(type) {
	case *ast.NilNode:
		return nil, true
	case *ast.BoolNode:
		return n.Value, true
	case *ast.StringNode:
		return n.Value, true
	case *ast.IntegerNode:
		return n.Value, true
	case *ast.FloatNode:
		return n.Value, true
	case *ast.IdentifierNode:
		return nil, n.Value == "null"
	}
	return nil, false
}

func (e *evaluation) evalAll(nodes []ast.Node) (values []any, err error) {
	values = make([]any, len(nodes))
	for i := 0; i < len(nodes) && err == nil; i++ {
		values[i], err = e.eval(nodes[i])
	}
	return values, err
}

func (e *evaluation) condition(node ast.Node) (bool, error) {
	value, err := e.eval(node)
	if err != nil {
		return false, err
	}
	return truth(node, value)
}

func truth(node ast.Node, value any) (bool, error) {
	holds, isBool := value.(bool)
	if !isBool {
		return false, fmt.Errorf("%s is %s, not true or false", node, show(value))
	}
	return holds, nil
}

func (e *evaluation) variable(name string) (any, error) {
	for _, b := range slices.Backward(e.bound) {
		if b.name == name {
			return b.value, nil
		}
	}
	value, known := e.given[name]
	if known {
		return value, nil
	}
	value, err := e.lookup(name)
	if err == nil {
		e.given[name] = value
	}
	return value, err
}

func (e *evaluation) with(node ast.Node, bindings ...binding) (any, error) {
	e.bound = append(e.bound, bindings...)
	defer func() { e.bound = e.bound[:len(e.bound)-len(bindings)] }()
	return e.eval(node)
}

func (e *evaluation) let(n *ast.VariableDeclaratorNode) (any, error) {
	value, err := e.eval(n.Value)
	if err != nil {
		return nil, err
	}
	return e.with(n.Expr, binding{n.Name, value})
}

func (e *evaluation) choose(n *ast.ConditionalNode) (any, error) {
	holds, err := e.condition(n.Cond)
	if err != nil {
		return nil, err
	}
	if holds {
		return e.eval(n.Exp1)
	}
	return e.eval(n.Exp2)
}

func (e *evaluation) object(n *ast.MapNode) (any, error) {
	object := make(map[string]any, len(n.Pairs))
	for _, node := range n.Pairs {
		pair := node.(*ast.PairNode)
		parts, err := e.evalAll([]ast.Node{pair.Key, pair.Value})
		if err != nil {
			return nil, err
		}
		object[text(parts[0])] = parts[1]
	}
	return object, nil
}

func (e *evaluation) chain(n *ast.ChainNode) (any, error) {
	value, err := e.eval(n.Node)
	if errors.Is(err, errChainEnded) {
		return nil, nil
	}
	return value, err
}

func (e *evaluation) member(n *ast.MemberNode) (any, error) {
	parts, err := e.evalAll([]ast.Node{n.Node, n.Property})
	if err != nil {
		return nil, err
	}
	holder, key := parts[0], parts[1]
	value, found := pick(holder, key)
	if found {
		return value, nil
	}
	if n.Optional {
		return nil, errChainEnded
	}
	object, isObject := holder.(map[string]any)
	if !isObject {
		return nil, &absentError{fmt.Sprintf("%s has no %s: it is %s", n.Node, show(key), show(holder))}
	}
	name := n.Node.String()
	if name == "#" {
		name = "the item " + show(holder)
	}
	return nil, &absentError{fmt.Sprintf("%s has no key %q: %s", name, text(key), spec.Suggest(text(key), slices.Sorted(maps.Keys(object))))}
}

func pick(holder, key any) (value any, found bool) {
	if object, isObject := holder.(map[string]any); isObject {
		value, found = object[text(key)]
		return value, found
	}
	list, _ := holder.([]any)
	index, isWhole := plain(key).(int)
	if index < 0 {
		index += len(list)
	}
	if !isWhole || index < 0 || index >= len(list) {
		return nil, false
	}
	return list[index], true
}

func (e *evaluation) slice(n *ast.SliceNode) (any, error) {
	holder, err := e.eval(n.Node)
	if err != nil {
		return nil, err
	}
	switch whole := holder.(type) {
	case []any:
		return sliceOf(e, n, whole)
	case string:
		part, err := sliceOf(e, n, []rune(whole))
		return string(part), err
	}
	if n.Optional {
		return nil, errChainEnded
	}
	return nil, fmt.Errorf("%s is %s, not a list or text", n.Node, show(holder))
}

func sliceOf[T any](e *evaluation, n *ast.SliceNode, whole []T) ([]T, error) {
	ends := [2]int{0, len(whole)}
	for i, node := range []ast.Node{n.From, n.To} {
		if node == nil {
			continue
		}
		value, err := e.eval(node)
		if err != nil {
			return nil, err
		}
		end, isWhole := plain(value).(int)
		if !isWhole {
			return nil, fmt.Errorf("%s is %s, not a whole number", node, show(value))
		}
		if end < 0 {
			end += len(whole)
		}
		ends[i] = min(max(end, 0), len(whole))
	}
	return whole[min(ends[0], ends[1]):ends[1]], nil
}
