package figure

import (
	"math/bits"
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

// weekdays is a set of days, with Monday as the lowest bit.
type weekdays uint8

const (
	workingDays weekdays = 0b0011111
	weekend     weekdays = 0b1100000
	everyDay             = workingDays | weekend
)

func (w weekdays) count() int { return bits.OnesCount8(uint8(w)) }

func weekdayNames() map[string]weekdays {
	names := lexicon(map[weekdays]string{
		workingDays: "weekday,weekdays", weekend: "weekend,weekends",
		everyDay: "daily,everyday,every day,seven days a,7 days a,all week", 1 << 1: "tues", 1 << 3: "thur,thurs",
	})
	for index := range 7 {
		name := strings.ToLower(time.Weekday((index + 1) % 7).String())
		names[name], names[name+"s"], names[name[:3]] = 1<<index, 1<<index, 1<<index
	}
	return names
}

// dayRun is a list or range of days, such as "Monday to Thursday and Sunday".
type dayRun struct {
	days        weekdays
	first, last int32 // tokens
}

// dayRuns finds the days that tokens name. "Except Monday" takes a day out of the run before it.
func dayRuns(ts tokens, from, to int) []dayRun {
	var runs []dayRun
	var previous weekdays
	excepting := false
	for i := from; i < to; i++ {
		days, length := longest(ts, i, words().weekdays)
		if length == 0 || len(ts[i].text) == 3 && length == 1 && !ts[i].capital {
			continue
		}
		link, n := ts.text(i-1), len(runs)
		if link == "on" || link == "for" {
			link = ts.text(i - 2)
		}
		adjacent := n > 0 && i-int(runs[n-1].last) <= 3 && isOneOf(link, ", and & / - — to through thru until")
		if excepting = n > 0 && (link == "except" || link == "closed" || link == "excluding" || excepting && adjacent); excepting {
			runs[n-1].days &^= days
			continue
		}
		if !adjacent {
			runs = append(runs, dayRun{first: int32(i)})
		}
		run := &runs[len(runs)-1]
		if adjacent && !isOneOf(link, ", and & /") {
			run.days |= daysFrom(previous, days)
		}
		run.days, run.last, previous = run.days|days, int32(i+length-1), days
		i += length - 1
	}
	return runs
}

// daysFrom fills a range of single days, going round the week if it must.
func daysFrom(first, last weekdays) weekdays {
	days := first
	for day := first; day&last == 0 && days != everyDay; days |= day {
		day = (day<<1 | day>>6) & everyDay
	}
	return days
}
