// Package diagnose reads decision trees that end in one type of error, and counts a run's leaves.
package diagnose

import (
	_ "embed"
	"errors"
	"slices"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// BuiltIn is the tree for answers from retrieved evidence.
//
//go:embed rag.yaml
var BuiltIn []byte

const formatVersion = 1

// Tree is steps that each lead to another step or to a leaf. The first step is the start, and no path loops.
type Tree struct {
	Steps  []*Step
	Leaves []*Leaf
}

// Step is one test.
type Step struct {
	Name   string    `json:"-"`
	Judge  string    `json:"judge"`
	Sees   spec.Node `json:"sees"`
	Check  spec.Node `json:"check"`
	SameAs string    `json:"same_as"`
	Reason string    `json:"reason"` // said of a failure in place of the check's own words
	Pass   string    `json:"pass"`
	Fail   string    `json:"fail"`

	node spec.Node
}

// Leaf is where a path ends.
type Leaf struct {
	Name   string        `json:"-"`
	Status record.Status `json:"status"`
	Layer  string        `json:"layer"`
	Advice string        `json:"advice"`
}

// Read checks a tree as a user wrote it.
func Read(root spec.Node) (*Tree, error) {
	var written struct {
		Version int       `json:"version"`
		Steps   spec.Node `json:"steps"`
		Leaves  spec.Node `json:"leaves"`
	}
	if err := root.Decode(&written); err != nil {
		return nil, err
	}
	if written.Version > formatVersion {
		return nil, root.Get("version").Errorf("this tree is in format %d, and this holdfast reads %d: upgrade it", written.Version, formatVersion)
	}
	tree := &Tree{}
	for _, member := range written.Leaves.Members() {
		leaf := &Leaf{Name: member.Key, Status: record.Fail}
		if err := member.Decode(leaf); err != nil {
			return nil, err
		}
		if !slices.Contains([]record.Status{record.Pass, record.Fail, record.Unmeasured}, leaf.Status) {
			return nil, member.Get("status").Errorf("a leaf's status is pass, fail or unmeasured, not %q", leaf.Status)
		}
		tree.Leaves = append(tree.Leaves, leaf)
	}
	for _, member := range written.Steps.Members() {
		step := &Step{Name: member.Key, node: member.Node}
		if err := member.Decode(step); err != nil {
			return nil, err
		}
		tree.Steps = append(tree.Steps, step)
	}
	if len(tree.Steps) == 0 || len(tree.Leaves) == 0 {
		return nil, root.Errorf("a tree needs `steps` and `leaves`, each by name: `holdfast tree` prints an example")
	}
	return tree, tree.validate(root)
}

// Step finds a step, or returns nil.
func (t *Tree) Step(name string) *Step {
	if at := slices.IndexFunc(t.Steps, func(step *Step) bool { return step.Name == name }); at >= 0 {
		return t.Steps[at]
	}
	return nil
}

// Leaf finds a leaf, or returns nil.
func (t *Tree) Leaf(name string) *Leaf {
	if at := slices.IndexFunc(t.Leaves, func(leaf *Leaf) bool { return leaf.Name == name }); at >= 0 {
		return t.Leaves[at]
	}
	return nil
}

// Test returns the step whose sentence or check a step uses: itself, unless it is the same as another.
func (t *Tree) Test(step *Step) *Step {
	if step.SameAs != "" {
		return t.Step(step.SameAs)
	}
	return step
}

func (t *Tree) validate(root spec.Node) error {
	var faults []error
	for _, step := range t.Steps {
		faults = append(faults, t.validateStep(step))
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	left := map[string]bool{} // false while a step is on the path
	if err := t.walk(t.Steps[0], left); err != nil {
		return err
	}
	for _, step := range t.Steps {
		if !left[step.Name] {
			return step.node.Errorf("no path from the first step, %q, leads to %q", t.Steps[0].Name, step.Name)
		}
	}
	if !slices.ContainsFunc(t.Leaves, func(leaf *Leaf) bool { return left[leaf.Name] && leaf.Status == record.Fail }) {
		return root.Get("leaves").Errorf("no path ends in a leaf that fails, so the tree could never fail")
	}
	return nil
}

func (t *Tree) validateStep(step *Step) error {
	var names []string
	for _, other := range t.Steps {
		names = append(names, other.Name)
	}
	tests := slices.DeleteFunc([]bool{step.Judge != "", step.Check.Present(), step.SameAs != ""}, func(given bool) bool { return !given })
	switch test := t.Test(step); {
	case len(tests) != 1:
		return step.node.Errorf("step %q needs one of judge, check and same_as", step.Name)
	case test == nil || test.SameAs != "":
		return step.node.Get("same_as").Errorf("same_as needs a step with its own judge or check, not %q", step.SameAs)
	case t.Leaf(step.Name) != nil:
		return step.node.Errorf("%q is both a step and a leaf", step.Name)
	}
	for _, leaf := range t.Leaves {
		names = append(names, leaf.Name)
	}
	for _, next := range [][2]string{{"pass", step.Pass}, {"fail", step.Fail}} {
		if !slices.Contains(names, next[1]) {
			return step.node.Get(next[0]).Errorf("%s needs the step or leaf that follows, not %q: %s", next[0], next[1], spec.Suggest(next[1], names))
		}
	}
	return nil
}

func (t *Tree) walk(step *Step, left map[string]bool) error {
	left[step.Name] = false
	for _, name := range []string{step.Pass, step.Fail} {
		done, met := left[name]
		switch next := t.Step(name); {
		case next == nil:
			left[name] = true
		case met && !done:
			return step.node.Errorf("step %q leads back to %q, so a path would never end", step.Name, name)
		case !met:
			if err := t.walk(next, left); err != nil {
				return err
			}
		}
	}
	left[step.Name] = true
	return nil
}
