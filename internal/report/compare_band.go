package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"holdfast/internal/compare"
)

const (
	bandWidth   = 40
	totalsShown = 5
)

// band draws each repeat's total on one axis, over the range that A's identical repeats cover.
func band(p *Printer, r *compare.Result) {
	m := r.Primary()
	if len(m.TotalsA) == 0 || len(m.TotalsB) == 0 {
		return
	}
	all, unit := slices.Concat(m.TotalsA, m.TotalsB), UnitOf(m)
	low, high, width := slices.Min(all), slices.Max(all), min(bandWidth, p.Width/3)
	if low == high || len(all) == 2 {
		return
	}
	column := func(value float64) int { return int(math.Round((value - low) / (high - low) * float64(width-1))) }
	from, to := column(slices.Min(m.TotalsA)), column(slices.Max(m.TotalsA))
	p.Heading("%s in each repeat", m.Name)
	names := [2]string{sideTitle(r.A), sideTitle(r.B)}
	margin := max(ansi.StringWidth(names[0]), ansi.StringWidth(names[1]))
	for side, totals := range [][]float64{m.TotalsA, m.TotalsB} {
		cells := slices.Repeat([]string{string(p.Dim("·"))}, width)
		for i := from; i <= to; i++ {
			cells[i] = "░"
		}
		var written []string
		for _, total := range totals {
			cells[column(total)], written = string(p.Bold("●")), append(written, unit.write(total))
		}
		note := strings.Join(written, ", ")
		if len(totals) > totalsShown {
			note = fmt.Sprintf("%d repeats, %s to %s", len(totals), unit.write(slices.Min(totals)), unit.write(slices.Max(totals)))
		}
		p.Linef("  %s%s  %s  %s", names[side], strings.Repeat(" ", margin-ansi.StringWidth(names[side])), Styled(strings.Join(cells, "")), note)
	}
	left, right := unit.Value(&low), unit.Value(&high)
	axis := strings.Repeat(" ", margin+4) + left + strings.Repeat(" ", max(1, width-len(left)-len(right))) + right
	if from < to {
		axis += "  ░ the spread of " + names[0]
	}
	p.Linef("%s", p.Dim(axis))
}
