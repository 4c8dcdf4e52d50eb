package gate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"holdfast/internal/record"
)

// WholeSuite stands in for a case's id in a revision that touches them all.
const WholeSuite = "(suite)"

// CaseChanges names the keys of a case that have been revised.
func CaseChanges(was, now *record.Case) []string {
	if string(record.ValueOf(was)) == string(record.ValueOf(now)) {
		return nil
	}
	return differing(revisable(was), revisable(now))
}

// LabelChanges names the changed keys that are no revision in themselves, but that a check may read.
func LabelChanges(was, now *record.Case) []string {
	if was.Meta == now.Meta && was.Bucket == now.Bucket && slices.Equal(was.Tags, now.Tags) {
		return nil
	}
	labels := func(c *record.Case) map[string]any {
		return map[string]any{"meta": c.Meta, "bucket": c.Bucket, "tags": c.Tags}
	}
	return differing(labels(was), labels(now))
}

func revisable(c *record.Case) map[string]any {
	return map[string]any{
		"input": c.Input, "turns": c.Turns, "user": c.User, "evidence": c.Evidence, "files": c.Files, "env": c.Env,
		"now": c.Now, "tools": c.Tools, "expectation": c.Expectation, "expected": c.Expected, "relevant": c.Relevant,
		"checks": c.Checks, "rejects": c.Rejects, "critical": c.IsCritical(), "contested": c.Contested,
	}
}

// RubricChanges names the suite-wide parts of a rubric that have been revised. A file counts when both sides read it:
// one that comes or goes does so with a check. People's rulings add to a rubric without revising it.
func RubricChanges(was, now *record.Rubric) []string {
	parts := func(rubric, other *record.Rubric) map[string]any {
		parts := map[string]any{"checks": rubric.Checks}
		for name, section := range rubric.Sections {
			parts[name] = section
		}
		for path, hash := range rubric.Files {
			if other.Files[path] != "" && !holdsRulings(path) {
				parts[path] = hash
			}
		}
		return parts
	}
	return differing(parts(was, now), parts(now, was))
}

func holdsRulings(path string) bool { return strings.HasPrefix(path, "labels/") }

func differing(was, now map[string]any) []string {
	both := maps.Clone(was)
	maps.Copy(both, now)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(key string) bool {
		return record.ValueOf(was[key]).Canonical() == record.ValueOf(now[key]).Canonical()
	})
}

// NewReason returns a written reason unless the baseline already had it.
func NewReason(was, now string) string {
	if now = strings.TrimSpace(now); now == strings.TrimSpace(was) {
		return ""
	}
	return now
}

// Gone is the outcome of an accepted case that has been deleted or, with a reason, retired.
func Gone(id string, samples []record.Graded, retired, suiteReason string) *Outcome {
	revision := &Revision{Case: id, Changed: []string{"deleted"}, Reason: cmp.Or(retired, suiteReason)}
	if retired != "" {
		revision.Changed = []string{"retired"}
	}
	if Passes(samples) > 0 {
		revision.HidesRegression, revision.Hidden = true, "it passed in the baseline, and is gone"
	}
	return &Outcome{Case: id, Gone: true, Revision: revision}
}
