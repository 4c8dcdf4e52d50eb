package draft

import (
	"regexp"
	"slices"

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
	Standard  bool       `json:"standard,omitzero" doc:"It is standard wording, so the template's own text fills it."`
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
	_, found := t.wording[document.Wording(bare(sentence))]
	return found
}
