package table

import (
	"strings"
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-03-14T00:00:00Z": {
			"2026-03-14", "2026/3/14", "14/03/2026", "3/14/26", "14.03.2026", "14-Mar-26", "14 March 2026", "March 14th, 2026",
			"Sat, 14 Mar 2026", "20260314", " 2026-03-14 ", "14 MAR 2026", "3/14/2026 12:00 AM",
		},
		"2026-03-14T15:04:00Z": {
			"2026-03-14T15:04:00Z", "2026-03-14 15:04", "2026-03-14T16:04:00+01:00", "2026-03-14 10:04:00-05", "2026-03-14 15:04:00 UTC",
			"3/14/2026 3:04:00 PM", "Sat, 14 Mar 2026 15:04:00 GMT", "2026-03-14 20:34:00 +0530", "1773500640", "1773500640000", "2026-03-14T15:04:00.000",
		},
		"2026-04-03T00:00:00Z": {"03.04.2026"},
		"2026-04-04T00:00:00Z": {"4/4/2026"},
	} {
		for _, text := range spellings {
			if got, err := ParseTime(text, ""); err != nil || got.UTC().Format(time.RFC3339) != want {
				t.Errorf("%q: got %v, %v", text, got, err)
			}
		}
	}
	for _, text := range []string{"", "03/04/2026", "2026-02-30", "3.5", "42", "46095", "2026-03-14 25:00", "2026-03-14 10:00 EST", "soon"} {
		if got, err := ParseTime(text, ""); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestALaterRowSettlesTheOrderOfDates(t *testing.T) {
	unclear := "id,time\n" + strings.Repeat("a,03/04/2026 09:00\n", 2*lookAheadRows)
	for last, want := range map[string]string{"a,13/04/2026 09:00": "April", "a,04/13/2026": "March", "": "a.csv:2: time: 03/04/2026 09:00 could have its day or its month first"} {
		for row, err := range Rows(write(t, "a.csv", unclear+last), usual) {
			if err != nil {
				t.Fatal(err)
			}
			parsed, err := row.Time("time")
			if err == nil && parsed.Month().String() != want || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("with %q: got %v, %v", last, parsed, err)
			}
			break
		}
	}
}

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]float64{
		"1234.5": 1234.5, "£1,234.50": 1234.5, "1.234,50 €": 1234.5, "1 234,5": 1234.5, "USD 1,234": 1234, "(12)": -12, "-$5": -5,
		"1e3": 1000, "0,125": 0.125, "1.234": 1.234, "1'234.5": 1234.5,
	} {
		if got, err := ParseNumber(text, ""); err != nil || got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "NaN", "Inf", "n/a", "1,2,3", "0x10", "1.234 €", "12k"} {
		if got, err := ParseNumber(text, ""); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
