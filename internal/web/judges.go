package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"holdfast/internal/diagnose"
	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

const disagreementsShown = 20

type judgesView struct {
	Head runHead
	*engine.Calibration
	Verdict  verdict
	Measures []judgeView
	Trees    []treeView
	Defects  []record.Section
}

type judgeView struct {
	*label.Measure
	Status    record.Status
	Line      string
	Figures   []agreementView
	Steps     []judgeView
	Disagreed []label.Label
}

// agreementView is one figure of a judge, on a scale from 0 to 1.
type agreementView struct {
	interval
	Value, Basis string
}

func (v *Viewer) calibration(opened *run) (*engine.Calibration, error) {
	return v.calibrations.get(opened.Run.ID, opened.Rubric+opened.version+v.stamp(label.JudgesFile), func() (*engine.Calibration, error) {
		return v.engine.CalibrateStored(opened.Graded)
	})
}

func (v *Viewer) judgesPage(r *http.Request) (*page, error) {
	l, opened, err := v.requested(r)
	p := &page{Title: "Judges", Section: "judges", template: "no-judges"}
	if opened == nil || err != nil {
		return p, err
	}
	view := &judgesView{Head: l.head(opened, "judges"), Defects: titled(opened.sections("defects"))}
	if view.Calibration, err = v.calibration(opened); err != nil {
		return nil, err
	}
	standings := map[record.Status]int{}
	for _, m := range view.Judges {
		view.Measures = append(view.Measures, newJudgeView(m, view.Threshold))
		standings[report.StatusOfStanding(m.Standing)]++
	}
	for _, section := range opened.sections("diagnose") {
		tree, err := newTreeView(opened, section)
		if err != nil {
			return nil, err
		}
		view.Trees = append(view.Trees, tree)
	}
	if len(view.Measures)+len(view.Trees)+len(view.Defects) > 0 {
		view.Verdict, p.template, p.data = judgesVerdict(standings, len(view.Measures)), "judges", view
	}
	return p, nil
}

func judgesVerdict(standings map[record.Status]int, judges int) verdict {
	of := func(n int, one, many string) string {
		switch {
		case judges == 1:
			return "The judge " + one
		case n == 1:
			return fmt.Sprintf("1 of %d judges %s", judges, one)
		}
		return fmt.Sprintf("%d of %d judges %s", n, judges, many)
	}
	switch {
	case judges == 0:
		return verdict{Title: "Code decided everything: no judge was asked"}
	case standings[record.Fail] > 0:
		return verdict{record.Fail, of(standings[record.Fail], "is demoted", "are demoted"), []string{"People confirmed too few of its failures, so its checks count as not measured."}}
	case standings[record.Unmeasured] > 0:
		return verdict{record.Unmeasured, of(standings[record.Unmeasured], "is not yet measured", "are not yet measured"), []string{"Label a blind sample to learn how often people agree."}}
	}
	return verdict{Status: record.Pass, Title: of(judges, "is trusted", "are trusted")}
}

func newJudgeView(m *label.Measure, threshold label.Threshold) judgeView {
	view := judgeView{Measure: m, Status: report.StatusOfStanding(m.Standing), Line: report.StandingLine(m, threshold)}
	add := func(name string, value float64, bounds [2]float64, basis string) {
		place := func(share float64) float64 { return max(0, min(1, share)) }
		drawn := interval{sentence(name), fmt.Sprintf("%.2f to %.2f", bounds[0], bounds[1]), place(bounds[0]), place(bounds[1]), place(value)}
		view.Figures = append(view.Figures, agreementView{drawn, fmt.Sprintf("%.2f", value), basis})
	}
	for _, figure := range report.AgreementFigures(m) {
		add(strings.ReplaceAll(figure.Name, "_", " "), *figure.Value, m.Intervals[figure.Name], figure.Basis)
	}
	if c := m.Corrected; c != nil {
		add("corrected pass rate", c.PassRate, c.Interval, fmt.Sprintf("it passed %d of %d itself", m.Judged.Passes, m.Judged.Verdicts))
	}
	for _, part := range m.Parts {
		if part.Failures > 0 {
			view.Steps = append(view.Steps, newJudgeView(part, threshold))
		}
	}
	view.Disagreed, _ = head(m.Disagreements, disagreementsShown)
	return view
}

// treeView is a decision tree as a line of steps, each with the branch that leaves the line there.
type treeView struct {
	Title  string
	Lines  []string
	Start  branch
	Leaves []diagnose.LeafCount // the most reached first
}

// branch is where one result of a step leads: to more steps and then a leaf, or straight to the leaf.
type branch struct {
	Result string // yes or no
	Count  int
	Steps  []stepView
	Leaf   *diagnose.LeafCount
	Ending int    // the samples that came to the leaf this way
	Joins  string // in place of a leaf: a step that is drawn elsewhere
	Link   link
}

type stepView struct {
	diagnose.StepCount
	Aside  branch
	Onward string
	Going  int
}

type treeDrawing struct {
	diagnose.Report
	runID string
	taken map[[2]string]int
	drawn map[string]bool
}

func newTreeView(opened *run, section record.Section) (treeView, error) {
	t := &treeDrawing{runID: opened.Run.ID, taken: map[[2]string]int{}, drawn: map[string]bool{}}
	if err := section.Data.Decode(&t.Report); err != nil || len(t.Steps) == 0 {
		return treeView{}, err
	}
	ways := map[*diagnose.Facts]int{}
	eachFact(opened, section.Check, func(_ *row, facts *diagnose.Facts) { ways[facts]++ })
	for facts, samples := range ways {
		names := append(slices.Clip(facts.Path), facts.Leaf)
		for i := range facts.Path {
			t.taken[[2]string{names[i], names[i+1]}] += samples
		}
	}
	leaves := slices.SortedStableFunc(slices.Values(t.Leaves), func(a, b diagnose.LeafCount) int { return b.Count - a.Count })
	return treeView{section.Title, section.Lines, t.follow("", t.Steps[0].Step, t.Samples), leaves}, nil
}

func (t *treeDrawing) step(name string) *diagnose.StepCount {
	if at := slices.IndexFunc(t.Steps, func(step diagnose.StepCount) bool { return step.Step == name }); at >= 0 {
		return &t.Steps[at]
	}
	return nil
}

func (t *treeDrawing) follow(result, name string, samples int) branch {
	b := branch{Result: result, Count: samples, Ending: samples}
	for step := t.step(name); step != nil && !t.drawn[name]; step = t.step(name) {
		t.drawn[name] = true
		results, next := [2]string{"yes", "no"}, [2]string{step.Pass, step.Fail}
		if t.step(step.Pass) == nil && t.step(step.Fail) != nil {
			results, next = [2]string{"no", "yes"}, [2]string{step.Fail, step.Pass}
		}
		b.Ending = t.taken[[2]string{name, next[0]}]
		b.Steps = append(b.Steps, stepView{*step, t.follow(results[1], next[1], t.taken[[2]string{name, next[1]}]), results[0], b.Ending})
		name = next[0]
	}
	if at := slices.IndexFunc(t.Leaves, func(leaf diagnose.LeafCount) bool { return leaf.Leaf == name }); at >= 0 {
		b.Leaf, b.Link = &t.Leaves[at], runLink(t.runID, "", "defect", name)
	} else {
		b.Joins = name
	}
	return b
}
