package draft

import (
	"slices"
	"sync"

	"holdfast/internal/record"
)

const byWords = "words"

// Doubtful reports whether the question was read against the draft, and words alone could not decide it.
func (a *Answer) Doubtful() bool { return a.Outcome == Unknown && a.By == byWords }

var (
	asksAmount  = lazyRegexp(`(?i)\bhow (?:much|many|long)\b|^what (?:will|does|would) .* cost\b|\btotal cost\b|^quantify\b`)
	asksTime    = lazyRegexp(`(?i)^(?:by )?when\b|\b(?:what|which) (?:date|year)\b`)
	lengthLimit = lazyRegexp(`(?i)\b(?:max(?:imum)?\.? |limit:? )?\d[\d,]* (?:words|characters|pages)\b`)
	asksReason  = lazyRegexp(`(?i)^(?:explain )?why\b`)
	givesReason = lazyRegexp(`(?i)\b(?:because|since|so that|so|due to|owing to|as a result|therefore|in order to|reason)\b`)
)

// answerByWords credits only a sentence that takes up the question's own words, adds something to them, and is the kind of
// answer asked for. One that may answer it in other words leaves the question unmeasured.
func (p *part) answerByWords(q *Question, index int) (Outcome, string) {
	topic, asked := p.topics[index], setOf(keysOf(q.Ask))
	when, amount := asksTime().MatchString(q.Ask), asksAmount().MatchString(q.Ask)
	wantsReason := asksReason().MatchString(q.Ask)
	var doubtful *Sentence
	for i := range p.sentences {
		s := &p.sentences[i]
		keys := setOf(s.keys)
		if p.Blocks[s.block].Table != nil {
			keys = setOf(keysOf(labelled(p.Document, s)))
		}
		shared := keys.shared(topic)
		spare := !slices.ContainsFunc(p.topics, func(topic keySet) bool { return keys.shared(topic) > 0 })
		var may bool
		switch {
		case when:
			may = p.has(s, needsDate) || shared > 0 && p.has(s, needsFigure)
		case amount:
			may = (shared > 0 || spare) && p.has(s, needsFigure)
		default: // the first question is what the heading stands for
			may = shared > 0 || index == 0 && spare || wantsReason && givesReason().MatchString(s.Text)
		}
		if may && shared > 0 && (shared > 1 || len(topic) <= 2) && keys.shared(asked) < len(keys) {
			return Answered, record.Clip(s.Text, 2*quotedLength)
		} else if may && doubtful == nil {
			doubtful = s
		}
	}
	if doubtful != nil {
		return Unknown, "words cannot tell whether " + Quoted(doubtful.Text) + " answers it: give the question a rule, or use a judge"
	}
	return Unanswered, ""
}

// askingWords belong to the asking, and not to what is asked about.
var askingWords = sync.OnceValue(func() keySet {
	return setOf(keysOf("please briefly section much many main key project proposal paper document applicable relevant"))
})

func topicsOf(questions []Question) []keySet {
	topics, uses := make([]keySet, len(questions)), map[key]int{}
	for i, q := range questions {
		all := keysOf(lengthLimit().ReplaceAllString(asksForContent().ReplaceAllString(q.Ask, ""), ""))
		if topics[i] = setOf(slices.DeleteFunc(slices.Clone(all), askingWords().has)); len(topics[i]) == 0 {
			topics[i] = setOf(all) // "Summarise the project."
		}
		for _, k := range topics[i] {
			uses[k]++
		}
	}
	for i, topic := range topics {
		if own := slices.DeleteFunc(slices.Clone(topic), func(k key) bool { return uses[k] > 1 }); len(own) > 0 {
			topics[i] = own
		}
	}
	return topics
}
