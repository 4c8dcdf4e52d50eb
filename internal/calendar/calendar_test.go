package calendar

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"holdfast/internal/table"
	"holdfast/internal/testkit"
)

func someDay(t *rapid.T, label string) time.Time {
	return time.Date(2024, 1, rapid.IntRange(1, 1500).Draw(t, label), 0, 0, 0, 0, time.UTC)
}

func TestEverySpellingGivesItsDate(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		day := someDay(t, "day")
		for _, layout := range []string{time.DateOnly, time.RFC3339, "2006/1/2", "2 January 2006", "02-Jan-2006", "Jan. 2, 2006", "Monday, January 2 2006", "02/01/2006", "2.1.2006"} {
			text := "Due (" + day.Format(layout) + ")."
			if got := Dates(text, table.DayFirst); len(got) != 1 || !got[0].Equal(day) {
				t.Fatalf("%q gave %v", text, got)
			}
		}
	})
}

func TestWholeWeeksHaveFiveWorkingDays(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		day, weeks := someDay(t, "day"), rapid.IntRange(0, 20).Draw(t, "weeks")
		if got := (&Holidays{}).WorkingDays(day.AddDate(0, 0, 7*weeks), day); got != 5*weeks {
			t.Fatalf("got %d", got)
		}
	})
}

func TestAHolidayOnASaturdayIsObservedOnFriday(t *testing.T) {
	var holidays Holidays
	holidays.AddRegion("US")
	days := Dates("2 July 2026 to 6 July 2026", "")
	if got := holidays.WorkingDays(days[0], days[1]); got != 1 {
		t.Errorf("got %d", got)
	}
}

func FuzzDates(f *testing.F) {
	f.Add("03/04/2026, 1st of May 2026, 2026-02-30")
	f.Fuzz(func(t *testing.T, text string) {
		for _, date := range Dates(text, "") {
			if !strings.Contains(text, date.Format("06")) || !date.Equal(date.Truncate(24*time.Hour)) {
				t.Errorf("%v is not in %q", date, text)
			}
		}
	})
}
