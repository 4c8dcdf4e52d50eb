package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/draft"
	"holdfast/internal/ladder"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "ladder",
		Summary: "The document reaches a level of the quality ladder, by default 3. Its level is a metric.",
		Example: "ladder: {template: template.docx, min: 3}",
		Shapes:  []any{0, ladderOptions{}},
		Last:    true,
		New:     newLadder,
	})
	registerSection(spec.Key{
		Name:    "ladder",
		Summary: "The levels of the quality ladder, or defaults for the `ladder` check.",
		Shapes:  []any{[]ladder.Level{}, ladderOptions{}},
	})
}

type ladderOptions struct {
	templated
	Min      string        `json:"min" doc:"The level that passes, by number or name. The default is 3, or the highest that checks can give if that is lower."`
	MinLevel string        `json:"min_level" doc:"Another name for min."`
	Levels   ladder.Ladder `json:"levels" doc:"The levels from 1 up, in place of the default ones."`
}

func ladderOptionsOf(section, value spec.Node) (options ladderOptions, err error) {
	options.Levels = ladder.Default()
	for _, node := range []spec.Node{section, value} {
		switch {
		case node.Value.IsList():
			err = node.Decode(&options.Levels)
		case node.Value != "true":
			err = decodeEither(node, &options, &options.Min)
		}
		if err != nil {
			return options, err
		}
		options.Min, options.MinLevel = cmp.Or(options.MinLevel, options.Min), ""
	}
	return options, nil
}

// LadderOf returns the ladder of a suite, given its top-level keys.
func LadderOf(root spec.Node) (ladder.Ladder, error) {
	var value spec.Node
	for _, item := range root.Get("checks").Items() {
		if item.Get("ladder").Present() {
			value = item.Get("ladder")
		}
	}
	options, err := ladderOptionsOf(root.Get("ladder"), value)
	return options.Levels, err
}

// selfRun names the checks that mean something with no options, which the ladder runs when the suite does not list them.
var selfRun = []string{"figures", "claims", "consistent", "current", "cites", "coverage", "specific", "leftovers", "repetition"}

// evidenceChecks find what the evidence does not support.
var evidenceChecks = []string{"figures", "claims", "current", "authoritative"}

const defaultMinLevel = 3

type ladderCheck struct {
	levels ladder.Ladder
	min    int
	env    *Env
	open   func(*Subject) (draft.Draft, error)
	own    []*Compiled
}

func newLadder(value spec.Node, env *Env) (Checker, error) {
	options, err := ladderOptionsOf(env.Sections["ladder"], value)
	if err != nil {
		return nil, err
	}
	c := &ladderCheck{levels: options.Levels, min: max(1, min(defaultMinLevel, options.Levels.Top())), env: env}
	if options.Min != "" {
		if c.min, err = c.levels.Find(options.Min); err != nil {
			return nil, err
		}
	}
	if c.open, err = draftOpener(env, options.Template); err != nil {
		return nil, err
	}
	for _, name := range c.levels.Checks() {
		if !slices.Contains(selfRun, name) || name == "claims" && !hasJudge(env) {
			continue
		}
		compiled, err := Compile(spec.Node{Value: record.String(name), Origin: value.Origin}, env)
		if err != nil {
			return nil, err
		}
		c.own = append(c.own, compiled)
	}
	return c, nil
}

func (c *ladderCheck) Check(ctx context.Context, s *Subject) record.Verdict {
	if !hasJudge(c.env) {
		defer takeCore(c.env, s)()
	}
	d, err := c.open(s)
	if err != nil {
		return undecided("%v", err)
	}
	account := &ladder.Account{Min: c.min, Hash: record.Hash([]byte(s.Text())), Unread: d.Unread, Measurements: d.Measure(d.Gaps)}
	if s.Sample.File != nil && !s.Picked {
		account.Hash = s.Sample.File.Hash
	}
	in := ladder.Inputs{Content: record.Fail, WhyNotRun: whyNotRun}
	if in.Awards, err = ladder.Awards(c.env.Dir, account.Hash); err != nil {
		return undecided("%v", err)
	}
	if d.HasContent() {
		in.Content = record.Pass
	} else if d.Unseen() > 0 {
		in.Content = record.Unmeasured
	}
	for _, own := range c.own {
		if !slices.ContainsFunc(s.Peers(), func(v *record.Verdict) bool { return v.Kind == own.Name || v.Name == own.Name }) {
			account.Checks = append(account.Checks, own.Run(ctx, s))
		}
	}
	in.Verdicts = s.Peers()
	account.Standing, account.Missing = *c.levels.Place(in), missingEvidence(d, in.Verdicts)
	s.SetLevel(account.Level)
	return ladderVerdict(account, in.Verdicts)
}

func whyNotRun(check string) string {
	switch _, isKind := kinds[check]; {
	case check == "claims":
		return "it needs a judge: set `judge: {model: …}`, or give grade --judge"
	case slices.Contains(selfRun, check):
		return "its `when` was false"
	case isKind:
		return "list it under `checks:` in holdfast.yaml, with its rules"
	}
	return "no check with this name ran on the document"
}

func missingEvidence(d draft.Draft, verdicts []*record.Verdict) (missing []ladder.Missing) {
	for _, verdict := range verdicts {
		for _, finding := range verdict.Findings {
			if slices.Contains(evidenceChecks, verdict.Kind) {
				missing = append(missing, ladder.Missing{Check: verdict.Name, Finding: finding})
			}
		}
	}
	for _, gap := range d.MarkedGaps() {
		missing = append(missing, ladder.Missing{Check: ladder.MarkedGap, Finding: d.Finding(gap.Span, record.Clip(d.Text[gap.Start:gap.End], shownLength))})
	}
	return missing
}

func ladderVerdict(account *ladder.Account, verdicts []*record.Verdict) record.Verdict {
	verdict := record.Verdict{Reason: fmt.Sprintf("level %d (%s)", account.Level, account.Name), Metrics: measured(account.Measurements)}
	if verdict.Status, verdict.Seen, verdict.Total = account.Reaches(account.Min); verdict.Status != record.Pass {
		reasons := account.WhyNotHigher
		if next, _, _ := account.Reaches(account.Level + 1); next == record.Unmeasured {
			reasons = slices.Concat(account.FailedAbove(account.Min), reasons) // a failure must name its fault
		}
		verdict.Reason += fmt.Sprintf(", and %d is needed: %s", account.Min, strings.Join(reasons, "; "))
		for _, own := range account.Checks {
			if own.Status == record.Fail {
				verdict.Findings = append(verdict.Findings, own.Findings...)
			}
		}
	}
	for _, used := range verdicts {
		// A doubt about the judge says nothing of a fault that code found.
		if (used.Kind == "claims" || used.Kind == "coverage") && (verdict.Status != record.Fail || used.Status == record.Fail) {
			verdict.Warning = cmp.Or(verdict.Warning, used.Warning)
		}
	}
	verdict.Metrics["fidelity_level"], verdict.Metrics["coverage_level"] = float64(account.Fidelity), float64(account.Coverage)
	verdict.Metrics["missing_evidence"], verdict.Detail = float64(len(account.Missing)), record.ValueOf(account)
	return verdict
}
