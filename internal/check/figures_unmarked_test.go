package check

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"holdfast/internal/figure"
)

// unmarkedText is a text that no score covers, and which of its figures are taken to be right.
type unmarkedText struct {
	*labelledRow
	right func(figure.Trace) bool
}

// besideFaults takes the figures of faulty answers that stand well clear of every marked span. A wrong name makes
// the figures beside it wrong, so those answers are left out.
func besideFaults(rows []*labelledRow, clearance int) (texts []unmarkedText) {
	for _, row := range rows {
		if !row.Clean && !slices.ContainsFunc(row.Spans, func(span labelledSpan) bool { return span.Kind == "NAME" || span.Kind == "CONTEXT" }) {
			texts = append(texts, unmarkedText{row, func(trace figure.Trace) bool {
				return !slices.ContainsFunc(row.Spans, func(span labelledSpan) bool { return span.overlaps(trace.Start-clearance, trace.End+clearance) })
			}})
		}
	}
	return texts
}

// besideTheScored takes the other amounts of the true sentences, but not those that the data lists as absent.
func besideTheScored(rows []*labelledRow) (texts []unmarkedText) {
	for _, row := range rows {
		if row.Supported {
			texts = append(texts, unmarkedText{row, func(trace figure.Trace) bool {
				absent := func(text string) bool {
					return strings.Contains(text, trace.Text) || strings.Contains(trace.Text, text)
				}
				return isAmount(trace) && !row.Figure.overlaps(trace.Start, trace.End) && !slices.ContainsFunc(row.Absent, absent)
			}})
		}
	}
	return texts
}

func isAmount(trace figure.Trace) bool { return trace.Kind != "year" && trace.Kind != "date" }

// paraphrases states the other cells of a scored figure's column, in sentences that also name a second row.
func paraphrases(rows []*labelledRow) (texts []unmarkedText) {
	forms := []string{
		"{row} came to {figure}.",
		"The company reported {row} of {figure}, helped by lower {other}.",
		"{row} of {figure} reflects {other} of {other figure}.",
		"Unlike {other}, {row} held up well, at {figure}.",
		"We recorded {figure} of {row} and {other figure} of {other}.",
		"Excluding {other}, {row} was {figure}.",
		"{other} was {other figure}, against {figure} for {row}.",
		"{row} was {figure} before any change in {other}.",
		"{short row} stood at {figure} as a result of {other}.",
		"With {other} at {other figure}, {short row} reached {figure}.",
		"At {figure}, {row} remained an important item, as did {other}.",
		"Management attributes the {figure} recorded for {short row} largely to {other}.",
		"{other} aside, the accounts show {figure} under {short row}.",
		"Together with {other} ({other figure}), {row} ({figure}) made up much of the total.",
		"{row} totalled {figure}, a change that was expected.",
		"The group's {short row} figure, which excludes {other}, amounted to {figure}.",
		"After {other} of {other figure}, the company was left with {figure} in {short row}.",
		"{row} increased to {figure} on higher {other}.",
		"It reported {other figure} and {figure} for {other} and {row}, respectively.",
		"Regarding {row}: the balance at year end was {figure}.",
	}
	grouped := regexp.MustCompile(`^\d{1,3}(,\d{3})+$|^\d{2,3}\.\d$|^\d{3}$`)
	for _, row := range rows {
		digits := strings.Trim(row.Cell.Text, "$€£ ")
		if !row.Supported || !grouped.MatchString(digits) || !strings.Contains(row.Figure.Text, digits) || strings.Contains(row.Figure.Text, "%") {
			continue
		}
		var other, otherFigure string
		for line := range strings.Lines(row.Evidence[0].Text) {
			cells := strings.Split(line, "|")[1:]
			if len(cells) <= row.Cell.Column {
				continue
			}
			label, value := strings.TrimSpace(cells[0]), strings.Trim(cells[row.Cell.Column], "$€£ ")
			if label == "" || strings.ContainsAny(label, "0123456789(%") || !grouped.MatchString(value) {
				continue
			}
			stated, words := strings.Replace(row.Figure.Text, digits, value, 1), strings.Fields(label)
			if other != "" {
				fill := strings.NewReplacer("{row}", label, "{short row}", strings.Join(words[len(words)/2:], " "), "{figure}", stated,
					"{other}", strings.ToLower(other), "{other figure}", otherFigure)
				output := fill.Replace(forms[len(texts)%len(forms)])
				texts = append(texts, unmarkedText{&labelledRow{ID: row.ID, SourceID: row.SourceID, Output: output, Evidence: row.Evidence}, isAmount})
			}
			other, otherFigure = label, stated
		}
	}
	return texts
}

