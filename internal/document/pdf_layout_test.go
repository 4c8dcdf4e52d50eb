package document

import (
	"strings"
	"testing"
)

// drawn sets lines down a page. A tab starts a cell 200 points further right.
func drawn(lines ...string) (page pdfPage) {
	for i, text := range lines {
		line := pdfLine{Base: float64(700 - 14*i), Height: 8}
		for column, cell := range strings.Split(text, "\t") {
			left := float64(200 * column)
			line.Pieces = append(line.Pieces, pdfPiece{cell, left, left + float64(5*len(cell))})
		}
		page.Lines = append(page.Lines, line)
	}
	return page
}

func TestAWrappedCellStaysInItsRow(t *testing.T) {
	doc := layOutPDF([]pdfPage{drawn("Item\t2025\t2026", "Grants from the\t0.61\t0.58", "regional council", "and others", "Total\t2.45\t2.54")})
	if len(doc.Tables) != 1 || !strings.Contains(doc.Text, "| Grants from the regional council and others | 0.61 | 0.58 |\n| Total |") {
		t.Errorf("got\n%s", doc.Text)
	}
}

func TestARunningHeaderIsReadOnce(t *testing.T) {
	const header = "Plan, version 7."
	doc := layOutPDF([]pdfPage{drawn(header, "It leaks."), drawn(header, "It rusts."), drawn(header, "It hums.")})
	if strings.Count(doc.Text, header) != 1 || !strings.Contains(doc.Text, "It hums.") {
		t.Errorf("got\n%s", doc.Text)
	}
}
