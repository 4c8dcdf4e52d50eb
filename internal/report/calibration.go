package report

import (
	"fmt"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/record"
)

// Calibration prints each judge's standing, its figures and where people disagreed with it.
func Calibration(p *Printer, c *engine.Calibration) {
	next := ""
	for _, m := range c.Judges {
		if standing(p, m, c.Threshold); m.Labels > 0 {
			agreement(p, m)
			judgeParts(p, m)
			disagreements(p, m)
		}
		if next == "" && c.Run != "" && m.Standing != label.Trusted && !m.Demoted {
			next = labelNext(m)
		}
	}
	if len(c.Judges) == 0 {
		p.Linef("%s no judge has been measured, and there is no run with verdicts to label", p.Mark(record.Unmeasured))
		next = "holdfast run"
	}
	if p.Warnings(c.Warnings); next != "" {
		p.Next("%s", next)
	}
}

// labelNext offers findings, which settle a judge's standing soonest, once it has some labels and unlabelled failures.
func labelNext(m *label.Measure) string {
	failures := m.Judged.Verdicts - m.Judged.Passes
	for _, part := range m.Parts {
		failures += part.Judged.Verdicts - part.Judged.Passes
	}
	if m.Labels > 0 && failures > m.Failures {
		return "holdfast label --findings --check " + ShellWord(m.Name)
	}
	return "holdfast label --check " + ShellWord(m.Name)
}

// StatusOfStanding is how a judge's standing is marked.
func StatusOfStanding(s label.Standing) record.Status {
	switch s {
	case label.Trusted:
		return record.Pass
	case label.Demoted:
		return record.Fail
	}
	return record.Unmeasured
}

func standing(p *Printer, m *label.Measure, threshold label.Threshold) {
	p.Gap()
	p.Linef("%s %s  %s", p.Mark(StatusOfStanding(m.Standing)), p.Bold(m.Name), StandingLine(m, threshold))
}

// StandingLine says how far a judge is trusted, and why.
func StandingLine(m *label.Measure, threshold label.Threshold) string {
	held := fmt.Sprintf("%d of %d failures held up", m.Confirmed, m.Failures)
	if m.Overstated+m.Wrong > 0 {
		held += fmt.Sprintf(" (%d overstated, %d wrong)", m.Overstated, m.Failures-m.Confirmed-m.Overstated)
	}
	needed := fmt.Sprintf("%.4g%%", 100*float64(threshold.MinPrecision))
	return map[label.Standing]string{
		label.NeverMeasured: "never measured",
		label.TooFewLabels:  fmt.Sprintf("not yet measured: %s, and it takes %d to decide", held, threshold.MinLabels),
		label.Trusted:       fmt.Sprintf("trusted: %s, which meets the %s needed", held, needed),
		label.Demoted:       fmt.Sprintf("demoted: %s, under %s, so its checks are unmeasured", held, needed),
	}[m.Standing]
}

func withInterval(m *label.Measure, name string, value *float64, places int) string {
	if value == nil {
		return "–"
	}
	return fmt.Sprintf("%.*f (%.2f to %.2f)", places, *value, m.Intervals[name][0], m.Intervals[name][1])
}

// AgreementFigure is one measure of a judge against people, with the counts behind it.
type AgreementFigure struct {
	Name  string
	Value *float64
	Basis string
}

// AgreementFigures lists the figures that are known of a judge.
func AgreementFigures(m *label.Measure) (known []AgreementFigure) {
	for _, figure := range []struct {
		name        string
		value       *float64
		count, of   int
		description string
	}{
		{"precision", m.Precision, m.TP, m.TP + m.FP, "of its passes, people passed"},
		{"recall", m.Recall, m.TP, m.TP + m.FN, "of people's passes, it passed"},
		{"failure_precision", m.FailurePrecision, m.Confirmed, m.Failures, "of its failures, people confirmed"},
		{"failure_recall", m.FailureRecall, m.TN, m.TN + m.FP, "of people's failures, it caught"},
		{"kappa", m.Kappa, m.TP + m.TN, m.Total(), "it agreed with people on"},
	} {
		if figure.value != nil {
			known = append(known, AgreementFigure{figure.name, figure.value, fmt.Sprintf("%s %d of %d", figure.description, figure.count, figure.of)})
		}
	}
	return known
}

func agreement(p *Printer, m *label.Measure) {
	var rows [][]any
	for _, figure := range AgreementFigures(m) {
		rows = append(rows, []any{strings.ReplaceAll(figure.Name, "_", " "), withInterval(m, figure.Name, figure.Value, 3), p.Dim(figure.Basis)})
	}
	if m.Corrected != nil {
		rows = append(rows, corrected(p, "corrected pass rate", m))
	}
	p.Gap()
	p.Table("  ", []string{record.Count(m.Labels, "label"), "(95% interval)", ""}, rows)
	if m.Corrected == nil && len(m.Parts) == 0 && m.Total() < label.LabelsToCorrect {
		p.Linef("  %s", p.Dim(fmt.Sprintf("a corrected pass rate takes %d labelled verdicts, with five each way", label.LabelsToCorrect)))
	}
	if m.NoVerdict > 0 {
		p.Linef("  %s", p.Dim(fmt.Sprintf("left out: %d with no verdict from the judge", m.NoVerdict)))
	}
	if m.Disputed > 0 {
		p.Linef("  %s", p.Dim(fmt.Sprintf("left out: %d on which people are evenly split", m.Disputed)))
	}
}

func corrected(p *Printer, name string, m *label.Measure) []any {
	return []any{
		name, fmt.Sprintf("%.3f (%.2f to %.2f)", m.Corrected.PassRate, m.Corrected.Interval[0], m.Corrected.Interval[1]),
		p.Dim(fmt.Sprintf("it passed %d of %d itself", m.Judged.Passes, m.Judged.Verdicts)),
	}
}

func judgeParts(p *Printer, m *label.Measure) {
	var rows, rates [][]any
	for _, part := range m.Parts {
		rows = append(rows, []any{
			Sprintf("%s %s", p.Mark(StatusOfStanding(part.Standing)), part.Name), fmt.Sprintf("%d/%d", part.Confirmed, part.Failures),
			withInterval(part, "precision", part.Precision, 2), withInterval(part, "recall", part.Recall, 2), withInterval(part, "kappa", part.Kappa, 2),
		})
		if part.Corrected != nil {
			rates = append(rates, corrected(p, part.Name, part))
		}
	}
	if rows != nil {
		p.Gap()
		p.Table("  ", []string{"defect or step", "held up", "precision", "recall", "kappa"}, rows)
	}
	if rates != nil {
		p.Gap()
		p.Table("  ", []string{"defect or step", "corrected pass rate", ""}, rates)
	}
}

func disagreements(p *Printer, m *label.Measure) {
	const shown = listed / 2
	var rows [][]any
	for _, given := range m.Disagreements[:min(len(m.Disagreements), shown)] {
		about := given.Text
		if given.Reason != "" {
			about = "“" + record.Clip(given.Text, 40) + "” " + given.Reason
		}
		rows = append(rows, []any{strings.TrimSpace(given.Case + " " + given.Part), given.Judge, strings.TrimSuffix(given.Human+", "+given.By, ", "), about})
	}
	if rows != nil {
		p.Gap()
		p.Table("  ", []string{record.Count(len(m.Disagreements), "disagreement"), "judge", "person", ""}, rows)
		p.More(len(m.Disagreements), shown, "use --format json")
	}
}
