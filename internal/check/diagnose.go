package check

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"holdfast/internal/diagnose"
	"holdfast/internal/judge"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:     "diagnose",
		Summary:  "A decision tree finds no fault in an answer from evidence. A run counts each type of error, and names the layer to look at.",
		Example:  "diagnose: {scope: Questions about our invoices.}",
		Shapes:   []any{"", diagnoseOptions{}},
		GradedBy: ByJudge,
		New:      newDiagnose,
	})
}

type diagnoseOptions struct {
	Tree     spec.Node `json:"tree" doc:"A tree of your own, or its file. The default is the built-in one."`
	Scope    string    `json:"scope" doc:"What the system is meant to answer. Without it, every question is in scope."`
	Fallback []string  `json:"fallback" doc:"Phrases that mark a fallback, so that code decides the step named answered."`
	judgeChoice
}

const scopeName = "scope"

type diagnoseCheck struct {
	*diagnose.Tree
	diagnoseOptions
	env           *Env
	tests         map[*diagnose.Step]stepTest
	needsEvidence bool
}

// stepTest decides one step, and gives the grounds. It may add a warning to the tree's verdict.
type stepTest func(ctx context.Context, s *Subject, verdict *record.Verdict) (passed bool, grounds record.Finding, err error)

// inlineOrFile returns a value as it is written, or what the YAML file that it names holds.
func inlineOrFile(env *Env, value spec.Node) (spec.Node, error) {
	if !value.Value.IsString() {
		return value, nil
	}
	path := value.Value.Text()
	content, err := env.Files.Read(path)
	if err != nil {
		return value, value.Wrap(err)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(env.Dir, path)
	}
	return spec.Parse(path, content)
}

func newDiagnose(value spec.Node, env *Env) (Checker, error) {
	c := &diagnoseCheck{env: env, tests: map[*diagnose.Step]stepTest{}}
	if value.Value != "true" {
		if err := decodeEither(value, &c.diagnoseOptions, &c.diagnoseOptions.Tree); err != nil {
			return nil, err
		}
	}
	written, err := inlineOrFile(env, c.diagnoseOptions.Tree)
	if err == nil && !c.diagnoseOptions.Tree.Present() {
		written, err = spec.Parse("the built-in tree", diagnose.BuiltIn)
	}
	if err != nil {
		return nil, err
	}
	if c.Tree, err = diagnose.Read(written); err != nil {
		return nil, err
	}
	if err := c.useFallback(value.Get("fallback")); err != nil {
		return nil, err
	}
	for _, step := range c.Steps {
		switch {
		case step.Judge != "":
			c.tests[step], err = c.judged(step)
		case step.Check.Present():
			c.tests[step], err = c.coded(step)
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *diagnoseCheck) useFallback(written spec.Node) error {
	if c.Fallback == nil {
		return nil
	}
	step := c.Step("answered")
	if step == nil {
		return written.Errorf("fallback decides the step named answered, and this tree has none")
	}
	written.Value = record.ValueOf(map[string]any{"contains_any": map[string]any{"value": c.Fallback, "ignore_case": true}, "not": true})
	step.Judge, step.SameAs, step.Check, step.Reason = "", "", written, "it gave the fallback"
	return nil
}

func (c *diagnoseCheck) coded(step *diagnose.Step) (stepTest, error) {
	compiled, err := Compile(step.Check, c.env)
	return func(ctx context.Context, s *Subject, _ *record.Verdict) (bool, record.Finding, error) {
		verdict := compiled.runWithin(ctx, s)
		if verdict.Status == record.Unmeasured {
			return false, record.Finding{}, errors.New(verdict.Reason)
		}
		grounds := append(verdict.Findings, record.Finding{})[0]
		grounds.Message = cmp.Or(step.Reason, verdict.Reason)
		return verdict.Status != record.Fail, grounds, nil
	}, err
}

// runWithin runs a check as a part of another, so that its verdict is no peer of the sample's own.
func (c *Compiled) runWithin(ctx context.Context, s *Subject) record.Verdict {
	inner := *s
	inner.at += " within " + s.Name
	named := *c
	named.Name = s.Name
	verdict := named.Run(ctx, &inner)
	s.timed = inner.timed
	return verdict
}

func (c *diagnoseCheck) judged(step *diagnose.Step) (stepTest, error) {
	names, scoped := sees{"evidence", "input", judge.Output}, false
	if step.Sees.Present() {
		names = sees{}
	}
	for _, item := range step.Sees.Items() {
		var name sees
		if item.Value.Text() == scopeName {
			scoped = true
		} else if err := item.Decode(&name); err != nil {
			return nil, err
		}
		names = append(names, name...)
	}
	if scoped && c.Scope == "" {
		return func(context.Context, *Subject, *record.Verdict) (bool, record.Finding, error) {
			return true, record.Finding{}, nil
		}, nil
	}
	c.needsEvidence = c.needsEvidence || slices.Contains(names, "evidence")
	var scope []judge.Text
	if scoped {
		scope = []judge.Text{{Name: scopeName, Body: c.Scope}}
	}
	r, err := newRole(c.env, c.judgeChoice, step.Name, judge.Question{Statement: step.Judge, Texts: append(names.blank(), scope...)})
	return func(ctx context.Context, s *Subject, verdict *record.Verdict) (bool, record.Finding, error) {
		shown, err := exhibitsOf(c.env, s, names)
		if err != nil {
			return false, record.Finding{}, err
		}
		shown.texts, verdict.Total = slices.Concat(scope, shown.texts), max(verdict.Total, 1+shown.unseen)
		answer, err := r.ask(ctx, s, verdict, "", shown.texts)
		if err != nil {
			return false, record.Finding{}, err
		}
		grounds := shown.finding(answer.Citations[0])
		grounds.Message = cited(answer.Citations[0])
		return !answer.Fails, grounds, nil
	}, err
}

func (c *diagnoseCheck) Check(ctx context.Context, s *Subject) record.Verdict {
	// An empty list is a fact about retrieval, which the tree can use. No list at all is a gap in what was reported.
	if c.needsEvidence && s.Sample.Evidence == nil && len(s.Case.Evidence) == 0 {
		return undecided("%v", errNoEvidence)
	}
	verdict, facts := record.Verdict{Total: 1}, diagnose.Facts{}
	var grounds record.Finding
	next := c.Steps[0].Name
	for step := c.Steps[0]; step != nil; step = c.Step(next) {
		facts.Path = append(facts.Path, step.Name)
		passed, found, err := c.tests[c.Test(step)](ctx, s, &verdict)
		if err != nil {
			verdict.Status, verdict.Reason, verdict.Facts = record.Unmeasured, "step "+step.Name+": "+err.Error(), record.ValueOf(facts)
			return verdict
		}
		if next, grounds = step.Pass, found; !passed {
			next = step.Fail
		}
	}
	leaf := c.Leaf(next)
	facts.Leaf, facts.Layer = leaf.Name, leaf.Layer
	verdict.Status, verdict.Seen, verdict.Reason, verdict.Facts = leaf.Status, 1, leaf.Name, record.ValueOf(facts)
	verdict.Metrics = make(map[string]float64, len(c.Leaves))
	for _, other := range c.Leaves {
		verdict.Metrics[other.Name] = 0
	}
	if verdict.Metrics[leaf.Name] = 1; leaf.Status == record.Fail {
		if grounds.Message != "" {
			verdict.Reason += ": " + grounds.Message
		}
		grounds.Message, grounds.Defect = verdict.Reason, leaf.Name
		verdict.Findings = []record.Finding{grounds}
	}
	return verdict
}
