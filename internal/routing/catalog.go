// Package routing measures a router that shortlists operations and then picks one, and says which stage to fix.
// It does no I/O.
package routing

import (
	"cmp"
	"slices"
	"strings"
)

// Role is what a class is for. Every role but Operation is always available, whatever the shortlist holds.
type Role string

// The roles.
const (
	Operation     Role = "operation"
	Clarify       Role = "clarify"
	Fallback      Role = "fallback"
	Informational Role = "informational"
)

// Label describes one class.
type Label struct {
	Name         string `json:"label"`
	Role         Role   `json:"role"`
	Domain       string `json:"domain,omitzero"`
	Description  string `json:"description,omitzero"`
	FallbackType string `json:"fallback_type,omitzero"`
}

// Catalog is the classes that a suite declares, by name. One that has only been given a Role has no Name.
type Catalog map[string]Label

// Describe returns what is known of a class. One that is not declared is an operation, unless it is written as a
// fallback and its type, such as "fallback:insult".
func (c Catalog) Describe(name string) Label {
	label := c[name]
	if parent, kind, typed := strings.Cut(name, ":"); typed && c[parent].Role == Fallback {
		label.Role, label.FallbackType = Fallback, cmp.Or(label.FallbackType, TypeName(kind))
	}
	label.Name, label.Role = name, cmp.Or(label.Role, Operation)
	return label
}

// FallbackTypes lists the declared types of fallback.
func (c Catalog) FallbackTypes() (types []string) {
	for _, label := range c {
		if label.FallbackType != "" {
			types = append(types, label.FallbackType)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// TypeName makes "Out of scope" and "out-of-scope" the one fallback type, out_of_scope.
func TypeName(written string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(written, "-", " "))), "_")
}

// Decision is what a router did with one message.
type Decision struct {
	Expected string `json:"expected"`
	Route    string `json:"route"`              // empty when the system gave no answer at all
	Offered  *int   `json:"shortlist,omitzero"` // the shortlist's size; nil when none was reported
	Rank     int    `json:"rank,omitzero"`      // the expected class's place in it, from 1
	Fault    Fault  `json:"fault,omitzero"`
}

// Fault is the way in which a decision was wrong.
type Fault string

// The faults. All but FilterMiss and Unanswered are the classifier's, when a shortlist was reported.
const (
	FilterMiss      Fault = "filter_miss"
	WrongOperation  Fault = "wrong_operation"
	MissedFallback  Fault = "missed_fallback"
	NeedlessRefusal Fault = "needless_fallback"
	NeedlessAsking  Fault = "needless_clarify"
	MissedClarify   Fault = "missed_clarify"
	WrongFallback   Fault = "wrong_fallback_type"
	Unanswered      Fault = "no_route"
)

// Decide holds a route against the classes that would be right, of which the first is the best.
func (c Catalog) Decide(acceptable []string, route string, shortlist []string) Decision {
	d := Decision{Expected: acceptable[0], Route: route}
	for _, name := range acceptable {
		// A case that expects any fallback is content with a fallback of one type.
		if name == route || c[name].Role == Fallback && strings.HasPrefix(route, name+":") {
			d.Expected, d.Route = name, name
			break
		}
	}
	if shortlist != nil {
		d.Offered = new(len(shortlist))
	}
	for i, name := range shortlist {
		if name == d.Expected || d.Route != d.Expected && slices.Contains(acceptable, name) {
			d.Expected, d.Rank = name, i+1
			break
		}
	}
	d.Fault = c.faultOf(d)
	return d
}

func (c Catalog) faultOf(d Decision) Fault {
	expected, got := c.Describe(d.Expected).Role, c.Describe(d.Route).Role
	switch {
	case d.Route == d.Expected:
		return ""
	case expected == Operation && d.Offered != nil && d.Rank == 0:
		return FilterMiss
	case expected == Fallback && got == Fallback:
		return WrongFallback
	case expected == Clarify:
		return MissedClarify
	case got == Clarify:
		return NeedlessAsking
	case expected == Fallback:
		return MissedFallback
	case got == Fallback:
		return NeedlessRefusal
	}
	return WrongOperation
}
