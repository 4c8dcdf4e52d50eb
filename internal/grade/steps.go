package grade

import (
	"fmt"
	"slices"

	"holdfast/internal/check"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Step is one check as a case uses it.
type Step struct {
	check.Compiled
	Turn int // from 1; 0 for a check on the final output
}

// Steps lists a case's checks in order: the suite's, its turns', then its own.
func (g *Grader) Steps(c *record.Case) ([]Step, error) {
	steps := make([]Step, 0, len(g.common)+len(c.Checks))
	add := func(node spec.Node, turn int) error {
		compiled, err := g.compile(node)
		if err != nil {
			return err
		}
		step := Step{*compiled, turn}
		if turn > 0 {
			step.Name = fmt.Sprintf("turn-%d-%s", turn, step.Name)
		}
		taken := func(other Step) bool { return other.Name == step.Name }
		if step.Named && slices.ContainsFunc(steps, taken) {
			return node.Errorf("case %q already has a check named %q", c.ID, step.Name)
		}
		for stem, n := step.Name, 2; slices.ContainsFunc(steps, taken); n++ {
			step.Name = fmt.Sprintf("%s-%d", stem, n)
		}
		steps = append(steps, step)
		return nil
	}
	for _, node := range g.common {
		if err := add(node, 0); err != nil {
			return nil, err
		}
	}
	for t, turn := range c.Turns {
		for i, value := range turn.Checks {
			if err := add(within(c, value, "/turns/%d/checks/%d", t, i), t+1); err != nil {
				return nil, err
			}
		}
	}
	for i, value := range c.Checks {
		if err := add(within(c, value, "/checks/%d", i), 0); err != nil {
			return nil, err
		}
	}
	if c.Contested && !slices.ContainsFunc(steps, Step.settlesContest) {
		if err := add(within(c, `{"human":null,"name":"contested"}`, "/contested"), 0); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return a.round() - b.round() })
	return steps, nil
}

func (s Step) settlesContest() bool {
	return s.Kind.GradedBy == check.ByPerson || s.Kind.Name == check.Handover
}

func (s *Step) round() int {
	if s.Kind.Last {
		return 1
	}
	return 0
}

func within(c *record.Case, value record.Value, pointer string, args ...any) spec.Node {
	origin := c.Origin
	origin.Pointer += fmt.Sprintf(pointer, args...)
	return spec.Node{Value: value, Origin: origin}
}

func (g *Grader) compile(node spec.Node) (*check.Compiled, error) {
	if known, found := g.compiled.Load(node.Value); found {
		return known.(*check.Compiled), nil
	}
	compiled, err := check.Compile(node, g.env)
	if err == nil {
		g.compiled.Store(node.Value, compiled)
	}
	return compiled, err
}

// caseFor narrows a conversation to the step's turn.
func (s *Step) caseFor(c *record.Case) *record.Case {
	if s.Turn == 0 {
		return c
	}
	narrowed := *c
	narrowed.Input, narrowed.Expected = c.Turns[s.Turn-1].Input, c.Turns[s.Turn-1].Expected
	return &narrowed
}

// Pools finds the checks that have whole-set metrics, by name.
func (g *Grader) Pools(cases []*record.Case) (map[string]func([]record.Observation) record.Pool, error) {
	pools := map[string]func([]record.Observation) record.Pool{}
	for i, c := range cases {
		if i > 0 && len(c.Checks) == 0 && len(c.Turns) == 0 && !c.Contested {
			continue
		}
		steps, err := g.Steps(c)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			if pooler, ok := step.Checker.(check.Pooler); ok && pools[step.Name] == nil {
				pools[step.Name] = pooler.Pool
			}
		}
	}
	return pools, nil
}
