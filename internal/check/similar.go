package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

func init() {
	register(Kind{
		Name:         "similar",
		Summary:      "The cosine between the embeddings of the output and this text is at least min.",
		Example:      "similar: {value: Your refund is on its way., min: 0.85}",
		Shapes:       []any{"", similarOptions{}},
		GradedBy:     ByTolerance,
		UsesExpected: true,
		New:          newSimilar,
	})
}

type similarOptions struct {
	Value string     `json:"value" doc:"The text to be near. The default is the case's expected."`
	Min   spec.Share `json:"min" doc:"The least cosine that passes. Default: 0.8."`
	Model string     `json:"model" doc:"The embedding model, as PROVIDER:NAME. The default is the suite's judge.embeddings."`
}

type similarCheck struct {
	similarOptions
	env   *Env
	bench *Bench
	model wire.Model
}

func newSimilar(value spec.Node, env *Env) (_ Checker, err error) {
	c := &similarCheck{similarOptions: similarOptions{Min: 0.8}, env: env}
	if err := decodeEither(respell(value, "threshold", "min", "to", "value", "text", "value"), &c.similarOptions, &c.Value); err != nil {
		return nil, err
	}
	if c.bench, err = BenchOf(env); err != nil {
		return nil, err
	}
	if c.Model = cmp.Or(c.Model, c.bench.Embeddings); c.Model == "" {
		return nil, errors.New("similar needs an embedding model: add `judge: {embeddings: openai:text-embedding-3-small}` to holdfast.yaml")
	}
	if c.model, err = wire.ParseModel(c.Model); err != nil {
		return nil, err
	}
	_, err = c.model.Path(wire.Embed)
	return c, err
}

func (c *similarCheck) ValidateCase(cs *record.Case) error {
	if strings.TrimSpace(cmp.Or(c.Value, cs.Expected.Text())) == "" {
		return errors.New("similar has nothing to compare with: give it a value, or give the case `expected`")
	}
	return nil
}

func (c *similarCheck) Check(ctx context.Context, s *Subject) record.Verdict {
	output, err := documentOf(c.env, s)
	if err = cmp.Or(c.ValidateCase(s.Case), err); err != nil {
		return undecided("%v", err)
	}
	reference, score := cmp.Or(c.Value, s.Case.Expected.Text()), 0.0
	if strings.TrimSpace(output.Text) != "" { // providers refuse to embed nothing
		var calls []record.Call
		score, calls, err = c.bench.line.Similarity(ctx, c.model, reference, output.Text)
		for _, call := range calls {
			s.AddCall(call)
		}
		if err != nil {
			return undecided("%v", err)
		}
	}
	expected := fmt.Sprintf("a similarity of at least %.4g to %s", float64(c.Min), shown(record.String(reference)))
	verdict := compared(score >= float64(c.Min), expected, fmt.Sprintf("%.4f", score))
	verdict.Total, verdict.Metrics = 1+output.Unseen(), map[string]float64{"score": score}
	return verdict
}
