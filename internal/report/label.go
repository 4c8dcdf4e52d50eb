package report

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"holdfast/internal/defect"
	"holdfast/internal/engine"
	"holdfast/internal/label"
	"holdfast/internal/record"
)

// LabelItem prints all of one item, since a person must see what the judge saw.
func LabelItem(p *Printer, item *label.Item, number, total int) {
	p.Heading("%d of %d", number, total)
	for _, text := range item.Texts {
		wrapped(p, text.Name, text.Body)
	}
	p.Gap()
	wrapped(p, "statement", item.Statement)
	if item.Finding != nil {
		wrapped(p, "finding", item.Finding.Reason)
		wrapped(p, "quote", item.Finding.Quote)
	}
}

func wrapped(p *Printer, name, text string) {
	const margin = 10
	for line := range strings.SplitSeq(strings.TrimRight(text, "\r\n"), "\n") {
		for piece := range strings.SplitSeq(ansi.Wrap(Clean(line), p.Width-margin-4, ""), "\n") {
			p.Linef("  %s  %s", p.Dim(name+strings.Repeat(" ", max(0, margin-len(name)))), piece)
			name = ""
		}
	}
}

// Labelled prints what was saved, and what to do with it.
func Labelled(p *Printer, saved *engine.Labelled) {
	p.Gap()
	if saved.Rulings > 0 {
		p.Linef("%s %s saved in %s", p.Mark(record.Pass), record.Count(saved.Rulings, "ruling"), label.RulingsFile)
	}
	if saved.OnJudges > 0 {
		p.Linef("%s %s saved in %s", p.Mark(record.Pass), record.Count(saved.OnJudges, "label"), label.JudgesFile)
	}
	if saved.Rulings+saved.OnJudges == 0 {
		p.Linef("Nothing new was labelled")
	}
	if saved.Unchanged > 0 {
		p.Linef("  %d already saved", saved.Unchanged)
	}
	if saved.Skipped > 0 {
		p.Linef("  %d left unanswered", saved.Skipped)
	}
	if saved.OnJudges > 0 {
		p.Next("commit labels/, and run `holdfast calibrate`")
	} else if saved.Rulings > 0 {
		p.Next("commit labels/, and run `holdfast regrade`")
	}
}

// DefectDraft prints proposals as a key that the defects check can read.
func DefectDraft(p *Printer, proposals []defect.Proposal) {
	p.Linef("# A draft from review comments. Merge, rename and reword the entries, set each severity, and add what each is not.")
	p.Linef("version: 1")
	p.Linef("defects:")
	for _, proposal := range proposals {
		p.Linef("  - name: %s # %s", record.String(proposal.Name), record.Count(proposal.Comments, "comment"))
		p.Linef("    severity: %s", proposal.Severity)
		p.Linef("    description: %s", record.String(proposal.Description))
		p.Linef("    is:")
		for _, example := range proposal.Is {
			p.Linef("      - %s", record.String(example))
		}
		p.Linef("    is_not: []")
	}
}
