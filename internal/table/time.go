package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"holdfast/internal/record"
)

// The orders of a date such as 03/04/2026.
const (
	DayFirst   = "day-first"
	MonthFirst = "month-first"
)

var errUnclearOrder = errors.New("could have its day or its month first: write it as YYYY-MM-DD")

var (
	clockPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(.+?)(?:T|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?[ \x{202f}]*([ap]\.?m\.?)? *(?:Z|UTC|GMT)? *(?:([+-]\d\d?):?(\d\d)?)?(?: UTC)?$`)
	})
	ordinalPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(\d)(?:st|nd|rd|th)\b`) })
)

// Time reads a column as a time. When the order of day and month is unclear, the column's other dates settle it.
func (r Row) Time(column string) (time.Time, error) {
	text := r.Get(column).Text()
	var order string
	if r.source != nil {
		order = r.source.options.Dates
	}
	parsed, err := ParseTime(text, order)
	if errors.Is(err, errUnclearOrder) && r.source != nil {
		parsed, err = ParseTime(text, r.source.orderOf(column))
	}
	if serial, _, _ := strings.Cut(text, "."); err != nil && len(serial) == 5 && isDigits(serial) {
		err = fmt.Errorf("%s looks like a spreadsheet's number for a date: format the column as dates, and save it again", record.Clip(text, 40))
	}
	if err != nil {
		return parsed, r.cellFault(column, err)
	}
	return parsed, nil
}

// orderOf reads the whole file again, since in a sorted export the first day past the 12th can be far down.
func (s *source) orderOf(column string) string {
	order, studied := s.orders[column]
	if studied {
		return order
	}
	seen := map[string]bool{}
	for row, err := range Rows(s.path, s.options) {
		if err != nil {
			break // the reading that asked will meet it too
		}
		date, _, _ := strings.Cut(strings.TrimSpace(row.Get(column).Text()), " ")
		if parts := dateParts(date); len(parts) == 3 && len(parts[0]) <= 2 {
			seen[evidentOrder(atoi(parts[0]), atoi(parts[1]))] = true
		}
	}
	if seen[DayFirst] != seen[MonthFirst] {
		if order = DayFirst; seen[MonthFirst] {
			order = MonthFirst
		}
	}
	s.orders[column] = order
	return order
}

func evidentOrder(first, second int) string {
	switch {
	case first > 12:
		return DayFirst
	case second > 12:
		return MonthFirst
	}
	return ""
}

// ParseTime reads a date, with or without a time of day, in the usual spellings, or a Unix time. With no zone it is UTC.
// order is DayFirst, MonthFirst, or empty to refuse a date that could be either.
func ParseTime(text, order string) (time.Time, error) {
	text = strings.TrimSpace(text)
	for _, layout := range [...]string{time.RFC3339, time.DateTime, time.DateOnly} {
		if len(text) >= 10 && text[4] == '-' && (len(text) == 10 || len(layout) > 10 && text[10] == layout[10]) {
			if parsed, err := time.Parse(layout, text); err == nil {
				return parsed, nil
			}
		}
	}
	if parsed, ok := parseUnix(text); ok {
		return parsed, nil
	}
	parsed, err := parseSpelled(text, order)
	if errors.Is(err, errUnclearOrder) {
		return parsed, fmt.Errorf("%s %w", text, err)
	} else if err != nil {
		return parsed, fmt.Errorf("expected a date such as 2026-03-31 or 2026-03-31T09:30:00Z, not %q", record.Clip(text, 40))
	}
	return parsed, nil
}

// parseUnix reads seconds, milliseconds, microseconds or nanoseconds between 2001 and 2065.
func parseUnix(text string) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if !isDigits(whole+fraction) || len(whole) < 10 || len(whole) > 19 || len(whole)%3 != 1 || whole[0] < '1' || whole[0] > '2' {
		return time.Time{}, false
	}
	return time.Unix(int64(atoi(whole[:10])), int64(nanoseconds(whole[10:]+fraction))).UTC(), true
}

func nanoseconds(fraction string) int { return atoi((fraction + "000000000")[:9]) }

func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	number, _ := strconv.Atoi(digits)
	return number
}

var errNoDate = errors.New("not a date")

func parseSpelled(text, order string) (time.Time, error) {
	if len(text) > 80 {
		return time.Time{}, errNoDate
	}
	match := clockPattern().FindStringSubmatch(text)
	if match == nil {
		return parseDate(text, order)
	}
	day, err := parseDate(match[1], order)
	hour, minute, second := atoi(match[2]), atoi(match[3]), atoi(match[4])
	if err != nil {
		return day, err
	}
	if half := strings.ToLower(match[6]); half != "" && hour <= 12 {
		if hour %= 12; half[0] == 'p' {
			hour += 12
		}
	}
	if hour > 23 || minute > 59 || second > 60 {
		return day, errNoDate
	}
	zone := time.UTC
	if match[7] != "" {
		offset := atoi(match[7][1:])*3600 + atoi(match[8])*60
		if match[7][0] == '-' {
			offset = -offset
		}
		zone = time.FixedZone("", offset)
	}
	return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, nanoseconds(match[5]), zone), nil
}

func dateParts(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/-., \u00a0", r) })
}

func parseDate(text, order string) (time.Time, error) {
	if len(text) == 8 && isDigits(text) {
		return time.Parse("20060102", text)
	}
	parts := dateParts(text)
	if len(parts) != 3 || !isDigits(parts[0]+parts[1]+parts[2]) {
		return parseNamedMonth(text)
	}
	layout := "2006 1 2"
	if len(parts[0]) != 4 {
		if order == "" {
			order = evidentOrder(atoi(parts[0]), atoi(parts[1]))
		}
		switch {
		case order == MonthFirst:
			layout = "1 2 2006"
		case order == DayFirst || strings.Contains(text, ".") || atoi(parts[0]) == atoi(parts[1]):
			layout = "2 1 2006"
		default:
			return time.Time{}, errUnclearOrder
		}
		if len(parts[2]) == 2 {
			layout = strings.Replace(layout, "2006", "06", 1)
		}
	}
	return time.Parse(layout, strings.Join(parts, " "))
}

func parseNamedMonth(text string) (time.Time, error) {
	const weekdays = " monday tuesday wednesday thursday friday saturday sunday"
	var words []string
	for _, word := range dateParts(ordinalPattern().ReplaceAllString(text, "$1")) {
		lower := strings.ToLower(word)
		switch {
		case lower == "of" || len(word) >= 3 && strings.Contains(weekdays, " "+lower):
		case lower == "sept":
			words = append(words, "Sep")
		default:
			words = append(words, word)
		}
	}
	for _, layout := range [...]string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2 Jan 06", "Jan 2 06"} {
		if parsed, err := time.Parse(layout, strings.Join(words, " ")); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, errNoDate
}
