package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

// Run is the result of run, show and regrade.
type Run struct{ *engine.Graded }

// Runs is the result of a command that ran or graded several runs.
type Runs struct {
	Runs []Run `json:"runs"`
}

// MarshalJSONTo writes the run, reading its cases from the store as it goes.
func (r Run) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, struct {
		Run      string `json:"run"`
		Rubric   string `json:"rubric"`
		Complete bool   `json:"complete"`
		*metric.Summary
		Warnings []string        `json:"warnings"`
		Earlier  *engine.Earlier `json:"earlier,omitzero"`
		Record   *record.Run     `json:"record"`
		Cases    runCases        `json:"cases"`
	}{r.Run.ID, r.Rubric, r.Run.Complete, r.Summary(), r.Warnings(), r.Earlier, r.Run, runCases{r.Graded}})
}

type runCases struct{ graded *engine.Graded }

func (r runCases) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	tallies := r.graded.Summary().Cases
	for c, err := range r.graded.Walk() {
		if err != nil {
			return err
		}
		if err := json.MarshalEncode(encoder, caseOf(c, tallies[0].Status)); err != nil {
			return err
		}
		tallies = tallies[1:]
	}
	return encoder.WriteToken(jsontext.EndArray)
}

type caseJSON struct {
	ID     string        `json:"id"`
	Status record.Status `json:"status"`
	*record.Case
	Samples []sampleJSON `json:"samples"`
}

// sampleJSON and callJSON shadow the stored fields that are left out when unknown, so that here they are null.
type sampleJSON struct {
	Index  int           `json:"sample"`
	Status record.Status `json:"status"`
	Reason string        `json:"reason,omitzero"`
	Output record.Value  `json:"output"`
	Level  *int          `json:"level"`
	*record.Sample
	Cost       *float64         `json:"cost"`
	LatencyMS  *float64         `json:"latency_ms"`
	Calls      []callJSON       `json:"calls"`
	Checks     []record.Verdict `json:"checks"`
	JudgeCalls []callJSON       `json:"judge_calls,omitempty"`

	Measurements map[string]float64 `json:"measurements,omitempty"`
}

type callJSON struct {
	*record.Call
	Model     *string          `json:"model"`
	Text      string           `json:"text"`
	ToolCalls []record.ToolUse `json:"tool_calls"`
	Usage     *record.Usage    `json:"usage"`
	Cost      *float64         `json:"cost"`
}

func caseOf(c store.CaseSamples, status record.Status) *caseJSON {
	out := &caseJSON{ID: c.Case.ID, Status: status, Case: c.Case}
	for _, graded := range c.Graded {
		sample, grade := graded.Sample, gradeOf(graded)
		out.Samples = append(out.Samples, sampleJSON{
			Index: sample.Index, Status: grade.Status, Reason: grade.Reason, Output: sample.Output, Level: grade.Level, Sample: sample,
			Cost: sample.Cost(), LatencyMS: sample.LatencyMS, Calls: callsOf(sample.Calls), Checks: grade.Checks, JudgeCalls: callsOf(grade.Calls),
			Measurements: grade.Measurements,
		})
	}
	return out
}

func gradeOf(graded record.Graded) *record.Grade {
	return cmp.Or(graded.Grade, &record.Grade{Status: record.Unmeasured, Reason: "the run stopped before it was graded"})
}

func callsOf(calls []record.Call) []callJSON {
	out := make([]callJSON, len(calls))
	for i := range calls {
		call := &calls[i]
		if out[i] = (callJSON{Call: call, Text: call.Text, ToolCalls: call.ToolCalls, Usage: call.Usage, Cost: call.Cost}); call.Model != "" {
			out[i].Model = &call.Model
		}
	}
	return out
}

// Warnings lists what a reader must know before trusting the run's numbers.
func (r Run) Warnings() []string {
	warnings := slices.Clone(r.Summary().Warnings)
	if !r.Run.Complete {
		warnings = append(warnings, fmt.Sprintf("the run is incomplete, with %d of %d samples: %s", len(r.Scores), r.Run.Planned,
			cmp.Or(r.Run.Stopped, "it is still going, or was killed")))
	}
	if len(r.Changed) > 0 {
		warnings = append(warnings, "the input has changed since this run for "+Some(r.Changed, 5))
	}
	hosts := map[string]bool{}
	for _, score := range r.Scores {
		for _, host := range score.Hosts {
			hosts[host] = true
		}
	}
	if len(hosts) > 0 {
		warnings = append(warnings, "replay will refuse these hosts, which were reached without being recorded: "+
			Some(slices.Sorted(maps.Keys(hosts)), 8)+". Name them under `tools:` or `allow_hosts:`")
	}
	return warnings
}
