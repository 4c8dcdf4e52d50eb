package report

import (
	"fmt"
	"math"
	"strings"

	"holdfast/internal/compare"
	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/stats"
)

// Unit writes one metric's values. A pass rate over few cases is written as a number of cases.
type Unit struct {
	cases int // 0 unless values are counts of cases
	write func(float64) string
}

// UnitOf chooses how to write a metric.
func UnitOf(m *compare.Metric) Unit {
	switch {
	case metric.IsRate(m.Name) && m.Cases < percentFrom && m.Cases > 0:
		return Unit{m.Cases, func(rate float64) string { return Number(math.Round(rate*float64(m.Cases)*100) / 100) }}
	case m.Share:
		return Unit{write: func(value float64) string { return share(&value) }}
	case m.Name == metric.CostPerCase:
		return Unit{write: record.Money}
	case m.Name == metric.Latency:
		return Unit{write: Milliseconds}
	}
	return Unit{write: Number}
}

// Value writes a side's value.
func (u Unit) Value(value *float64) string {
	switch {
	case value == nil:
		return "–"
	case u.cases > 0:
		return fmt.Sprintf("%s/%d", u.write(*value), u.cases)
	}
	return u.write(*value)
}

// Change writes a difference with its sign.
func (u Unit) Change(difference *float64) string {
	switch {
	case difference == nil:
		return "–"
	case *difference > 0:
		return "+" + u.write(*difference)
	case *difference < 0:
		return "-" + u.write(-*difference)
	}
	return "0"
}

// Interval writes the bounds of a difference.
func (u Unit) Interval(interval *stats.Interval) string {
	text := u.Change(&interval[0]) + " to " + u.Change(&interval[1])
	if u.cases > 0 {
		text += " cases"
	}
	return text
}

// PValue writes a p-value, which is empty for a metric that was not tested.
func PValue(p *float64) string {
	switch {
	case p == nil:
		return ""
	case *p < 0.0001:
		return "<0.0001"
	case *p < 0.01:
		return fmt.Sprintf("%.4f", *p)
	}
	return fmt.Sprintf("%.3f", *p)
}

// MetricVerdict is one metric's verdict in a few words.
func MetricVerdict(m *compare.Metric) string {
	switch {
	case m.LessSeen != nil:
		return "fell, but less was seen"
	case m.Verdict != compare.WithinNoise:
		return string(m.Verdict)
	case m.Direction == compare.Flat:
		return "no change"
	case m.Strong:
		return "strong direction: " + m.Direction
	}
	return "within noise"
}

// CompareScope says what a comparison looked at.
func CompareScope(r *compare.Result) string {
	scope := fmt.Sprintf("%s · %d against %s", record.Count(r.Cases, "case"), r.A.Samples, record.Count(r.B.Samples, "sample"))
	if len(r.A.Runs)+len(r.B.Runs) > 2 {
		scope += fmt.Sprintf(", pooled from %d and %s", len(r.A.Runs), record.Count(len(r.B.Runs), "run"))
	}
	return scope + " · rubric " + r.Rubric
}

// CompareVerdict is the verdict in a few words.
func CompareVerdict(r *compare.Result) string {
	switch {
	case r.Verdict == compare.Vetoed:
		return "vetoed"
	case r.Verdict != compare.WithinNoise || r.Direction == compare.Flat:
		return string(r.Verdict)
	case r.Primary().Strong:
		return "within-noise, but a strong direction: " + r.Direction
	}
	return "within-noise, direction " + r.Direction
}

// CompareHeadline is the primary metric on both sides.
func CompareHeadline(r *compare.Result) string { return headline(r.Primary()) }

func headline(m *compare.Metric) string {
	unit := UnitOf(m)
	text := fmt.Sprintf("%s %s → %s", m.Name, unit.Value(m.A), unit.Value(m.B))
	if p := PValue(m.P); strings.HasPrefix(p, "<") {
		text += ", p < " + p[1:]
	} else if p != "" {
		text += ", p = " + p
	}
	return text
}

