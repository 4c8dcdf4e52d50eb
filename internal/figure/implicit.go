package figure

import "strings"

// implicitWords give a number without being one.
var implicitWords = map[string]Quantity{
	"fortnight": {Kind: Measure, Unit: "week", Value: Decimal{Digits: 2}},
	"half":      {Kind: Percent, Value: Decimal{Digits: 50}, Hedge: About},
	"twice":     {Value: Decimal{Digits: 2}, noun: stem("times")},
	"couple":    {Value: Decimal{Digits: 2}},
}

// implicit reads words that imply a figure: "half an hour", "a year and a half", "a fortnight". Evidence may give a figure
// that way, but a draft that says "a day" has stated none.
func (s *scanner) implicit(i int) bool {
	value, at := one, i
	if s.text(at) == "half" {
		value, at = Decimal{5, -1}, s.pastHyphen(at+1)
	}
	if isOneOf(s.text(at), "a an") {
		at++
	}
	q, known := implicitWords[s.text(i)]
	last := i
	if u := s.units[s.text(at)]; at > i && u.kind == Measure && (len(s.text(at)) > 3 || u.dimension == "time") && !s.isRate(i) {
		if last = at; value == one {
			value, last = s.andAHalf(value, at)
		}
		q, known = Quantity{Kind: Measure, Unit: u.name, Value: value}, true
	}
	q.Spelled, q.implicit = true, true
	return known && s.keep(q, i, last)
}

// isRate finds the "an hour" of "£4 an hour", and the "a day" of "3 meals a day" and "once a day".
func (s *scanner) isRate(i int) bool {
	follows := s.free > 0 && (i == s.free || i == s.free+1 && s.found[len(s.found)-1].noun != "")
	return s.text(i) != "half" && (follows || isOneOf(s.text(i-1), "once times"))
}

// oneInAList reads the last item of "three desks, two chairs and a printer" as a count of 1.
func (s *scanner) oneInAList(i int) bool {
	n := len(s.found)
	if n == 0 || !isOneOf(s.text(i), "a an") || !isOneOf(s.text(i-1), ", and") || s.counted(i+1) == "" {
		return false
	}
	before, after := &s.found[n-1], s.at(i+2)
	listed := before.Kind == Number && before.noun != "" && !before.label && i-s.free <= 3
	return listed && (after.kind != wordToken && after.text != "-" || s.stop[after.text] && after.text != "of") &&
		s.keep(Quantity{Value: one, Spelled: true, article: true, noun: s.counted(i + 1)}, i, i)
}

// shortYear reads '98 and '90s.
func (s *scanner) shortYear(i int) bool {
	const lastOfThisCentury = 35
	year := s.integer(i)
	if year < 0 || len(s.text(i)) != 2 || s.text(i-1) != "'" || !s.at(i-1).spaced || s.at(i).spaced || s.touches(i+1, "'") {
		return false
	}
	if year <= lastOfThisCentury {
		year += 100
	}
	return s.keep(Quantity{Kind: Year, Value: Decimal{Digits: int64(1900 + year)}, decade: s.touches(i+1, "s")}, i-1, i)
}

// mayBeAnHour finds the bare hours of "sold out by 11" and "open 3-6".
func (s *scanner) mayBeAnHour(q *Quantity, i int) bool {
	return q.Kind == Number && q.Value.Exp == 0 && q.Value.Digits >= 1 && q.Value.Digits <= 12 && !q.Spelled &&
		(q.noun == "" && isOneOf(s.text(i-1), "at by until till from around before after") || s.touches(i+1, "-") || s.touches(i-1, "-"))
}

// addShare lets "one in four" or "3 out of 10" in the evidence also stand for a percentage.
func (r *reader) addShare(ts tokens, part, whole *mention) {
	if r.hide == nil && part.Kind == Number && whole.Kind == Number && part.Value.Digits > 0 && part.Value.compare(whole.Value) < 0 &&
		isOneOf(linkBetween(ts, part, whole), "in in-every out-of out-of-every") {
		share, value := *whole, decimalOf(100*part.Value.Float()/whole.Value.Float())
		share.Kind, share.Value, share.printed, share.noun = Percent, value, value, ""
		share.implicit, share.bare, share.mark = true, false, false
		r.mentions = append(r.mentions, &share)
	}
}

var partsOf = map[[2]string]int64{{"hour", "minute"}: 60, {"minute", "second"}: 60, {"year", "month"}: 12, {"foot", "inch"}: 12, {"pound", "ounce"}: 16}

// addCompound reads "2 hours and 35 minutes" or "5 feet 10 inches" as one measure: in a draft in place of its parts, and in the
// evidence as well as them.
func (r *reader) addCompound(ts tokens, large, small *mention) {
	unit, value := small.Unit, small.Value
	if small.metres && large.Unit == "hour" {
		unit, value = "minute", value.shifted(-6)
	}
	if large.Kind != Measure {
		return
	}
	each := Decimal{Digits: partsOf[[2]string{large.Unit, unit}]}
	if link := linkBetween(ts, large, small); each.Digits == 0 || link != "" && link != "and" || large.paired || small.paired || value.compare(each) >= 0 {
		return
	}
	parts, _ := large.Value.times(each)
	whole := small
	if r.hide == nil {
		whole = new(*small)
		r.mentions = append(r.mentions, whole)
	} else {
		large.label = true
	}
	whole.Kind, whole.Unit, whole.Value, whole.Scale, whole.Hedge = Measure, unit, parts.plus(value), 0, large.Hedge
	whole.printed, whole.metres, whole.bare, whole.span.Start = whole.Value, false, false, large.span.Start
	whole.Text = r.doc.Text[whole.span.Start:whole.span.End]
}

// linkBetween joins the first few tokens between two figures with hyphens.
func linkBetween(ts tokens, a, b *mention) string {
	var link []string
	for _, t := range ts[a.last+1 : min(b.first, a.last+5)] {
		link = append(link, t.text)
	}
	return strings.Join(link, "-")
}
