// Package calendar finds dates in text and counts the days, or working days, between them.
package calendar

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/ca"
	"github.com/rickar/cal/v2/de"
	"github.com/rickar/cal/v2/ecb"
	"github.com/rickar/cal/v2/es"
	"github.com/rickar/cal/v2/fr"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/ie"
	"github.com/rickar/cal/v2/it"
	"github.com/rickar/cal/v2/nl"
	"github.com/rickar/cal/v2/nz"
	"github.com/rickar/cal/v2/us"

	"holdfast/internal/table"
)

const month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`

var datePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d\b` +
		`|\d\d?(?:st|nd|rd|th)?(?: of)?[ -]` + month + `,?[ -]\d{4}|` + month + ` \d\d?(?:st|nd|rd|th)?,? \d{4})`)
})

// Dates lists each date in a text, with its year, as it was written. order is table.DayFirst, table.MonthFirst or empty;
// when empty, a date that could be either gives both readings.
func Dates(text, order string) []time.Time {
	orders := []string{order}
	if order == "" {
		orders = []string{table.DayFirst, table.MonthFirst}
	}
	var dates []time.Time
	for _, span := range datePattern().FindAllStringIndex(text, -1) {
		if after := text[span[1]:]; after != "" && '0' <= after[0] && after[0] <= '9' {
			continue
		}
		written := strings.Replace(text[span[0]:span[1]], " of ", " ", 1)
		for _, order := range orders {
			if date, err := table.ParseTime(written, order); err == nil {
				dates = append(dates, date)
			}
		}
	}
	return slices.CompactFunc(dates, time.Time.Equal)
}

const secondsADay = 24 * 60 * 60

// Days counts the days between two dates, whichever comes first.
func Days(a, b time.Time) int { return int(max(a.Unix()-b.Unix(), b.Unix()-a.Unix()) / secondsADay) }

var regions = map[string][]*cal.Holiday{
	"ca": ca.Holidays, "de": de.Holidays, "ecb": ecb.Holidays, "es": es.Holidays, "fr": fr.Holidays, "gb": gb.Holidays,
	"ie": ie.Holidays, "it": it.Holidays, "nl": nl.Holidays, "nz": nz.Holidays, "uk": gb.Holidays, "us": us.Holidays,
}

// Regions lists the built-in sets of public holidays.
func Regions() []string { return slices.Sorted(maps.Keys(regions)) }

// Holidays is the days off beyond Saturday and Sunday. The zero value has none.
type Holidays struct {
	public cal.Calendar
	Dates  []time.Time
}

// AddRegion adds a region's public holidays, and reports whether it is known.
func (h *Holidays) AddRegion(name string) bool {
	holidays, known := regions[strings.ToLower(name)]
	h.public.AddHoliday(holidays...)
	return known
}

// WorkingDays counts the working days after the earlier date, up to and including the later: Friday to Monday is one.
// Different dates are at least one apart, so that Saturday never passes for Friday.
func (h *Holidays) WorkingDays(a, b time.Time) int {
	if b.Before(a) {
		a, b = b, a
	}
	count := 0
	for day := a.AddDate(0, 0, 1); !day.After(b); day = day.AddDate(0, 0, 1) {
		if h.isWorking(day) {
			count++
		}
	}
	return max(count, min(Days(a, b), 1))
}

func (h *Holidays) isWorking(day time.Time) bool {
	if cal.IsWeekend(day) || slices.ContainsFunc(h.Dates, day.Equal) {
		return false
	}
	_, observed, _ := h.public.IsHoliday(day)
	return !observed
}
