package web

import (
	"cmp"
	"net/http"
	"slices"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

const runsInMatrix = 12

// matrixView is several runs side by side: a column for each, and a row for each case.
type matrixView struct {
	Runs    []*run
	Differ  int // cases
	Choices []choice
	Rows    []*row // of whichever run first has the case
	Pager   pager
	Mixed   bool // the runs were not all graded under one rubric
}

// newMatrixView also returns the cases on which the runs differ or, with all, those and then the others.
func newMatrixView(runs []*run, all bool) (view *matrixView, rows []*row) {
	view = &matrixView{Runs: runs}
	var alike []*row
	for i, r := range runs {
		view.Mixed = view.Mixed || r.Rubric != runs[0].Rubric
		for _, own := range r.rows {
			switch {
			case slices.ContainsFunc(runs[:i], func(earlier *run) bool { return earlier.byID[own.ID] != nil }):
			case i > 0 || slices.ContainsFunc(runs[1:], func(other *run) bool { return !own.alike(other.byID[own.ID]) }):
				rows = append(rows, own)
			case all:
				alike = append(alike, own)
			}
		}
	}
	view.Differ = len(rows)
	return view, append(rows, alike...)
}

func (r *row) alike(other *row) bool {
	return other != nil && r.Status == other.Status && r.Pass*other.Total() == other.Pass*r.Total()
}

// Cells is one case in each run, or nil where a run lacks it.
func (v *matrixView) Cells(own *row) (cells []*row) {
	for _, r := range v.Runs {
		cells = append(cells, r.byID[own.ID])
	}
	return cells
}

// Totals is rows of a name and then a value for each run.
func (v *matrixView) Totals() (rows [][]string) {
	rows = [][]string{{"Cases passed"}, {"Samples passed"}}
	for _, r := range v.Runs {
		summary := r.Summary()
		rows[0] = append(rows[0], grouped(summary.Counts.Pass)+" of "+grouped(summary.Counts.Cases))
		rows[1] = append(rows[1], grouped(summary.SampleCounts.Pass)+" of "+grouped(summary.SampleCounts.Total()))
	}
	for _, name := range []string{metric.Level, metric.CostPerCase, metric.Latency} {
		values, known := []string{metricTitle(name)}, false
		for _, r := range v.Runs {
			value := r.Summary().Metrics[name]
			if values = append(values, report.Cost(nil)); value != nil {
				values[len(values)-1], known = writerOf(name)(*value), true
			}
		}
		if known {
			rows = append(rows, values)
		}
	}
	return rows
}

// matrixPage shows the runs that are named or, when one is, the variants that ran with it.
func (v *Viewer) matrixPage(r *http.Request) (*page, error) {
	l, err := v.library()
	if err != nil {
		return nil, err
	}
	var chosen []*record.Run
	for _, name := range r.URL.Query()["run"] {
		found, err := l.find(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, found)
	}
	if len(chosen) == 1 {
		chosen = l.variantsOf(chosen[0])
	}
	if len(chosen) == 0 || len(chosen) > runsInMatrix {
		return nil, missing("a matrix takes from 1 to %d runs: tick them in the history", runsInMatrix)
	}
	slices.SortStableFunc(chosen, func(a, b *record.Run) int {
		return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Variant, b.Variant))
	})
	runs := make([]*run, len(chosen))
	for i, described := range chosen {
		if runs[i], err = l.openNumbers(described); err != nil {
			return nil, err
		}
	}
	view, rows := newMatrixView(runs, true)
	all := r.FormValue("show") == "all"
	view.Choices = []choice{{"differ", view.Differ, here(r, "show", "", "page", ""), !all}, {"all", len(rows), here(r, "show", "all", "page", ""), all}}
	if !all {
		rows = rows[:view.Differ]
	}
	view.Rows, view.Pager = paged(r, rows, casesOnPage)
	return &page{Title: "Runs side by side", Section: "compare", template: "matrix", data: view}, nil
}

// variantsOf lists a run with those that one command began beside it.
func (l *library) variantsOf(one *record.Run) (runs []*record.Run) {
	for _, listed := range l.listed {
		if listed.Run.Started.Equal(one.Started) && listed.Run.Kind == one.Kind {
			runs = append(runs, listed.Run)
		}
	}
	return runs
}
