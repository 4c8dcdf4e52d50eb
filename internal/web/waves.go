package web

import (
	"net/http"
	"slices"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/wave"
)

type waveView struct {
	*engine.WaveState
	Mark        record.Status
	Aim, Advice string
	Tests       []string
	Decided     []string
	Link        link // to the comparison of its runs
}

func (v *Viewer) wavesPage(*http.Request) (*page, error) {
	log, err := v.engine.Waves()
	if err != nil {
		return nil, err
	}
	var views []waveView
	for _, state := range slices.Backward(log.Waves) {
		view := waveView{WaveState: state, Mark: report.WaveMark(state.Status), Aim: report.WaveAim(&state.Plan)}
		if !state.Status.Final() && state.Status != wave.Investigating {
			view.Advice = report.WaveAdvice(state)
		}
		if result := state.Result; result != nil {
			view.Link = address("/compare", "a", strings.Join(result.Before, ","), "b", strings.Join(result.After, ","), "metric", state.Plan.Metric)
			for _, test := range append([]wave.Test{result.Test}, result.Groups...) {
				view.Tests = append(view.Tests, report.WaveTest(&state.Plan, test))
			}
		}
		for _, decision := range state.Decisions {
			view.Decided = append(view.Decided, report.WaveDecision(decision))
		}
		views = append(views, view)
	}
	return &page{Title: "Waves", Section: "waves", template: "waves", data: views}, nil
}
