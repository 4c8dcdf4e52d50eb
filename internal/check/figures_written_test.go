package check

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"holdfast/internal/record"
)

// writtenRows reads model-written cases. Each opens with "=== kind", has its evidence under "-- id" lines, and then one
// output a line after ">>". ⟦Brackets⟧ mark a wrong figure.
func writtenRows(t *testing.T, path string) (rows []*labelledRow) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range strings.Split("\n"+strings.TrimSpace(string(content)), "\n=== ")[1:] {
		sources, outputs, _ := strings.Cut(block, "\n>>\n")
		var evidence []record.Evidence
		for _, source := range strings.Split(sources, "\n-- ")[1:] {
			id, text, _ := strings.Cut(source, "\n")
			evidence = append(evidence, record.Evidence{ID: id, Text: text})
		}
		for line := range strings.SplitSeq(outputs, "\n") {
			row := &labelledRow{ID: line, Evidence: evidence}
			for i, part := range strings.Split(strings.ReplaceAll(line, "⟧", "⟦"), "⟦") {
				start := utf8.RuneCountInString(row.Output)
				if row.Output += part; i%2 == 1 {
					row.Spans = append(row.Spans, labelledSpan{Start: start, End: utf8.RuneCountInString(row.Output), Figure: "number"})
				}
			}
			row.WrongFigure, row.Clean = len(row.Spans) > 0, len(row.Spans) == 0
			rows = append(rows, row)
		}
	}
	return rows
}

// TestFiguresOnWrittenCases keeps hard wording from getting worse. With FIGURES_ERRORS set it prints the errors.
func TestFiguresOnWrittenCases(t *testing.T) {
	const mostAlarms, leastFound = 0.1, 0.8
	paths, _ := filepath.Glob("testdata/figures/*.txt")
	compiled, hits, rows := bareFigures(t), map[string]int{}, map[string]int{}
	for _, path := range paths {
		before, counted := maps.Clone(hits), maps.Clone(rows)
		for _, row := range writtenRows(t, path) {
			verdict := row.run(t, compiled)
			name, hit, good := row.measure("", verdict)
			if rows[name]++; hit {
				hits[name]++
			}
			if hit != good && os.Getenv("FIGURES_ERRORS") != "" {
				t.Log(name, row.describe(verdict))
			}
		}
		for _, name := range []string{"false alarms", "found"} {
			t.Logf("%s: %s: %d of %d", filepath.Base(path), name, hits[name]-before[name], rows[name]-counted[name])
		}
	}
	if len(paths) == 0 || float64(hits["false alarms"]) > mostAlarms*float64(rows["false alarms"]) || float64(hits["found"]) < leastFound*float64(rows["found"]) {
		t.Errorf("that is past the limits of %g and %g", mostAlarms, leastFound)
	}
}
