package label

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"holdfast/internal/judge"
	"holdfast/internal/record"
)

// Kind is what a person is asked about.
type Kind string

// The kinds of item.
const (
	Rulings  Kind = "rulings"  // values that a human check waits on
	Verdicts Kind = "verdicts" // a judge's passes and failures, with its verdict hidden
	Findings Kind = "findings" // the faults that a judge reported
)

// TextLength is how much of what was ruled on a label keeps.
const TextLength = 160

// Item is one thing to label. It shows nothing of the run, the case or, unless it is a finding, the judge's verdict.
type Item struct {
	ID        string           `json:"id"`
	Statement string           `json:"statement"`
	Texts     []judge.Text     `json:"texts"`
	Finding   *record.Citation `json:"finding,omitzero"`
	Choices   []string         `json:"choices"`

	Label Label `json:"-"` // all but the person's part
}

// NewItem completes an item from its label. The id starts with the run's, so that a spreadsheet can be read back alone.
func NewItem(label Label, statement string, texts []judge.Text, finding *record.Citation) *Item {
	item := &Item{Statement: statement, Texts: texts, Finding: finding, Choices: []string{Pass, Fail}, Label: label}
	item.ID = label.Run + "-" + record.Hash([]byte(label.Item + label.Prompt))[:12]
	if finding != nil {
		item.Choices, item.Label.Text, item.Label.Reason = []string{Real, Overstated, Wrong}, finding.Quote, finding.Reason
	}
	if item.Label.Text == "" && len(texts) > 0 {
		item.Label.Text = texts[len(texts)-1].Body
	}
	item.Label.Text = record.Clip(item.Label.Text, TextLength)
	return item
}

// RunOf returns the run that an item's id belongs to.
func RunOf(id string) string {
	run, _, _ := strings.Cut(id, "-")
	return run
}

// ItemsOf lists a judge's verdict, or each of its findings, from the call that gave it.
func ItemsOf(kind Kind, run, caseID string, call *record.Call) (items []*Item) {
	opinion, texts := call.Opinion, judge.Shown(call)
	label := Label{
		Case: caseID, Check: opinion.Check, Part: opinion.Part, Prompt: opinion.Prompt, Run: run, Judge: Fail,
		Item: record.Hash([]byte(record.ValueOf([]any{opinion.Statement, texts}))),
	}
	if opinion.Pass {
		label.Judge = Pass
	}
	if kind == Verdicts {
		label.Reason = append(slices.Clip(opinion.Citations), record.Citation{})[0].Reason
		return []*Item{NewItem(label, opinion.Statement, texts, nil)}
	}
	for i := 0; !opinion.Pass && i < len(opinion.Citations); i++ {
		own := label
		own.Item += findingMark + record.Hash([]byte(record.ValueOf(opinion.Citations[i])))[:8]
		items = append(items, NewItem(own, opinion.Statement, texts, &opinion.Citations[i]))
	}
	return items
}

// findingMark joins the item of a verdict to one of its findings.
const findingMark = "/"

// Answer is the label that a person's word makes of the item.
func (i *Item) Answer(text, by, note string) (Label, error) {
	word, _ := ParseWord(text)
	if !slices.Contains(i.Choices, word) {
		return Label{}, fmt.Errorf("%q is not an answer here: write %s", record.Clip(text, 40), strings.Join(i.Choices, " or "))
	}
	if by = strings.TrimSpace(by); by == "" {
		return Label{}, ErrNoName
	}
	label := i.Label
	label.Human, label.By, label.Note, label.At = word, by, strings.TrimSpace(note), time.Now().UTC().Truncate(time.Second)
	return label, nil
}

// Draw keeps a random sample of distinct items, or all of them for size 0, in an order that the seed alone decides. It
// also counts those that there were to draw from.
func Draw(items iter.Seq2[*Item, error], size int, seed string) (drawn []*Item, total int, err error) {
	places := map[string]string{}
	trim := func() {
		slices.SortFunc(drawn, func(a, b *Item) int { return cmp.Compare(places[a.ID], places[b.ID]) })
		if size > 0 && len(drawn) > size {
			drawn = slices.Delete(drawn, size, len(drawn))
		}
	}
	for item, err := range items {
		if err != nil {
			return nil, 0, err
		}
		if places[item.ID] == "" {
			places[item.ID] = record.Hash([]byte(seed + item.Label.Item + item.Label.Prompt))
			if drawn = append(drawn, item); size > 0 && len(drawn) > 2*size {
				trim()
			}
		}
	}
	trim()
	return drawn, len(places), nil
}
