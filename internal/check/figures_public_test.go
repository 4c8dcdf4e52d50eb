package check

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"holdfast/internal/figure"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/testkit"
)

type labelledSpan struct {
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Figure string `json:"figure"`
	Kind   string `json:"kind"`
	Text   string `json:"text"`
}

func (s labelledSpan) overlaps(start, end int) bool { return start < s.End && s.Start < end }

type labelledRow struct {
	ID          string            `json:"id"`
	SourceID    string            `json:"source_id"`
	Input       record.Value      `json:"input"`
	Evidence    []record.Evidence `json:"evidence"`
	Output      string            `json:"output"`
	Spans       []labelledSpan    `json:"spans"`
	WrongFigure bool              `json:"wrong_figure"`
	Clean       bool              `json:"clean"`
	Supported   bool              `json:"supported"`
	Kind        string            `json:"kind"`
	Figure      labelledSpan      `json:"figure"`
	Absent      []string          `json:"other_untraced"`
	Cell        struct {
		Column int    `json:"col"`
		Text   string `json:"text"`
	} `json:"cell"`
}

var (
	ragTruth     = []string{"grounding/ragtruth"}
	tatQA        = []string{"figures/tatqa-real", "figures/tatqa-templated"}
	tatQADerived = []string{"figures/tatqa-derived"}
	boxScores    = []string{"grounding/basketball-sentences"}
)

// measure says what a row counts toward, whether it counts as a hit, and whether a hit is good.
func (r *labelledRow) measure(set string, verdict record.Verdict) (name string, hit, good bool) {
	flagged := func(span labelledSpan) bool {
		return slices.ContainsFunc(verdict.Findings, func(f record.Finding) bool { return span.overlaps(f.Start, f.End) })
	}
	switch {
	case r.WrongFigure:
		return "found", slices.ContainsFunc(r.Spans, func(span labelledSpan) bool {
			return slices.Contains([]string{"quantity", "date", "time", "misattached", "number"}, span.Figure) && flagged(span)
		}), true
	case r.Clean:
		return "false alarms", len(verdict.Findings) > 0, false
	case r.Kind == "":
		return "", false, false
	case set == "TAT-QA derived" && r.Supported:
		return "recognised", !flagged(r.Figure), true
	case r.Supported:
		return "false alarms", flagged(r.Figure), false
	case r.Kind == "wrong_row":
		return "wrong rows found", flagged(r.Figure), true
	}
	return "changes found", flagged(r.Figure), true
}

// TestFiguresOnPublicData scores a bare `figures`. With -v it prints the table in docs/figures.md, and with
// FIGURES_ERRORS set, the errors.
func TestFiguresOnPublicData(t *testing.T) {
	for _, set := range []struct {
		name   string
		files  []string
		limits map[string]float64 // a floor, or a ceiling on false alarms
	}{
		{"RAGTruth", ragTruth, map[string]float64{"found": 0.7, "false alarms": 0.02}},
		{"TAT-QA", tatQA, map[string]float64{"changes found": 0.98, "wrong rows found": 0.75, "false alarms": 0.02}},
		{"TAT-QA derived", tatQADerived, map[string]float64{"recognised": 0.6, "changes found": 0.9}},
		{"box scores", boxScores, map[string]float64{"found": 0.6, "false alarms": 0.05}},
	} {
		t.Run(set.name, func(t *testing.T) {
			compiled, hits, rows := bareFigures(t), map[string]int{}, map[string]int{}
			for _, row := range labelledRows(t, set.files) {
				verdict := row.run(t, compiled)
				name, hit, good := row.measure(set.name, verdict)
				if rows[name]++; hit {
					hits[name]++
				}
				if name != "" && hit != good && os.Getenv("FIGURES_ERRORS") != "" {
					t.Log(name, row.describe(verdict))
				}
			}
			for _, name := range slices.Sorted(maps.Keys(set.limits)) {
				share, limit := float64(hits[name])/float64(rows[name]), set.limits[name]
				t.Logf("%s: %d of %d (%.1f%%)", name, hits[name], rows[name], 100*share)
				if isCeiling := name == "false alarms"; rows[name] == 0 || isCeiling && share > limit || !isCeiling && share < limit {
					t.Errorf("%s is past its limit of %g", name, limit)
				}
			}
		})
	}
}

func bareFigures(t *testing.T) *Compiled {
	compiled, err := Compile(spec.Node{Value: record.String("figures")}, &Env{})
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func (r *labelledRow) run(t *testing.T, compiled *Compiled) record.Verdict {
	sample := &record.Sample{Output: record.String(r.Output), Evidence: r.Evidence}
	return compiled.Run(t.Context(), NewSubject(&record.Case{Input: r.Input}, sample))
}

func labelledRows(t *testing.T, files []string) []*labelledRow {
	var rows []*labelledRow
	for _, name := range files {
		content, err := os.ReadFile(testkit.Data(t, name+".jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(content) {
			row := &labelledRow{}
			if err := record.Unmarshal(line, row); err != nil {
				t.Fatal(err)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func tracesOf(verdict record.Verdict) []figure.Trace {
	var detail struct {
		Figures []figure.Trace `json:"figures"`
	}
	_ = verdict.Detail.Decode(&detail)
	return detail.Figures
}

// describe shows the figures that were judged wrongly.
func (r *labelledRow) describe(verdict record.Verdict) string {
	text := r.ID
	for _, trace := range tracesOf(verdict) {
		marked := func(span labelledSpan) bool { return span.overlaps(trace.Start, trace.End) }
		if r.Clean && trace.Faulty() || slices.ContainsFunc(append(r.Spans, r.Figure), marked) {
			text += r.show(trace)
		}
	}
	return text
}

// show writes what became of a figure, with the text around it.
func (r *labelledRow) show(trace figure.Trace) string {
	output := []rune(r.Output)
	around := string(output[max(0, trace.Start-110):min(len(output), trace.End+50)])
	text := fmt.Sprintf("\n%q: %s %s %s%s", around, trace.Text, trace.Status, trace.Message, trace.Working)
	if len(trace.Sources) > 0 {
		text += " from " + trace.Sources[0].Text + " at " + trace.Sources[0].Place
	}
	return text
}
