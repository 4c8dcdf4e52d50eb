package production

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// History is all that the weekly report is made from.
type History struct {
	Counts   map[record.ItemKind]int
	Grades   []record.ItemGrade // under one rubric
	Releases []Release          // oldest first
	Gates    []Gate
	// RouteClass says whether a route is Clarify, Fallback or anything else.
	RouteClass func(route string) string
}

// The classes of route that are trended.
const (
	Clarify  = "clarify"
	Fallback = "fallback"
)

// Release is an accepted run.
type Release struct {
	Run  string    `json:"run"`
	Time time.Time `json:"time"`
}

// Gate is one verdict of the gate.
type Gate struct {
	Time time.Time
	Ship bool
}

// Trend is production, week by week. A week with no items is left out.
type Trend struct {
	Weeks      []Week    `json:"weeks"`
	ErrorTypes []string  `json:"error_types"` // the commonest first
	Releases   []Release `json:"releases"`
	Alarms     []Alarm   `json:"alarms"`
	Warnings   []string  `json:"warnings"`
}

// Week is one week, from Monday in UTC.
type Week struct {
	Week        string `json:"week"` // ISO 8601, such as 2026-W14
	Start       string `json:"start"`
	Items       int    `json:"items"`
	Overrides   int    `json:"overrides"`
	Escalations int    `json:"escalations"`
	Complaints  int    `json:"complaints"`
	Routed      int    `json:"routed"`     // items with a route
	Graded      int    `json:"graded"`     // by `production grade`, the unmeasured included
	Unmeasured  int    `json:"unmeasured"` // of those
	// Rates has override, escalation and complaint; clarify and fallback if there are routes; failed if it was graded.
	Rates    map[string]Rate `json:"rates"`
	Errors   map[string]Rate `json:"errors"`   // by type, among the graded
	Releases []string        `json:"releases"` // accepted since the week before

	number record.Week
}

// Rate is a count, its share and the share's 95% interval.
type Rate struct {
	Count    int            `json:"count"`
	Of       int            `json:"of"`
	Rate     float64        `json:"rate"`
	Interval stats.Interval `json:"interval"`
}

func rateOf(c count) Rate { return Rate{c.events, c.items, c.share(), stats.Wilson(c.events, c.items)} }

// Failed is the name of the rate of graded items that failed any check.
const Failed = "failed"

// Outcomes lists the names of the rates that every week has.
var Outcomes = []string{string(record.Override), string(record.Escalation), string(record.Complaint)}

// Alarm is a rate that has risen beyond chance and stayed up.
type Alarm struct {
	Rate     string   `json:"rate"`  // a key of Rates, or of Errors
	Since    string   `json:"since"` // the first week of the rise
	Before   Rate     `json:"before"`
	Now      Rate     `json:"now"`
	P        float64  `json:"p"`
	Releases []string `json:"releases"` // accepted from the week before the rise
	Gates    int      `json:"gates"`    // run on this store since it began
	// GateGreen says that every one of those gates said to ship.
	GateGreen bool `json:"gate_green"`
}

// Summarize counts each week, and tests the latest ones against those before.
func Summarize(h History) *Trend {
	t := &Trend{Weeks: countWeeks(h), Releases: h.Releases}
	t.addGrades(h.Grades)
	for _, release := range h.Releases {
		week := record.WeekOf(release.Time)
		if at := slices.IndexFunc(t.Weeks, func(w Week) bool { return w.number >= week }); at > 0 || at == 0 && t.Weeks[0].number == week {
			t.Weeks[at].Releases = append(t.Weeks[at].Releases, release.Run)
		}
	}
	t.watch(h, Outcomes, alarmLevel*outcomesShare, func(w Week) map[string]Rate { return w.Rates })
	t.watch(h, []string{Clarify, Fallback, Failed}, alarmLevel*(1-outcomesShare)/2, func(w Week) map[string]Rate { return w.Rates })
	t.watch(h, t.ErrorTypes, alarmLevel*(1-outcomesShare)/2, func(w Week) map[string]Rate { return w.Errors })
	t.warn(h)
	return t
}

func countWeeks(h History) []Week {
	events := map[record.Week]map[string]int{}
	const items, routed = "items", "routed"
	for kind, n := range h.Counts {
		if events[kind.Week] == nil {
			events[kind.Week] = map[string]int{}
		}
		tally := events[kind.Week]
		tally[items] += n
		tally[string(kind.Outcome)] += n
		if kind.Route != "" {
			tally[routed] += n
			if class := h.RouteClass(kind.Route); class == Clarify || class == Fallback {
				tally[class] += n
			}
		}
	}
	var weeks []Week
	for _, number := range slices.Sorted(maps.Keys(events)) {
		tally := events[number]
		year, week := number.Start().ISOWeek()
		w := Week{
			Week: fmt.Sprintf("%d-W%02d", year, week), Start: number.Start().Format(time.DateOnly), number: number,
			Items: tally[items], Routed: tally[routed], Rates: map[string]Rate{}, Errors: map[string]Rate{},
			Overrides: tally[Outcomes[0]], Escalations: tally[Outcomes[1]], Complaints: tally[Outcomes[2]],
		}
		for _, name := range Outcomes {
			w.Rates[name] = rateOf(count{tally[name], w.Items})
		}
		if w.Routed > 0 {
			w.Rates[Clarify], w.Rates[Fallback] = rateOf(count{tally[Clarify], w.Routed}), rateOf(count{tally[Fallback], w.Routed})
		}
		weeks = append(weeks, w)
	}
	return weeks
}

