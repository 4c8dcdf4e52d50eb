// Package ladder places a draft on a scale of quality, from what the checks found and what people awarded.
package ladder

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/spec"
)

// Level is one step of a ladder. A draft must also meet every level below it.
type Level struct {
	Name          string      `json:"name" doc:"What reports call the level."`
	Fidelity      []string    `json:"fidelity" doc:"Checks that must pass, by name or kind."`
	IfListed      []string    `json:"if_listed" doc:"More fidelity checks, which must pass where the suite has them."`
	Coverage      []string    `json:"coverage" doc:"Checks that must pass, or the rules content, sections and tables."`
	MaxUnanswered *spec.Share `json:"max_unanswered" doc:"The largest share of the template's questions that may be unanswered."`
	Awarded       bool        `json:"awarded" doc:"Only a person can give this level, with holdfast award."`
}

// Ladder is the levels from 1 up. A draft that meets none is on level 0.
type Ladder []Level

// The rules that are not checks.
const (
	Content    = "content"    // the writer wrote something
	Sections   = "sections"   // every required section is answered
	Tables     = "tables"     // no table is mostly empty
	Unanswered = "unanswered" // stands for MaxUnanswered
	Awarded    = "award"
)

// Default is the ladder of a suite that gives none.
func Default() Ladder {
	return Ladder{
		{Name: "filled", Coverage: []string{Content}},
		{Name: "specific", Coverage: []string{"specific"}, MaxUnanswered: new(spec.Share(0.3))},
		{
			Name: "traced", Fidelity: []string{"figures", "claims", "consistent", "current"}, IfListed: []string{"cites", "unchanged"},
			Coverage: []string{Sections, Tables}, MaxUnanswered: new(spec.Share(0.2)),
		},
		{Name: "authoritative", Fidelity: []string{"authoritative", "terms"}, MaxUnanswered: new(spec.Share(0.1))},
		{Name: "sign-off", Awarded: true},
		{Name: "submission", Awarded: true},
	}
}

// DecodeSpec reads the levels in order, from 1.
func (l *Ladder) DecodeSpec(node spec.Node) error {
	var levels []Level
	if err := node.Decode(&levels); err != nil {
		return err
	}
	if *l = levels; len(levels) == 0 {
		return node.Errorf("a ladder needs at least one level")
	}
	for i, item := range node.Items() {
		if err := l.validate(i); err != nil {
			return item.Errorf("level %d %v", i+1, err)
		}
	}
	return nil
}

func (l Ladder) validate(index int) error {
	switch level := l[index]; {
	case level.Name == "":
		return errors.New("needs a name")
	case len(level.Fidelity)+len(level.Coverage) == 0 && level.MaxUnanswered == nil && !level.Awarded:
		return errors.New("asks for nothing, so every draft would reach it: give it fidelity, coverage, max_unanswered or awarded")
	case level.MaxUnanswered != nil && *level.MaxUnanswered > 1:
		return errors.New("cannot leave over 100% unanswered")
	case slices.Contains(slices.Concat(level.Fidelity, level.Coverage, level.IfListed), "ladder"):
		return errors.New("cannot depend on the ladder itself")
	case index > 0 && l[index-1].Awarded && !level.Awarded:
		return errors.New("stands above a level that a person awards, so it needs `awarded: true` too")
	}
	return nil
}

// Top is the highest level that checks alone can give.
func (l Ladder) Top() int {
	if first := slices.IndexFunc(l, func(level Level) bool { return level.Awarded }); first >= 0 {
		return first
	}
	return len(l)
}

// Find returns the level that a number or a name stands for.
func (l Ladder) Find(text string) (int, error) {
	plain := strings.NewReplacer("-", "", " ", "", "_", "")
	names := make([]string, len(l))
	for i, level := range l {
		if names[i] = level.Name; strconv.Itoa(i+1) == text || strings.EqualFold(plain.Replace(level.Name), plain.Replace(text)) {
			return i + 1, nil
		}
	}
	return 0, fmt.Errorf("the ladder has no level %q: give a number from 1 to %d, or one of %s", text, len(l), strings.Join(names, ", "))
}

// Checks lists the checks that every draft needs for the levels to be measured.
func (l Ladder) Checks() (names []string) {
	for _, level := range l {
		for _, name := range slices.Concat(level.Fidelity, level.Coverage) {
			if name == Sections || name == Tables {
				name = "coverage"
			}
			if name != Content && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if level.MaxUnanswered != nil && !slices.Contains(names, "coverage") {
			names = append(names, "coverage")
		}
	}
	return names
}
