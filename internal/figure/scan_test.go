package figure

import (
	"fmt"
	"strings"
	"testing"
)

func describe(q Quantity) string {
	hedge := [...]string{"", "~", ">", "<"}[q.Hedge]
	switch q.Kind {
	case Date:
		return fmt.Sprintf("%d-%d-%d", q.Day.Year, q.Day.Month, q.Day.Day)
	case Time:
		return fmt.Sprintf("%d:%02d", q.Value.Digits/60, q.Value.Digits%60)
	case Percent, Points, Year:
		return hedge + q.Value.String() + " " + q.Kind.String()
	default:
		return strings.TrimSpace(hedge + q.Value.String() + " " + q.Unit)
	}
}

func TestScan(t *testing.T) {
	for text, want := range map[string]string{
		"It costs £4.2m, or USD 5,300,000.50.":               "4200000 £; 5300000.50 US$",
		"S$3.65 billion and 12 million euros":                "3650000000 S$; 12000000 €",
		"1.234,56 € vs 4,2 Mio. or 1 200 000 or 1,23,456":    "1234.56 €; 4200000; 1200000; 123456",
		"up 3.5%, 2 percentage points or 25 bps":             "3.5 percent; 2 points; 0.25 points",
		"about 40 homes, more than 3,000 km, up to 5 MW":     "~40; >3000 km; <5 mw",
		"£4–5m, 10 to 15%, between 2 and 3 million":          "4000000 £; 5000000 £; 10 percent; 15 percent; 2000000; 3000000",
		"from $900 to $1.2 million":                          "900 $; 1200000 $",
		"it was -5, not 5; -£3 and £-4":                      "-5; 5; -3 £; -4 £",
		"two hundred and forty-one people, a dozen eggs":     "241; 12",
		"one million two hundred thousand; half a million":   "1200000; 500000",
		"seven and a half years; two-thirds of them; 1½ kg":  "7.5 year; ~67 percent; 1.5 kg",
		"on 5th March 2024, March 6, 2024, and in June 2017": "2024-3-5; 2024-3-6; 2017-6-0",
		"2024-03-31, 31/03/2024, 3/31/24, 31.03.2024":        "2024-3-31; 2024-3-31; 2024-3-31; 2024-3-31",
		"in 2017/18 and 3–5 May":                             "2017 year; 2018 year; 0-5-3; 0-5-5",
		"9am to 5:30 p.m., 14:00, 12 am, noon, 2.30pm":       "9:00; 17:30; 14:00; 0:00; 12:00; 14:30",
		"a 24-month term at 45p":                             "24 month; 0.45 £",
		"1. First\n2) Second\n## 3 Third\n4.1 Scope":         "",
		"See section 4.2, Tables 2 and 3, p. 7 [1, 2].":      "",
		"COVID-19, B12, v1.2.3, https://example.com/a/12":    "",
		"Here it is in 70 words: one of the two":             "",
		"Table 4 shows 12 sites":                             "12",
	} {
		var got []string
		for _, q := range Scan(text) {
			if text[q.Start:q.End] != q.Text {
				t.Errorf("%q: the span of %q is wrong", text, q.Text)
			}
			got = append(got, describe(q))
		}
		if joined := strings.Join(got, "; "); joined != want {
			t.Errorf("%q\n got %s\nwant %s", text, joined, want)
		}
	}
}
