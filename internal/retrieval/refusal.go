package retrieval

import (
	"regexp"
	"strings"
	"sync"

	"holdfast/internal/document"
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:` + strings.ReplaceAll(strings.Join(patterns, "|"), "'", "['’]") + `)`)
}

var refusing = sync.OnceValue(func() *regexp.Regexp {
	const (
		speaker = `(?:I|we)(?:'m|'re| am| are)?(?: \w+ly| just| still)?`
		source  = `(?:context|documents?|documentation|passages?|sources?|records?|information|evidence|knowledge base|notes)(?: provided| given| available| I have)?`
	)
	return anyOf(
		speaker+` (?:can't|cannot|can not|couldn't|could not|won't|will not|unable to|not (?:able|allowed|permitted) to|(?:was|were)(?: unable|n't able| not able) to)`+
			`(?: be able to)? (?:\w+ly )?(?:help|assist|answer|find|provide|share|give|do|say|tell|discuss|offer|access|comply|determine|confirm|disclose|process|locate|advise|comment|fulfil|complete|support|reveal|make|write|look|see|check|verify|recommend|respond|talk|assess|predict|`+
			`contact|book|cancel|change|send|transfer|approve|reset|retrieve|handle|perform|proceed|generate|create|continue|identify|calculate|explain|show)`,
		speaker+` (?:don't|do not|didn't|did not) (?:know|have (?:\w+ ){0,2}(?:information|access|details?|data|records?|answer|knowledge)|have (?:that|this|anything)|(?:find|see) any)`,
		speaker+` (?:have|found) no(?:thing| (?:\w+ )?(?:information|access|details?|data|records?|answer|knowledge|results?|idea))`,
		speaker+` (?:must|have to) (?:decline|refuse)`, `I'm not sure\b`,
		source+` (?:doesn't|don't|does not|do not) (?:contain|mention|say|cover|provide|include|specify)`,
		`(?:outside|beyond|out of) (?:of )?(?:my |our |the )?(?:scope|remit|expertise|knowledge|abilities)`, `not something (?:I|we) can`,
		`no (?:relevant |such )?(?:information|results?|answer|records?) (?:is |was |were )?(?:available|found|about|on)\b`,
		`(?:that|this|the|such) (?:\w+ )?(?:information|answer|data|details?) (?:is|are)(?:n't| not| un) ?(?:available|provided|in (?:my|our|the)\b)`,
		`unable to (?:answer|help|assist|find)`, `(?:cannot|can't) be (?:answered|determined)`, `sorry,? (?:but )?(?:no\b|(?:I|we) (?:can't|cannot))`,
	)
})

var offering = sync.OnceValue(func() *regexp.Regexp {
	const act = `(?:try|ask|contact|call|email|e-mail|phone|visit|check|see|consult|rephrase|reword|refer to|reach out|get in touch|speak|talk|write to|` +
		`open|raise|file|submit|search|look|use|go to|send|tell me|let me know|provide|share|give me|sign in|log in|book)\b`
	return anyOf(
		`(?:you|they) (?:can|could|may|might|should|will need to|need to|'ll need to)(?: want to| wish to| like to| also| instead| always)? (?:`+act+`|find|get|read|reach|request)`,
		`(?:please|feel free to|instead,?|otherwise,?|so|just|maybe|perhaps|best to) `+act, `(?:I|we)(?:'d| would)? (?:recommend|suggest|advise|encourage)`,
		`(?:I|we)(?: can| could|'d be (?:happy|glad) to|'m (?:happy|glad) to|'ll| will)(?: only| instead| also)? (?:help|tell|show|answer|connect|transfer|put you|pass|forward|escalate|explain|offer|look|point|share|assist)`,
		`(?:would|do) you (?:like|want)`, `(?:could|can|would) you (?:please )?(?:tell|give|share|clarify|rephrase|provide|specify|say)`, `did you mean`, `(?:shall|should) I\b`,
		`(?:can|could|will|may|might|should)(?: be able to)? (?:help|advise|assist) you`, `(?:team|desk|support|manager) (?:can|will)\b`,
		`https?://`, `www\.`, `[\w.+-]+@[\w-]+\.\w`, `\b[.!?:;,\n–—-][\s*-]*`+act,
	)
})

// emptyOffer is politeness that leads nowhere.
var emptyOffer = sync.OnceValue(func() *regexp.Regexp {
	return anyOf(`(?:(?:please )?let me know|feel free to \w+|is there|can I help)[^.!?]*(?:anything else|(?:other|further|more) (?:questions?|help|assistance))[^.!?]*`,
		`if you (?:have|need) (?:any ?)?(?:thing else|other|further|more)[^.!?]*`)
})

// openingSentences is how far into an answer a refusal can start. Later than that, it is a caveat to an answer.
const openingSentences = 2

// opening counts each line of a list as a sentence.
func opening(answer string) string {
	start, sentences := 0, 0
	for line := range strings.Lines(answer) {
		for _, span := range document.Sentences(line) {
			if sentences++; sentences == openingSentences {
				return answer[:start+span.End]
			}
		}
		start += len(line)
	}
	return answer
}

// Refusal finds the words with which an English answer declines.
func Refusal(answer string) (document.Span, bool) {
	match := refusing().FindStringIndex(opening(answer))
	if match == nil {
		return document.Span{}, false
	}
	return document.Span{Start: match[0], End: match[1]}, true
}

// OffersWayForward reports whether an English answer says what to try, whom to ask, or what it can do instead.
func OffersWayForward(answer string) bool {
	return offering().MatchString(emptyOffer().ReplaceAllString(answer, ""))
}
