package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/judge"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// exhibitNames is what a judge can be shown of a sample, in the order that it is shown.
var exhibitNames = []string{"evidence", "input", "expected", judge.Output}

// sees is a choice among exhibitNames.
type sees []string

// DecodeSpec refuses a name that stands for nothing.
func (names *sees) DecodeSpec(node spec.Node) error {
	*names = sees{}
	for _, item := range node.Items() {
		name := item.Value.Text()
		if !slices.Contains(exhibitNames, name) {
			return item.Errorf("a judge cannot be shown %q: %s", name, spec.Suggest(name, exhibitNames))
		}
		*names = append(*names, name)
	}
	return nil
}

// withOutput is the names, or a default when none were given, and the output.
func (names sees) withOutput(otherwise ...string) sees {
	if names == nil {
		names = otherwise
	}
	return append(slices.Clip(names), judge.Output)
}

// blank lists the texts by name alone, for a role's template.
func (names sees) blank() (texts []judge.Text) {
	for _, name := range exhibitNames {
		if slices.Contains(names, name) {
			texts = append(texts, judge.Text{Name: name})
		}
	}
	return texts
}

var errNoEvidence = errors.New("there is no evidence to check against: report it with `fields`, or give the case `evidence`")

// exhibits is what a judge is shown of one sample.
type exhibits struct {
	texts  []judge.Text
	output *document.Document
	unseen int // parts of files that could not be read
}

// exhibitsOf gathers the named parts that a sample has.
func exhibitsOf(env *Env, s *Subject, names sees) (e exhibits, err error) {
	if e.output, err = documentOf(env, s); err != nil {
		return e, err
	}
	e.unseen = e.output.Unseen()
	for _, text := range names.blank() {
		switch text.Name {
		case "evidence":
			err = e.addEvidence(sourcesOf(env, s))
		case "input":
			e.add(text.Name, AskedIn(s.Case, s.Sample))
		case "expected":
			e.add(text.Name, s.Case.Expected.Text())
		default:
			e.texts = append(e.texts, judge.Text{Name: text.Name, Body: e.output.Text})
		}
		if err != nil {
			return e, err
		}
	}
	return e, nil
}

func (e *exhibits) add(name, body string) {
	if body != "" {
		e.texts = append(e.texts, judge.Text{Name: name, Body: body})
	}
}

func (e *exhibits) addEvidence(sources []source) error {
	var passages []string
	for _, item := range sources {
		if item.Err != nil {
			return item.Err
		}
		passage := item.Document.Text
		if item.ID != "" && item.ID != item.Text {
			passage = "[" + item.ID + "] " + passage
		}
		passages, e.unseen = append(passages, passage), e.unseen+item.Document.Unseen()
	}
	e.add("evidence", strings.Join(passages, "\n\n"))
	return nil
}

// AskedIn is the case's input, or a conversation up to the reply that is being graded.
func AskedIn(c *record.Case, sample *record.Sample) string {
	turns := sample.Turns
	if len(turns) == 0 {
		return c.Input.Text()
	}
	var text strings.Builder
	for _, turn := range turns[:len(turns)-1] {
		fmt.Fprintf(&text, "User: %s\nAssistant: %s\n", turn.Input.Text(), turn.Output.Text())
	}
	return text.String() + "User: " + turns[len(turns)-1].Input.Text()
}

// finding reports a judge's citation, with its place when it is from the output.
func (e *exhibits) finding(citation judge.Citation) record.Finding {
	if citation.Quote == "" || e.texts[citation.Text].Name != judge.Output {
		return record.Finding{Message: citation.Reason}
	}
	return e.output.Finding(document.Span{Start: citation.Start, End: citation.End}, citation.Reason)
}

// cited writes a judge's reason with its quotation.
func cited(citation judge.Citation) string {
	if citation.Quote == "" {
		return citation.Reason
	}
	return fmt.Sprintf("%s [“%s”]", citation.Reason, record.Clip(citation.Quote, shownLength/2))
}

// conclude gives a verdict its status once some items have been looked at. doubt is why the others could not be.
func conclude(verdict record.Verdict, failed bool, doubt error) record.Verdict {
	switch {
	case failed:
		verdict.Status = record.Fail
	case doubt != nil && verdict.Seen == 0:
		verdict.Status, verdict.Reason = record.Unmeasured, doubt.Error()
	case doubt != nil:
		verdict.Status, verdict.Reason = record.Pass, doubt.Error() // min_seen decides whether that is enough
	default:
		verdict.Status = record.Pass
	}
	return verdict
}
