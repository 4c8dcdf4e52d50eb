package check

import (
	"regexp"
	"slices"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/secret"
	"holdfast/internal/spec"
)

// An output's credentials are replaced before any check sees it. These kinds look for text, so they must allow for that.
var textSeekers = []string{"contains", "contains_all", "contains_any", "regex", "expr"}

// withPlaceholders writes the credentials that a check looks for as they stand in outputs.
func withPlaceholders(kind Kind, value spec.Node, env *Env) spec.Node {
	if env.Scrub == nil || kind.Name != "equals" && !slices.Contains(textSeekers, kind.Name) {
		return value
	}
	if scrubbed := env.Scrub(string(value.Value)); scrubbed != string(value.Value) {
		value.Value = record.String(scrubbed).Parsed()
	}
	if kind.Name == "regex" && value.Value.IsString() {
		value.Value = record.String(secret.QuotePlaceholders(value.Value.Text()))
	}
	return value
}

var deniedMatch = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)(\bnot\b|![^=]).*\b(contains|matches|startsWith|endsWith|in +output)\b`)
})

// seeksAbsence reports whether a check passes by not finding some text.
func (c *Compiled) seeksAbsence() bool {
	if expr, ok := c.Checker.(*exprCheck); ok && deniedMatch().MatchString(expr.condition.source) {
		return true
	}
	return c.Not && slices.Contains(textSeekers, c.Kind.Name)
}

// doubtAbsence keeps a leak from passing: what was not found may be in the credential that the check could not see.
func doubtAbsence(verdict *record.Verdict, subject *Subject) {
	if hidden := secret.FirstPlaceholder(subject.Text()); hidden != "" {
		verdict.Status = record.Unmeasured
		verdict.Reason = "the output holds a credential, which checks see only as " + hidden + `: forbid any with {contains: "[secret:", not: true}, or leave it out with at`
	}
}
