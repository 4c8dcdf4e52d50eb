package compare

import (
	"fmt"
	"slices"

	"holdfast/internal/metric"
)

// Seen is how much of what there was to see a check saw, on each side.
type Seen struct {
	A [2]int `json:"a"` // seen, total
	B [2]int `json:"b"`
}

func (s *Seen) warning(name string) string {
	return fmt.Sprintf("%s fell, but less was seen (%d of %d items, down from %d of %d), so it is not counted as a gain", name, s.B[0], s.B[1], s.A[0], s.A[1])
}

// lessSeen is set when a check's count fell, but so did the share of items that it saw.
func (p *Pair) lessSeen(m *Metric, rule Rule) *Seen {
	if m.Check == "" || rule.Better != metric.Lower || m.Difference == nil || *m.Difference >= 0 {
		return nil
	}
	var counts [2][2]int
	for side, tallies := range p.checks() {
		if i := slices.IndexFunc(tallies, func(t metric.CheckTally) bool { return t.Name == m.Check }); i >= 0 {
			counts[side] = [2]int{tallies[i].Seen, tallies[i].Items}
		}
	}
	a, b := counts[0], counts[1]
	if b[0]*a[1] < a[0]*b[1] || a[0] > 0 && b[0] == 0 {
		return &Seen{A: a, B: b}
	}
	return nil
}

// LessSeenWarnings has a line for each count that fell along with the share of items seen. It tests nothing.
func (p *Pair) LessSeenWarnings() (warnings []string) {
	for _, name := range p.seriesNames() {
		s := p.seriesNamed(name)
		m := &Metric{Check: s.Check}
		m.setValues(s.values())
		if seen := p.lessSeen(m, Rule{Better: s.better(name)}); seen != nil {
			warnings = append(warnings, seen.warning(s.Name))
		}
	}
	return warnings
}
