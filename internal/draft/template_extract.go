package draft

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/document"
)

// ExtractTemplate takes the questions from a template: what it asks or instructs under each heading, comments included.
func ExtractTemplate(doc *document.Document) (*Template, error) {
	t := &Template{Version: templateVersion}
	questions, standard := make([][]Question, len(doc.Sections)), make([]bool, len(doc.Sections))
	title, leadIn := titleOf(doc), ""
	for i := range doc.Blocks {
		block := &doc.Blocks[i]
		if block.Kind != document.ListItem {
			leadIn = ""
		}
		switch asked := &questions[block.Section]; {
		case block.Kind == document.Heading || block.Kind > document.Comment:
		case leadIn != "":
			*asked = slices.DeleteFunc(*asked, func(q Question) bool { return q.Ask == leadIn })
			*asked = append(*asked, newQuestion(block.Text, leadIn))
		default:
			kept := len(t.Text)
			for passage := range block.Passages() {
				*asked = append(*asked, t.readPassage(passage.Text, block.Section > title, block.Table != nil)...)
			}
			standard[block.Section] = standard[block.Section] || isStandard(block, t.Text[kept:])
			if n := len(*asked); n > 0 && strings.HasSuffix(block.Text, ":") && strings.HasSuffix((*asked)[n-1].Ask, ":") {
				leadIn = (*asked)[n-1].Ask
				t.Text = append(t.Text, leadIn)
			}
		}
	}
	for i := title + 1; i < len(doc.Sections); i++ {
		heading := doc.Sections[i].Name()
		if isParent := i+1 < len(doc.Sections) && doc.Sections[i+1].Parent == i; !isParent || len(questions[i]) > 0 {
			t.Sections = append(t.Sections, Section{
				Title: heading, Optional: isOptional(doc, i), Standard: standard[i] && len(questions[i]) == 0, Questions: questions[i],
			})
		}
	}
	if len(t.Sections) == 0 {
		return nil, errors.New("it has no headings: give each section one, with a heading style in Word or # in Markdown")
	}
	return t.indexed(), nil
}

// titleOf returns 1 when the first heading names the whole document, and otherwise 0.
func titleOf(doc *document.Document) int {
	if len(doc.Sections) < 3 {
		return 0
	}
	first := doc.Sections[1]
	hasPeer := slices.ContainsFunc(doc.Sections[2:], func(s document.Section) bool { return s.Level <= first.Level })
	if doc.Blocks[first.First].Title || !hasPeer && first.Number == "" {
		return 1
	}
	return 0
}

// readPassage returns a passage's questions, and keeps the rest as the template's text.
func (t *Template) readPassage(passage string, inSection, inTable bool) (questions []Question) {
	const leastWords = 4 // fewer, in a cell or in brackets, are a label or a placeholder
	text := bare(passage)
	setApart := text != passage && strings.HasPrefix(strings.TrimLeft(passage, "*_"), "[")
	if setApart && document.CountWords(text) < leastWords && !asks(text) {
		t.Text = append(t.Text, passage)
		return nil
	}
	for _, span := range document.Sentences(text) {
		sentence := bare(text[span.Start:span.End])
		words := document.CountWords(sentence)
		instructs := asks(sentence) && (!inTable || words >= leastWords)
		switch {
		case inSection && (strings.HasSuffix(sentence, "?") || instructs || setApart && !draftingAdvice().MatchString(sentence)):
			questions = append(questions, newQuestion(sentence, ""))
		case words > 0:
			t.Text = append(t.Text, sentence)
		}
	}
	return questions
}

// isStandard reports whether a block is finished prose, such as a declaration, given the sentences kept from it.
func isStandard(block *document.Block, sentences []string) bool {
	return block.Kind == document.Paragraph && bare(block.Text) == block.Text && strings.HasSuffix(block.Text, ".") &&
		!strings.ContainsAny(block.Text, "[<{") && !slices.ContainsFunc(sentences, func(s string) bool { return isInstruction(s) || isStandIn(s) })
}

var guidanceLabel = lazyRegexp(`(?i)^(?:guidance|guidance note|instructions?|drafting note|note|prompt|q\d*)\s*[:.]\**\s*`)

// bare takes off the brackets, emphasis and label that set guidance apart from a template's other text.
func bare(text string) string {
	text = strings.Trim(text, "*_ ")
	for _, pair := range []string{"[]", "<>", "{}", "()"} {
		if strings.HasPrefix(text, pair[:1]) && strings.IndexByte(text, pair[1]) == len(text)-1 {
			text = strings.Trim(text[1:len(text)-1], "*_ ")
		}
	}
	return guidanceLabel().ReplaceAllString(text, "")
}

func newQuestion(text, leadIn string) Question {
	ask := strings.Join(strings.Fields(strings.TrimRight(bare(text), ";,")), " ")
	return Question{Ask: ask, Optional: conditional().MatchString(ask) || conditional().MatchString(leadIn)}
}

func isOptional(doc *document.Document, section int) bool {
	for ; section > 0; section = doc.Sections[section].Parent {
		if optionalMark().MatchString(doc.Sections[section].Title) {
			return true
		}
	}
	return false
}

const (
	contentVerbs = `describe|explain|state|list|set out|provide|give|summari[sz]e|outline|identify|include|show|justify|detail|specify|` +
		`confirm|demonstrate|quantify|compare|name|say|estimate|discuss|define|assess|indicate|present|tell us`
	ifApplicable = `(?:if|where|when|as) (?:applicable|relevant|appropriate|any|required|needed)`
)

var (
	asksForContent = lazyRegexp(`(?i)^(?:(?:if|where|for|in|when)\b[^,]*, )?(?:please |briefly |also )*(?:` + contentVerbs + `):?(?: |$)|` +
		`^(?:this section|you|the author|authors|applicants?) (?:should|must|needs? to)\b`)
	verbAsNoun     = lazyRegexp(`(?i)^\w+ (?:of|value|aid|and address)\b`)
	draftingAdvice = lazyRegexp(`(?i)^(?:please )?(?:delete|remove|replace|insert|enter|type|write|keep|use|complete|fill|add|do not|avoid)\b|` +
		`\bthis (?:template|guidance)\b`)
	conditional  = lazyRegexp(`(?i)^(?:if|where) [^,?]*,|\b` + ifApplicable + `\b|\(optional\)`)
	optionalMark = lazyRegexp(`(?i)[(\[]\s*(?:optional|` + ifApplicable + `)\s*[)\]]`)
)

func asks(sentence string) bool {
	return strings.ContainsAny(sentence, " :") && asksForContent().MatchString(sentence) && !verbAsNoun().MatchString(sentence)
}

func isInstruction(sentence string) bool {
	return strings.HasSuffix(sentence, "?") || asks(sentence) || draftingAdvice().MatchString(sentence)
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