// CompareReasons explains a verdict, a sentence a line.
func CompareReasons(c *engine.Comparison) []string {
	m, lines := c.Primary(), intervalLines(c.Primary())
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if m.BeatsSpread != nil && m.Direction != compare.Flat {
		beats := map[bool]string{true: "beats", false: "does not beat"}[*m.BeatsSpread]
		end := "."
		if *m.BeatsSpread == (m.Verdict == compare.WithinNoise) && !m.Strong {
			end = ", but the test decides."
		}
		add("The move of %s %s the spread of identical runs, which is %s%s", UnitOf(m).write(math.Abs(*m.Difference)), beats, UnitOf(m).write(*m.Spread), end)
	}
	if m.P != nil && !m.Reachable {
		add("%d against %s on %s cannot reach significance, whatever they show: that needs %d a side.",
			c.A.Samples, record.Count(c.B.Samples, "sample"), record.Count(m.Cases, "case"), m.SamplesToReach)
	}
	switch {
	case c.Verdict == compare.Vetoed:
		add("%s improved, but %s got worse, which vetoes it.", m.Name, record.Count(len(c.Vetoes), "safeguard case"))
	case m.Verdict == compare.Unmeasured && m.P == nil:
		add("%s was not measured on both sides.", m.Name)
	case m.Verdict == compare.Unmeasured && m.Unmeasured > 0:
		add("%s could not be measured, and might change the verdict.", record.Count(m.Unmeasured, "sample"))
	case c.Settle != nil:
		add("If the move is real, about %s of each case on each side would settle it: %d more, cost %s.",
			record.Count(c.Settle.Samples, "sample"), c.Settle.More, Cost(c.Settle.Cost))
	case c.Verdict == compare.WithinNoise && m.Direction != compare.Flat:
		add("No practical number of samples would settle so small a move.")
	}
	if s := c.Sampling; s != nil {
		add("Drew %s (cost %s), and looked %s, each at p ≤ %v.", record.Count(s.Drawn, "more sample"), Cost(s.Cost), record.Count(s.Looks, "time"), c.Level)
		if s.Stopped != "" && c.Verdict.Status() != record.Fail && c.Verdict != compare.Improved {
			add("Not settled: %s.", s.Stopped)
		}
	}
	return lines
}

func intervalLines(m *compare.Metric) (lines []string) {
	unit := UnitOf(m)
	if m.OnTheseCases != nil {
		lines = append(lines, fmt.Sprintf("On these cases: %s (95%% interval).", unit.Interval(m.OnTheseCases)))
	}
	if m.AcrossCases == nil || m.OnTheseCases == nil {
		return lines
	}
	across := "On other cases like these: " + unit.Interval(m.AcrossCases)
	switch {
	case m.Verdict == compare.WithinNoise || m.Verdict == compare.Unmeasured:
		across += "."
	case m.Extends:
		across += ", so it should hold there too."
	default:
		across += ", so it is not shown to extend to them."
	}
	return append(lines, across)
}

// CompareAdvice names the next command. It is empty when there is nothing to do.
func CompareAdvice(c *engine.Comparison) string {
	config := spec.Node{Value: c.Graded[1][0].Run.Config}
	show := func(id string) string {
		return fmt.Sprintf("holdfast show %s %s", c.B.Runs[len(c.B.Runs)-1], ShellWord(id))
	}
	switch {
	case len(c.Vetoes) > 0:
		return show(c.Vetoes[0].Case)
	case c.Verdict == compare.Regressed && len(c.Moved) > 0:
		return show(c.Moved[0].Case)
	case c.Verdict == compare.Unmeasured:
		return fmt.Sprintf("holdfast show %s, and holdfast show %s", c.A.Runs[len(c.A.Runs)-1], c.B.Runs[len(c.B.Runs)-1])
	case c.Settle == nil || c.DidNothing || len(c.Differs) == 0 || config.Get("target").Get("outputs").Present():
		return ""
	case c.Sampling != nil:
		return fmt.Sprintf("plan one test of %d samples a side with `holdfast wave plan`", c.Settle.Samples)
	}
	command := fmt.Sprintf("holdfast compare %s %s --until-settled", ShellWord(c.A.Name), ShellWord(c.B.Name))
	if c.Metric != metric.PassRate {
		command += " --metric " + ShellWord(c.Metric)
	}
	if better := c.Primary().Better; better != metric.Better(c.Metric) {
		command += " --better " + string(better)
	}
	return command
}

// MoveValues writes a case's result on each side.
func MoveValues(r *compare.Result, move compare.Move) (a, b string) {
	if move.Metric == metric.PassRate {
		return fmt.Sprintf("%d/%d", move.SamplesA.Pass, move.SamplesA.Total()), fmt.Sprintf("%d/%d", move.SamplesB.Pass, move.SamplesB.Total())
	}
	write := Number
	if unit := UnitOf(r.Primary()); unit.cases == 0 && move.Metric == r.Metric {
		write = unit.write
	}
	return write(move.A), write(move.B)
}
