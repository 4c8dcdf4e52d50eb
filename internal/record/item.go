package record

import (
	"cmp"
	"reflect"
	"slices"
	"time"
)

// Outcome is what became of a production item. It is empty when nobody said.
type Outcome string

// The outcomes.
const (
	OK         Outcome = "ok"
	Override   Outcome = "override"
	Escalation Outcome = "escalation"
	Complaint  Outcome = "complaint"
)

// Failed reports whether a person had to step in.
func (o Outcome) Failed() bool { return o != "" && o != OK }

// Item is one thing that the system did in production.
type Item struct {
	ID      string    `json:"-"`
	Time    time.Time `json:"-"` // the earliest that it was reported with; zero in a report that only adds an outcome
	Outcome Outcome   `json:"-"`

	Input      Value      `json:"input,omitzero"`
	Output     Value      `json:"output,omitzero"`
	Evidence   []Evidence `json:"evidence,omitzero"`
	Route      string     `json:"route,omitzero"`
	Candidates []string   `json:"candidates,omitzero"`
	Value      *float64   `json:"value,omitzero"`
	Corrected  Value      `json:"corrected,omitzero"`
	Other      Value      `json:"other,omitzero"` // the remaining columns of a row that had no input

	Decided time.Time `json:"decided,omitzero"` // when Outcome was reported, if after Time
	// Heard has a hash of each thing that a report has said, once there has been more than one. With it, adding an old
	// export again cannot undo a newer one.
	Heard []string `json:"heard,omitempty"`

	Trace   string `json:"-"` // in a report made from spans: the trace's id
	Partial bool   `json:"-"` // that report lacks the root span, and so only fills gaps
}

// Answer is what the system gave back: its output, or else its route.
func (i *Item) Answer() Value {
	if i.Output == "" && i.Route != "" {
		return String(i.Route)
	}
	return i.Output
}

// Given is what the system was given.
func (i *Item) Given() Value { return cmp.Or(i.Input, i.Other) }

// AsSample returns the item as checks see it.
func (i *Item) AsSample() (*Case, *Sample) {
	return &Case{ID: i.ID, Input: i.Given()}, &Sample{
		Case: i.ID, State: Done, Output: i.Answer(), Evidence: i.Evidence, Candidates: i.Candidates, Now: i.Time.Format(time.RFC3339),
	}
}

// Size is about how many bytes of text the item holds.
func (i *Item) Size() int {
	size := len(i.ID) + len(i.Input) + len(i.Output) + len(i.Corrected) + len(i.Other) + 16*len(i.Candidates)
	for _, item := range i.Evidence {
		size += len(item.ID) + len(item.Text)
	}
	return size
}

// Merged returns an item, which may be nil, as it stands after more reports of it, and how many of them changed it.
// The result is nil if nothing gives it a time.
func Merged(item *Item, reports []*Item) (merged *Item, changes int) {
	first := -1
	if item == nil {
		if first = slices.IndexFunc(reports, func(report *Item) bool { return !report.Time.IsZero() }); first < 0 {
			return nil, 0
		}
		item = reports[first]
	}
	for at, report := range reports {
		if at == first {
			continue
		}
		next := item.updated(report)
		if !next.Equal(item) {
			changes++
		}
		item = next
	}
	return item, changes
}

// Equal reports whether two states of an item say the same of it.
func (i *Item) Equal(other *Item) bool {
	return i == other || i.Time.Equal(other.Time) && i.Outcome == other.Outcome && i.Route == other.Route &&
		[...]Value{i.Input, i.Output, i.Corrected, i.Other} == [...]Value{other.Input, other.Output, other.Corrected, other.Other} &&
		reflect.DeepEqual([]any{i.Value, i.Evidence, i.Candidates}, []any{other.Value, other.Evidence, other.Candidates})
}

