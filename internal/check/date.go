package check

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"holdfast/internal/calendar"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

func init() {
	register(Kind{
		Name:         "date",
		Summary:      "The date in the output is this one, or within some days or working days of it.",
		Example:      "date: {value: 2026-12-24, within: 2 working days, holidays: gb}",
		Shapes:       []any{"", dateOptions{}},
		GradedBy:     ByTolerance,
		UsesExpected: true,
		New:          newDate,
	})
}

type dateOptions struct {
	Value    spec.Node `json:"value" doc:"The date. The default is the case's expected."`
	Within   spec.Node `json:"within" doc:"How far off it may be, such as 3 days or 2 working days."`
	Holidays spec.Node `json:"holidays" doc:"Days off besides weekends: regions such as gb or us, dates, and files with a date on each line."`
	Order    string    `json:"order" doc:"day-first or month-first, for dates such as 03/04/2026."`
	Pick     pick      `json:"pick" doc:"first, last or any: which date counts when the output has several."`
}

type dateRule struct {
	dateOptions
	days     int
	unit     string
	distance func(a, b time.Time) int
}

// farOff is a gap in days beyond which working days are not worth counting one by one.
const farOff = 3660

func newDate(value spec.Node, env *Env) (Checker, error) {
	rule := &dateRule{unit: "day", distance: calendar.Days}
	value = respell(value, "days", "within days", "within_days", "within days",
		"working_days", "within working days", "within_working_days", "within working days", "calendar", "holidays")
	if err := decodeEither(value, &rule.dateOptions, &rule.Value); err != nil {
		return nil, err
	}
	if rule.Order != "" && rule.Order != table.DayFirst && rule.Order != table.MonthFirst {
		return nil, value.Get("order").Errorf("order is day-first or month-first, not %q", rule.Order)
	}
	if err := rule.readTolerance(env); err != nil {
		return nil, err
	}
	return against("date", rule.Value, rule.prepare)
}

func (r *dateRule) readTolerance(env *Env) (err error) {
	written := strings.ToLower(cmp.Or(r.Within.Value.Text(), "0"))
	unit := strings.TrimLeft(written, "0123456789")
	r.days, err = strconv.Atoi(strings.TrimSuffix(written, unit))
	unit = strings.TrimSuffix(strings.TrimSpace(unit), "s")
	working := unit == "working day" || unit == "business day"
	switch {
	case err != nil || r.days > farOff/2 || !working && unit != "" && unit != "d" && unit != "day":
		return r.Within.Errorf("within needs up to %d days, written as `3 days` or `2 working days`, not %q", farOff/2, written)
	case !working && r.Holidays.Present():
		return r.Holidays.Errorf("holidays count only with working days: write `within: %d working days`", r.days)
	case !working:
		return nil
	}
	holidays, err := Shared(env, "holidays "+r.Order+string(r.Holidays.Value), func() (*calendar.Holidays, error) { return r.readHolidays(env) })
	r.unit, r.distance = "working day", holidays.WorkingDays
	return err
}

func (r *dateRule) readHolidays(env *Env) (*calendar.Holidays, error) {
	holidays := &calendar.Holidays{}
	for _, item := range r.Holidays.Items() {
		name := item.Value.Text()
		if date, err := table.ParseTime(name, r.Order); err == nil {
			holidays.Dates = append(holidays.Dates, date)
			continue
		}
		if holidays.AddRegion(name) {
			continue
		}
		content, err := env.Files.Read(name)
		if err != nil {
			return nil, item.Errorf("%q is not a date, a file or one of the regions %s", name, strings.Join(calendar.Regions(), ", "))
		}
		dates, err := holidaysIn(content, r.Order)
		if err != nil {
			return nil, item.Errorf("%s %v", name, err)
		}
		holidays.Dates = append(holidays.Dates, dates...)
	}
	return holidays, nil
}

func holidaysIn(content []byte, order string) (dates []time.Time, err error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if err != nil {
		return nil, err
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		found := calendar.Dates(line, order)
		if len(found) > 1 || len(found) == 0 && strings.ContainsAny(line, "0123456789") {
			return nil, fmt.Errorf("needs one date on each line, written as YYYY-MM-DD, not %q", record.Clip(line, 60))
		}
		dates = append(dates, found...)
	}
	if len(dates) == 0 {
		return nil, errors.New("has no dates: write one on each line, as YYYY-MM-DD")
	}
	return dates, nil
}

func (r *dateRule) prepare(reference record.Value) (comparison, error) {
	wanted := calendar.Dates(reference.Text(), r.Order)
	if len(wanted) != 1 {
		return nil, fmt.Errorf("needs one date written as YYYY-MM-DD, not %s", shown(reference))
	}
	expected := wanted[0].Format(time.DateOnly)
	if r.days > 0 {
		expected += " within " + record.Count(r.days, r.unit)
	}
	return func(s *Subject) record.Verdict {
		var readings []reading
		text := readable(s.Value)
		for _, date := range calendar.Dates(text, r.Order) {
			readings = append(readings, r.read(wanted[0], date))
		}
		if r.Order == "" && r.Pick != "" && !r.readsAlikeInEitherOrder(text) {
			return undecided("a date could have its day or its month first: add `order: day-first` or `order: month-first`")
		}
		return r.Pick.decide(readings, expected, s.Value, "date", "`at`, `pick` or `order`")
	}, nil
}

func (r *dateRule) readsAlikeInEitherOrder(text string) bool {
	return len(calendar.Dates(text, "")) == max(len(calendar.Dates(text, table.DayFirst)), len(calendar.Dates(text, table.MonthFirst)))
}

func (r *dateRule) read(want, got time.Time) reading {
	text, off, unit := got.Format(time.DateOnly), calendar.Days(want, got), "day"
	if off <= farOff {
		off, unit = r.distance(want, got), r.unit
	}
	if off > 0 {
		text += " (" + record.Count(off, unit) + " off)"
	}
	return reading{text, off <= r.days}
}
