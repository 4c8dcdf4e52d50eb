package document

import (
	"regexp"
	"strings"
	"sync"
)

// Gaps finds the places where a writer says that something is missing instead of making it up. The zero value and nil
// find the usual markers, such as "[GAP: no survey yet]" and "[TBC]".
type Gaps struct{ pattern *regexp.Regexp }

var usualGap = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)\[\[?\s*(?:(?:evidence |data |information )?gap|tbc|tbd|to be (?:confirmed|determined|provided|supplied)|` +
		`(?:evidence|data|information|source|citation|figure|input) (?:needed|required|missing)|missing|no (?:evidence|data|source)|` +
		`not (?:known|available|provided|found|in (?:the )?(?:evidence|sources?))|unknown)\b[^\]]*\]\]?`)
})

// NewGaps finds what any of the regular expressions match, in place of the usual markers.
func NewGaps(patterns []string) (*Gaps, error) {
	if len(patterns) == 0 {
		return &Gaps{}, nil
	}
	pattern, err := regexp.Compile("(?:" + strings.Join(patterns, ")|(?:") + ")")
	return &Gaps{pattern}, err
}

const gapLimit = 1000

// Find returns the spans of the markers in a text.
func (g *Gaps) Find(text string) []Span {
	var spans []Span
	if g != nil && g.pattern != nil {
		for _, match := range g.pattern.FindAllStringIndex(text, -1) {
			if match[1] > match[0] {
				spans = append(spans, Span{match[0], match[1]})
			}
		}
		return spans
	}
	for at := 0; ; {
		open := strings.IndexByte(text[at:], '[')
		if open < 0 {
			return spans
		}
		at += open
		if match := usualGap().FindStringIndex(text[at:min(len(text), at+gapLimit)]); match != nil {
			spans = append(spans, Span{at, at + match[1]})
			at += match[1]
		} else {
			at++
		}
	}
}

// Blank returns a text of the same length with spaces in place of the markers.
func (g *Gaps) Blank(text string) string {
	spans := g.Find(text)
	if len(spans) == 0 {
		return text
	}
	blanked := []byte(text)
	for _, span := range spans {
		copy(blanked[span.Start:], strings.Repeat(" ", span.End-span.Start))
	}
	return string(blanked)
}
