package figure

import "math"

// scanner reads quantities from a text's tokens.
type scanner struct {
	tokens
	*vocabulary
	source       string
	decimalComma bool
	found        []Quantity
	free         int // the first token that no quantity has taken
}

// scan lists every number in a text, labels included.
func scan(text string, ts tokens, decimalComma bool) []Quantity {
	s := scanner{tokens: ts, vocabulary: words(), source: text, decimalComma: decimalComma}
	for i := 0; i < len(ts); i = max(i+1, s.free) {
		switch ts[i].kind {
		case numeralToken:
			_ = s.numericDate(i) || s.clock(i) || s.dayThenMonth(i) || s.shortYear(i) || s.numeral(i)
		case wordToken:
			_ = s.openers[ts[i].text] && (s.monthFirst(i) || s.namedTime(i) || s.spelled(i) || s.implicit(i) || s.oneInAList(i))
		default:
			if value, ok := vulgarFraction(ts[i].text); ok {
				s.amount(Quantity{Value: value}, i, i)
			}
		}
	}
	return s.found
}

// keep records a quantity that takes the tokens from first to last.
func (s *scanner) keep(q Quantity, first, last int) bool {
	q.first, q.last = int32(first), int32(last)
	q.Start, q.End = int(s.at(first).start), int(s.at(last).end)
	q.Text = s.source[q.Start:q.End]
	if n := len(s.found); n > 0 && !q.implicit && !s.found[n-1].implicit {
		s.join(&s.found[n-1], &q)
	}
	s.found, s.free = append(s.found, q), last+1
	return true
}

func (s *scanner) numeral(i int) bool {
	if year := s.integer(i); year >= 0 && len(s.text(i)) == 2 && s.text(i-1) == "fy" && s.free < i {
		return s.keep(Quantity{Kind: Year, Value: Decimal{Digits: int64(2000 + year)}}, i-1, i)
	}
	last := s.spacedGroups(i)
	value, ok := parseNumeral(s.source[s.at(i).start:s.at(last).end], s.decimalComma)
	if !ok {
		return false
	}
	if power, end := s.exponent(last + 1); end > 0 {
		return s.amount(Quantity{Value: value.trimmed().shifted(power)}, i, end)
	}
	next := last + 1
	if s.touches(next, "-") && !s.at(next+1).spaced && s.touches(next+2, "/") {
		next++ // 1-1/2
	}
	if fraction, end := s.fraction(next); end > 0 && value.Exp == 0 {
		value, last = value.plus(fraction), end
	} else if fraction, end := s.fraction(i); end > 0 {
		value, last = fraction, end
	} else if value.Exp == 0 && !s.isYear(i) {
		value, last = s.andAHalf(value, last)
	}
	return s.amount(Quantity{Value: value}, i, last)
}

// exponent reads the "E+04" of 8.4E+04 at token i and returns its last token, or 0. The "e5" of "3e5f" is part of a code.
func (s *scanner) exponent(i int) (power, last int) {
	const largest = 20
	if last = i + 1; s.touches(last, "+") || s.touches(last, "-") {
		last++
	}
	inCode := s.at(last+1).kind == wordToken && !s.at(last+1).spaced || s.at(i-2).kind == wordToken && !s.at(i-1).spaced
	if power = s.integer(last); !s.touches(i, "e") || s.at(last).spaced || power < 0 || power > largest || inCode {
		return 0, 0
	}
	if s.text(last-1) == "-" {
		return -power, last
	}
	return power, last
}

// spacedGroups finds the end of "1 200 000". Spaces also part the cells of a flattened table, so it takes a further
// sign that the groups are one number: a round group, a decimal comma, a currency after them, or no other text.
func (s *scanner) spacedGroups(i int) int {
	if s.integer(i) <= 0 || len(s.text(i)) > 3 {
		return i
	}
	last, sure := i, s.decimalComma
	for allDigits(s.text(last)) {
		next := s.at(last + 1)
		if next.kind != numeralToken || next.opensLine || next.start != s.at(last).end+1 || leadingDigits(next.text) != 3 {
			break
		}
		if rest := next.text[3:]; rest != "" && (rest[0] != ',' || len(rest) > 3) {
			break
		}
		last, sure = last+1, sure || next.text[0] == '0' || len(next.text) > 3
	}
	alone := i <= 2 && s.at(i-1).kind != wordToken && len(s.found) == 0 && last >= len(s.tokens)-2 && (last == len(s.tokens)-1 || s.text(last+1) == ")")
	if sure || alone || s.units[s.text(last+1)].kind == Money && s.at(last+2).kind != numeralToken {
		return last
	}
	return i
}

// fraction reads ½ or 1/2 at token i and returns its last token, or 0.
func (s *scanner) fraction(i int) (Decimal, int) {
	if value, ok := vulgarFraction(s.text(i)); ok {
		return value, i
	}
	above, below := s.integer(i), s.integer(i+2)
	usual := below == 2 || below == 3 || below == 4 || below == 8 || below == 16
	if above < 1 || above >= below || !usual || !s.touches(i+1, "/") || s.touches(i+3, "/") {
		return Decimal{}, 0
	}
	return quotient(above, below), i + 2
}

