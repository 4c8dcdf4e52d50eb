package web

import (
	"cmp"
	"net/http"
	"slices"

	"holdfast/internal/metric"
	"holdfast/internal/record"
)

const requestsDiffed = 6

// caseDiff is how one case differs between two sides, in one sample of each.
type caseDiff struct {
	Case     *record.Case
	Sides    [2]diffSide
	Output   []edit
	Requests []requestDiff
}

type diffSide struct {
	Name   string
	Link   link
	Status record.Status // empty when the side has no sample of the case
	Reason string
}

type requestDiff struct {
	Name  string
	Edits []edit
	Lone  bool // only one side made the call
}

type pickedSample struct {
	run   *run
	index int
}

// pickSamples chooses the sample of each side that best shows how a case moved: a pass and then a failure, if it got worse.
func pickSamples(sides [2][]*run, caseID string) (picked [2]pickedSample) {
	var tallies [2]metric.Tally
	for side, runs := range sides {
		for _, r := range runs {
			if own := r.byID[caseID]; own != nil {
				tallies[side].Pass, tallies[side].Fail = tallies[side].Pass+own.Pass, tallies[side].Fail+own.Fail
			}
		}
	}
	wanted := [2]record.Status{record.Pass, record.Fail}
	if tallies[1].Fail*tallies[0].Total() < tallies[0].Fail*tallies[1].Total() {
		wanted = [2]record.Status{record.Fail, record.Pass}
	}
	for side, runs := range sides {
		for _, r := range runs {
			own := r.byID[caseID]
			if own == nil || len(own.scores) == 0 {
				continue
			}
			if score := own.first(wanted[side]); score != nil {
				picked[side] = pickedSample{r, score.Index}
				break
			}
			picked[side] = pickedSample{r, own.scores[0].Index}
		}
	}
	return picked
}

func diffCase(sides [2][]*run, caseID string) (*caseDiff, error) {
	d := &caseDiff{Case: &record.Case{ID: caseID}}
	var outputs [2]string
	var calls [2][]*record.Call
	for side, picked := range pickSamples(sides, caseID) {
		if d.Sides[side].Name = sides[side][0].Name(); picked.run == nil {
			continue
		}
		graded, err := picked.run.sample(caseID, picked.index)
		if err != nil {
			return nil, err
		}
		d.Case, calls[side] = cmp.Or(picked.run.byID[caseID].Case, d.Case), graded.Sample.ModelCalls()
		d.Sides[side] = diffSide{picked.run.Name(), runLink(picked.run.Run.ID, "case", "id", caseID, "sample", picked.index), graded.Grade.Status, graded.Grade.Reason}
		if outputs[side], _ = readable(graded.Sample.Output, nil); graded.Sample.File != nil {
			if doc, err := picked.run.Document(graded.Sample.File, ""); err == nil { // the checks have reported one that cannot be read
				outputs[side] = doc.Text
			}
		}
	}
	d.Output, d.Requests = wordDiff(outputs[0], outputs[1]), diffRequests(calls)
	return d, nil
}

// reworded reports whether both sides made the first request that differs.
func (d *caseDiff) reworded() bool { return len(d.Requests) > 0 && !d.Requests[0].Lone }

// diffRequests pairs, in order, the requests that only one side made. Calls made at the same time arrive in any order.
func diffRequests(calls [2][]*record.Call) (diffs []requestDiff) {
	var own [2][]*record.Call
	for side := range calls {
		own[side] = slices.DeleteFunc(slices.Clone(calls[side]), func(call *record.Call) bool {
			return slices.ContainsFunc(calls[1-side], func(other *record.Call) bool { return other.Request == call.Request })
		})
	}
	for i := range min(max(len(own[0]), len(own[1])), requestsDiffed) {
		var texts [2]string
		var name string
		for side := range own {
			if i < len(own[side]) {
				texts[side], name = requestText(own[side][i]), "Model call "+grouped(1+slices.Index(calls[side], own[side][i]))
			}
		}
		if edits := wordDiff(texts[0], texts[1]); edits != nil {
			diffs = append(diffs, requestDiff{name, edits, texts[0] == "" || texts[1] == ""})
		}
	}
	return diffs
}

func (v *Viewer) changesPage(r *http.Request) (*page, error) {
	l, err := v.library()
	if err != nil {
		return nil, err
	}
	described, err := l.find(r.FormValue("a"))
	if err != nil {
		return nil, err
	}
	was, err := l.openNumbers(described)
	if err != nil {
		return nil, err
	}
	now, err := l.named(r.FormValue("b"))
	if err != nil {
		return nil, err
	}
	sides := [2][]*run{{was}, {now}}
	own, err := now.row(r.FormValue("id"))
	if err != nil {
		return nil, err
	}
	d, err := diffCase(sides, own.Case.ID)
	return &page{Title: own.Case.ID, Section: "compare", template: "changes", data: struct {
		*caseDiff
		Whole link
	}{d, address("/compare", "a", was.Handle(), "b", now.Handle())}}, err
}
