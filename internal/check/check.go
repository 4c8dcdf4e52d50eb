// Package check decides whether one sample did what it should. Each kind of check is one file that registers a Kind.
package check

import (
	"context"
	"maps"
	"slices"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Checker examines one sample. It is called concurrently.
//
// The verdict needs Status, Seen and Total. Name, `when`, `not`, `advisory` and `min_seen` are applied around it.
type Checker interface {
	Check(ctx context.Context, subject *Subject) record.Verdict
}

// Func is a Checker that keeps no state of its own.
type Func func(ctx context.Context, subject *Subject) record.Verdict

// Check calls f.
func (f Func) Check(ctx context.Context, subject *Subject) record.Verdict { return f(ctx, subject) }

// CaseValidator is a Checker that can tell, before anything runs, that a case lacks what it needs.
type CaseValidator interface {
	ValidateCase(c *record.Case) error
}

// Pooler is a Checker with metrics or a summary that only a whole set of samples can give.
type Pooler interface {
	Pool(observations []record.Observation) record.Pool
}

// Kind is one kind of check. The manual's table and the suite's JSON Schema are generated from these.
type Kind struct {
	Name     string
	Summary  string // one sentence: when it passes
	Example  string // one line of YAML
	Shapes   []any  // zero values of the Go types that its value may take
	GradedBy Grader
	// UsesExpected is true when the bare kind reads the case's `expected` or `relevant`, which production items lack.
	UsesExpected bool
	// Last is true when the check reads other verdicts, and so runs after the rest wherever it is written.
	Last bool
	// New builds the check from its value, which is absent for the bare kind.
	New func(value spec.Node, env *Env) (Checker, error)
}

// Grader is what a kind of check relies on.
type Grader int

// The graders, from the most to the least repeatable.
const (
	ByCode Grader = iota
	ByTolerance
	ByJudge
	ByPerson
)

var kinds = map[string]Kind{}

func register(kind Kind) { kinds[kind.Name] = kind }

// Kinds lists every kind of check by name.
func Kinds() []Kind {
	all := make([]Kind, 0, len(kinds))
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		all = append(all, kinds[name])
	}
	return all
}

var sections []spec.Key

// registerSection declares a top-level key of the suite that belongs to the rubric. It arrives in Env.Sections.
func registerSection(key spec.Key) { sections = append(sections, key) }

// Sections lists the suite's top-level keys that checks read.
func Sections() []spec.Key { return sections }