func vulgarFraction(mark string) (Decimal, bool) {
	for i, glyph := range [...]string{"½", "⅓", "⅔", "¼", "¾", "⅛"} {
		if mark == glyph {
			return quotient(int("112131"[i]-'0'), int("233448"[i]-'0')), true
		}
	}
	return Decimal{}, false
}

func quotient(above, below int) Decimal {
	return Decimal{int64(math.Round(float64(above) / float64(below) * 1e4)), -4}.trimmed()
}

// amount completes a number with what stands around it: sign, currency, scale, unit and hedge.
func (s *scanner) amount(q Quantity, first, last int) bool {
	digits := first
	first = s.prefix(&q, first)
	opened := s.text(first-1) == "(" || s.text(digits-1) == "("
	if opened && s.text(last+1) == ")" && (first < digits && s.text(digits-1) == "(" || s.isRelativeUnit(last+2)) {
		q.bracketed, last = true, last+1
	}
	last = s.suffix(&q, last)
	if opened && s.text(last+1) == ")" {
		q.bracketed = true
	}
	if q.Kind == Number && first == last && s.isYear(first) {
		q.Kind = Year
	}
	q.metres = q.Kind == Number && s.touches(last, "m") && !s.at(last).capital
	if q.Kind == Number && s.isOrdinalSuffix(last+1) {
		last++
	}
	if q.Kind == Number || q.Kind == Year {
		q.noun = s.counted(last + 1)
		q.fused = q.noun != "" && s.at(last+1).kind == wordToken && !s.at(last+1).spaced
		q.modifies = q.noun != "" && s.text(last+1) == "-"
	}
	q.hour = s.mayBeAnHour(&q, first)
	q.move = s.move(first, last)
	q.Hedge = s.hedge(first, last)
	if q.Kind == Year && s.touches(last+1, "s") && q.Value.Digits%10 == 0 {
		q.decade, last = true, last+1
	}
	q.label = s.isLabel(&q, first, last)
	return s.keep(q, first, last)
}

func (s *scanner) isRelativeUnit(i int) bool {
	u, _ := longest(s.tokens, i, s.units)
	return u.kind == Percent || u.kind == Points
}

func (s *scanner) isYear(i int) bool { return s.integer(i) >= 1900 && s.integer(i) <= 2100 }

// prefix reads the currency and sign before token i, and returns where they start.
func (s *scanner) prefix(q *Quantity, i int) int {
	first := i
	if s.text(i-1) == "(" || s.touches(i-1, "-") && s.currencies[s.text(i-2)] != "" {
		i--
	}
	if name, ok := s.currencies[s.text(i-1)]; ok && i > s.free && !s.at(i).opensLine {
		if s.text(i) == "-" {
			q.Value = q.Value.negated()
		}
		q.Kind, q.Unit, first = Money, name, i-1
		if name, ok := s.currencies[s.text(first-1)+" $"]; ok && s.touches(first, "$") {
			q.Unit, first = name, first-1
		}
	}
	switch sign := s.at(first - 1); {
	case first <= s.free:
	case sign.text == "-" && !s.at(first).spaced && (sign.spaced || isOneOf(s.text(first-2), "( : = [ , |")):
		if afterFigure := first-1 == s.free && s.free > 0; !afterFigure {
			q.Value, first = q.Value.negated(), first-1
		}
	case sign.text == "minus" && first-1 > s.free, sign.text == "negative":
		q.Value = q.Value.negated()
	}
	return first
}

// suffix reads the scale and unit after token last, and returns where they end.
func (s *scanner) suffix(q *Quantity, last int) int {
	if next := s.pastHyphen(last + 1); s.isScale(q, next) {
		q.Scale, last = s.scales[s.text(next)], next
		q.Value = q.Value.shifted(int(q.Scale))
	} else if s.text(next) == "mm" && q.Kind == Money {
		q.Scale, q.Value, last = 6, q.Value.shifted(6), next
	} else if s.text(last+1) == "m" && q.Kind == Number && s.text(last+2) != "²" {
		q.Kind, q.Unit = Measure, "metre"
		return last + 1
	}
	next := s.pastHyphen(last + 1)
	u, length := longest(s.tokens, next, s.units)
	switch {
	case length == 0, s.at(next).opensLine, s.text(next) == "year" && s.isYear(last), q.Kind == Money && (u.kind != Money || u.shift != 0):
		return last
	case u.kind == Money && s.at(next).kind == markToken && s.startsAmount(next+1):
		return last
	case len(s.text(next)) == 1 && s.at(next).kind == wordToken && length == 1 && s.isInitial(next):
		return last
	}
	q.Kind, q.Unit, q.Value = u.kind, u.name, q.Value.shifted(u.shift)
	return next + length - 1
}

func (s *scanner) startsAmount(i int) bool {
	return !s.at(i).opensLine && (s.at(i).kind == numeralToken || s.text(i) == "(" && s.at(i+1).kind == numeralToken)
}

