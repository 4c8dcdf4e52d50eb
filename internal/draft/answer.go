package draft

import (
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/figure"
)

// part is what a draft holds for one section of its template.
type part struct {
	Draft
	section   Section
	at        extent
	sentences []Sentence
	gaps      []Gap
	drawn     func(*Sentence) bool // from the sources

	filled    bool
	excused   Outcome // by the section's `when`
	questions []Question
	topics    []keySet // for each question, the words that tell it from the others
	answers   []Answer
}

// examine answers what code can, and returns the questions that are left for the judge.
func (p *part) examine(examiner Examiner) (open []Open) {
	if p.filled, p.questions = hasContent(p.sentences), p.section.Questions; len(p.questions) == 0 {
		p.questions = []Question{{Ask: strings.TrimSpace(plainTitle(p.section.Title))}}
	}
	p.filled = p.filled || p.section.Standard && hasContent(between(sentencesOf(p.Document, p.Gaps), p.at))
	p.excused, _ = examiner.applies(p.section.When)
	p.topics, p.answers = topicsOf(p.questions), make([]Answer, len(p.questions))
	for i := range p.questions {
		q, answer := &p.questions[i], &p.answers[i]
		if *answer = (Answer{Section: p.section.Title, Ask: q.Ask}); p.at.found() {
			answer.span = p.Blocks[p.at.first].Span
		}
		switch answer.Outcome, answer.Note = examiner.applies(p.section.When, q.When); {
		case p.section.Optional && !p.filled && len(p.gaps) == 0:
			answer.Outcome = SetAside
		case answer.Outcome != "":
		case !p.filled:
			answer.Outcome = Unanswered
		case q.hasRule() || len(p.section.Questions) == 0:
			if answer.By, answer.Outcome = "rule", Unanswered; p.meetsRule(q) {
				answer.Outcome = Answered
			}
		case examiner.Judge != nil:
			answer.By, open = "judge", append(open, Open{answer, p.text()})
		default:
			answer.By = byWords
			answer.Outcome, answer.Note = p.answerByWords(q, i)
		}
	}
	return open
}

func (p *part) conclude(c *Coverage) {
	p.markGaps()
	for i := range p.answers {
		if p.questions[i].Optional && (p.answers[i].Outcome == Unanswered || p.answers[i].Doubtful()) {
			p.answers[i].Outcome = SetAside
		}
	}
	c.Answers = append(c.Answers, p.answers...)
	switch own := (Coverage{Answers: p.answers}); {
	case p.section.Optional || p.excused == SetAside:
	case own.Count(Unknown) > 0 && own.Count(Answered) == 0 && (p.filled || p.excused == Unknown):
		c.Undecided++
	case !p.filled && own.Count(SetAside) < len(p.answers):
		c.EmptySections = append(c.EmptySections, p.emptySection(p.section.Title, p.at))
	case own.Count(Unanswered) > 0 && own.Count(Answered) == 0:
		c.OpenSections = append(c.OpenSections, p.section.Title)
	}
}

// text is the writer's own sentences, with a line for each paragraph and for each row of a table.
func (p *part) text() string {
	var text strings.Builder
	line := [2]int{-1}
	for i := range p.sentences {
		s := &p.sentences[i]
		now, joint := [2]int{s.block}, " "
		if table := p.Blocks[s.block].Table; table != nil {
			now[1], _ = table.CellAt(s.passage.Start)
			joint = " | "
		}
		if now != line {
			line, joint = now, "\n"
		}
		text.WriteString(joint + s.Text)
	}
	return strings.TrimSpace(text.String())
}

func (p *part) meetsRule(q *Question) bool {
	text := p.text()
	wording := " " + document.Wording(text)
	mentioned := func(phrase string) bool { return strings.Contains(wording, " "+document.Wording(phrase)) }
	return (len(q.Mentions) == 0 || slices.ContainsFunc(q.Mentions, mentioned)) &&
		(q.pattern == nil || q.pattern.MatchString(text)) &&
		(q.Needs == "" || p.first(func(s *Sentence) bool { return p.has(s, q.Needs) }) != nil)
}

func (p *part) first(holds func(*Sentence) bool) *Sentence {
	for i := range p.sentences {
		if holds(&p.sentences[i]) {
			return &p.sentences[i]
		}
	}
	return nil
}

func (p *part) has(s *Sentence, need string) bool {
	if need == needsTable {
		return p.Blocks[s.block].Table != nil
	}
	return slices.ContainsFunc(figure.Scan(s.Text), func(q figure.Quantity) bool { return (q.Kind >= figure.Year) == (need == needsDate) })
}

// markGaps gives each gap to the question that it shares most words with, or else to one that has no answer.
func (p *part) markGaps() {
	answers, marked := p.answers, false
	for _, gap := range p.gaps {
		best, bestScore := -1, 0
		for i, answer := range answers {
			score := 3 * gap.about.shared(p.topics[i])
			switch {
			case answer.Outcome == Unanswered, answer.Doubtful():
				score += 2
			case answer.Outcome == Answered && !marked:
				score++
			}
			if score > 0 && score >= bestScore {
				best, bestScore = i, score
			}
		}
		if best >= 0 && answers[best].Outcome != SetAside {
			answers[best].Outcome, answers[best].Note, answers[best].span, marked = MarkedGap, p.Text[gap.Start:gap.End], gap.Span, true
		}
	}
	for i := range answers {
		if !p.filled && marked && answers[i].Outcome == Unanswered {
			answers[i].Outcome, answers[i].span = MarkedGap, p.gaps[0].Span
		}
	}
}
