package check

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/theory/jsonpath"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Common is the keys that every check takes.
type Common struct {
	Name     string      `json:"name" doc:"What reports and metrics call the check. The default is its kind."`
	At       string      `json:"at" doc:"A JSONPath to the part of the output to check."`
	Not      bool        `json:"not" doc:"Pass where the check would fail, and fail where it would pass."`
	When     string      `json:"when" doc:"An expression. Where it is false, the check is skipped."`
	Advisory bool        `json:"advisory" doc:"Report the verdict, but never let it decide."`
	MinSeen  *spec.Share `json:"min_seen" doc:"The share that a check must have seen to pass. The default is everything."`
}

var commonKeys = []string{"name", "at", "not", "when", "advisory", "min_seen"}

// Compiled is a check that is ready to run.
type Compiled struct {
	Common
	Kind    Kind
	Checker Checker
	Named   bool // the user chose Name

	definition record.Value
	at         *jsonpath.Path
	when       *expression
	absence    bool // it passes by not finding some text
}

// Compile builds a check from `kind: value` with its common keys, or from a bare kind.
func Compile(node spec.Node, env *Env) (*Compiled, error) {
	node = levelled(node)
	kind, value, err := kindOf(node)
	if err != nil {
		return nil, err
	}
	compiled := &Compiled{Kind: kind, definition: node.Value}
	if node.Value.IsObject() {
		if err := node.Without(kind.Name).Decode(&compiled.Common); err != nil {
			return nil, err
		}
	}
	if compiled.Named = compiled.Name != ""; !compiled.Named {
		compiled.Name = kind.Name
	}
	if compiled.MinSeen != nil && *compiled.MinSeen > 1 {
		return nil, node.Get("min_seen").Errorf("min_seen cannot be over 100%%")
	}
	if compiled.At != "" {
		if compiled.at, err = jsonpath.Parse(compiled.At); err != nil {
			return nil, node.Get("at").Errorf("at needs a JSONPath such as $.total: %v", err)
		}
	}
	if compiled.When != "" {
		if compiled.when, err = compileExpression(compiled.When); err != nil {
			return nil, node.Get("when").Errorf("%v", err)
		}
	}
	// Any check may read evidence from the corpus, whose files join the rubric only while checks are built.
	if _, err := corpusOf(env, spec.Node{}); err != nil {
		return nil, err
	}
	if compiled.Checker, err = kind.New(withPlaceholders(kind, value, env), env); err != nil {
		return nil, value.Wrap(err)
	}
	compiled.absence = compiled.seeksAbsence()
	return compiled, nil
}

func kindOf(node spec.Node) (Kind, spec.Node, error) {
	members := []spec.Member{{Key: node.Value.Text(), Node: spec.Node{Origin: node.Origin}}}
	if !node.Value.IsString() {
		members = slices.DeleteFunc(node.Members(), func(m spec.Member) bool { return slices.Contains(commonKeys, m.Key) })
	}
	for _, member := range members {
		if _, known := kinds[member.Key]; !known {
			choices := append(slices.Sorted(maps.Keys(kinds)), commonKeys...)
			return Kind{}, node, member.Errorf("unknown check or key %q: %s", member.Key, spec.Suggest(member.Key, choices))
		}
	}
	switch len(members) {
	case 0:
		return Kind{}, node, node.Errorf("a check needs a kind, such as `contains: refund`")
	case 1:
		return kinds[members[0].Key], members[0].Node, nil
	}
	return Kind{}, node, members[1].Errorf(`%s and %s are two checks: start each with "- "`, members[0].Key, members[1].Key)
}

