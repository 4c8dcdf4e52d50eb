package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"holdfast/internal/check"
	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/metric"
	"holdfast/internal/record"
)

const labelledBytes = 200 << 10 // of each text of an item

// sitting is one draw of items, in which a person may go back and change an answer.
type sitting struct {
	*engine.Queue
	mu      sync.Mutex
	answers map[string]string // by item
}

func (s *sitting) answer(id string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answers[id]
}

func (s *sitting) place(id string) int {
	return slices.IndexFunc(s.Items, func(item *label.Item) bool { return item.ID == id })
}

// after names the next item that has no answer, or the end.
func (s *sitting) after(place int) string {
	for _, item := range s.Items[place+1:] {
		if s.answer(item.ID) == "" {
			return item.ID
		}
	}
	return "end"
}

// sittingOf draws from the run that a request names. It is nil when there is no run.
func (v *Viewer) sittingOf(r *http.Request) (*run, *sitting, error) {
	_, opened, err := v.requestedOrLatest(r.FormValue("run"))
	if opened == nil || err != nil {
		return nil, nil, err
	}
	options := engine.QueueOptions{Kind: label.Kind(r.FormValue("kind")), Check: r.FormValue("check")}
	if by := v.personOf(r); by.Known {
		options.Seed = by.Name // so that colleagues who label at once do not all get the same items
	}
	if options.Kind == "" {
		options.Kind = label.Rulings
		if s, err := v.draw(opened, options, number(r, "round")); err != nil || s.Waiting > 0 {
			return opened, s, err
		}
		options.Kind = label.Verdicts
	} else if !slices.Contains(labelKinds, options.Kind) {
		return nil, nil, missing("there is no queue of %q", record.Clip(string(options.Kind), 40))
	}
	s, err := v.draw(opened, options, number(r, "round"))
	return opened, s, err
}

var labelKinds = []label.Kind{label.Verdicts, label.Findings, label.Rulings}

func (v *Viewer) draw(opened *run, options engine.QueueOptions, round int) (*sitting, error) {
	return v.sittings.get(fmt.Sprintf("%s %q %d", opened.Run.ID, []string{string(options.Kind), options.Check, options.Seed}, round), fmt.Sprint(opened.Rubric, opened.Going), func() (s *sitting, err error) {
		s = &sitting{Queue: &engine.Queue{Kind: options.Kind}, answers: map[string]string{}}
		// Drawing reads every sample, which is spared when nothing could be found.
		possible := slices.ContainsFunc(opened.Summary().Checks, func(c metric.CheckTally) bool { return c.Kind == check.Human })
		if options.Kind != label.Rulings {
			calibration, err := v.calibration(opened)
			if err != nil {
				return nil, err
			}
			possible = len(calibration.Judges) > 0
		}
		if possible {
			s.Queue, err = v.engine.QueueStored(opened.Graded, options)
		}
		return s, err
	})
}

// labelView shows nothing of the case, the run or the judge's verdict, unless a finding is what is asked about.
type labelView struct {
	Kind            label.Kind
	Kinds           []choice
	Person          person
	Item            *label.Item
	Texts           []labelText
	Given           string // the answer so far
	Place, Answered int
	Drawn, Waiting  int
	Progress        float64

	Action, Back, Skip, More, Judges link
}

type labelText struct {
	Name string
	excerpt
}

func (v *Viewer) labelPage(r *http.Request) (*page, error) {
	opened, s, err := v.sittingOf(r)
	view := &labelView{Person: v.personOf(r)}
	p := &page{Title: "Label", Section: "label", template: "label", data: view}
	if s == nil || err != nil {
		return p, err
	}
	to := func(pairs ...any) link {
		return here(r, append([]any{"run", opened.Run.ID, "kind", s.Kind, "item", ""}, pairs...)...)
	}
	view.Kind, view.Drawn, view.Waiting, view.Judges = s.Kind, len(s.Items), s.Waiting, runLink(opened.Run.ID, "judges")
	for _, kind := range labelKinds {
		view.Kinds = append(view.Kinds, choice{Name: string(kind), Link: to("kind", kind), Chosen: kind == s.Kind})
	}
	for _, item := range s.Items {
		if s.answer(item.ID) != "" {
			view.Answered++
		}
	}
	view.Progress = float64(view.Answered) / float64(max(1, view.Drawn))
	at := s.place(cmp.Or(r.FormValue("item"), s.after(-1)))
	if at < 0 {
		if view.Answered > 0 && view.Waiting > view.Answered {
			view.More = to("round", number(r, "round")+1)
		}
		if view.Drawn > 0 {
			view.Back = to("item", s.Items[view.Drawn-1].ID)
		}
		return p, nil
	}
	view.Item, view.Place, view.Given, view.Texts = s.Items[at], at+1, s.answer(s.Items[at].ID), textsOf(s.Items[at])
	view.Action, view.Skip = to("item", view.Item.ID, "by", ""), to("item", s.after(at))
	if at > 0 {
		view.Back = to("item", s.Items[at-1].ID)
	}
	return p, nil
}

// textsOf lays out what the judge saw, with a finding's quotation marked in the last text that has it.
func textsOf(item *label.Item) []labelText {
	texts, quote := make([]labelText, len(item.Texts)), ""
	if item.Finding != nil {
		quote = item.Finding.Quote
	}
	for i, text := range slices.Backward(item.Texts) {
		var spots []spot
		if at, found := (&locator{text: text.Body}).find(quote, 0, 0); found {
			at.Class, quote = "finding", ""
			spots = []spot{at}
		}
		texts[i] = labelText{text.Name, excerptWithin(labelledBytes, text.Body, spots, "")}
	}
	return texts
}

func (v *Viewer) saveLabel(r *http.Request) (*page, error) {
	_, s, err := v.sittingOf(r)
	if err != nil {
		return nil, err
	}
	at := -1
	if s != nil {
		at = s.place(r.FormValue("item"))
	}
	if at < 0 {
		return nil, missing("that item is no longer in the queue, so nothing was saved: open the queue again")
	}
	by, item, word := v.personOf(r), s.Items[at], r.PostFormValue("answer")
	if _, err := item.Answer(word, by.Name, ""); errors.Is(err, label.ErrNoName) {
		return nil, refusal{http.StatusBadRequest, errors.New("a label must say who gave it: go back, and fill in your name")}
	} else if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	s.mu.Lock()
	if err = v.engine.SaveLabel(item, word, by.Name, r.PostFormValue("note")); err == nil {
		s.answers[item.ID] = word
	}
	s.mu.Unlock()
	return &page{redirect: here(r, "item", s.after(at), "by", by.carried())}, err
}
