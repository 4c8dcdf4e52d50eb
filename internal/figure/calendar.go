package figure

import (
	"strings"
	"time"
)

const (
	noon        = 12 * 60
	minutesADay = 24 * 60
)

func monthNames() map[string]int8 {
	months := map[string]int8{"sept": 9}
	for month := time.January; month <= time.December; month++ {
		name := strings.ToLower(month.String())
		months[name], months[name[:3]] = int8(month), int8(month)
	}
	return months
}

// numericDate reads 2024-03-31, 31/03/2024, 3/31/24, 31.03.2024, and the financial year 2023/24.
func (s *scanner) numericDate(i int) bool {
	if parts := s.text(i); len(parts) >= 8 && strings.Count(parts, ".") == 2 {
		ts := tokens(tokenize(strings.ReplaceAll(parts, ".", " "), nil))
		return len(ts.text(2)) == 4 && s.dayMonthYear(ts.integer(0), ts.integer(1), ts.integer(2), i, i)
	}
	mark := s.text(i + 1)
	if mark != "-" && mark != "/" || s.at(i+1).spaced || s.at(i+2).spaced {
		return false
	}
	a, b, c := s.integer(i), s.integer(i+2), s.integer(i+4)
	switch three := s.touches(i+3, mark) && c >= 0; {
	case three && a >= 1000:
		return validDay(b, c) && s.keep(Quantity{Kind: Date, Day: Day{int16(a), int8(b), int8(c)}}, i, i+4)
	case three && len(s.text(i+4)) == 2 && mark == "/":
		return s.dayMonthYear(a, b, 2000+c, i, i+4)
	case three:
		return s.dayMonthYear(a, b, c, i, i+4)
	case s.isYear(i) && len(s.text(i+2)) == 2 && b > a%100:
		s.keep(Quantity{Kind: Year, Value: Decimal{Digits: int64(a)}}, i, i)
		return s.keep(Quantity{Kind: Year, Value: Decimal{Digits: int64(a - a%100 + b)}}, i+2, i+2)
	}
	return false
}

func validDay(month, day int) bool { return month >= 1 && month <= 12 && day >= 1 && day <= 31 }

func (s *scanner) dayMonthYear(day, month, year, first, last int) bool {
	if month > 12 {
		day, month = month, day
	}
	date := Quantity{Kind: Date, Day: Day{int16(year), int8(month), int8(day)}, ambiguous: day <= 12}
	return year >= 1000 && year <= 2200 && validDay(month, day) && s.keep(date, first, last)
}

// month reads a month's name and returns its last token. "may" and "march" are verbs unless they have a capital.
func (s *scanner) month(i int) (month int8, last int) {
	t := s.at(i)
	if len(t.text) < 3 || !t.capital && (len(t.text) == 3 || t.text == "march") {
		return 0, i
	}
	month = s.months[t.text]
	if len(t.text) <= 4 && s.touches(i+1, ".") && s.at(i+2).kind == numeralToken && !s.at(i+2).opensLine {
		return month, i + 1
	}
	return month, i
}

// dayOfMonth reads "5" or "5th" and returns its last token.
func (s *scanner) dayOfMonth(i int) (day int8, last int) {
	n := s.integer(i)
	if n < 1 || n > 31 || s.touches(i+1, ":") && s.integer(i+2) >= 0 || s.text(i+1) == "%" {
		return 0, i
	}
	if s.isOrdinalSuffix(i + 1) {
		i++
	}
	return int8(n), i
}

func (s *scanner) isOrdinalSuffix(i int) bool {
	return s.touches(i, "st") || s.touches(i, "nd") || s.touches(i, "rd") || s.touches(i, "th")
}

// withYear keeps a date, with the year that follows it if there is one.
func (s *scanner) withYear(day Day, first, last int) bool {
	next := last + 1
	if s.text(next) == "," || s.text(next) == "of" || s.touches(next, "-") {
		next++
	}
	if year := s.integer(next); year >= 1000 && year <= 2200 && !s.at(next).opensLine {
		day.Year, last = int16(year), next
	}
	return (day.Year != 0 || day.Day != 0) && s.keep(Quantity{Kind: Date, Day: day}, first, last)
}

