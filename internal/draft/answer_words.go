package draft

import (
	"slices"
	"sync"

	"holdfast/internal/document"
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

// answerByWords credits a sentence that is the kind of answer asked for, and takes up the question's own words and adds to
// them. The first question is what the heading stands for, so a fact from the sources answers it too. Any other sentence
// that may answer in other words leaves the question unmeasured.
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
		default:
			may = shared > 0 || index == 0 && spare || wantsReason && givesReason().MatchString(s.Text)
		}
		takesUp := shared > 0 && (shared > 1 || len(topic) <= 2)
		if may && keys.shared(asked) < len(keys) && (takesUp || index == 0 && p.drawn(s)) {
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

// drawsOn returns a test of whether a sentence restates the sources: they have most of its words, and some side by side.
// They are read only if it is used.
func (d Draft) drawsOn(sources func() []*document.Document) func(*Sentence) bool {
	known := sync.OnceValue(func() map[uint64]bool {
		details := map[uint64]bool{}
		for _, s := range d.own() {
			for i := range s.keys {
				details[hashRun(s.keys[i:i+1])], details[hashRun(s.keys[max(0, i-1):i+1])] = false, false
			}
		}
		if sources != nil {
			d.markKnown(details, sources())
		}
		return details
	})
	return func(s *Sentence) bool {
		words, paired := 0, false
		for i, k := range s.keys {
			if known()[hashRun(s.keys[i:i+1])] {
				words++
			}
			paired = paired || i > 0 && !filler().has(k) && known()[hashRun(s.keys[i-1:i+1])]
		}
		return paired && 2*words > len(s.keys)
	}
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
