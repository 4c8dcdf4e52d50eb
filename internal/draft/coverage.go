package draft

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// Outcome is what became of a question.
type Outcome string

// The outcomes. A marked gap is unanswered too, but says so.
const (
	Answered   Outcome = "answered"
	Unanswered Outcome = "unanswered"
	MarkedGap  Outcome = "gap"
	SetAside   Outcome = "set aside"
	Unknown    Outcome = "unmeasured"
)

// Answer is one question, held against a draft.
type Answer struct {
	Section string  `json:"section"`
	Ask     string  `json:"ask"`
	Outcome Outcome `json:"outcome"`
	By      string  `json:"by,omitzero"`   // rule, words or judge
	Note    string  `json:"note,omitzero"` // the answer, the gap's marker, or why it could not be measured

	span document.Span
}

// Coverage is how much of a template a draft answers.
type Coverage struct {
	Answers       []Answer         `json:"questions"`
	EmptySections []record.Finding `json:"empty_sections"`
	EmptyTables   []record.Finding `json:"empty_tables"`
	// OpenSections names the required sections that have content, but no answer to any of their questions.
	OpenSections []string `json:"open_sections"`
	// Undecided counts the required sections that nothing but an unmeasured question may have answered.
	Undecided int `json:"undecided_sections"`
}

// Count counts the questions with any of some outcomes.
func (c *Coverage) Count(outcomes ...Outcome) (count int) {
	for _, answer := range c.Answers {
		if slices.Contains(outcomes, answer.Outcome) {
			count++
		}
	}
	return count
}

// Examiner decides what code cannot tell from the draft alone.
type Examiner struct {
	// Applies evaluates a `when`.
	Applies func(when string) (bool, error)
	// Judge sets the Outcome and Note of the questions that have no rule. With none, their words decide.
	Judge func(open []Open)
	// Sources gives the evidence and the input, which tell a fact about the matter from a sentence about anything else.
	Sources func() []*document.Document
}

// Open is a question for a judge, with the text that should answer it.
type Open struct {
	*Answer
	Text string
}

func (e Examiner) applies(whens ...string) (Outcome, string) {
	for _, when := range whens {
		if when == "" {
			continue
		}
		if applies, err := e.Applies(when); err != nil {
			return Unknown, "when: " + err.Error()
		} else if !applies {
			return SetAside, "when: " + when
		}
	}
	return "", ""
}

// Cover holds the draft against its template. With no template, it asks only that its own sections and tables be filled.
func (d Draft) Cover(examiner Examiner) *Coverage {
	c := &Coverage{EmptyTables: d.emptyTables()}
	if d.Template == nil {
		for _, section := range d.Sections[titleOf(d.Document)+1:] {
			if at := (extent{section.First, d.endOf(section.First, nil)}); !hasContent(d.within(at)) {
				c.EmptySections = append(c.EmptySections, d.emptySection(section.Name(), at))
			}
		}
		return c
	}
	extents := d.locate(d.Template.Sections)
	gaps := d.gapsBySection(extents)
	parts := make([]part, len(extents))
	var open []Open
	drawn := d.drawsOn(examiner.Sources)
	for i, section := range d.Template.Sections {
		parts[i] = part{Draft: d, section: section, at: extents[i], sentences: d.within(extents[i]), gaps: gaps[i], drawn: drawn}
		open = append(open, parts[i].examine(examiner)...)
	}
	if len(open) > 0 {
		examiner.Judge(open)
	}
	for i := range parts {
		parts[i].conclude(c)
	}
	return c
}

func (d Draft) within(at extent) []Sentence { return between(d.own(), at) }

func between(sentences []Sentence, at extent) []Sentence {
	from := func(block int) int {
		return sort.Search(len(sentences), func(i int) bool { return sentences[i].block >= block })
	}
	return sentences[from(min(at.first+1, at.end)):from(at.end)]
}

