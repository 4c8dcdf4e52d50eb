package report

import (
	"slices"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

// History is the list of stored runs, newest first.
type History struct {
	Runs []Listed `json:"runs"`
}

// Listed is one run of a History. Its totals are null until it has ended.
type Listed struct {
	ID string `json:"run"`
	*record.Run
	Config   record.Value        `json:"config,omitzero"` // shadows the run's, which is long
	Rubric   string              `json:"rubric"`
	Accepted bool                `json:"accepted"`
	Counts   *metric.Counts      `json:"counts"`
	Metrics  map[string]*float64 `json:"metrics"`
}

// NewHistory lists runs, of which some have been accepted.
func NewHistory(runs []store.Listed, accepted []string) (History, error) {
	history := History{Runs: make([]Listed, len(runs))}
	for i, run := range runs {
		history.Runs[i] = Listed{ID: run.Run.ID, Run: run.Run, Rubric: run.Rubric, Accepted: slices.Contains(accepted, run.Run.ID)}
		var totals *engine.Totals
		if err := run.Summary.Decode(&totals); err != nil {
			return history, err
		} else if totals != nil {
			history.Runs[i].Counts, history.Runs[i].Metrics = &totals.Counts, totals.Metrics
		}
	}
	return history, nil
}

// Text prints one run a line.
func (h History) Text(p *Printer) error {
	if len(h.Runs) == 0 {
		p.Linef("%s", engine.ErrNoRuns)
		return nil
	}
	var rows [][]any
	for _, run := range h.Runs {
		row := []any{run.ID, When(run.Started), run.Label, commitOf(run.Run), "–", "–", "–", Cost(run.Metrics[metric.CostPerCase]), run.Rubric, run.notes()}
		if counts := run.Counts; counts != nil {
			row[4], row[5], row[6] = counts.Pass, count(p, record.Fail, counts.Fail), count(p, record.Unmeasured, counts.Unmeasured)
		}
		rows = append(rows, row)
	}
	p.Table("", []string{"run", "started", "label", "commit", "pass", "fail", "unmeasured", "cost/case", "rubric", ""}, rows)
	return nil
}

func (l Listed) notes() string {
	var notes []string
	for note, applies := range map[string]bool{"accepted": l.Accepted, "incomplete": !l.Complete, "gate": l.Kind == engine.KindGate, "some cases": l.Partial} {
		if applies {
			notes = append(notes, note)
		}
	}
	slices.Sort(notes)
	return strings.Join(notes, ", ")
}
