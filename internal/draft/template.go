package draft

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/document"
	"holdfast/internal/spec"
)

const templateVersion = 1

// Template is the questions that a document must answer, by section.
type Template struct {
	Version  int       `json:"version" doc:"The version of this format: 1."`
	Sections []Section `json:"sections" doc:"The sections, found in a draft by their titles."`
	Text     []string  `json:"text,omitempty" doc:"The template's other wording, which never counts as an answer."`

	wording map[string]bool // of each sentence; true for guidance, which a finished draft must not keep
}

// Section is one part of a template.
type Section struct {
	Title     string     `json:"title" doc:"Its heading."`
	Optional  bool       `json:"optional,omitzero" doc:"Set it aside when the draft leaves it out."`
	When      string     `json:"when,omitzero" doc:"An expression. Where it is false, the section is set aside."`
	Questions []Question `json:"questions" doc:"What it must answer. With none, it only needs content."`
}

// Conditions lists the `when` of a section and of its questions.
func (s *Section) Conditions() []string {
	whens := []string{s.When}
	for _, q := range s.Questions {
		whens = append(whens, q.When)
	}
	return slices.DeleteFunc(whens, func(when string) bool { return when == "" })
}

// Question is one thing that a section must answer.
type Question struct {
	Ask      string   `json:"ask" doc:"The question."`
	Optional bool     `json:"optional,omitzero" doc:"Set it aside when the draft neither answers it nor marks it as a gap."`
	When     string   `json:"when,omitzero" doc:"An expression. Where it is false, the question is set aside."`
	Mentions []string `json:"mentions,omitempty" doc:"A rule: the section has one of these words or phrases."`
	Matches  string   `json:"matches,omitzero" doc:"A rule: the section matches this regular expression."`
	Needs    string   `json:"needs,omitzero" doc:"A rule: the section has a figure, a date or a table."`

	pattern *regexp.Regexp
}

// What a question may need.
const (
	needsFigure = "figure"
	needsDate   = "date"
	needsTable  = "table"
)

// DecodeSpec reads a question with its rules, or its text alone.
func (q *Question) DecodeSpec(node spec.Node) (err error) {
	if !node.Value.IsObject() {
		return node.Decode(&q.Ask)
	}
	type fields Question
	if err := node.Decode((*fields)(q)); err != nil {
		return err
	}
	if needs := []string{needsFigure, needsDate, needsTable}; q.Needs != "" && !slices.Contains(needs, q.Needs) {
		return node.Get("needs").Errorf("a question cannot need %q: %s", q.Needs, spec.Suggest(q.Needs, needs))
	}
	if q.Ask == "" {
		return node.Errorf("a question needs `ask`, its text")
	}
	if q.Matches != "" {
		q.pattern, err = regexp.Compile(q.Matches)
	}
	return node.Get("matches").Wrap(err)
}

func (q *Question) hasRule() bool { return len(q.Mentions) > 0 || q.pattern != nil || q.Needs != "" }

// DecodeTemplate reads a list of questions, as Template.YAML writes it.
func DecodeTemplate(node spec.Node) (*Template, error) {
	t := &Template{Version: templateVersion}
	if err := node.Decode(t); err != nil {
		return nil, err
	}
	if t.Version != templateVersion {
		return nil, node.Get("version").Errorf("this holdfast reads version %d of a list of questions, not %d: upgrade it", templateVersion, t.Version)
	}
	if len(t.Sections) == 0 {
		return nil, node.Errorf("the list has no sections: `holdfast template FILE` writes one from a template")
	}
	for i, item := range node.Get("sections").Items() {
		if t.Sections[i].Title == "" {
			return nil, item.Errorf("a section needs a title")
		}
	}
	return t.indexed(), nil
}

func (t *Template) indexed() *Template {
	t.wording = map[string]bool{}
	add := func(text string, guidance bool) {
		for _, span := range document.Sentences(text) {
			sentence := text[span.Start:span.End]
			t.wording[document.Wording(sentence)] = guidance || isInstruction(sentence)
		}
	}
	for _, text := range t.Text {
		add(text, false)
	}
	for _, section := range t.Sections {
		for _, question := range section.Questions {
			add(question.Ask, true)
		}
	}
	return t
}

// says reports whether a sentence is the template's own.
func (t *Template) says(sentence string) bool {
	if t == nil {
		return false
	}
	_, found := t.wording[document.Wording(sentence)]
	return found
}

// ExtractTemplate takes the questions from a template: what it asks or instructs under each heading, comments included.
func ExtractTemplate(doc *document.Document) (*Template, error) {
	t := &Template{Version: templateVersion}
	questions := make([][]Question, len(doc.Sections))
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
			for passage := range block.Passages() {
				*asked = append(*asked, t.readPassage(passage.Text, block.Section > title)...)
			}
			if n := len(*asked); n > 0 && strings.HasSuffix(block.Text, ":") && strings.HasSuffix((*asked)[n-1].Ask, ":") {
				leadIn = (*asked)[n-1].Ask
				t.Text = append(t.Text, leadIn)
			}
		}
	}
	for i := title + 1; i < len(doc.Sections); i++ {
		heading := doc.Sections[i].Name()
		if isParent := i+1 < len(doc.Sections) && doc.Sections[i+1].Parent == i; !isParent || len(questions[i]) > 0 {
			t.Sections = append(t.Sections, Section{Title: heading, Optional: isOptional(doc, i), Questions: questions[i]})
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
func (t *Template) readPassage(text string, inSection bool) (questions []Question) {
	text = bare(text)
	for _, span := range document.Sentences(text) {
		switch sentence := bare(text[span.Start:span.End]); {
		case inSection && (strings.HasSuffix(sentence, "?") || asksForContent().MatchString(sentence)):
			questions = append(questions, newQuestion(sentence, ""))
		case document.CountWords(sentence) > 0:
			t.Text = append(t.Text, sentence)
		}
	}
	return questions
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
	draftingAdvice = lazyRegexp(`(?i)^(?:please )?(?:delete|remove|replace|insert|enter|type|write|keep|use|complete|fill|add|do not|avoid)\b|` +
		`\bthis (?:template|guidance)\b`)
	conditional  = lazyRegexp(`(?i)^(?:if|where) [^,?]*,|\b` + ifApplicable + `\b|\(optional\)`)
	optionalMark = lazyRegexp(`(?i)[(\[]\s*(?:optional|` + ifApplicable + `)\s*[)\]]`)
)

func isInstruction(sentence string) bool {
	return strings.HasSuffix(sentence, "?") || asksForContent().MatchString(sentence) || draftingAdvice().MatchString(sentence)
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
