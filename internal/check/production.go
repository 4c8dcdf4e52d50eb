package check

import (
	"regexp"
	"slices"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/routing"
	"holdfast/internal/spec"
)

// kindsOfARun read what only a run records.
var kindsOfARun = []string{"cost", "latency", "max_steps", "tool_called", "tool_sequence"}

var (
	quotedText   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`) })
	caseVariable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^.\w])(expected|meta|stages|turns|calls|tool_calls|cost|latency|latency_ms)\b`)
	})
)

// NeedsBeyondItem says what the check reads that a production item lacks. It is empty for a reference-free check.
func (c *Compiled) NeedsBeyondItem() string {
	switch {
	case c.Kind.GradedBy == ByPerson:
		return "a person"
	case slices.Contains(kindsOfARun, c.Kind.Name):
		return "a recorded run"
	case c.NeedsCase():
		return "a case's expected value or expectation"
	}
	expressions := c.When + " " + spec.Node{Value: c.definition}.Get("expr").Value.Text()
	if found := caseVariable().FindStringSubmatch(quotedText().ReplaceAllString(expressions, "")); found != nil {
		return "`" + found[1] + "`"
	}
	return ""
}

// NeedsCase reports whether the check refuses a case that has only an input.
func (c *Compiled) NeedsCase() bool { return !c.Accepts(&record.Case{}) }

// Accepts reports whether a case has what the check needs.
func (c *Compiled) Accepts(cs *record.Case) bool {
	validator, validates := c.Checker.(CaseValidator)
	return !validates || validator.ValidateCase(cs) == nil
}

// RoleOf says what a route is for, if this is a routing check.
func (c *Compiled) RoleOf(route string) (role routing.Role, routes bool) {
	if router, routes := c.Checker.(*routingCheck); routes {
		return router.catalog.Describe(route).Role, true
	}
	return "", false
}
