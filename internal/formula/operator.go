package formula

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"

	"holdfast/internal/exact"
)

const (
	maxRange = 1_000_000
	maxBits  = 1 << 16
	maxText  = 1 << 26
)

var errOperands = errors.New("these cannot be combined")

func (e *evaluation) unary(n *ast.UnaryNode) (any, error) {
	if n.Operator == "not" || n.Operator == "!" {
		holds, err := e.condition(n.Node)
		return !holds, err
	}
	value, err := e.eval(n.Node)
	if err != nil {
		return nil, err
	}
	result, err := arithmetic(n.Operator, 0, value)
	if err != nil {
		return nil, fmt.Errorf("%s is %s, not a number", n.Node, show(value))
	}
	return result, nil
}

func (e *evaluation) binary(n *ast.BinaryNode) (any, error) {
	switch n.Operator {
	case "and", "&&", "or", "||":
		holds, err := e.condition(n.Left)
		if err != nil || holds == (n.Operator == "or" || n.Operator == "||") {
			return holds, err
		}
		return e.condition(n.Right)
	case "??":
		value, err := e.eval(n.Left)
		if _, absent := errors.AsType[*absentError](err); absent || (err == nil && value == nil) {
			return e.eval(n.Right)
		}
		return value, err
	}
	sides, err := e.evalAll([]ast.Node{n.Left, n.Right})
	if err != nil {
		return nil, err
	}
	result, err := e.operate(n.Operator, sides[0], sides[1])
	if err != nil {
		return nil, fmt.Errorf("%s is %s %s %s: %w", n, show(sides[0]), n.Operator, show(sides[1]), err)
	}
	if _, isComparison := result.(bool); isComparison {
		e.compared = [2]operand{{n.Left, sides[0]}, {n.Right, sides[1]}}
	}
	return result, nil
}

func (e *evaluation) operate(operator string, a, b any) (any, error) {
	switch operator {
	case "==":
		return equal(a, b), nil
	case "!=":
		return !equal(a, b), nil
	case "<", "<=", ">", ">=":
		sign, err := order(a, b)
		return sign == 0 && len(operator) == 2 || sign < 0 && operator[0] == '<' || sign > 0 && operator[0] == '>', err
	case "in":
		return holdsItem(b, a)
	case "contains":
		return holdsItem(a, b)
	case "startsWith", "endsWith", "matches":
		return e.matchText(operator, a, b)
	case "..":
		list, err := span(a, b)
		e.steps += len(list)
		return list, err
	}
	return arithmetic(operator, a, b)
}

func equal(a, b any) bool {
	if x, y, ok := times(a, b); ok {
		return x.Equal(y)
	}
	return exact.Equal(a, b)
}

// times reads two moments, of which one may be ISO 8601 text.
func times(a, b any) (x, y time.Time, ok bool) {
	read := func(value any) any {
		for _, layout := range []string{time.DateOnly, time.RFC3339} {
			if written, isText := value.(string); isText {
				if moment, err := time.Parse(layout, written); err == nil {
					return moment
				}
			}
		}
		return value
	}
	if _, isTime := a.(time.Time); isTime {
		return both[time.Time](a, read(b))
	} else if _, isTime := b.(time.Time); isTime {
		return both[time.Time](read(a), b)
	}
	return x, y, false
}

func order(a, b any) (int, error) {
	if x, y, ok := numbers(a, b); ok {
		return x.Cmp(y), nil
	}
	if x, y, ok := both[string](a, b); ok {
		return strings.Compare(x, y), nil
	}
	if x, y, ok := times(a, b); ok {
		return x.Compare(y), nil
	}
	if x, y, ok := both[time.Duration](a, b); ok {
		return order(int(x), int(y))
	}
	return 0, errors.New("these cannot be put in order")
}

func both[T any](a, b any) (x, y T, ok bool) {
	x, first := a.(T)
	y, second := b.(T)
	return x, y, first && second
}