func (s *scanner) dayThenMonth(i int) bool {
	day, last := s.dayOfMonth(i)
	if day == 0 || s.references[s.text(i-1)] {
		return false
	}
	if s.text(last+1) == "of" || s.touches(last+1, "-") {
		last++
	}
	month, end := s.month(last + 1)
	return month != 0 && !s.at(last+1).opensLine && s.withYear(Day{Month: month, Day: day}, i, end)
}

func (s *scanner) monthFirst(i int) bool {
	if next := s.at(i + 1); next.kind == wordToken && next.text != "of" || next.opensLine {
		return false
	}
	month, last := s.month(i)
	if month == 0 {
		return false
	}
	day, end := s.dayOfMonth(last + 1)
	if day != 0 {
		last = end
	}
	return s.withYear(Day{Month: month, Day: day}, i, last)
}

// becomeDayOf turns the bare number in "3 to 5 May" into a date.
func (q *Quantity) becomeDayOf(other Day) {
	if n := q.Value.Digits; q.Value.Exp == 0 && n >= 1 && n <= 31 && !q.label {
		q.Kind, q.Value, q.Day = Date, Decimal{}, Day{other.Year, other.Month, int8(n)}
	}
}

// clock reads 14:30, 2:30 pm, 2.30pm, 2 p.m. and 2 o'clock.
func (s *scanner) clock(i int) bool {
	hour, minute, last := s.integer(i), 0, i
	colon := s.touches(i+1, ":") && s.integer(i+2) >= 0 && !s.at(i+2).spaced && len(s.text(i+2)) <= 2
	if colon {
		minute, last = s.integer(i+2), i+2
		if s.touches(last+1, ":") && len(s.text(last+2)) >= 2 && s.at(last+2).kind == numeralToken {
			last += 2
		}
	}
	half, last := s.halfOfDay(last)
	if !colon && half == "" {
		return false
	}
	if dotted, ok := parseNumeral(s.text(i), false); ok && dotted.Exp == -2 {
		hour, minute = int(dotted.Digits/100), int(dotted.Digits%100)
	}
	if hour < 0 || hour > 24 || minute > 59 {
		return false
	}
	twelveHour := hour >= 1 && hour <= 12 && s.text(i)[0] != '0' && (!colon || len(s.text(i+2)) == 2)
	if half == "am" && hour == 12 || half == "pm" && hour < 12 {
		hour += 12
	}
	minutes := Decimal{Digits: int64((hour*60 + minute) % minutesADay)}
	return s.keep(Quantity{Kind: Time, Value: minutes, ambiguous: twelveHour && half != "am" && half != "pm"}, i, last)
}

// halfOfDay reads am, pm or o'clock after token i, and returns the last token.
func (s *scanner) halfOfDay(i int) (half string, last int) {
	switch word := s.text(i + 1); {
	case word == "am" || word == "pm":
		return word, i + 1
	case (word == "a" || word == "p") && s.touches(i+2, ".") && s.text(i+3) == "m":
		return word + "m", i + 3
	case word == "o" && s.text(i+3) == "clock":
		return "clock", i + 3
	}
	return "", i
}

func (s *scanner) namedTime(i int) bool {
	switch s.text(i) {
	case "noon", "midday":
		return s.keep(Quantity{Kind: Time, Value: Decimal{Digits: noon}, Spelled: true}, i, i)
	case "midnight":
		return s.keep(Quantity{Kind: Time, Spelled: true}, i, i)
	}
	return false
}

// joinTimes makes a time of the bare hour in "5–9pm".
func joinTimes(a, b *Quantity, start *token) {
	if hour := a.Value.Digits; a.Kind == Number && a.Value.Exp == 0 && hour >= 1 && hour <= 12 && start.kind == numeralToken {
		a.Kind, a.Value, a.ambiguous, a.label = Time, Decimal{Digits: hour * 60}, true, false
	}
	if a.Kind == Time && a.ambiguous && !b.ambiguous && b.Value.Digits > noon && allDigits(b.Text[len(b.Text)-1:]) {
		a.ambiguous = false // the other end is on the 24-hour clock
	}
}
