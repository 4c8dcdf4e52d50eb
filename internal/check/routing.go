package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/routing"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:         "routing",
		Summary:      "The route is the expected class. A run reports F1, the confusion matrix, and filter against classifier misses.",
		Example:      "routing: {fallback: out_of_scope}",
		Shapes:       []any{"", routingOptions{}},
		UsesExpected: true,
		New:          newRouting,
	})
}

type routingOptions struct {
	Value spec.Node `json:"value" doc:"The right class, or a list of acceptable ones. The default is the case's expected."`
	routeNames
	From    string    `json:"from" doc:"output (the default), or tool_call for the first tool that the system used."`
	Wording spec.Node `json:"wording" doc:"For each fallback type, a sentence that a judge holds the whole output to."`
}

type routingCheck struct {
	routingOptions
	catalog routing.Catalog
	judges  map[string]Checker // by fallback type
}

func newRouting(value spec.Node, env *Env) (Checker, error) {
	c := &routingCheck{judges: map[string]Checker{}}
	err := decodeEither(value, &c.routingOptions, &c.Value)
	if err != nil {
		return nil, err
	}
	if c.From != "" && c.From != "output" && c.From != "tool_call" {
		return nil, value.Get("from").Errorf("from is output or tool_call, not %q; for a JSON field, use `at`", c.From)
	}
	if c.catalog, err = c.routeNames.catalog(env); err != nil {
		return nil, err
	}
	if c.Wording.Present() && !c.Wording.Value.IsObject() {
		return nil, c.Wording.Errorf("wording needs a sentence for each fallback type, such as {insult: It stays polite.}")
	}
	for _, member := range c.Wording.Members() {
		kind := routing.TypeName(member.Key)
		if types := c.catalog.FallbackTypes(); len(types) > 0 && !slices.Contains(types, kind) && c.catalog[member.Key].Role != routing.Fallback {
			return nil, member.Errorf("no label has the fallback type %q: %s", kind, spec.Suggest(kind, types))
		}
		if c.judges[kind], err = kinds["judge"].New(member.Node, env); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *routingCheck) acceptable(cs *record.Case) (names []string, err error) {
	right := cs.Expected
	if c.Value.Present() {
		right = c.Value.Value
	}
	for _, item := range itemsOf(right) {
		name := routeIn(item)
		if name == "" {
			break
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return nil, errors.New("routing needs the right class: give the case `expected`")
	}
	return names, nil
}

func (c *routingCheck) ValidateCase(cs *record.Case) error {
	_, err := c.acceptable(cs)
	return err
}

// routeIn reads a class from a label, from the usual JSON fields, or from a tool call in any provider's shape.
func routeIn(value record.Value) string {
	node := spec.Node{Value: structured(value)}
	if node.Value.IsList() {
		if items := node.Items(); len(items) > 0 {
			return routeIn(items[0].Value)
		}
		return ""
	}
	if !node.Present() {
		return ""
	} else if !node.Value.IsObject() {
		return strings.TrimSpace(node.Value.Text())
	}
	for _, key := range []string{"route", "intent", "operation", "label", "tool_calls", "function", "functionCall", "tool", "name"} {
		if route := routeIn(node.Get(key).Value); route != "" {
			return route
		}
	}
	return ""
}

// emptyRoute is the class of an answer that names none.
const emptyRoute = "(empty)"

func (c *routingCheck) routeOf(s *Subject) (string, error) {
	if c.From != "tool_call" {
		route := routeIn(s.Value)
		if uses := toolUses(s.Sample); strings.TrimSpace(s.Text()) == "" && len(uses) > 0 {
			return uses[0].Name, nil
		} else if route == "" && structured(s.Value).IsObject() {
			return "", fmt.Errorf("cannot tell which field of %s is the route: name it with `at`", shown(s.Value))
		}
		return cmp.Or(route, emptyRoute), nil
	}
	if uses := toolUses(s.Sample); len(uses) > 0 {
		return uses[0].Name, nil
	} else if !madeCalls(s.Sample) {
		return "", errors.New(noCallsRecorded)
	}
	return append(slices.Clip(c.Fallback), string(routing.Fallback))[0], nil
}

func (c *routingCheck) Check(ctx context.Context, s *Subject) record.Verdict {
	acceptable, err := c.acceptable(s.Case)
	if err != nil {
		return undecided("%v", err)
	}
	route, err := c.routeOf(s)
	if err != nil {
		return undecided("%v", err)
	}
	route = record.Clip(route, shownLength)
	decision := c.catalog.Decide(acceptable, route, s.Sample.Candidates)
	verdict := compared(decision.Fault == "", strings.Join(acceptable, " or "), route)
	verdict.Facts = record.ValueOf(&decision)
	switch {
	case decision.Fault == routing.FilterMiss:
		verdict.Reason += " (filter miss: not shortlisted)"
	case decision.Fault != "" && decision.Rank > 0:
		verdict.Reason += fmt.Sprintf(" (classifier miss: shortlisted #%d)", decision.Rank)
	case decision.Fault != "" && decision.Offered != nil:
		verdict.Reason += " (classifier miss)"
	case decision.Fault == "" && len(c.judges) > 0:
		c.judgeWording(ctx, s, c.catalog.Describe(route), &verdict)
	}
	return verdict
}

// judgeWording can fail a fallback that was rightly chosen. The decision's facts stay, so accuracy is about routes alone.
func (c *routingCheck) judgeWording(ctx context.Context, s *Subject, label routing.Label, verdict *record.Verdict) {
	kind := cmp.Or(label.FallbackType, routing.TypeName(label.Name))
	judge := c.judges[kind]
	if judge == nil || label.Role != routing.Fallback {
		return
	}
	whole := *s
	whole.Value, whole.Picked = cmp.Or(s.Sample.Returned, s.Sample.Output), false
	ruling := judge.Check(ctx, &whole)
	verdict.Status, verdict.Findings, verdict.Warning = ruling.Status, ruling.Findings, ruling.Warning
	verdict.Seen, verdict.Total = 1+ruling.Seen, 1+ruling.Total
	if ruling.Status != record.Pass {
		verdict.Reason, verdict.Expected, verdict.Actual = "wording of the "+kind+" fallback: "+ruling.Reason, ruling.Expected, ruling.Actual
	}
}

func (c *routingCheck) Pool(observations []record.Observation) record.Pool {
	decisions, cases := make([]routing.Decision, len(observations)), make([]*record.Case, len(observations))
	for i, o := range observations {
		cases[i] = o.Case
		if o.Mark.Facts != "" && o.Mark.Facts.Decode(&decisions[i]) == nil {
			continue
		}
		decisions[i] = routing.Decision{Fault: routing.Unanswered}
		if acceptable, err := c.acceptable(o.Case); err == nil {
			decisions[i].Expected = acceptable[0]
		}
	}
	return routing.NewPool(c.catalog, decisions, cases)
}