// ownCommentary holds each paragraph of a company report to its table and its other paragraphs. A figure is taken to
// be right when it has three digits or more and a cell has them, at any scale.
func ownCommentary(rows []*labelledRow) (texts []unmarkedText) {
	numeral := regexp.MustCompile(`\d[\d,]*(\.\d+)?`)
	valueOf := func(text string) float64 {
		value, _ := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		return value
	}
	seen := map[string]bool{}
	for _, row := range rows {
		if seen[row.SourceID] {
			continue
		}
		seen[row.SourceID] = true
		cells := numeral.FindAllString(row.Evidence[0].Text, -1)
		inTable := func(trace figure.Trace) bool {
			digits := numeral.FindString(trace.Text)
			_, places, _ := strings.Cut(digits, ".")
			long := len(strings.Trim(strings.NewReplacer(",", "", ".", "").Replace(digits), "0")) >= 3
			return long && isAmount(trace) && slices.ContainsFunc(cells, func(cell string) bool {
				return valueOf(cell) == valueOf(digits) || places != "" && math.Abs(valueOf(cell)/1000-valueOf(digits)) <= math.Pow10(-len(places))/2
			})
		}
		for i := 1; i < len(row.Evidence); i++ {
			others := slices.Delete(slices.Clone(row.Evidence), i, i+1)
			paragraph := &labelledRow{ID: row.ID, SourceID: row.SourceID, Output: row.Evidence[i].Text, Evidence: others}
			texts = append(texts, unmarkedText{paragraph, inTable})
		}
	}
	return texts
}

// TestFiguresThatNobodyMarked counts findings on figures that the scores leave out. With FIGURES_ERRORS set it prints them.
func TestFiguresThatNobodyMarked(t *testing.T) {
	for _, set := range []struct {
		name  string
		texts func(*testing.T) []unmarkedText
		limit float64
	}{
		{"RAGTruth", func(t *testing.T) []unmarkedText { return besideFaults(labelledRows(t, ragTruth), 40) }, 0.02},
		{"TAT-QA", func(t *testing.T) []unmarkedText {
			rows := labelledRows(t, tatQA)
			return append(besideTheScored(rows), ownCommentary(append(rows, labelledRows(t, tatQADerived)...))...)
		}, 0.05},
		{"paraphrases", func(t *testing.T) []unmarkedText { return paraphrases(labelledRows(t, tatQA)) }, 0.02},
		{"box scores", func(t *testing.T) []unmarkedText { return besideFaults(labelledRows(t, boxScores), 0) }, 0.05},
	} {
		t.Run(set.name, func(t *testing.T) {
			compiled, figures, alarms := bareFigures(t), 0, 0
			for _, text := range set.texts(t) {
				for _, trace := range tracesOf(text.run(t, compiled)) {
					if !text.right(trace) {
						continue
					}
					if figures++; trace.Faulty() {
						if alarms++; os.Getenv("FIGURES_ERRORS") != "" {
							t.Log(text.ID, text.show(trace))
						}
					}
				}
			}
			t.Logf("with a finding: %d of %d", alarms, figures)
			if figures == 0 || float64(alarms) > set.limit*float64(figures) {
				t.Errorf("that is past the limit of %g", set.limit)
			}
		})
	}
}
