package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/metric"
	"holdfast/internal/record"
)

const shownLines = 40

// CaseText prints each of the run's cases in full: its input, and every sample's output, verdicts and calls.
func (r Run) CaseText(p *Printer, withRequests bool) error {
	tallies := r.Summary().Cases
	for c, err := range r.Walk() {
		if err != nil {
			return err
		}
		p.Gap()
		p.Linef("%s %s  %s", p.Mark(tallies[0].Status), p.Bold(c.Case.ID), p.Dim(strings.TrimPrefix(c.Case.Bucket+" · run "+r.Run.ID, " · ")))
		tallies = tallies[1:]
		field(p, "why", c.Case.Why)
		field(p, "expect", c.Case.Expectation)
		field(p, "input", readable(c.Case.Input))
		field(p, "expected", readable(c.Case.Expected))
		for _, graded := range c.Graded {
			sampleText(p, graded.Sample, gradeOf(graded), withRequests)
		}
	}
	return nil
}

// field prints a labelled value, on the label's line when it is one line.
func field(p *Printer, label, text string) {
	const indent = "            "
	if text == "" {
		return
	}
	first, rest, _ := strings.Cut(text, "\n")
	if len(first) > shownLines*p.Width {
		first = record.Clip(first, shownLines*p.Width/4)
	}
	p.Linef("  %s  %s", p.Dim(fmt.Sprintf("%-8s", label)), first)
	p.Block(indent, rest, shownLines)
}

// readable indents JSON that is too long for a line.
func readable(value record.Value) string {
	text := []byte(value.Text())
	if parsed := value.Parsed(); len(text) > 100 && (parsed.IsObject() || parsed.IsList()) {
		if indented, err := jsontext.AppendFormat(nil, []byte(parsed), jsontext.WithIndent("  ")); err == nil {
			text = indented
		}
	}
	return string(text)
}

func sampleText(p *Printer, sample *record.Sample, grade *record.Grade, withRequests bool) {
	facts := "cost " + Cost(sample.Cost())
	if sample.LatencyMS != nil {
		facts += " · " + Milliseconds(*sample.LatencyMS)
	}
	if grade.Level != nil {
		facts += fmt.Sprintf(" · level %d", *grade.Level)
	}
	p.Gap()
	p.Linef("%s %s  %s", p.Bold(fmt.Sprintf("Sample %d:", sample.Index)), p.As(grade.Status, grade.Status), p.Dim(facts))
	for _, turn := range sample.Turns[:max(0, len(sample.Turns)-1)] {
		field(p, "user", readable(turn.Input))
		field(p, "reply", readable(turn.Output))
	}
	if len(sample.Turns) > 0 {
		field(p, "user", readable(sample.Turns[len(sample.Turns)-1].Input))
	}
	if sample.State == record.Done {
		field(p, "output", cmp.Or(readable(sample.Output), "(empty)"))
	} else {
		field(p, "error", sample.Error)
		field(p, "stderr", sample.Stderr)
	}
	if sample.File != nil {
		about := sample.File.Name
		for _, name := range metric.Measurements {
			if count, known := grade.Measurements[name]; known {
				about += " · " + record.Count(int(count), strings.TrimSuffix(name, "s"))
			}
		}
		field(p, "file", about)
	}
	field(p, "hosts", strings.Join(sample.Hosts, ", "))
	for i := range grade.Checks {
		if sample.State == record.Done {
			Verdict(p, &grade.Checks[i])
		}
	}
	for i := range sample.Calls {
		callText(p, i+1, &sample.Calls[i], withRequests)
	}
}

// Verdict prints one check's verdict with its findings.
func Verdict(p *Printer, verdict *record.Verdict) {
	seen := fmt.Sprintf("saw %d of %d", verdict.Seen, verdict.Total)
	if verdict.Status == record.Skipped {
		seen = "skipped"
	}
	if verdict.Advisory {
		seen += ", advisory"
	}
	if verdict.Warning != "" {
		seen += "; " + verdict.Warning
	}
	p.Linef("  %s %s  %s", p.Mark(verdict.Status), strings.TrimSuffix(verdict.Name+": "+verdict.Reason, ": "), p.Dim("("+seen+")"))
	if verdict.Status == record.Fail {
		expectedAndActual(p, verdict.Reason, verdict.Expected, verdict.Actual)
	}
	documentDetail(p, verdict)
	for _, finding := range verdict.Findings[:min(len(verdict.Findings), listed)] {
		if finding.Message != verdict.Reason || finding.Place != "" {
			p.Linef("      - %s  %s", finding.Message, p.Dim(finding.Place))
		}
	}
	p.More(len(verdict.Findings), listed, "use --format json")
}

// expectedAndActual prints the two values, unless the reason already has both.
func expectedAndActual(p *Printer, reason, expected, actual string) {
	if strings.Contains(reason, expected) && strings.Contains(reason, actual) {
		return
	}
	for _, side := range [][2]string{{"expected", expected}, {"actual  ", actual}} {
		if side[1] != "" {
			p.Linef("      %s  %s", p.Dim(side[0]), record.Clip(side[1], 3*p.Width))
		}
	}
}

func callText(p *Printer, number int, call *record.Call, withRequest bool) {
	facts := []string{cmp.Or(call.Tool, call.Model, call.Path)}
	if call.Kind == record.ToolCall && len(call.ToolCalls) == 0 && call.Method != "" {
		facts = append(facts, strings.TrimSpace(call.Method+" "+call.Path))
	}
	if call.By != "" {
		facts = append(facts, "by the "+call.By)
	}
	if call.Usage != nil {
		facts = append(facts, fmt.Sprintf("%d in, %d out", call.Usage.Input, call.Usage.Output), Cost(call.Cost))
	}
	if call.LatencyMS > 0 {
		facts = append(facts, Milliseconds(call.LatencyMS))
	}
	if call.Error != "" {
		facts = append(facts, call.Error)
	}
	p.Linef("  %s", p.Dim(fmt.Sprintf("%s call %d: %s", call.Kind, number, strings.Join(facts, " · "))))
	if withRequest {
		p.Block("      ", readable(call.Request), 0)
		p.Block("      → ", call.Text, 0)
	} else if call.Text != "" {
		p.Linef("      → %s", record.Clip(call.Text, p.Width-10))
	}
	for _, use := range call.ToolCalls {
		p.Linef("      %s(%s)", use.Name, record.Clip(use.Arguments.Text(), p.Width))
	}
}
