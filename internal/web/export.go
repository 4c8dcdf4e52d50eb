package web

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"time"

	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

// How much a report that stands alone holds.
const (
	reportedCases    = 1000
	reportedFailures = 25
)

// Format writes a result as one file that loads nothing and runs nothing.
func Format() report.Format {
	return report.Format{Name: "html", Ending: ".html", Write: export, Commands: []string{"run", "show", "regrade", "gate", "compare"}}
}

func export(w io.Writer, result any) (err error) {
	var p page
	var suite string
	switch result := result.(type) {
	case report.Run:
		p, suite = page{Title: "Run " + nameOf(result.Run), template: "run"}, result.Run.Suite
		p.data, err = reportOfRun(newRun(result.Graded))
	case *gate.Result:
		regressions, shown := head(result.Regressions, reportedCases)
		view := newGateView(result, regressions, shown)
		view.Event.Happened = time.Now()
		p, suite = page{Title: "Gate: " + report.GateVerdict(result), Section: "gates", template: "gate", data: view}, result.Suite
	case report.Runs:
		if len(result.Runs) == 1 {
			return export(w, result.Runs[0])
		}
		p, suite = page{Title: "Runs side by side", template: "matrix"}, result.Runs[0].Run.Suite
		var runs []*run
		for _, one := range result.Runs {
			runs = append(runs, newRun(one.Graded))
		}
		view, rows := newMatrixView(runs, false)
		view.Rows, view.Pager = head(rows, reportedCases)
		p.data = view
	case *engine.Comparison:
		p, suite = page{Title: result.A.Name + " → " + result.B.Name, Section: "compare", template: "comparison"}, result.Graded[1][0].Run.Suite
		p.data, err = reportOfComparison(result)
	default:
		return report.ErrNoRendering
	}
	if err != nil {
		return err
	}
	return standalone().render(w, &p, suite)
}

func reportOfRun(read *run) (*runView, error) {
	view, err := newRunView(runHead{run: read})
	if err != nil {
		return nil, err
	}
	rows, shown := head(read.rows, reportedCases)
	view.Pager = shown
	for _, own := range rows[:min(len(rows), reportedFailures)] {
		if own.Status == record.Fail || len(rows) == 1 {
			failure, err := newCaseView(view.Head, own, own.telling("", 1))
			if err != nil {
				return nil, err
			}
			view.Failures = append(view.Failures, failure)
		}
	}
	return view, view.list(rows)
}

func reportOfComparison(c *engine.Comparison) (*compareView, error) {
	view, err := newCompareView(c, newRun)
	if err == nil {
		view.Moves, view.Pager = head(c.Moved, reportedCases)
	}
	return view, err
}

type inlineSheet struct {
	Text   template.CSS
	Policy string
}

// sheet is the viewer's styles, with a policy that allows them and nothing else.
func sheet() (inlineSheet, error) {
	base, unread := assets.ReadFile("assets/base.css")
	rest, err := assets.ReadFile("assets/pages.css")
	// A browser hashes the text with plain line ends, whichever the files were checked out with.
	text := bytes.ReplaceAll(append(base, rest...), []byte("\r"), nil)
	sum := sha256.Sum256(text)
	return inlineSheet{template.CSS(text), "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"}, errors.Join(unread, err)
}
