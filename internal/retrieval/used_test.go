package retrieval

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

// Some of RAGTruth's answers say which passages they draw on. With those words removed, the passages should still be
// found, and those of another question should not.
func TestUsedOnRealAnswers(t *testing.T) {
	content, err := os.ReadFile(testkit.Data(t, "grounding/ragtruth.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	type answered struct {
		Task     string            `json:"task"`
		Input    record.Value      `json:"input"`
		Output   string            `json:"output"`
		Evidence []record.Evidence `json:"evidence"`
	}
	var rows []answered
	for line := range strings.Lines(string(content)) {
		var row answered
		if record.Value(line).Decode(&row) == nil && row.Task == "qa" {
			rows = append(rows, row)
		}
	}
	citation, dismissal := regexp.MustCompile(`(?i)passage \d`), regexp.MustCompile(`(?i)\b(?:does|do) not\b|unable`)
	var cited, strangers Drawn
	for i, row := range rows {
		var offered []Item
		for _, passage := range slices.Concat(row.Evidence, rows[(i+len(rows)/2)%len(rows)].Evidence) {
			offered = append(offered, Item{ID: passage.ID, Text: passage.Text})
		}
		for place, used := range Used(row.Input.Text(), citation.ReplaceAllString(row.Output, ""), offered) {
			tally := &strangers
			if place < len(row.Evidence) {
				if tally = &cited; !strings.Contains(strings.ToLower(row.Output), offered[place].ID) || dismissal.MatchString(row.Output) {
					continue
				}
			}
			if tally.Offered++; used {
				tally.Used++
			}
		}
	}
	t.Logf("of %d answers: found %d of %d cited passages, and %d of %d unrelated ones", len(rows), cited.Used, cited.Offered, strangers.Used, strangers.Offered)
	if cited.Offered == 0 || 10*cited.Used < 8*cited.Offered || 20*strangers.Used > strangers.Offered {
		t.Error("want over 80% of the first, and under 5% of the second")
	}
}
