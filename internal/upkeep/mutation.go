package upkeep

import (
	"slices"

	"holdfast/internal/record"
)

// Mutation is what the checks made of damaged outputs.
type Mutation struct {
	Cases      int              `json:"cases"`                 // that had a passing output to damage
	Blind      []Noticed        `json:"blind"`                 // whose checks noticed nothing
	Partly     []Noticed        `json:"partly_blind,omitzero"` // whose checks missed some kinds of damage
	Damage     map[string]Tally `json:"damage"`
	Failing    []string         `json:"failing"` // whose checks reject their output as it is
	Unmeasured []Untried        `json:"unmeasured"`
}

// Tally counts the cases that were given a kind of damage, and those that noticed it at least once.
type Tally struct {
	Tried   int `json:"tried"`
	Noticed int `json:"noticed"`
}

// Noticed is what one case's checks noticed.
type Noticed struct {
	Case    string   `json:"case"`
	Checks  []string `json:"checks"`
	Missed  []string `json:"missed"`
	Noticed []string `json:"-"`
	Failing bool     `json:"-"`
	Doubt   string   `json:"-"` // why nothing can be said
}

// Untried is a case whose checks could not be measured.
type Untried struct {
	Case   string `json:"case"`
	Reason string `json:"reason"`
}

// NewMutation sums up each case's result.
func NewMutation(results []Noticed, listPartly bool) *Mutation {
	m := &Mutation{Damage: map[string]Tally{}}
	for _, result := range results {
		if result.Failing {
			m.Failing = append(m.Failing, result.Case)
			continue
		} else if result.Doubt != "" {
			m.Unmeasured = append(m.Unmeasured, Untried{result.Case, result.Doubt})
			continue
		}
		if m.Cases++; len(result.Noticed) == 0 {
			m.Blind = append(m.Blind, result)
		} else if listPartly && len(result.Missed) > 0 {
			m.Partly = append(m.Partly, result)
		}
		for i, kind := range slices.Concat(result.Noticed, result.Missed) {
			tally := m.Damage[kind]
			if tally.Tried++; i < len(result.Noticed) {
				tally.Noticed++
			}
			m.Damage[kind] = tally
		}
	}
	return m
}

// Status is fail when a case is blind, and unmeasured when one could not be tried.
func (m *Mutation) Status() record.Status {
	switch {
	case len(m.Blind) > 0:
		return record.Fail
	case len(m.Unmeasured) > 0 || m.Cases == 0:
		return record.Unmeasured
	}
	return record.Pass
}
