package figure

import (
	"math/bits"
	"slices"
	"sort"
	"strings"
	"time"
)

// weekdays is a set of days, with Monday as the lowest bit.
type weekdays uint8

const (
	workingDays weekdays = 0b0011111
	weekend     weekdays = 0b1100000
	everyDay             = workingDays | weekend
	someDays    weekdays = 1 << 7 // not all of the days are meant, as in "most weekdays"
)

func (w weekdays) count() int { return bits.OnesCount8(uint8(w & everyDay)) }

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
	days             weekdays
	first, last      int32 // tokens
	excepted, closed bool
}

// dayRuns finds the days that tokens name. "Except Monday" and "closed on Monday" take a day out of the runs before them.
func dayRuns(ts tokens, from, to int) []dayRun {
	var runs []dayRun
	var previous weekdays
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
		if !adjacent {
			runs = append(runs, dayRun{first: int32(i), excepted: isOneOf(link, "except excluding"), closed: link == "closed"})
		}
		run := &runs[len(runs)-1]
		if adjacent && !isOneOf(link, ", and & /") {
			run.days |= daysFrom(previous, days)
		}
		run.days, run.last, previous = run.days|days, int32(i+length-1), days
		i += length - 1
	}
	for i := range runs {
		run, after := &runs[i], int(runs[i].last)+1
		hasOwnTimes := ts.text(after) == "when" || ts.text(after+1) == "when" || ts.text(after) == "("
		if run.closed = run.closed || run.excepted && !hasOwnTimes; run.closed || run.excepted {
			for earlier := range runs[:i] {
				runs[earlier].days &^= run.days
			}
		}
		if i == 0 && run.excepted {
			run.days = everyDay | someDays // what follows may be about it, or about the rest
		}
	}
	return slices.DeleteFunc(runs, func(run dayRun) bool { return run.closed })
}

// daysFrom fills a range of single days, going round the week if it must.
func daysFrom(first, last weekdays) weekdays {
	days := first
	for day := first; day&last == 0 && days != everyDay; days |= day {
		day = (day<<1 | day>>6) & everyDay
	}
	return days
}

// followsATime reports whether some days come straight after a time, as in "until five on Fridays".
func followsATime(run dayRun, quantities []Quantity) bool {
	const linkingWords = 3
	return slices.ContainsFunc(quantities, func(q Quantity) bool {
		return q.Kind == Time && q.last < run.first && run.first-q.last <= linkingWords+1
	})
}

// hasOwnTime reports whether some time stands in the same part of the sentence as a run of days.
func hasOwnTime(ts tokens, runs []dayRun, run int, quantities []Quantity) bool {
	return slices.ContainsFunc(quantities, func(q Quantity) bool { return q.Kind == Time && runBeside(ts, runs[run:run+1], q.first) == 0 })
}

// runBeside finds the one run of days in the same part of a sentence as a time, or returns -1.
func runBeside(ts tokens, runs []dayRun, at int32) int {
	found := -1
	for i, run := range runs {
		between := ts[min(at, run.last+1):max(at, run.first)]
		if slices.ContainsFunc(between, func(t token) bool { return isOneOf(t.text, ", ; and with while but") || t.opensLine && t.capital }) {
			continue
		} else if found >= 0 {
			return -1
		}
		found = i
	}
	return found
}

// daysOf finds the days on which a time holds: those beside it. Failing that, days and times alternate, so whichever comes
// first sets the order. "Between 8 and 10", with no days of its own, is a spread over several.
func daysOf(ts tokens, runs []dayRun, quantities []Quantity, index int) weekdays {
	isTime := func(q Quantity) bool { return q.Kind == Time }
	if len(runs) == 0 {
		return 0
	}
	at := quantities[index].first
	after := sort.Search(len(runs), func(i int) bool { return runs[i].first > at })
	firstTime := quantities[slices.IndexFunc(quantities, isTime)].first
	lastRun := runs[len(runs)-1].first
	daysFirst := runs[0].first < firstTime && slices.ContainsFunc(quantities, func(q Quantity) bool { return isTime(q) && q.first > lastRun })
	start := quantities[index]
	if start.joined && index > 0 {
		start = quantities[index-1]
	}
	switch beside := runBeside(ts, runs, at); {
	case beside >= 0:
		after = beside
	case ts.text(int(start.first)-1) == "between" && runBeside(ts, runs, start.first) < 0 && after == len(runs):
		return 0
	case after == len(runs) || after > 0 && (daysFirst || hasOwnTime(ts, runs, after, quantities) || !followsATime(runs[after], quantities)):
		after--
	}
	days := runs[after].days
	for _, later := range runs[after+1:] {
		if days&^later.days != 0 {
			days &^= later.days // an exception, as in "daily, and until ten on Fridays"
		}
	}
	return days
}
