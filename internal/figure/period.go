package figure

import (
	"slices"
	"strings"
	"time"
)

// period is a year, or a run of years such as 2025/26. The zero value is no period.
type period struct{ from, to int16 }

// matches lets a single year stand for a run that holds it, but keeps 2025/26 apart from 2026/27.
func (p period) matches(other period) bool {
	if p.from != p.to && other.from != other.to {
		return p == other
	}
	return p.from <= other.to && other.from <= p.to
}

func (p period) among(others []period) bool { return slices.ContainsFunc(others, p.matches) }

func (q *Quantity) year() int16 {
	if q.Kind == Year {
		return int16(q.Value.Digits)
	}
	return q.Day.Year
}

// dated is a period and where it stands among a text's quantities.
type dated struct {
	period
	first, last int32 // tokens
}

// periodsOf lists the periods that some quantities name.
func periodsOf(ts tokens, quantities []Quantity) []dated {
	var periods []dated
	for i := range quantities {
		q := &quantities[i]
		year := q.year()
		if year == 0 {
			continue
		}
		link := ts.text(int(q.first) - 1)
		if n := len(periods); n > 0 && periods[n-1].last+2 == q.first && (link == "/" || link == "-") && year > periods[n-1].to {
			periods[n-1].to, periods[n-1].last = year, q.last
			continue
		}
		periods = append(periods, dated{period{year, year}, q.first, q.last})
	}
	return periods
}

func monthStem(month int8) string { return stem(strings.ToLower(time.Month(month).String())) }
