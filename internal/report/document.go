package report

import (
	"fmt"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// Reading is a document as the checks see it.
type Reading struct {
	File         string                `json:"file"`
	Format       document.Format       `json:"format"`
	Content      string                `json:"text"`
	Sections     []string              `json:"sections"`
	Measurements document.Measurements `json:"measurements"`
	Unread       []document.Unread     `json:"unread"`
}

// NewReading takes a document's body, or all of its text. Offsets in findings count from the start of either.
func NewReading(file string, doc *document.Document, all bool) *Reading {
	r := &Reading{File: file, Format: doc.Format, Content: doc.Body(), Measurements: doc.Measure(nil), Unread: doc.Unread}
	if all {
		r.Content = doc.Text
	}
	for _, section := range doc.Sections[1:] {
		r.Sections = append(r.Sections, section.Name())
	}
	return r
}

// Text prints the document, and then what could not be read.
func (r *Reading) Text(p *Printer) {
	p.Block("", strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(r.Content), 0)
	if len(r.Unread) > 0 {
		p.Gap()
	}
	for _, line := range unreadLines(r.Unread) {
		p.Linef("%s", p.Doubtful("["+line+"]"))
	}
}

// unreadLines says what was not read, with the like parts of one place on one line.
func unreadLines(parts []document.Unread) []string {
	var lines []string
	for at := 0; at < len(parts); {
		part, count := parts[at], 0
		for ; at < len(parts) && parts[at] == part; at++ {
			count++
		}
		line := fmt.Sprintf("not read: %s, %s", part.What, part.Place)
		if count > 1 {
			line += " (" + record.Count(count, "time") + ")"
		}
		if part.Unseen {
			line += "; no text could be taken from it, so it counts as unseen"
		}
		if part.What == document.UncalculatedCell {
			line += ": save the workbook from Excel or LibreOffice"
		}
		lines = append(lines, line)
	}
	return lines
}
