package report

import (
	"cmp"
	"fmt"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
)

// Cases prints one case a line.
func Cases(p *Printer, cases []*record.Case) {
	if len(cases) == 0 {
		p.Linef("There are no cases yet: choose some from production with `holdfast cases pick`.")
		return
	}
	const shown = 200
	var rows [][]any
	for _, c := range cases[:min(shown, len(cases))] {
		var note any = cmp.Or(c.Expectation, c.Why, record.Clip(c.Input.Text(), 200))
		if c.Retired != "" {
			note = p.Dim("retired: " + c.Retired)
		}
		rows = append(rows, []any{c.ID, c.Bucket, c.Selected, note})
	}
	p.Table("", []string{"case", "bucket", "selected", "expectation"}, rows)
	p.More(len(cases), shown, "use --format json")
}

// NewCases prints the cases that pick or add made.
func NewCases(p *Printer, made *engine.NewCases) {
	var rows [][]any
	drafts := false
	for _, value := range made.Cases {
		c := spec.Node{Value: value}
		rows = append(rows, []any{c.Get("bucket").Value.Text(), c.Get("id").Value.Text(), c.Get("why").Value.Text()})
		drafts = drafts || c.Get("expectation").Value.Text() == suite.Unwritten
	}
	p.Table("", nil, rows)
	p.Gap()
	switch {
	case rows == nil:
		p.Linef("No new case: `holdfast cases lint` lists any that still wait for an expectation.")
	case made.Written:
		p.Linef("Wrote %s to %s", record.Count(len(rows), "case"), made.File)
	default:
		p.Linef("Would write %s to %s", record.Count(len(rows), "case"), made.File)
	}
	if made.Included {
		p.Linef("Added that file to `cases:` in holdfast.yaml")
	}
	if made.Replaced > 0 {
		p.Linef("Replaced %s (email, phone or card)", record.Count(made.Replaced, "personal detail"))
		p.Linef("%s", p.Dim("Names and addresses stay, so read the cases before you commit them."))
	}
	p.Warnings(made.Warnings)
	if made.Written && drafts {
		p.Next("replace each `expectation: %s` with one sentence, add checks, then holdfast run", suite.Unwritten)
	} else if made.Written {
		id := ShellWord(spec.Node{Value: made.Cases[0]}.Get("id").Value.Text())
		p.Next("holdfast run --case %s, then holdfast accept", id)
	}
}

// Edit prints what retire or revise did.
func Edit(p *Printer, edit *engine.Edit) {
	p.Linef("%s %s in %s: %s", map[bool]string{false: "Revised", true: "Retired"}[edit.Retire], edit.Case, edit.File, edit.Why)
	p.Warnings(edit.Warnings)
	p.Next("holdfast gate")
}

// Revisions prints each release with what it revised.
func Revisions(p *Printer, history *engine.Revisions) {
	list := func(revised []engine.Revised) {
		for _, r := range revised {
			what := cmp.Or(strings.Join(r.Changed, ", "), "reason only")
			if r.HidesRegression && what != "retired" && what != "deleted" {
				what += ", hiding a regression"
			}
			p.Linef("  %s %s%s", r.Case, p.Dim("("+what+")"), by(r.By))
			p.Linef("    %s", map[bool]any{true: r.Why, false: p.Doubtful("no reason given")}[r.Why != ""])
		}
	}
	if len(history.Pending) > 0 {
		p.Heading("Not yet accepted")
		list(history.Pending)
	}
	for _, release := range history.Releases {
		title := fmt.Sprintf("%s  release %s%s", When(release.Time), release.Run, by(release.By))
		if release.Commit != "" {
			title += ", commit " + release.Commit
		}
		if p.Heading("%s", title); release.Why != "" {
			p.Linef("  accepted because: %s", release.Why)
		}
		if list(release.Revised); len(release.Revised) == 0 {
			p.Linef("  %s", p.Dim("no revisions"))
		}
	}
	if len(history.Pending)+len(history.Releases) == 0 {
		p.Linef("There are no revisions to list. `holdfast accept` makes a release, and `holdfast cases revise` a revision.")
	}
}

func by(name string) string {
	if name == "" {
		return ""
	}
	return " by " + name
}
