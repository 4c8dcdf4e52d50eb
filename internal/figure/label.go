package figure

import "strings"

// referenceWords come before a number that points to something and measures nothing.
const referenceWords = `section sections subsection clause clauses paragraph paragraphs para paras chapter chapters
	article articles annex appendix appendices schedule exhibit attachment table tables figure figures fig figs chart
	page pages p pp note notes footnote item step steps question questions passage passages source sources document
	documents doc ref reference references part phase stage option options version rev revision tier level rule
	regulation condition requirement row column line slide sheet volume vol method example tip review reviewer § ¶ # №
	iso iec bs en`

// isLabel reports whether a number is a list, section or citation number, or part of a name.
func (s *scanner) isLabel(q *Quantity, first, last int) bool {
	if q.Kind == Money || q.Kind == Percent || q.Kind == Points {
		return false
	}
	if q.Spelled {
		return s.isPronoun(q, first, last) || q.noun == "" && q.Kind == Number && s.isReference(first)
	}
	if s.isInName(first) || s.describesTheText(q, first) {
		return true
	}
	if q.Kind == Measure || q.Scale != 0 {
		return false
	}
	if after := s.at(last + 1); after.capital && !after.spaced && len(s.text(first)) == 1 {
		return true // 5G, 3D
	}
	return s.isListNumber(q, first, last) || q.Kind != Year && (s.isReference(first) || s.isCitation(q, first, last))
}

// isPronoun tells "one of them" and "the two" from counts.
func (s *scanner) isPronoun(q *Quantity, first, last int) bool {
	return q.Kind == Number && first == last && q.noun == "" && (q.Value.Digits == 1 || s.text(first-1) == "the")
}

// isInName finds the digits of B12, COVID-19 and Q3.
func (s *scanner) isInName(i int) bool {
	before := s.at(i - 1)
	switch {
	case s.at(i).spaced:
		return false
	case before.kind == wordToken:
		return (before.text != "x" || s.at(i-2).kind != numeralToken) && (before.text != "fy" || !s.isYear(i))
	case before.text == "-" && !before.spaced && !s.isYear(i):
		name := s.at(i - 2)
		return name.kind == wordToken && name.capital && !s.stop[name.text] || s.continuesLabel(i)
	}
	return before.text == "_" || before.text == "^"
}

// describesTheText finds "in 70 words", which is about the answer and not its subject.
func (s *scanner) describesTheText(q *Quantity, i int) bool {
	return q.noun == "word" && (q.Hedge != Exact || s.text(i-1) == "in" || s.text(i-1) == "within")
}

func (s *scanner) isListNumber(q *Quantity, first, last int) bool {
	if q.Kind == Year || q.Value.Float() >= 200 || q.Value.Digits < 0 || first != last {
		return false
	}
	start := first
	for start > 0 && !s.at(start).opensLine && isOneOf(s.text(start-1), "# * - > • ( _") {
		start--
	}
	next, opensLine := s.at(last+1), s.at(start).opensLine
	closed := (s.touches(last+1, ".") || s.touches(last+1, ")")) && last+2 < len(s.tokens)
	switch {
	case closed && opensLine:
		return true
	case closed && q.Value.Exp == 0 && isOneOf(s.text(start-1), ". : ; ! ?") && s.at(start).spaced:
		return s.at(last+2).kind == wordToken && s.at(last+2).spaced && !s.at(last+2).opensLine && s.followsItem(q)
	case opensLine:
		return s.text(start) == "#" || q.Value.Exp < 0 && next.capital && !next.opensLine && len(s.text(first)) <= 5
	}
	return q.bracketed && q.Value.Exp == 0 && len(s.text(first)) == 1
}

// followsItem reports whether a number inside a line starts a list or continues one.
func (s *scanner) followsItem(q *Quantity) bool {
	for i := len(s.found) - 1; i >= max(0, len(s.found)-20); i-- {
		if s.found[i].label && s.found[i].Value.Digits == q.Value.Digits-1 {
			return true
		}
	}
	return q.Value.Digits == 1 || s.text(s.free-1) != ":"
}

// isReference finds "section 4", "No. 7" and the rest of "tables 2, 3 and 5".
func (s *scanner) isReference(i int) bool {
	word := i - 1
	if s.touches(word, ".") && len(s.text(word-1)) <= 4 && !s.at(i).opensLine {
		word--
		if s.text(word) == "no" {
			return true
		}
	}
	if s.at(i).opensLine {
		return false
	}
	if s.references[s.text(word)] && !strings.Contains(s.text(i), ",") {
		// "the document 40 people signed" is rarer than "Table 4 shows", but a plural after the number gives it away.
		return s.at(word).capital || s.at(word).kind == markToken || !s.countsPlural(i+1)
	}
	return s.continuesLabel(i) && !s.countsPlural(i+1)
}

func (s *scanner) countsPlural(i int) bool {
	return s.counted(i) != "" && strings.HasSuffix(s.text(i), "s") && !isOneOf(s.text(i), reportingVerbs)
}

const reportingVerbs = `shows states says lists gives sets provides mentions describes explains suggests notes indicates
	discusses requires covers contains includes presents reports summarises summarizes outlines highlights offers
	specifies applies refers adds talks focuses emphasizes recommends advises defines costs saves`

// continuesLabel reports whether only a list's punctuation lies between token i and a label before it.
func (s *scanner) continuesLabel(i int) bool {
	if len(s.found) == 0 || !s.found[len(s.found)-1].label || s.found[len(s.found)-1].Spelled || i-s.free > 2 || i == s.free {
		return false
	}
	for j := s.free; j < i; j++ {
		if !isOneOf(s.text(j), ", and or & - to / (") {
			return false
		}
	}
	return len(s.text(i)) <= len(s.found[len(s.found)-1].Text)+1 || s.touches(s.free, "-")
}

// isCitation finds [3], [1, 2] and [^4].
func (s *scanner) isCitation(q *Quantity, first, last int) bool {
	if s.text(first-1) != "[" || q.Value.Float() >= 200 || strings.Contains(s.text(first), ".") {
		return false
	}
	next := s.text(last + 1)
	return next == "]" || next == "," || next == "-"
}
