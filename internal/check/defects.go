package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"holdfast/internal/defect"
	"holdfast/internal/document"
	"holdfast/internal/judge"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Defects names the kind of check, and the suite's key that it reads when it is bare.
const Defects = "defects"

func init() {
	register(Kind{
		Name:     Defects,
		Summary:  "None of the key's named defects is found, by code or by a judge. A run counts findings by defect and severity.",
		Example:  "defects: defects.yaml",
		Shapes:   []any{"", defectsOptions{}},
		GradedBy: ByJudge,
		New:      newDefects,
	})
	registerSection(spec.Key{Name: Defects, Summary: "The key of named defects, or its file.", Shapes: []any{record.Value("")}})
}

type defectsOptions struct {
	Written spec.Node `json:"key" doc:"The key, or its file. The default is the suite's defects, or else defects.yaml."`
	FailOn  string    `json:"fail_on" doc:"The least severity that fails a sample. Lesser findings are only counted. Default: any."`
	Sees    sees      `json:"sees" doc:"What the judge is shown beside the output: input, expected, evidence. Default: input."`
	judgeChoice
}

type defectsCheck struct {
	defectsOptions
	defect.Key
	env     *Env
	finders []defectFinder
}

// defectFinder looks for one defect. With an error, the findings are those in the part that it could see.
type defectFinder func(ctx context.Context, s *Subject, verdict *record.Verdict) ([]record.Finding, error)

func newDefects(value spec.Node, env *Env) (Checker, error) {
	c := &defectsCheck{env: env}
	if value.Value != "true" {
		if err := decodeEither(respell(value, "file", "key"), &c.defectsOptions, &c.Written); err != nil {
			return nil, err
		}
	}
	if c.FailOn != "" && !slices.Contains(defect.Severities, c.FailOn) {
		return nil, value.Get("fail_on").Errorf("fail_on needs a severity: %s", spec.Suggest(c.FailOn, defect.Severities))
	}
	if !c.Written.Present() {
		c.Written = cmp.Or(env.Sections[Defects], spec.Node{Value: `"defects.yaml"`, Origin: value.Origin})
	}
	written, err := inlineOrFile(env, c.Written)
	if err != nil {
		return nil, err
	}
	if c.Key, err = defect.ReadKey(written); err != nil {
		return nil, err
	}
	if !c.fails(c.Severities()[0]) {
		return nil, value.Get("fail_on").Errorf("no defect in the key is as grave as %s, so the check could never fail", c.FailOn)
	}
	for i := range c.Key {
		finder, err := c.finder(&c.Key[i])
		if err != nil {
			return nil, err
		}
		c.finders = append(c.finders, finder)
	}
	return c, nil
}

func (c *defectsCheck) fails(severity string) bool {
	return c.FailOn == "" || slices.Index(defect.Severities, severity) <= slices.Index(defect.Severities, c.FailOn)
}

func (c *defectsCheck) finder(d *defect.Defect) (defectFinder, error) {
	switch {
	case d.Match.Present():
		return c.matching(d)
	case d.Check.Present():
		compiled, err := Compile(d.Check, c.env)
		return func(ctx context.Context, s *Subject, whole *record.Verdict) ([]record.Finding, error) {
			verdict := compiled.runWithin(ctx, s)
			switch warn(whole, verdict.Warning); {
			case verdict.Status == record.Unmeasured:
				return nil, errors.New(verdict.Reason)
			case verdict.Status != record.Fail:
				return nil, nil
			case len(verdict.Findings) == 0:
				return []record.Finding{{Message: verdict.Reason}}, nil
			}
			return verdict.Findings, nil
		}, err
	}
	return c.judged(d)
}

func (c *defectsCheck) matching(d *defect.Defect) (defectFinder, error) {
	pattern, err := regexp.Compile(d.Match.Value.Text())
	if err == nil && pattern.MatchString("") {
		err = errors.New("match needs a pattern that empty text does not meet")
	}
	return func(_ context.Context, s *Subject, _ *record.Verdict) (findings []record.Finding, err error) {
		output, err := documentOf(c.env, s)
		if err != nil {
			return nil, err
		}
		for _, match := range pattern.FindAllStringIndex(output.Body(), -1) {
			message := fmt.Sprintf("found %q", record.Clip(output.Text[match[0]:match[1]], shownLength/2))
			findings = append(findings, output.Finding(document.Span{Start: match[0], End: match[1]}, message))
		}
		return findings, unreadParts(output.Unseen())
	}, d.Match.Wrap(err)
}

func (c *defectsCheck) judged(d *defect.Defect) (defectFinder, error) {
	names := c.Sees.withOutput("input")
	r, err := newRole(c.env, c.judgeChoice, d.Name, judge.Question{Statement: d.Statement(), Texts: names.blank(), Every: true})
	return func(ctx context.Context, s *Subject, verdict *record.Verdict) (findings []record.Finding, err error) {
		if slices.Contains(names, "evidence") && len(s.Evidence()) == 0 {
			return nil, errNoEvidence
		}
		shown, err := exhibitsOf(c.env, s, names)
		if err != nil {
			return nil, err
		}
		answer, err := r.ask(ctx, s, verdict, "", shown.texts)
		for i := 0; err == nil && answer.Fails && i < len(answer.Citations); i++ {
			findings = append(findings, shown.finding(answer.Citations[i]))
		}
		return findings, cmp.Or(err, unreadParts(shown.unseen))
	}, err
}

func unreadParts(unseen int) error {
	if unseen == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be read", record.Count(unseen, "part"))
}

func (c *defectsCheck) Check(ctx context.Context, s *Subject) record.Verdict {
	verdict := record.Verdict{Total: len(c.Key), Metrics: map[string]float64{}}
	var doubt error
	var unknown []string // a count that covers only part would pass for a low one
	for i, d := range c.Key {
		findings, err := c.finders[i](ctx, s, &verdict)
		for _, finding := range findings {
			finding.Message, finding.Defect, finding.Severity = fmt.Sprintf("%s (%s): %s", d.Name, d.Severity, finding.Message), d.Name, d.Severity
			if verdict.Findings = append(verdict.Findings, finding); c.fails(d.Severity) {
				verdict.Reason = cmp.Or(verdict.Reason, finding.Message)
			}
		}
		if err != nil {
			doubt, unknown = cmp.Or(doubt, fmt.Errorf("%s: %w", d.Name, err)), append(unknown, d.Severity)
			continue
		}
		verdict.Seen++
		verdict.Metrics[d.Name] = float64(len(findings))
		verdict.Metrics[d.Severity] += float64(len(findings))
	}
	for _, severity := range unknown {
		delete(verdict.Metrics, severity)
	}
	return conclude(verdict, verdict.Reason != "", doubt)
}
