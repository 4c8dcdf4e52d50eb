package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"holdfast/internal/judge"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:     "judge",
		Summary:  "A model finds this sentence true of the output, and gives a reason and a quotation that is really there.",
		Example:  "judge: The reply apologises once, and promises no refund.",
		Shapes:   []any{"", []string{}, judgeOptions{}},
		GradedBy: ByJudge,
		New:      newJudgeCheck,
	})
}

type judgeOptions struct {
	Value []string `json:"value" doc:"One sentence, or a list that are judged one at a time. The default is the case's expectation."`
	Sees  sees     `json:"sees" doc:"What the judge is shown beside the output: input, expected, evidence. Default: all that the case has."`
	judgeChoice
}

type judgeCheck struct {
	env           *Env
	sees          sees
	needsEvidence bool
	roles         []*role
}

func newJudgeCheck(value spec.Node, env *Env) (Checker, error) {
	var options judgeOptions
	value = respell(value, "sentence", "value", "statement", "value", "criterion", "value", "criteria", "value", "rubric", "value", "that", "value")
	if value.Value != "true" {
		if err := decodeEither(value, &options, &options.Value); err != nil {
			return nil, err
		}
	}
	if options.Value != nil && len(options.Value) == 0 || slices.ContainsFunc(options.Value, func(s string) bool { return strings.TrimSpace(s) == "" }) {
		return nil, errors.New("judge needs a sentence to hold the output to")
	}
	c := &judgeCheck{env: env, sees: options.Sees.withOutput(exhibitNames...), needsEvidence: slices.Contains(options.Sees, "evidence")}
	if options.Value == nil {
		options.Value = []string{""}
	}
	for _, sentence := range options.Value {
		r, err := newRole(env, options.judgeChoice, "", judge.Question{Statement: strings.TrimSpace(sentence), Texts: c.sees.blank()})
		if err != nil {
			return nil, err
		}
		c.roles = append(c.roles, r)
	}
	return c, nil
}

func (c *judgeCheck) ValidateCase(cs *record.Case) error {
	if c.roles[0].template.Statement == "" && cs.Expectation == "" {
		return errors.New("judge has no sentence to hold the output to: give it one, or give the case `expectation`")
	}
	return nil
}

func (c *judgeCheck) Check(ctx context.Context, s *Subject) record.Verdict {
	shown, err := exhibitsOf(c.env, s, c.sees)
	if err = cmp.Or(c.ValidateCase(s.Case), err); err == nil && c.needsEvidence && len(s.Evidence()) == 0 {
		err = errNoEvidence
	}
	if err != nil {
		return undecided("%v", err)
	}
	verdict := record.Verdict{Total: len(c.roles) + shown.unseen}
	var doubt error
	for _, r := range c.roles {
		sentence := cmp.Or(r.template.Statement, s.Case.Expectation)
		answer, err := r.ask(ctx, s, &verdict, sentence, shown.texts)
		if err != nil {
			doubt = cmp.Or(doubt, err)
			continue
		}
		if verdict.Seen++; len(verdict.Findings) == 0 {
			verdict.Expected, verdict.Actual, verdict.Reason = sentence, answer.Citations[0].Quote, cited(answer.Citations[0])
		}
		if answer.Fails {
			verdict.Findings = append(verdict.Findings, shown.finding(answer.Citations[0]))
		}
	}
	return conclude(verdict, len(verdict.Findings) > 0, doubt)
}
