package report

import (
	"fmt"

	"holdfast/internal/engine"
	"holdfast/internal/judge"
	"holdfast/internal/record"
)

// PreferenceSection is the part of a comparison that a judge's pairwise preference makes.
func PreferenceSection(p *engine.Preference, nameA, nameB string) record.Section {
	names := map[string]string{judge.PrefersA: nameA, judge.PrefersB: nameB}
	title := "The judge's preference is " + p.Prefers
	if name, decided := names[p.Prefers]; decided {
		title = "The judge prefers " + name
	}
	section := record.Section{
		Check: "preference", Kind: "preference", Title: fmt.Sprintf("%s (p = %s)", title, Number(p.P)), Data: record.ValueOf(p),
		Lines: []string{
			fmt.Sprintf("cases: %d for %s, %d for %s, %d tied, %d unmeasured", p.A, nameA, p.B, nameB, p.Ties, p.Unmeasured),
			fmt.Sprintf("%d of %s flipped with the order, and count as ties · judges %s", p.Flips, record.Count(p.Pairs, "pair"), Cost(p.Cost)),
		},
	}
	table := record.Table{Header: []string{"case", "prefers", "reason"}}
	for _, own := range p.Cases {
		if name, decided := names[own.Prefers]; own.Prefers != judge.Tie && len(table.Rows) < listed/2 {
			if !decided {
				name = own.Prefers
			}
			table.Rows = append(table.Rows, []string{own.Case, name, own.Reason})
		}
	}
	if table.Rows != nil {
		section.Tables = []record.Table{table}
	}
	return section
}