// Run applies the check to the sample that parent is about.
func (c *Compiled) Run(ctx context.Context, parent *Subject) record.Verdict {
	subject := &Subject{
		Case: parent.Case, Sample: parent.Sample, Name: c.Name, Value: parent.Value, Picked: parent.Picked,
		Earlier: parent.Earlier, sitting: parent.sitting, at: parent.at + c.At,
	}
	verdict := c.decide(ctx, subject)
	verdict.Name, verdict.Kind, verdict.Advisory = c.Name, c.Kind.Name, c.Advisory
	if subject.timed {
		verdict.Timed, parent.timed = record.Hash([]byte(c.definition.Canonical()))[:12], true
	}
	maps.DeleteFunc(verdict.Metrics, func(_ string, value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) })
	if verdict.Reason == "" && verdict.Status == record.Fail && len(verdict.Findings) > 0 {
		verdict.Reason = verdict.Findings[0].Message
	}
	if !c.Not {
		subject.sitting.mu.Lock()
		defer subject.sitting.mu.Unlock()
		subject.sitting.plain = append(subject.sitting.plain, plainVerdict{subject.at, &verdict})
	}
	return verdict
}

func (c *Compiled) decide(ctx context.Context, subject *Subject) record.Verdict {
	if c.when != nil {
		if applies, err := c.when.holds(subject); err != nil {
			return record.Verdict{Status: record.Unmeasured, Total: 1, Reason: "when: " + err.Error()}
		} else if !applies {
			return record.Verdict{Status: record.Skipped}
		}
	}
	if c.at != nil {
		if missing := c.pick(subject); missing != "" {
			// A missing part breaks what was promised of it, but proves nothing that `not` could be credited with.
			verdict := record.Verdict{Status: record.Fail, Total: 1, Reason: missing, Actual: record.Clip(subject.Text(), 200)}
			if c.Not {
				verdict.Status = record.Unmeasured
			}
			return verdict
		}
	}
	verdict := c.Checker.Check(ctx, subject)
	if verdict.Status == record.Pass && !c.sawEnough(&verdict) {
		verdict.Status = record.Unmeasured
		verdict.Reason = strings.TrimSuffix(fmt.Sprintf("found nothing, but saw only %d of %d: %s", verdict.Seen, verdict.Total, verdict.Reason), ": ")
	}
	if c.Not {
		c.negate(&verdict, subject)
	}
	if verdict.Status == record.Pass && c.absence {
		doubtAbsence(&verdict, subject)
	}
	if verdict.Status == record.Pass {
		verdict.Expected, verdict.Actual = "", "" // they explain a failure, and would double the size of every stored pass
	}
	return verdict
}

// pick narrows the subject to the check's `at`, or says why it cannot.
func (c *Compiled) pick(subject *Subject) (missing string) {
	whole := subject.Value.Parsed()
	found := c.at.Select(whole.Any())
	switch {
	case len(found) == 0 && whole.IsString():
		return "the output is not JSON, so it has no " + c.At
	case len(found) == 0:
		return "the output has no " + c.At
	case c.at.Query().Singular() != nil:
		subject.Value = record.ValueOf(found[0])
	default:
		subject.Value = record.ValueOf(found)
	}
	subject.Picked = true
	return ""
}

func (c *Compiled) sawEnough(verdict *record.Verdict) bool {
	if c.MinSeen == nil || verdict.Seen >= verdict.Total {
		return verdict.Seen >= verdict.Total
	}
	const rounding = 1e-9
	return verdict.Seen > 0 && float64(verdict.Seen)+rounding >= float64(*c.MinSeen)*float64(verdict.Total)
}

func (c *Compiled) negate(verdict *record.Verdict, subject *Subject) {
	switch verdict.Status {
	case record.Fail:
		verdict.Status, verdict.Reason, verdict.Findings = record.Pass, "", nil
	case record.Pass:
		verdict.Status, verdict.Reason = record.Fail, c.Kind.Name+" holds, and must not"
		if verdict.Actual == "" {
			verdict.Actual = record.Clip(subject.Text(), 200)
		}
		if verdict.Expected != "" {
			verdict.Reason += ": " + record.Clip(verdict.Expected, 80)
		}
	default:
		return
	}
	if verdict.Expected != "" {
		verdict.Expected = "not " + verdict.Expected
	}
}