func (d Draft) emptySection(title string, at extent) record.Finding {
	if !at.found() {
		return record.Finding{Message: "the required section " + Quoted(title) + " is missing"}
	}
	return d.Finding(d.Blocks[at.first].Span, "the required section "+Quoted(title)+" has no real content")
}

// Gap is a place where the writer says that something is missing.
type Gap struct {
	document.Span
	block int
	about keySet
}

// gapLeadIn is how much of the sentence before a marker may say what it stands for, in bytes.
const gapLeadIn = 80

// MarkedGaps lists the draft's gaps in order.
func (d Draft) MarkedGaps() []Gap {
	var gaps []Gap
	for i := range d.Blocks {
		if !d.Blocks[i].Stated() {
			continue
		}
		for passage := range d.Blocks[i].Passages() {
			for _, marker := range d.Gaps.Find(passage.Text) {
				before := passage.Text[max(0, marker.Start-gapLeadIn):marker.Start]
				about := before[strings.LastIndexAny(before, ".?!]")+1:] + passage.Text[marker.Start:marker.End]
				gaps = append(gaps, Gap{d.Within(passage, marker.Start, marker.End), i, setOf(keysOf(about))})
			}
		}
	}
	return gaps
}

// gapsBySection gives each gap to the innermost section that holds it.
func (d Draft) gapsBySection(extents []extent) [][]Gap {
	owner := slices.Repeat([]int{-1}, len(d.Blocks))
	for i, at := range extents {
		for block := at.first; block < at.end; block++ {
			if owner[block] < 0 || extents[owner[block]].first < at.first {
				owner[block] = i
			}
		}
	}
	gaps := make([][]Gap, len(extents))
	for _, gap := range d.MarkedGaps() {
		if section := owner[gap.block]; section >= 0 {
			gaps[section] = append(gaps[section], gap)
		}
	}
	return gaps
}

// Unanswered reports each question that is not answered, at its marked gap or its section's heading.
func (d Draft) Unanswered(c *Coverage) []record.Finding {
	var findings []record.Finding
	for _, answer := range c.Answers {
		if answer.Outcome != Unanswered && answer.Outcome != MarkedGap {
			continue
		}
		finding := record.Finding{Message: "not answered: " + Quoted(answer.Ask), Place: "section " + Quoted(answer.Section)}
		if answer.Outcome == MarkedGap {
			finding.Message = "marked as a gap: " + Quoted(answer.Ask)
		}
		if answer.span.End > 0 {
			finding = d.Finding(answer.span, finding.Message)
		}
		findings = append(findings, finding)
	}
	return findings
}

// emptyTables finds the tables with over half of their cells unfilled, leaving out those that name rows and columns.
func (d Draft) emptyTables() (findings []record.Finding) {
	for i := range d.Blocks {
		table := d.Blocks[i].Table
		if table == nil || d.Format == document.JSON {
			continue
		}
		cells, empty, dashes := 0, 0, 0
		for _, row := range table.Rows[table.HeaderRows:] {
			for _, cell := range row[min(1, len(row)-1):] {
				if cell.Merged {
					continue
				}
				if text := strings.TrimSpace(d.Gaps.Blank(cell.Text)); strings.Trim(text, ".…?_ ") == "" || isStandIn(text) || d.Template.instructs(text) {
					empty++
				} else if strings.Trim(text, "-–— ") == "" || strings.EqualFold(text, "n/a") {
					dashes++
				}
				cells++
			}
		}
		if empty+dashes == cells {
			empty = cells // a dash means nil only beside a value
		}
		at := d.Blocks[i].Span
		if first := slices.IndexFunc(table.Rows[0], func(cell document.Cell) bool { return cell.Text != "" }); first >= 0 {
			at = table.Rows[0][first].Span
		}
		if cells == 0 {
			findings = append(findings, d.Finding(at, fmt.Sprintf("table %d has a header and no rows", table.Number)))
		} else if 2*empty > cells {
			findings = append(findings, d.Finding(at, fmt.Sprintf("table %d is mostly empty: %d of %d cells hold nothing", table.Number, empty, cells)))
		}
	}
	return findings
}
