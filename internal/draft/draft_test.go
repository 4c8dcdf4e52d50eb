package draft

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

const formTemplate = `# Paper
## Assets
[Project name]

| Name | Estimate (£k) | Name of owner |
|---|---|---|
| Describe the condition of each asset | | |
## Need
[An overview of the need. Delete this note.]
## Options
### Option 1: [name]
#### Cost
### Option 2: [name]
#### Cost
## Declaration
Present value is stated in real terms. The directors confirm that this paper is accurate.
`

func extracted(t *testing.T, text string) *Template {
	t.Helper()
	template, err := ExtractTemplate(document.FromText(text))
	if err != nil {
		t.Fatal(err)
	}
	return template
}

func TestQuestionsAreToldFromLabelsAndStandardWording(t *testing.T) {
	var got []string
	for _, section := range extracted(t, formTemplate).Sections {
		line := section.Title
		for _, question := range section.Questions {
			line += " | " + question.Ask
		}
		if section.Standard {
			line += " (standard)"
		}
		got = append(got, line)
	}
	want := []string{"Assets | Describe the condition of each asset", "Need | An overview of the need.", "Cost", "Cost", "Declaration (standard)"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUntouchedTemplateAnswersOnlyItsStandardWording(t *testing.T) {
	d := Draft{Document: document.FromText(formTemplate), Template: extracted(t, formTemplate)}
	if c := d.Cover(Examiner{}); c.Count(Answered) != 1 || len(c.EmptySections) != 4 || len(c.EmptyTables) != 1 {
		t.Errorf("got %+v", c)
	}
	if findings, _ := d.Leftovers(); !slices.ContainsFunc(findings, func(f record.Finding) bool { return f.Text == "[Project name]" }) {
		t.Errorf("got %+v", findings)
	}
}

func TestRepeatedTitlesPairOffInOrder(t *testing.T) {
	d := Draft{
		Document: document.FromText("# Option 1: repair\n## Cost\n# Option 2: replace\n## Cost\nIt costs £4m."),
		Template: extracted(t, "# Option 1\n## Cost\n# Option 2\n## Cost"),
	}
	if c := d.Cover(Examiner{}); c.Answers[0].Outcome != Unanswered || c.Answers[1].Outcome != Answered {
		t.Errorf("got %+v", c.Answers)
	}
}

func TestListOfQuestionsReadsBackAsWritten(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab #:'\"\\\n\t{[é\u2028\x1b😀")), 1, 12, -1)
	testkit.Property(t, func(t *rapid.T) {
		written := &Template{Version: templateVersion, Text: []string{text.Draw(t, "text")}, Sections: []Section{{
			Title: text.Draw(t, "title"), Optional: rapid.Bool().Draw(t, "optional"), When: text.Draw(t, "when"),
			Questions: []Question{{Ask: text.Draw(t, "ask"), Mentions: rapid.SliceOfN(text, 0, 2).Draw(t, "mentions")}},
		}}}
		read, err := ReadTemplate("questions.yaml", []byte(written.YAML()), document.Options{})
		if err != nil || record.ValueOf(read) != record.ValueOf(written) {
			t.Fatalf("%v: got %s from\n%s", err, record.ValueOf(read), written.YAML())
		}
	})
}

func TestAnyChangeToFixedTextIsFound(t *testing.T) {
	word := rapid.SampledFrom(strings.Fields("the directors shall not confirm that it is accurate"))
	testkit.Property(t, func(t *rapid.T) {
		fixed, around := rapid.SliceOfN(word, 1, 12).Draw(t, "fixed"), rapid.SliceOfN(word, 0, 14).Draw(t, "around")
		if rapid.Bool().Draw(t, "kept") {
			around = slices.Insert(around, rapid.IntRange(0, len(around)).Draw(t, "at"), fixed...)
		}
		want, text := strings.Join(fixed, " "), strings.Join(around, " ")
		_, altered := Draft{Document: document.FromText(text)}.Altered(document.FromText(want))
		if altered == strings.Contains(" "+text+" ", " "+want+" ") {
			t.Fatalf("%q in %q: altered is %t", want, text, altered)
		}
	})
}

func TestSupportMadeOfCommonWordsIsFound(t *testing.T) {
	const support = "The cable has corroded."
	source := strings.Repeat("The cable is buried.\n\nThe pole has corroded.\n\n", 2*commonWord) + "It rains badly.\n\n" + support
	claims := Draft{Document: document.FromText("The cable has corroded badly.")}.Claims(nil, nil)
	found := NewLibrary([]*document.Document{document.FromText(source)}, nil).Search(&claims[0], 2)
	if !slices.ContainsFunc(found, func(e Excerpt) bool { return e.Text == support }) {
		t.Errorf("got %+v", found)
	}
}

func FuzzDraft(f *testing.F) {
	f.Add(formTemplate, "# Need\nThe cable [GAP: age] costs £4m. **Cost**\n\n| a | b |\n|-|-|\n| [TBC] | {{x}} |")
	f.Add("# A\nSet out:\n- why;\n- when?", `{"a": "\u00a3X.Xm [Insert name]. More \"text\" here, and more."}`)
	f.Fuzz(func(t *testing.T, template, text string) {
		source := document.FromText(template)
		d := Draft{Document: document.FromText(text)}
		d.Template, _ = ExtractTemplate(source)
		findings, _ := d.Leftovers()
		covered, sources := d.Cover(Examiner{}), []*document.Document{source}
		for _, finding := range slices.Concat(findings, d.Unanswered(covered), covered.EmptySections, covered.EmptyTables, d.Specific(sources).Generic) {
			if finding.Start > finding.End || finding.End > d.CodePoints(len(text)) {
				t.Fatalf("%+v is outside the text", finding)
			}
		}
		d.Points()
		Delivered(d.Document).Holds(template, &Texts{})
		if source.Measure(nil).Words > 0 {
			d.Altered(source)
		}
		library, evidence := NewLibrary(sources, nil), figure.NewEvidence([]figure.Source{{ID: "source", Document: source}})
		for _, claim := range d.Claims(evidence.Trace(d.Document, nil, figure.Rules{}).Footings(), nil) {
			library.Search(&claim, 2)
		}
	})
}