func numbers(a, b any) (x, y *big.Rat, ok bool) {
	x, first := exact.Read(a)
	y, second := exact.Read(b)
	return x, y, first && second
}

func holdsItem(holder, item any) (bool, error) {
	switch whole := holder.(type) {
	case []any:
		return slices.ContainsFunc(whole, func(each any) bool { return equal(each, item) }), nil
	case map[string]any:
		_, found := whole[text(item)]
		return found, nil
	case string:
		if item != nil {
			return item == "" || exact.Index(whole, text(item)) >= 0, nil
		}
	}
	return false, errOperands
}

func (e *evaluation) matchText(operator string, a, b any) (holds bool, err error) {
	whole, part, ok := both[string](a, b)
	switch {
	case !ok:
		return false, errors.New("both must be text")
	case operator == "startsWith":
		return strings.HasPrefix(whole, part), nil
	case operator == "endsWith":
		return strings.HasSuffix(whole, part), nil
	}
	if pattern, constant := e.formula.patterns[part]; constant {
		return pattern.MatchString(whole), nil
	}
	return regexp.MatchString(part, whole)
}

func span(a, b any) ([]any, error) {
	from, to, ok := both[int](plain(a), plain(b))
	if !ok || float64(to)-float64(from) > maxRange {
		return nil, fmt.Errorf("a range needs whole numbers at most %d apart", maxRange)
	}
	list := []any{}
	for i := 0; from <= to && i <= to-from; i++ {
		list = append(list, from+i)
	}
	return list, nil
}

func arithmetic(operator string, a, b any) (any, error) {
	if x, y, ok := both[string](a, b); ok && operator == "+" {
		if len(x)+len(y) > maxText {
			return nil, errors.New("the text is too long")
		}
		return x + y, nil
	}
	if moment, isTime := a.(time.Time); isTime {
		return shift(operator, moment, b)
	}
	x, y, ok := numbers(a, b)
	if !ok {
		return nil, errOperands
	}
	if size(x)+size(y) > maxBits {
		return nil, errors.New("the numbers are too long")
	}
	switch operator {
	case "+":
		return new(big.Rat).Add(x, y), nil
	case "-":
		return new(big.Rat).Sub(x, y), nil
	case "*":
		return new(big.Rat).Mul(x, y), nil
	case "/", "%":
		return divide(x, y, operator == "%")
	}
	return power(x, y)
}

func size(x *big.Rat) int { return x.Num().BitLen() + x.Denom().BitLen() }

func divide(x, y *big.Rat, remainder bool) (any, error) {
	if y.Sign() == 0 {
		return nil, errors.New("division by zero")
	}
	quotient := new(big.Rat).Quo(x, y)
	if remainder {
		quotient.SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
		quotient.Sub(x, quotient.Mul(quotient, y))
	}
	return quotient, nil
}

// power is exact for whole exponents, which is what compound interest needs.
func power(x, y *big.Rat) (any, error) {
	base, _ := x.Float64()
	exponent, _ := y.Float64()
	if y.IsInt() && x.Sign() != 0 && math.Abs(exponent)*float64(size(x)) < maxBits {
		times := new(big.Int).Abs(y.Num())
		result := new(big.Rat).SetFrac(new(big.Int).Exp(x.Num(), times, nil), new(big.Int).Exp(x.Denom(), times, nil))
		if y.Sign() < 0 {
			result.Inv(result)
		}
		return result, nil
	}
	if result, finite := exact.Of(math.Pow(base, exponent)); finite {
		return result, nil
	}
	return nil, errors.New("the result is not a finite number")
}

func shift(operator string, moment time.Time, by any) (any, error) {
	other, isTime := by.(time.Time)
	length, isDuration := by.(time.Duration)
	switch {
	case isTime && operator == "-":
		return moment.Sub(other), nil
	case isDuration && operator == "-":
		return moment.Add(-length), nil
	case isDuration && operator == "+":
		return moment.Add(length), nil
	}
	return nil, errOperands
}
