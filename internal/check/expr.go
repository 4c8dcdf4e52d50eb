package check

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"holdfast/internal/formula"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "expr",
		Summary: "An expression about the output, the case and the calls is true.",
		Example: "expr: output.total == sum(output.lines, .amount)",
		Shapes:  []any{"", exprOptions{}},
		New:     newExpr,
	})
}

type exprOptions struct {
	Pass    string            `json:"pass" doc:"The condition."`
	Metrics map[string]string `json:"metrics" doc:"An expression for each number to report."`
}

type expression struct {
	source  string
	formula *formula.Formula
}

func compileExpression(source string) (*expression, error) {
	parsed, err := formula.Parse(source, variableNames)
	if err != nil && strings.Count(source, "(") > strings.Count(source, ")") {
		err = fmt.Errorf("%w (YAML takes # for a comment: if it has one, put the expression in quotes)", err)
	}
	return &expression{source, parsed}, err
}

func (e *expression) holds(s *Subject) (bool, error) {
	holds, _, err := e.formula.Test(s.variable)
	return holds, err
}

type exprCheck struct {
	condition *expression
	metrics   []exprMetric
}

type exprMetric struct {
	name string
	*expression
}

func newExpr(value spec.Node, _ *Env) (Checker, error) {
	var options exprOptions
	if err := decodeEither(value, &options, &options.Pass); err != nil {
		return nil, err
	}
	if options.Pass == "" {
		return nil, value.Errorf("expr needs a condition, such as `expr: output.total > 0`")
	}
	condition, err := compileExpression(options.Pass)
	if err != nil {
		return nil, value.Errorf("%v", err)
	}
	check := &exprCheck{condition: condition}
	for _, metric := range value.Get("metrics").Members() {
		measure, err := compileExpression(options.Metrics[metric.Key])
		if err != nil {
			return nil, metric.Errorf("%v", err)
		}
		check.metrics = append(check.metrics, exprMetric{metric.Key, measure})
	}
	return check, nil
}

func (c *exprCheck) Check(_ context.Context, s *Subject) record.Verdict {
	holds, account, err := c.condition.formula.Test(s.variable)
	if err != nil {
		return undecided("%v", err)
	}
	verdict := compared(holds, record.Clip(c.condition.source, shownLength), cmp.Or(account(), fmt.Sprint(holds)))
	for _, metric := range c.metrics {
		number, err := metric.formula.Number(s.variable)
		if err != nil && holds {
			return undecided("metric %s: %v", metric.name, err)
		} else if err != nil {
			continue
		}
		if verdict.Metrics == nil {
			verdict.Metrics = map[string]float64{}
		}
		verdict.Metrics[metric.name] = number
	}
	return verdict
}
