package check

import (
	"cmp"
	"context"
	"strings"

	"holdfast/internal/label"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Human is the kind of check that a person decides.
const Human = "human"

func init() {
	register(Kind{
		Name:     Human,
		Summary:  "A person has ruled that this value passes. It is unmeasured until then, and again when the value changes.",
		Example:  "human: The decision is one that we would defend.",
		Shapes:   []any{""},
		GradedBy: ByPerson,
		New:      newHuman,
	})
}

// Referral is the Detail of a human check: what a person is asked to rule on.
type Referral struct {
	Item      string `json:"item"`
	Statement string `json:"statement"`
	Value     string `json:"value"`
}

type humanCheck struct {
	env       *Env
	statement string
	rulings   map[string]label.Consensus
}

func newHuman(value spec.Node, env *Env) (_ Checker, err error) {
	c := &humanCheck{env: env}
	if value.Value != "true" {
		if err := value.Decode(&c.statement); err != nil {
			return nil, err
		}
	}
	c.rulings, err = Shared(env, "rulings", func() (map[string]label.Consensus, error) {
		labels, err := label.Read(env.Files.Read, label.RulingsFile)
		rulings := map[string]label.Consensus{}
		for _, ruling := range label.Settle(labels) {
			rulings[ruling.Item] = ruling
		}
		return rulings, err
	})
	return c, err
}

func (c *humanCheck) Check(_ context.Context, s *Subject) record.Verdict {
	referral := Referral{Statement: cmp.Or(c.statement, s.Case.Expectation, "The output is right."), Value: s.Text()}
	bound := strings.TrimSpace(structured(s.Value).Canonical().Text())
	if s.Sample.File != nil && !s.Picked {
		delivered, err := documentOf(c.env, s)
		if err != nil {
			return undecided("%v", err)
		}
		if bound, referral.Value = delivered.Text, delivered.Text; delivered.Unseen() > 0 {
			bound = s.Sample.File.Hash // what could not be extracted may have changed
		}
	}
	referral.Item = record.Hash([]byte(record.ValueOf([]string{s.Case.ID, s.Case.Stimulus(), referral.Statement, bound})))
	verdict := record.Verdict{Status: record.Pass, Seen: 1, Total: 1}
	switch ruling, ruled := c.rulings[referral.Item]; {
	case !ruled:
		verdict = undecided("nobody has ruled on %s: run `holdfast label`", shown(record.String(record.Clip(referral.Value, 40))))
	case ruling.Disputed:
		verdict = undecided("%s disagree: one more ruling with `holdfast label` settles it", strings.Join(ruling.People, " and "))
	case ruling.Faulty():
		verdict.Status, verdict.Reason = record.Fail, strings.TrimSuffix(ruling.By+" ruled that it fails: "+ruling.Note, ": ")
	default:
		verdict.Reason = strings.TrimSuffix(ruling.By+" ruled that it passes: "+ruling.Note, ": ")
	}
	verdict.Detail = record.ValueOf(referral)
	return verdict
}
