package production

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"holdfast/internal/record"
)

// Lot is an item's place in a shuffle that is the same on every machine, and has nothing to do with its outcome.
func Lot(id string) uint64 {
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])
}

// Least keeps the first few of a stream, in bounded memory.
type Least[T any] struct {
	Limit   int
	Compare func(a, b T) int

	kept []T
	full bool // kept starts with Limit sorted values, the last of which any newcomer must beat
}

// Add offers a value.
func (l *Least[T]) Add(value T) {
	if l.Limit == 0 || l.full && l.Compare(value, l.kept[l.Limit-1]) >= 0 {
		return
	}
	if l.kept = append(l.kept, value); len(l.kept) >= 2*l.Limit {
		l.Sorted()
	}
}

// Sorted returns the values kept, the least first.
func (l *Least[T]) Sorted() []T {
	slices.SortFunc(l.kept, l.Compare)
	l.kept = slices.Delete(l.kept, min(l.Limit, len(l.kept)), len(l.kept))
	l.full = len(l.kept) == l.Limit
	return l.kept
}

type ticket struct {
	lot uint64
	id  string
}

// Sample chooses items that have an answer and no grade, at random within each week. The weeks with the fewest grades
// go first, and of those the latest, so a sample that is cut short is still even.
func Sample(items iter.Seq2[*record.Item, error], earlier []record.ItemGrade, size int, since time.Time) ([]string, error) {
	graded, have := map[string]bool{}, map[record.Week]int{}
	for _, grade := range earlier {
		if !grade.Retry {
			graded[grade.Item] = true
			have[grade.Week]++
		}
	}
	weeks := map[record.Week]*Least[ticket]{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if item.Answer() == "" || graded[item.ID] || item.Time.Before(since) {
			continue
		}
		week := record.WeekOf(item.Time)
		if weeks[week] == nil {
			weeks[week] = &Least[ticket]{Limit: size, Compare: func(a, b ticket) int { return cmp.Compare(a.lot, b.lot) }}
		}
		weeks[week].Add(ticket{Lot(item.ID), item.ID})
	}
	type turn struct {
		round int
		week  record.Week
		id    string
	}
	turns := Least[turn]{Limit: size, Compare: func(a, b turn) int { return cmp.Or(a.round-b.round, int(b.week-a.week)) }}
	for week, tickets := range weeks {
		for i, t := range tickets.Sorted() {
			turns.Add(turn{have[week] + i, week, t.id})
		}
	}
	var ids []string
	for _, t := range turns.Sorted() {
		ids = append(ids, t.id)
	}
	return ids, nil
}

// Grading is what one `production grade` found.
type Grading struct {
	Rubric     string             `json:"rubric"`
	Checks     []string           `json:"checks"`
	LeftOut    []LeftOut          `json:"left_out"`
	Sampled    int                `json:"sampled"`
	Graded     int                `json:"graded"`
	Pass       int                `json:"pass"`
	Fail       int                `json:"fail"`
	Unmeasured int                `json:"unmeasured"`
	Errors     map[string]int     `json:"errors"` // items, by type
	Cost       *float64           `json:"cost"`   // of the judges
	Stopped    string             `json:"stopped,omitzero"`
	Items      []record.ItemGrade `json:"items"` // those that did not pass, by id
	Warnings   []string           `json:"warnings"`

	mu       sync.Mutex
	all      []record.ItemGrade
	calls    []record.Call
	warnings map[string]bool
}

// LeftOut is a check that cannot grade a production item.
type LeftOut struct {
	Check string `json:"check"`
	Needs string `json:"needs"`
}

// Add takes in one item's grade. It is safe for concurrent use.
func (g *Grading) Add(item *record.Item, grade *record.Grade) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.warnings == nil {
		g.warnings = map[string]bool{}
	}
	kept := record.ItemGrade{Item: item.ID, Week: record.WeekOf(item.Time), Status: grade.Status, Reason: record.Clip(grade.Reason, 200)}
	for _, verdict := range grade.Checks {
		if verdict.Warning != "" {
			g.warnings[verdict.Name+": "+verdict.Warning] = true
		}
		if verdict.Status == record.Fail {
			kept.Errors = append(kept.Errors, errorTypes(verdict)...)
		}
	}
	slices.Sort(kept.Errors)
	kept.Errors, kept.Retry = slices.Compact(kept.Errors), grade.Status == record.Unmeasured && len(grade.Calls) > 0
	for _, call := range grade.Calls {
		if !call.Replayed {
			g.calls = append(g.calls, record.Call{Kind: call.Kind, By: call.By, Cost: call.Cost, Error: call.Error, Transient: call.Transient})
		}
	}
	g.all = append(g.all, kept)
}

func errorTypes(verdict record.Verdict) (types []string) {
	for _, finding := range verdict.Findings {
		if finding.Defect != "" {
			types = append(types, finding.Defect)
		}
	}
	if types == nil {
		return []string{verdict.Name}
	}
	return types
}

// Finish counts what was added, and returns every grade.
func (g *Grading) Finish(sampled int, stopped string) []record.ItemGrade {
	slices.SortFunc(g.all, func(a, b record.ItemGrade) int { return cmp.Compare(a.Item, b.Item) })
	statuses := map[record.Status]int{}
	g.Errors = map[string]int{}
	for _, grade := range g.all {
		if statuses[grade.Status]++; grade.Status != record.Pass {
			g.Items = append(g.Items, grade)
		}
		for _, name := range grade.Errors {
			g.Errors[name]++
		}
	}
	g.Sampled, g.Graded, g.Stopped, g.Warnings = sampled, len(g.all), stopped, slices.Sorted(maps.Keys(g.warnings))
	g.Pass, g.Fail, g.Unmeasured = statuses[record.Pass], statuses[record.Fail], statuses[record.Unmeasured]
	if g.Cost = new(0.0); len(g.calls) > 0 {
		g.Cost = record.CostOf(g.calls, record.ByJudge)
	}
	return g.all
}

// Status is fail when an item failed, and unmeasured when one was or the budget cut the sample short.
func (g *Grading) Status() record.Status {
	switch {
	case g.Fail > 0:
		return record.Fail
	case g.Unmeasured > 0 || g.Graded < g.Sampled:
		return record.Unmeasured
	}
	return record.Pass
}
