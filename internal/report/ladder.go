package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"holdfast/internal/check"
	"holdfast/internal/engine"
	"holdfast/internal/ladder"
	"holdfast/internal/record"
)

// DraftGrade prints one draft's level, why it is not higher, what evidence is missing and what could not be measured.
func DraftGrade(p *Printer, r *engine.DraftGrade) {
	p.Linef("%s  %s  %s", p.Bold(r.File), p.As(r.Status, p.Bold(fmt.Sprintf("level %d: %s", r.Level, r.Name))),
		p.Dim(fmt.Sprintf("fidelity %d · coverage %d · pass mark %d", r.Fidelity, r.Coverage, r.Min)))
	m := r.Measurements
	facts := []string{
		record.Count(m.Words, "word"), record.Count(m.Sections, "section"), record.Count(m.Tables, "table"), record.Count(m.Gaps, "marked gap"),
		record.Count(len(r.Evidence), "source"),
	}
	if r.Suite != "" {
		facts = append(facts, "rules from "+r.Suite)
	}
	if r.JudgeCost != nil {
		facts = append(facts, "judge "+Cost(r.JudgeCost))
	}
	p.Linef("%s", p.Dim(strings.Join(facts, " · ")))
	p.Gap()
	rungs(p, "", &r.Standing)
	whyNotHigher(p, &r.Standing)

	findings(p, "Missing evidence", r.Missing)
	var others []ladder.Missing
	for _, verdict := range r.Checks {
		isListed := slices.ContainsFunc(r.Missing, func(m ladder.Missing) bool { return m.Check == verdict.Name })
		for _, finding := range verdict.Findings {
			if !isListed {
				others = append(others, ladder.Missing{Check: verdict.Name, Finding: finding})
			}
		}
	}
	findings(p, "Other findings", others)

	unmeasured := slices.DeleteFunc(slices.Clone(r.Unmeasured), func(line string) bool { return slices.Contains(r.WhyNotHigher, line) })
	if unmeasured = append(unmeasured, unreadLines(r.Unread)...); len(unmeasured) > 0 {
		p.Heading("Not measured")
		for _, line := range unmeasured[:min(len(unmeasured), listed)] {
			bullet(p, p.Mark(record.Unmeasured), line)
		}
		p.More(len(unmeasured), listed, "use --format json")
	}
	p.Warnings(r.Warnings)
}

// documentDetail draws what a ladder or a handoff verdict keeps in its Detail.
func documentDetail(p *Printer, verdict *record.Verdict) {
	const indent = "      "
	var placed ladder.Standing
	var handoff struct {
		Stages []check.StageFlow `json:"stages"`
	}
	switch {
	case verdict.Detail == "":
	case verdict.Kind == "ladder" && verdict.Detail.Decode(&placed) == nil:
		rungs(p, indent, &placed)
	case verdict.Kind == "handoff" && verdict.Detail.Decode(&handoff) == nil:
		amount := func(value *float64) string {
			if value == nil {
				return "–"
			}
			return Number(*value)
		}
		var rows [][]any
		for _, stage := range handoff.Stages {
			delivered := "–"
			if owed := stage.Passages - stage.Revised; stage.Passages > 0 {
				delivered = fmt.Sprintf("%d of %d", stage.Delivered, owed)
			}
			if stage.Revised > 0 {
				delivered += fmt.Sprintf(", %d rewritten later", stage.Revised)
			}
			rows = append(rows, []any{stage.Stage, amount(stage.Received), amount(stage.Used), amount(stage.Reported), delivered})
		}
		p.Table(indent, []string{"stage", "received", "used", "reported", "delivered"}, rows)
	}
}

// rungs draws the ladder from the top down, with a mark for each rule.
func rungs(p *Printer, indent string, s *ladder.Standing) {
	width := 0
	for _, rung := range s.Rungs {
		width = max(width, len([]rune(rung.Name)))
	}
	for _, rung := range slices.Backward(s.Rungs) {
		pointer, name := " ", Sprintf("%d %s", rung.Level, fmt.Sprintf("%-*s", width, rung.Name))
		if rung.Level == s.Level {
			pointer, name = "▶", p.Bold(name)
		} else if !rung.Reached {
			name = p.Dim(name)
		}
		var marks []string
		for _, rule := range rung.Rules {
			label := rule.Name
			if rule.Side == ladder.PersonSide && rule.Status == record.Pass {
				label += " " + rule.Summary
			}
			marks = append(marks, string(Sprintf("%s %s", p.Mark(rule.Status), label)))
		}
		p.Linef("%s%s %s  %s", indent, pointer, name, Styled(strings.Join(marks, "  ")))
	}
}

func whyNotHigher(p *Printer, s *ladder.Standing) {
	if s.Level == len(s.Rungs) {
		return
	}
	p.Heading("Why not level %d", s.Level+1)
	for _, rule := range s.Rungs[s.Level].Rules {
		if rule.Status != record.Pass {
			bullet(p, p.Mark(rule.Status), rule.Name+": "+rule.Summary)
		}
	}
}

// bullet prints text behind a mark, wrapped in a terminal and on one line in a log.
func bullet(p *Printer, mark Styled, text string) {
	const indent = "    "
	if text = Clean(text); p.colour {
		text = ansi.Wrap(text, p.Width-len(indent), "")
	}
	first, rest, _ := strings.Cut(text, "\n")
	p.Linef("  %s %s", mark, first)
	p.Block(indent, rest, 0)
}

func findings(p *Printer, title string, found []ladder.Missing) {
	if len(found) == 0 {
		return
	}
	p.Heading("%s", title)
	for _, item := range found[:min(len(found), listed)] {
		bullet(p, "-", item.Message)
		p.Linef("    %s", p.Dim(strings.TrimSuffix(item.Check+" · "+item.Place, " · ")))
	}
	p.More(len(found), listed, "use --annotate OUT.docx or --format json")
}
