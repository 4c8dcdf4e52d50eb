package figure

import (
	"slices"
	"sort"
	"strconv"

	"holdfast/internal/document"
)

// term is a word that may say which quantity is meant.
type term struct {
	stem    string
	at      int32 // its token
	clause  int32
	capital bool
	proper  bool // it has a capital, and does not open its sentence
	counted bool // it is what a figure counts
}

// clause is the words between two commas or conjunctions. A segment is a run of clauses about one thing.
type clause struct {
	segment         int32
	outer           int32 // for an aside, the segment that it interrupts
	cues            cue
	hasAmount       bool
	firstOfTwoDates bool
	crowded         bool // it has several amounts, and its words may be about any of them
	aside           bool // in brackets
	restates        bool // it gives the figure before it another way: ", or 18% of sales"
}

// sentence is the setting of the figures in it.
type sentence struct {
	document.Span
	terms   []term
	clauses []clause
	periods []dated
	moments string // the days of the month and the times that it names
	cues    cue
	lead    *sentence // the question that it answers, or the sentence that its pronoun points to
	opening cue       // of the words before its first term
}

// readSentence reads the tokens from first up to end, which hold the given quantities. It also returns the clause of each.
func readSentence(ts tokens, first, end int, quantities []Quantity) (*sentence, []int32) {
	v := words()
	s := &sentence{clauses: []clause{{}}, periods: periodsOf(ts, quantities), terms: make([]term, 0, (end-first)*2/3+1)}
	clauseOf := make([]int32, len(quantities))
	next, noun, segments, outer := 0, "", int32(0), int32(0)
	for i := first; i < end; i++ {
		t, here := &ts[i], int32(len(s.clauses)-1)
		if next < len(quantities) && int(quantities[next].first) <= i {
			q := &quantities[next]
			if q.implicit { // its words are still words
				clauseOf[next], next, i = here, next+1, i-1
				continue
			}
			if clauseOf[next] = here; q.label && !q.bracketed {
				s.terms = append(s.terms, term{stem: q.Value.String(), at: q.first, clause: here})
			}
			if (q.Kind == Time || q.Day.Day != 0) && len(s.moments) < reach {
				s.moments += strconv.FormatInt(q.Value.Digits+int64(q.Day.Day), 10) + " "
			}
			if q.Kind == Date {
				s.clauses[here].firstOfTwoDates = next+1 < len(quantities) && quantities[next+1].Kind == Date
				s.terms = append(s.terms, term{stem: monthStem(q.Day.Month), at: q.first, clause: here})
			}
			if c := &s.clauses[here]; !q.label && q.Kind.isAmount() {
				c.crowded, c.hasAmount = c.crowded || c.hasAmount && !q.joined, true
			}
			i, noun, next = int(q.last), q.noun, next+1
			continue
		}
		cues, now := v.cues[t.text], s.clauses[here]
		switch {
		case t.text == "(" && !now.aside:
			outer, segments = now.segment, segments+1
			s.clauses = append(s.clauses, clause{segment: segments, outer: outer, aside: true})
		case t.text == ")" && now.aside:
			s.clauses = append(s.clauses, clause{segment: outer})
		case t.text == ";" || isOneOf(t.text, "include includes included") && next < len(quantities) && quantities[next].Kind == Money && ts.text(i+1) != "in" || cues.has(contrast) || t.opensLine && t.capital && i > first && ts[i-1].kind != wordToken:
			segments++
			s.clauses = append(s.clauses, clause{segment: segments, outer: outer, aside: now.aside})
		case t.text == "," || t.text == "and" && now.firstOfTwoDates && int(quantities[next].first) > i+1 || now.hasAmount && (t.text == "and" || t.text == "with" || t.text == "to" && isPossessive(ts, i+1) || cues.has(because) ||
			t.text == "as" && ts.text(i+2) == "result" || t.text == "from" && now.restates):
			s.clauses = append(s.clauses, clause{segment: now.segment, outer: outer, aside: now.aside, restates: ts.text(i+1) == "or"})
		}
		here = int32(len(s.clauses) - 1)
		s.clauses[here].cues |= cues
		s.cues |= cues
		if len(s.terms) == 0 {
			s.opening |= cues
		}
		if t.kind == wordToken && (!cues.has(filler) || isDesignator(ts, i)) && !namesAPeriod(ts, i) {
			word := termStem(ts, i)
			s.terms = append(s.terms, term{
				stem: word, at: int32(i), clause: here,
				capital: t.capital, proper: t.capital && !t.shouted && i > first, counted: word == noun,
			})
			noun = ""
		}
	}
	return s, clauseOf
}

// isPossessive finds a name of one or two words that owns what follows, as in "13 votes to Northshire's 17".
func isPossessive(ts tokens, i int) bool {
	return ts.at(i).capital && (ts.text(i+1) == "'" || ts.text(i+2) == "'")
}

// termStem makes "Mar" the same word as "March", and the Q of "Q1" the same as "quarter".
func termStem(ts tokens, i int) string {
	t := &ts[i]
	if t.text == "q" && ts.at(i+1).kind == numeralToken {
		return "quarter"
	}
	if t.capital && words().months[t.text] != 0 {
		return monthStem(words().months[t.text])
	}
	return stem(t.text)
}

