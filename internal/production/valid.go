package production

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/table"
)

// BadRow is a fault in one row, after which the rest of the file can still be read.
type BadRow struct{ error }

func (b BadRow) Unwrap() error { return b.error }

// IsBadRow reports whether err concerns only one row.
func IsBadRow(err error) bool {
	_, is := errors.AsType[BadRow](err)
	return is
}

var errNoName = errors.New("an id or a route must be text of at most 500 bytes")

func isName(text string) bool { return len(text) <= 500 && !strings.Contains(text, "\x00") }

var roundedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d(?:[.,]\d+)?E\+0?[1-9]\d$`) })

// isRounded recognises what a spreadsheet writes for a number of twelve digits or more, such as 1.23457E+15.
func isRounded(id string) bool { return strings.Contains(id, "E+") && roundedNumber().MatchString(id) }

// isPlausible refuses the 1900-01-01, 1970-01-01 and 9999-12-31 that exports write for "unknown".
func isPlausible(moment time.Time) bool {
	const year = 366 * 24 * time.Hour
	return moment.Year() >= 1990 && time.Until(moment) < year
}

// Validate vets an item that did not come from a Reader, and gives its time the form that is stored.
func Validate(item *record.Item) error {
	switch {
	case item.ID == "" || !isName(item.ID) || !isName(item.Route):
		return BadRow{errNoName}
	case item.Outcome != "" && outcomeWords[string(item.Outcome)] != item.Outcome:
		return BadRow{fmt.Errorf("item %q: %q is not ok, override, escalation or complaint", item.ID, record.Clip(string(item.Outcome), 40))}
	case !item.Time.IsZero() && !isPlausible(item.Time):
		return BadRow{fmt.Errorf("item %q: %s cannot be when this happened", item.ID, item.Time.Format(time.DateOnly))}
	}
	if _, err := record.Marshal(item); err != nil {
		return BadRow{fmt.Errorf("item %q: %w", item.ID, err)}
	}
	item.Time = item.Time.UTC().Truncate(time.Microsecond)
	return nil
}

// JoinOutcomes adds words for outcomes to some others. A word in both means what the added ones say.
func JoinOutcomes(base, added map[string][]string) map[string][]string {
	joined, taken := map[string][]string{}, map[string]bool{}
	for outcome, words := range added {
		joined[outcome] = slices.Clone(words)
		for _, word := range words {
			taken[table.Fold(word)] = true
		}
	}
	for outcome, words := range base {
		joined[outcome] = append(joined[outcome], slices.DeleteFunc(slices.Clone(words), func(word string) bool { return taken[table.Fold(word)] })...)
	}
	return joined
}