// claims hashes what a report says that the system did, and what it says became of that.
func (i *Item) claims() (content, decision string) {
	hash := func(parts ...any) string { return Hash([]byte(ValueOf(parts)))[:12] }
	return hash(i.Input.Canonical(), i.Output, i.Route, i.Value, i.Evidence, i.Candidates), hash(i.Time.UnixMicro(), i.Outcome, i.Corrected)
}

func (i *Item) updated(report *Item) *Item {
	if i.Heard == nil && i.Equal(report) {
		return i
	}
	next := *i
	if next.Heard = slices.Clone(i.Heard); i.Heard == nil {
		content, decision := i.claims()
		next.Heard = []string{content, decision}
	}
	content, decision := report.claims()
	if next.Other = cmp.Or(i.Other, report.Other); next.hears(content) {
		next.takeContent(report)
	}
	decided := cmp.Or(i.Decided, i.Time)
	if (report.Outcome != "" || report.Corrected != "") && next.hears(decision) {
		reported := cmp.Or(report.Time, decided)
		if reported.Before(decided) && i.Outcome != "" {
			next.Corrected = cmp.Or(i.Corrected, report.Corrected)
		} else {
			next.Outcome, next.Corrected, decided = cmp.Or(report.Outcome, i.Outcome), cmp.Or(report.Corrected, i.Corrected), reported
		}
	}
	if !report.Time.IsZero() && report.Time.Before(i.Time) {
		next.Time = report.Time
	}
	if next.Decided = decided; decided.Equal(next.Time) {
		next.Decided = time.Time{}
	}
	return &next
}

// hears notes a claim, and reports whether it is new.
func (i *Item) hears(claim string) bool {
	const mostHeard = 200
	isNew := !slices.Contains(i.Heard, claim)
	if isNew {
		i.Heard = append(i.Heard[max(0, len(i.Heard)-mostHeard):], claim)
	}
	return isNew
}

func (i *Item) takeContent(report *Item) {
	kept := *i
	first, second := report, &kept
	if report.Partial {
		first, second = second, first
	}
	i.Input, i.Output = cmp.Or(first.Input, second.Input), cmp.Or(first.Output, second.Output)
	i.Route, i.Value = cmp.Or(first.Route, second.Route), cmp.Or(first.Value, second.Value)
	if i.Evidence = first.Evidence; i.Evidence == nil {
		i.Evidence = second.Evidence
	}
	if i.Candidates = first.Candidates; i.Candidates == nil {
		i.Candidates = second.Candidates
	}
}

// GradesLike reports whether a grade of this item also holds for the other.
func (i *Item) GradesLike(other *Item) bool {
	seen := func(i *Item) Value {
		return ValueOf([]any{WeekOf(i.Time), i.Given(), i.Answer(), i.Evidence, i.Candidates})
	}
	return seen(i) == seen(other)
}

// Week counts weeks, which start on Monday in UTC, from the start of 1970.
type Week int

const (
	weekSeconds = 7 * 24 * 60 * 60
	firstMonday = -3 * 24 * 60 * 60 // 1970 began on a Thursday
)

// WeekOf returns the week of a time after 1970.
func WeekOf(t time.Time) Week { return Week((t.Unix() - firstMonday) / weekSeconds) }

// Start is the week's first moment.
func (w Week) Start() time.Time { return time.Unix(int64(w)*weekSeconds+firstMonday, 0).UTC() }

// ItemKind is what production items are counted by.
type ItemKind struct {
	Week    Week
	Outcome Outcome
	Route   string
}

// Kind says which count the item belongs to.
func (i *Item) Kind() ItemKind { return ItemKind{WeekOf(i.Time), i.Outcome, i.Route} }

// ItemGrade is what the suite's reference-free checks said of one production item.
type ItemGrade struct {
	Item   string   `json:"item"`
	Week   Week     `json:"week"`
	Status Status   `json:"status"`
	Reason string   `json:"reason,omitzero"`
	Errors []string `json:"errors,omitempty"` // the types: each failed check's defects, or else its name
	Retry  bool     `json:"retry,omitzero"`   // a judge gave no verdict, so the item may be sampled again
}
