package engine

import (
	"context"
	"io"
	"strings"

	"holdfast/internal/baseline"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/run"
)

// sideEffects finds the baseline's sample for a job, so that a side effect that was sent once can be replayed in a live run.
// A missing or damaged baseline has none, and must not stop the run that will replace it.
func (e *Engine) sideEffects(p *Project) func(run.Job) *record.Sample {
	var accepted *baseline.Baseline
	if p.Recorder.WithholdsSideEffects() {
		accepted, _ = e.Baseline()
	}
	return func(job run.Job) *record.Sample {
		if accepted == nil {
			return nil
		}
		entry, _ := accepted.Entry(job.Case.ID)
		if samples := samplesOf(entry); len(samples) > 0 {
			return samples[job.Index%len(samples)].Sample
		}
		return nil
	}
}

func (a *accepting) noteTools(samples []record.Graded) {
	for _, graded := range samples {
		for _, call := range graded.Sample.Calls {
			a.called[call.Tool] = a.called[call.Tool] || !call.Observed
		}
	}
}

func (a *accepting) warnOfUnseenTools() {
	if unseen := a.Recorder.UnseenSideEffects(a.called); a.whole && unseen != nil {
		a.result.Warnings = append(a.result.Warnings, "no call to "+strings.Join(unseen, " or ")+" reached the recorder: if the app "+
			"made one, its client passes the recorder by and the side effect is real, so name the variable with its URL in the tool's `env`")
	}
}

// StandInForMCP joins an app's MCP client to the recorder of the run that started the app.
func StandInForMCP(ctx context.Context, address, name string, stdin io.Reader, stdout io.Writer) error {
	return recorder.Shim(ctx, address, name, stdin, stdout)
}

// Wrapper is the module that puts a function under the recorder, for python or node.
func Wrapper(language string) string {
	if language == "node" {
		return recorder.NodeWrapper
	}
	return recorder.PythonWrapper
}
