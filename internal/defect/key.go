// Package defect reads the key of named defects, counts a run's findings by it, and drafts one from review comments.
package defect

import (
	"cmp"
	"slices"
	"strings"

	"holdfast/internal/spec"
)

const formatVersion = 1

// Severities lists the words for a defect's weight, the gravest first.
var Severities = []string{"blocker", "critical", "serious", "major", "high", "moderate", "medium", "minor", "low", "cosmetic"}

// Defect is one entry of a key. A judge finds it unless it has Check or Match.
type Defect struct {
	Name        string    `json:"name"`
	Severity    string    `json:"severity"`
	Description string    `json:"description"`
	Is          []string  `json:"is"`
	IsNot       []string  `json:"is_not"`
	Check       spec.Node `json:"check"` // where this fails, the defect is found
	Match       spec.Node `json:"match"` // each match of this pattern is a finding
}

// Key is the defects that a suite looks for.
type Key []Defect

// ReadKey takes defects by name or as a list, alone or under `defects`.
func ReadKey(root spec.Node) (Key, error) {
	version := 0
	if err := root.Get("version").Decode(&version); err != nil || version > formatVersion {
		return nil, cmp.Or(err, root.Get("version").Errorf("this key is in format %d, and this holdfast reads %d: upgrade it", version, formatVersion))
	}
	entries := root
	if root.Get("defects").Present() {
		for _, other := range root.Without("version", "defects").Members() {
			return nil, other.Errorf("unknown key %q: put each defect under `defects`", other.Key)
		}
		entries = root.Get("defects")
	}
	members := entries.Without("version").Members()
	if entries.Value.IsList() {
		for _, item := range entries.Items() {
			members = append(members, spec.Member{Node: item})
		}
	}
	var key Key
	for _, member := range members {
		defect, err := key.read(member)
		if err != nil {
			return nil, err
		}
		key = append(key, defect)
	}
	if len(key) == 0 {
		return nil, root.Errorf("the key names no defects, so it could never fail: `holdfast defects draft` proposes some")
	}
	return key, nil
}

// examples is a list of what a defect is, or that and what it is not under their own keys.
type examples struct {
	Is    []string `json:"is"`
	IsNot []string `json:"is_not"`
}

// DecodeSpec reads either form.
func (e *examples) DecodeSpec(node spec.Node) error {
	if !node.Value.IsObject() {
		return node.Decode(&e.Is)
	}
	type bothKeys examples
	return node.Decode((*bothKeys)(e))
}

func (k Key) read(member spec.Member) (Defect, error) {
	var written struct {
		Defect
		ID          string    `json:"id"`
		Judge       string    `json:"judge"`
		Examples    examples  `json:"examples"`
		Not         []string  `json:"not"`
		NonExamples []string  `json:"non_examples"`
		Regex       spec.Node `json:"regex"`
	}
	if err := member.Decode(&written); err != nil {
		return Defect{}, err
	}
	d := written.Defect
	d.Match = cmp.Or(d.Match, written.Regex)
	d.Name, d.Severity = cmp.Or(member.Key, d.Name, written.ID), strings.ToLower(d.Severity)
	d.Is, d.IsNot = slices.Concat(d.Is, written.Examples.Is), slices.Concat(d.IsNot, written.Examples.IsNot, written.Not, written.NonExamples)
	if written.Judge != "true" {
		d.Description = strings.TrimSpace(d.Description + " " + written.Judge)
	}
	switch {
	case d.Name == "" || slices.Contains(Severities, d.Name) || d.Name == "findings" || d.Name == "pass_rate":
		return d, member.Errorf("a defect needs a name of its own, not %q", d.Name)
	case slices.ContainsFunc(k, func(other Defect) bool { return other.Name == d.Name }):
		return d, member.Errorf("the key already has a defect named %q", d.Name)
	case !slices.Contains(Severities, d.Severity):
		return d, member.Get("severity").Errorf("defect %q needs a severity: %s", d.Name, spec.Suggest(d.Severity, Severities))
	case d.Check.Present() && d.Match.Present() || written.Judge != "" && !d.Judged():
		return d, member.Errorf("defect %q is found by one of check, match and a judge, not two", d.Name)
	case d.Judged() && d.Description == "":
		return d, member.Errorf("defect %q needs a description for the judge, or a `check` or `match` for code", d.Name)
	}
	return d, nil
}

// Judged reports whether a judge looks for the defect.
func (d *Defect) Judged() bool { return !d.Check.Present() && !d.Match.Present() }

// Statement is what a judge, and a person who checks the judge, hold the output to.
func (d *Defect) Statement() string {
	statement := "The output is free of the defect " + d.Name + ": " + d.Description
	for _, example := range d.Is {
		statement += "\nThis is the defect: " + example
	}
	for _, example := range d.IsNot {
		statement += "\nThis is not the defect: " + example
	}
	return statement
}

// Severities lists those that the key uses, the gravest first.
func (k Key) Severities() []string {
	return slices.DeleteFunc(slices.Clone(Severities), func(severity string) bool {
		return !slices.ContainsFunc(k, func(d Defect) bool { return d.Severity == severity })
	})
}