// isInitial tells the letter in "5G" or "4 p. 12" from a unit.
func (s *scanner) isInitial(i int) bool { return s.at(i).capital || s.text(i) == "p" && s.at(i).spaced }

// pastHyphen skips the hyphen of "24-month", also in text where every token is spaced.
func (s *scanner) pastHyphen(i int) int {
	if s.text(i) == "-" && s.at(i+1).kind == wordToken && s.at(i).spaced == s.at(i+1).spaced && !s.at(i).opensLine {
		return i + 1
	}
	return i
}

// isScale takes a lone letter as a scale only when it touches the digits or the amount is money.
func (s *scanner) isScale(q *Quantity, i int) bool {
	t := s.at(i)
	if s.scales[t.text] == 0 || t.opensLine || s.text(i+1) == "²" {
		return false
	}
	return len(t.text) > 1 || q.Kind == Money || s.units[s.text(i+1)].kind == Money || !t.spaced && (t.text != "b" || t.capital)
}

// counted returns the stem of the word that a number counts, if one follows.
func (s *scanner) counted(i int) string {
	t := s.at(s.pastHyphen(i))
	if t.kind != wordToken || t.opensLine || s.stop[t.text] {
		return ""
	}
	return stem(t.text)
}

// move reads "rose 5%", "a fall of about 5%" and "5% lower". A figure after "to" or "from" is a level, not a move.
func (s *scanner) move(first, last int) int8 {
	if direction := s.cues[s.text(last+1)].direction(); direction != 0 && !s.at(last+1).opensLine && s.text(last+2) != "from" {
		return direction
	}
	before := first - 1
	for s.hedges[s.text(before)] != Exact || s.text(before) == "by" || s.text(before) == "of" {
		before--
	}
	if s.text(before) == "up" && isOneOf(s.text(before-1), "make makes made making take takes took taking set") {
		return 0
	}
	return s.cues[s.text(before)].direction()
}

func (s *scanner) hedge(first, last int) Hedge {
	switch after := s.text(last + 2); {
	case s.touches(last+1, "+") && s.at(last+2).kind != numeralToken, s.text(last+1) == "or" && after == "more":
		return Over
	case s.text(last+1) == "or" && (after == "less" || after == "fewer"):
		return Under
	}
	for i := max(0, first-3); i < first; i++ {
		if hedge, length := longest(s.tokens[:first], i, s.hedges); i+length == first {
			return hedge
		}
	}
	return Exact
}

// join lets the two ends of a range share what only one of them states: "£4–5m", "10 to 15%", "5–9pm".
func (s *scanner) join(a, b *Quantity) {
	link, gap := s.text(int(a.last)+1), b.first-a.last-1
	between := link == "and" && s.text(int(a.first)-1) == "between"
	isRange := gap == 1 && (between || link == "-" || link == "—" || link == "to" || link == "or" || link == "until" || link == "till")
	if a.Kind == Date && a.Day.Day > 0 && b.Kind == Number && gap == 1 && link == "and" && s.isOrdinalSuffix(int(b.last)) && b.noun == "" {
		b.becomeDayOf(a.Day)
	}
	isPair := gap == 3 && link == "-" && s.text(int(a.last)+3) == "-" || gap == 1 && link == "of"
	if b.joined = (isRange || isPair) && !s.at(int(a.last)+1).opensLine; !b.joined || !isRange {
		return
	}
	switch {
	case b.Kind == Time:
		joinTimes(a, b, s.at(int(a.first)))
	case a.Kind == Number && b.Kind == Date && b.Day.Day > 0 && s.at(int(b.first)).kind == numeralToken:
		a.becomeDayOf(b.Day)
	case a.Kind == Date && b.Kind == Number && a.Day.Day > 0 && a.Day.Year == 0 && link == "-":
		b.becomeDayOf(a.Day)
	case a.Kind.isAmount() && b.Kind.isAmount():
		s.joinAmounts(a, b)
	}
}

func (s *scanner) joinAmounts(a, b *Quantity) {
	ownCurrency := b.Kind == Money && s.at(int(b.first)).kind != numeralToken && !b.Spelled
	if a.Kind != Number && a.Kind != Money || a.Kind == Number && ownCurrency || a.Kind == Money && b.Kind > Money {
		return
	}
	if scaled := a.Value.shifted(int(b.Scale)); a.Scale == 0 && scaled.Float() <= b.Value.Float() {
		a.Value, a.Scale = scaled, b.Scale
	}
	if a.Kind == Number {
		a.Kind, a.Unit, a.noun = b.Kind, b.Unit, b.noun
		a.Value = a.Value.shifted(s.shiftOf(b))
	} else if b.Kind == Number {
		b.Kind, b.Unit = a.Kind, a.Unit
	}
}

// shiftOf finds the shift that the unit at the end of a quantity applied, as "basis points" does.
func (s *scanner) shiftOf(q *Quantity) int {
	for i := int(q.first) + 1; i <= int(q.last); i++ {
		if u, length := longest(s.tokens, i, s.units); length > 0 {
			return u.shift
		}
	}
	return 0
}