// namesAPeriod finds the words of "year ended" and "fiscal year", which the date after them makes needless.
func namesAPeriod(ts tokens, i int) bool {
	ends := func(i int) bool { return ts.text(i) == "ended" || ts.text(i) == "ending" }
	switch ts[i].text {
	case "fiscal":
		return true
	case "year", "years", "period":
		return ends(i+1) || ts.text(i-1) == "fiscal" || ts.text(i-1) == "financial"
	}
	return ends(i) && isOneOf(ts.text(i-1), "year years period quarter months weeks")
}

// isDesignator finds the letter of "Option A", "US", "IT" and the month of May, which are no filler.
func isDesignator(ts tokens, i int) bool {
	t := &ts[i]
	return t.shouted && len(t.text) == 2 || t.capital && t.text == "may" || t.capital && t.text == "a" && ts.at(i-1).kind == wordToken && !t.opensLine
}

// reach is how many terms either side of a figure can be about it. It bounds the work on text with no full stops.
const reach = 30

// termsAround returns the terms within reach of a token.
func (s *sentence) termsAround(token int32, reach int) []term {
	at := sort.Search(len(s.terms), func(i int) bool { return s.terms[i].at >= token })
	return s.terms[max(0, at-reach):min(len(s.terms), at+reach)]
}

// refers reports whether the sentence opens with a pronoun.
func (s *sentence) refers() bool { return s.opening.has(pronoun) }

func (s *sentence) hasAmount() bool {
	return slices.ContainsFunc(s.clauses[:min(len(s.clauses), reach)], func(c clause) bool { return c.hasAmount })
}

// segmentCues joins the cues of the clauses that share a segment with one.
func (s *sentence) segmentCues(own int32) cue {
	var cues cue
	for _, c := range s.clauses[max(0, int(own)-reach):min(len(s.clauses), int(own)+reach)] {
		if c.segment == s.clauses[own].segment {
			cues |= c.cues
		}
	}
	return cues
}

// How strongly a term bears on a figure, by where it stands.
const (
	inOwnClause    = 1.0
	inSubject      = 0.8 // an earlier clause with no figure of its own
	inLead         = 0.6
	inEarlierClaim = 0.5
	inHeading      = 0.3
	leastEarlier   = 0.2
	inLaterClause  = 0.15
	fading         = 0.85
)

// bearing says how strongly the terms of one clause bear on a figure in another.
func (s *sentence) bearing(other, own int32) float64 {
	from, to := s.clauses[other], s.clauses[own]
	switch {
	case other == own, s.cues.has(parallel):
		return inOwnClause
	case other > own, from.restates && from.hasAmount:
		return inLaterClause
	}
	weight := inSubject
	if from.hasAmount {
		weight = inEarlierClaim
	}
	for _, between := range s.clauses[max(other+1, own-reach):own] {
		if between.hasAmount && !between.aside {
			weight *= fading
		}
	}
	if from.segment != to.segment && (!to.aside || from.segment != to.outer) {
		weight /= 2
	}
	return max(weight, leastEarlier)
}

// periodOf finds the period of the quantity at an index: "£4m in 2025", "2024: £3m", or the only one of its segment.
func (s *sentence) periodOf(ts tokens, quantities []Quantity, clauseOf []int32, index int) period {
	if s.cues.has(parallel) || len(s.periods) > reach {
		return period{}
	}
	q, segment := &quantities[index], s.clauses[clauseOf[index]].segment
	var inSegment []dated
	for _, p := range s.periods {
		at := sort.Search(len(quantities), func(i int) bool { return quantities[i].first >= p.first })
		if s.clauses[clauseOf[at]].segment != segment {
			continue
		}
		link := ts.text(int(q.last) + 1)
		if at == index+1 && clauseOf[at] == clauseOf[index] && isOneOf(link, "in for at during as") {
			if at+1 == len(quantities) || quantities[at+1].year() == 0 || quantities[at+1].last == p.last {
				return p.period
			}
		}
		inSegment = append(inSegment, p)
	}
	if len(s.periods) == 0 && s.lead != nil && !s.cues.has(origin|contrast) && !s.clauses[clauseOf[index]].aside {
		inSegment = s.lead.periods
	}
	mixed := slices.ContainsFunc(inSegment, func(p dated) bool { return p.period != inSegment[0].period })
	if len(inSegment) == 0 || mixed || s.segmentCues(clauseOf[index]).has(origin) && len(quantities) > 2 || ts.text(int(q.first)-1) == "from" {
		return period{}
	}
	if s.clauses[clauseOf[index]].cues.has(former) || inSegment[0].first < q.first && followsAnAmount(quantities[:index], inSegment[0]) {
		return period{}
	}
	return inSegment[0].period
}

// followsAnAmount reports whether a period belongs to the amount just before it, and not to the whole sentence.
func followsAnAmount(before []Quantity, p dated) bool {
	at := sort.Search(len(before), func(i int) bool { return before[i].first >= p.first })
	return at > 0 && at < len(before) && before[at].first == p.first && before[at-1].Kind.isAmount() && !before[at-1].label
}
