package report

import (
	"fmt"
	"strings"

	"holdfast/internal/compare"
	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/wave"
)

// Wave prints a wave that has just been planned or decided, after the comparison if its runs were just read.
func Wave(p *Printer, state *engine.WaveState) {
	if c := state.Comparison; c != nil {
		comparisonEvidence(p, c.Result)
		p.Gap()
		for _, line := range intervalLines(c.Primary()) {
			p.Linef("  %s", line)
		}
	}
	p.Warnings(state.Warnings)
	waveEntry(p, state)
	p.Next("%s", WaveAdvice(state))
}

// WaveLog prints every wave, oldest first.
func WaveLog(p *Printer, log *engine.WaveLog) {
	if len(log.Waves) == 0 {
		p.Linef("There are no waves yet.")
		p.Next("holdfast wave plan NAME --change … --min-move …")
	}
	for _, state := range log.Waves {
		waveEntry(p, state)
	}
}

func waveEntry(p *Printer, state *engine.WaveState) {
	line := func(title string, text any) { p.Linef("  %s %s", p.Dim(fmt.Sprintf("%-8s", title)), text) }
	p.Gap()
	p.Linef("%s  %s  %s", p.Bold(state.Name), p.As(WaveMark(state.Status), state.Status), p.Dim(When(state.Plan.Made)))
	line("change", state.Plan.Change)
	line("success", WaveAim(&state.Plan))
	if state.Edited {
		line("", p.Bad("the plan has been edited since it was made"))
	}
	if result := state.Result; result != nil {
		line("result", Sprintf("%s: %s", p.Bold(result.Outcome), result.Reason))
		for _, test := range append([]wave.Test{result.Test}, result.Groups...) {
			line("", WaveTest(&state.Plan, test))
		}
	}
	for _, decision := range state.Decisions {
		line("decided", WaveDecision(decision))
	}
}

// WaveMark is how a wave's status is marked. It is empty until something is decided.
func WaveMark(status wave.Status) record.Status {
	return map[wave.Status]record.Status{wave.Kept: record.Pass, wave.Investigating: record.Unmeasured, wave.Dropped: record.Fail, wave.DroppedOnDesign: record.Fail}[status]
}

// WaveAim says what a plan counts as success.
func WaveAim(plan *wave.Plan) string {
	move := Number(plan.MinMove)
	if plan.Relative {
		move = Number(100*plan.MinMove) + "%"
	}
	aim := fmt.Sprintf("%s %s by at least %s, with %s a side", plan.Metric, plan.Better, move, record.Count(plan.Samples, "sample"))
	if len(plan.Cases) > 0 {
		aim += ", on " + strings.Join(plan.Cases, ", ")
	}
	if len(plan.Groups) > 0 {
		aim += ", holding in " + strings.Join(plan.Groups, ", ")
	}
	return aim
}

// WaveTest writes the plan's metric on both sides, overall or in one group.
func WaveTest(plan *wave.Plan, test wave.Test) string {
	m := &compare.Metric{Name: plan.Metric, A: test.A, B: test.B, P: test.P, Cases: test.Cases, Share: metric.IsRate(plan.Metric)}
	if test.Group != "" {
		return fmt.Sprintf("in %s: %s, %s", test.Group, headline(m), test.Verdict)
	}
	return fmt.Sprintf("%s (one-sided), %s", headline(m), test.Verdict)
}

// WaveDecision writes a decision with its grounds.
func WaveDecision(decision wave.Decision) string {
	var parts []string
	for _, part := range [][2]string{
		{"", decision.Why}, {"suspected stage: ", decision.Stage}, {"follow-up: ", decision.FollowUp}, {"confirmed by run ", decision.Confirmed},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	return string(decision.Status) + ": " + strings.Join(parts, " · ")
}

// WaveAdvice names the next step of a wave.
func WaveAdvice(state *engine.WaveState) string {
	decide := "holdfast wave decide " + state.Name
	switch {
	case state.Status.Final() || state.Status == wave.Investigating:
		return "commit " + state.File
	case state.Result == nil:
		return fmt.Sprintf("`holdfast run --samples %d` without the change and with it, then `%s`", state.Plan.Samples, decide)
	case state.Result.Outcome == wave.Met:
		return fmt.Sprintf("make it the default, `holdfast run`, then `%s kept --why …`", decide)
	case state.Result.Outcome == wave.Unmeasured:
		return fmt.Sprintf("mend what was not measured, run both sides again, then `%s BEFORE AFTER`", decide)
	}
	return fmt.Sprintf("`%s investigating --stage … --follow-up …`, or `dropped --why …`", decide)
}
