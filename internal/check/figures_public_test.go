package check

import (
	"bytes"
	"fmt"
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
}

// half splits rows by their source, so that no table or article is in both halves.
func (r *labelledRow) half() string {
	if record.Hash([]byte("halves 1 " + r.SourceID))[0] < '8' {
		return "development"
	}
	return "held out"
}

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
// FIGURES_ERRORS set, the errors of the development half.
func TestFiguresOnPublicData(t *testing.T) {
	compiled, err := Compile(spec.Node{Value: record.String("figures")}, &Env{})
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range []struct {
		name   string
		files  []string
		limits map[string]float64 // over both halves: a floor, or a ceiling on false alarms
	}{
		{"RAGTruth", []string{"grounding/ragtruth"}, map[string]float64{"found": 0.7, "false alarms": 0.02}},
		{"TAT-QA", []string{"figures/tatqa-real", "figures/tatqa-templated"}, map[string]float64{"changes found": 0.98, "wrong rows found": 0.75, "false alarms": 0.03}},
		{"TAT-QA derived", []string{"figures/tatqa-derived"}, map[string]float64{"recognised": 0.6, "changes found": 0.9}},
		{"box scores", []string{"grounding/basketball-sentences"}, map[string]float64{"found": 0.6, "false alarms": 0.05}},
	} {
		t.Run(set.name, func(t *testing.T) {
			hits, rows := map[string]int{}, map[string]int{}
			for _, row := range labelledRows(t, set.files) {
				sample := &record.Sample{Output: record.String(row.Output), Evidence: row.Evidence}
				verdict := compiled.Run(t.Context(), NewSubject(&record.Case{Input: row.Input}, sample))
				name, hit, good := row.measure(set.name, verdict)
				for _, key := range []string{name, name + ", " + row.half()} {
					if rows[key]++; hit {
						hits[key]++
					}
				}
				if name != "" && hit != good && row.half() == "development" && os.Getenv("FIGURES_ERRORS") != "" {
					t.Log(name, row.describe(verdict))
				}
			}
			for _, name := range []string{"found", "recognised", "changes found", "wrong rows found", "false alarms"} {
				for _, half := range []string{"development", "held out"} {
					if key := name + ", " + half; rows[key] > 0 && (half == "development" || os.Getenv("FIGURES_ERRORS") == "") {
						t.Logf("%s: %d of %d (%.1f%%)", key, hits[key], rows[key], 100*float64(hits[key])/float64(rows[key]))
					}
				}
			}
			for name, limit := range set.limits {
				if share := float64(hits[name]) / float64(rows[name]); rows[name] == 0 || (share < limit) != (name == "false alarms") {
					t.Errorf("%s: %d of %d, against a limit of %g", name, hits[name], rows[name], limit)
				}
			}
		})
	}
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

// describe shows the figures that were judged wrongly, each with the text around it.
func (r *labelledRow) describe(verdict record.Verdict) string {
	var detail struct {
		Figures []figure.Trace `json:"figures"`
	}
	_ = verdict.Detail.Decode(&detail)
	text, output := r.ID, []rune(r.Output)
	for _, trace := range detail.Figures {
		marked := func(span labelledSpan) bool { return span.overlaps(trace.Start, trace.End) }
		if r.Clean && trace.Faulty() || slices.ContainsFunc(append(r.Spans, r.Figure), marked) {
			around := string(output[max(0, trace.Start-110):min(len(output), trace.End+50)])
			text += fmt.Sprintf("\n%q: %s %s %s%s", around, trace.Text, trace.Status, trace.Message, trace.Working)
			for _, source := range trace.Sources[:min(1, len(trace.Sources))] {
				text += " from " + source.Text + " at " + source.Place
			}
		}
	}
	return text
}