func (t *Trend) addGrades(grades []record.ItemGrade) {
	byWeek, totals := map[record.Week][]record.ItemGrade{}, map[string]int{}
	for _, grade := range grades {
		byWeek[grade.Week] = append(byWeek[grade.Week], grade)
		for _, name := range grade.Errors {
			totals[name]++
		}
	}
	t.ErrorTypes = slices.Sorted(maps.Keys(totals))
	slices.SortStableFunc(t.ErrorTypes, func(a, b string) int { return totals[b] - totals[a] })
	for i := range t.Weeks {
		w := &t.Weeks[i]
		if w.Graded = len(byWeek[w.number]); w.Graded == 0 {
			continue
		}
		statuses, errors := map[record.Status]int{}, map[string]int{}
		for _, grade := range byWeek[w.number] {
			statuses[grade.Status]++
			for _, name := range grade.Errors {
				errors[name]++
			}
		}
		w.Unmeasured, w.Rates[Failed] = statuses[record.Unmeasured], rateOf(count{statuses[record.Fail], w.Graded})
		for _, name := range t.ErrorTypes {
			w.Errors[name] = rateOf(count{errors[name], w.Graded})
		}
	}
}

// watch shares a false-alarm level between those of the named rates that have ever been above zero.
func (t *Trend) watch(h History, names []string, level float64, rates func(Week) map[string]Rate) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(t.Weeks, func(w Week) bool { return rates(w)[name].Count > 0 })
	})
	for _, name := range names {
		var counts []count
		var weeks []Week
		for _, w := range t.Weeks {
			if rate, measured := rates(w)[name]; measured {
				counts, weeks = append(counts, count{rate.Count, rate.Of}), append(weeks, w)
			}
		}
		if r := findRise(counts, level/float64(len(names))); r != nil {
			alarm := Alarm{Rate: name, Since: weeks[r.from].Week, Before: rateOf(r.before), Now: rateOf(r.since), P: r.p}
			alarm.addContext(h, weeks[r.from].number)
			t.Alarms = append(t.Alarms, alarm)
		}
	}
}

func (a *Alarm) addContext(h History, since record.Week) {
	for _, release := range h.Releases {
		if record.WeekOf(release.Time) >= since-1 {
			a.Releases = append(a.Releases, release.Run)
		}
	}
	shipped := 0
	for _, gate := range h.Gates {
		if record.WeekOf(gate.Time) >= since {
			if a.Gates++; gate.Ship {
				shipped++
			}
		}
	}
	a.GateGreen = a.Gates > 0 && shipped == a.Gates
}

func (t *Trend) warn(h History) {
	decided := 0
	for kind, n := range h.Counts {
		if kind.Outcome != "" {
			decided += n
		}
	}
	if decided == 0 && len(t.Weeks) > 0 {
		t.Warnings = append(t.Warnings, "no item has an outcome, so these rates measure nothing: add the export again with --map outcome=COLUMN")
	}
	for _, alarm := range t.Alarms {
		t.Warnings = append(t.Warnings, alarm.Headline())
		if blind := alarm.BlindSpot(); blind != "" && !slices.Contains(t.Warnings, blind) {
			t.Warnings = append(t.Warnings, blind)
		}
	}
}

// Headline says what rose.
func (a Alarm) Headline() string {
	return fmt.Sprintf("the %s rate has risen beyond chance since %s: %s, up from %s", a.Rate, a.Since, a.Now, a.Before)
}

// BlindSpot says that releases went on passing during the rise. It is empty when none is known to have.
func (a Alarm) BlindSpot() string {
	const advice = "the suite does not cover what is going wrong"
	switch {
	case a.GateGreen:
		return fmt.Sprintf("THE GATE STAYED GREEN meanwhile (%s): %s", record.Count(a.Gates, "run"), advice)
	case a.Gates == 0 && len(a.Releases) > 0:
		return fmt.Sprintf("RELEASES WERE ACCEPTED meanwhile (%d): if the gate stayed green, %s", len(a.Releases), advice)
	}
	return ""
}

// String gives the count, with its share and interval when there are at least 100 items.
func (r Rate) String() string {
	if r.Of < 100 {
		return fmt.Sprintf("%d of %d", r.Count, r.Of)
	}
	return fmt.Sprintf("%d of %d, %s", r.Count, r.Of, r.Percent())
}

// Percent gives the share and its interval.
func (r Rate) Percent() string {
	return fmt.Sprintf("%.1f%% (%.1f–%.1f)", 100*r.Rate, 100*r.Interval[0], 100*r.Interval[1])
}

// End is the first moment after the week.
func (w Week) End() time.Time { return (w.number + 1).Start() }

// Status is fail when a rate has risen, and unmeasured when there are no items.
func (t *Trend) Status() record.Status {
	switch {
	case len(t.Alarms) > 0:
		return record.Fail
	case len(t.Weeks) == 0:
		return record.Unmeasured
	}
	return record.Pass
}
