// Package grade applies a rubric to samples.
package grade

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"slices"
	"sync"

	"holdfast/internal/check"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const maxFaults = 20

// Grader grades samples under one rubric. It is safe for concurrent use.
type Grader struct {
	Rubric *record.Rubric

	env      *check.Env
	common   []spec.Node // the checks that every case gets
	compiled sync.Map    // by the check's JSON, since many cases repeat one
	stored   *storedFiles
}

// New builds today's rubric from the suite's checks, and validates every case against it.
func New(checks spec.Node, cases []*record.Case, env *check.Env) (*Grader, error) {
	files := &suiteFiles{dir: env.Dir, blobs: env.Blobs, scrub: env.Scrub, read: map[string]string{}}
	env.Files = files
	g := &Grader{env: env, common: checks.Items()}
	// A key of defects that no check names would silently find nothing.
	if key := env.Sections[check.Defects]; key.Present() && !g.uses(check.Defects, cases) {
		g.common = append(g.common, spec.Node{Value: record.String(check.Defects), Origin: key.Origin})
	}
	if err := g.validate(cases); err != nil {
		return nil, err
	}
	keep := func(node spec.Node) record.Value { return record.Value(env.Scrub(string(node.Value))) }
	g.Rubric = &record.Rubric{Sections: map[string]record.Value{}, Files: files.hashes()}
	for _, node := range g.common {
		g.Rubric.Checks = append(g.Rubric.Checks, keep(node))
	}
	for name, node := range env.Sections {
		g.Rubric.Sections[name] = keep(node)
	}
	g.Rubric.Version = version(g.Rubric, cases)
	return g, nil
}

func (g *Grader) uses(kind string, cases []*record.Case) bool {
	return slices.ContainsFunc(cases, func(c *record.Case) bool {
		steps, _ := g.Steps(c) // validate reports the faults
		return slices.ContainsFunc(steps, func(step Step) bool { return step.Kind.Name == kind })
	})
}

// Restore rebuilds a stored rubric. Its files come from env.Blobs.
func Restore(rubric *record.Rubric, env *check.Env) *Grader {
	g := &Grader{Rubric: rubric, env: env, stored: &storedFiles{hashes: rubric.Files, blobs: env.Blobs}}
	env.Files, env.Sections = g.stored, map[string]spec.Node{}
	for name, value := range rubric.Sections {
		env.Sections[name] = spec.Node{Value: value}
	}
	for _, value := range rubric.Checks {
		g.common = append(g.common, spec.Node{Value: value})
	}
	return g
}

// Close removes the scratch copies of a restored rubric's files.
func (g *Grader) Close() {
	if g != nil && g.stored != nil && g.stored.scratch != "" {
		_ = os.RemoveAll(g.stored.scratch)
	}
}

// Env is what the rubric's checks were built in.
func (g *Grader) Env() *check.Env { return g.env }

func (g *Grader) validate(cases []*record.Case) error {
	var faults []error
	for _, node := range g.common {
		if _, err := g.compile(node); err != nil {
			faults = append(faults, err)
		}
	}
	if len(faults) > 0 {
		return errors.Join(faults...)
	}
	for _, c := range cases {
		if err := g.validateCase(c); err != nil {
			if faults = append(faults, err); len(faults) == maxFaults {
				break
			}
		}
	}
	return errors.Join(faults...)
}

func (g *Grader) validateCase(c *record.Case) error {
	steps, err := g.Steps(c)
	if err != nil {
		return err
	}
	if len(steps) == 0 {
		return spec.Errorf(c.Origin, "case %q has no checks, so it could never fail: add `checks:` to it or to holdfast.yaml", c.ID)
	}
	for _, step := range steps {
		if validator, ok := step.Checker.(check.CaseValidator); ok && step.When == "" {
			if err := validator.ValidateCase(step.caseFor(c)); err != nil {
				return spec.Node{Origin: c.Origin}.Wrap(err)
			}
		}
	}
	return nil
}

func version(rubric *record.Rubric, cases []*record.Case) string {
	sum := sha256.New()
	sum.Write([]byte(record.ValueOf(rubric).Canonical()))
	for _, c := range cases {
		deciding := *c
		deciding.Why, deciding.Selected, deciding.Revised = "", "", ""
		text, _ := record.Marshal(&deciding)
		sum.Write(text)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}
