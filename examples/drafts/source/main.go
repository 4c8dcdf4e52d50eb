// Command source writes the example's Word files from the Markdown beside it, and its cost workbook.
// Run it in the example's folder: go run ./source
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"

	"github.com/xuri/excelize/v2"

	"holdfast/internal/document"
)

func main() {
	if err := errors.Join(fs.WalkDir(os.DirFS("source"), ".", writeWord), writeCosts("evidence/costs.xlsx")); err != nil {
		log.Fatal(err)
	}
}

func writeWord(path string, _ fs.DirEntry, err error) error {
	name, isMarkdown := strings.CutSuffix(path, ".md")
	if err != nil || !isMarkdown {
		return err
	}
	text, err := os.ReadFile("source/" + path)
	if err != nil {
		return err
	}
	content, err := document.ToWord(document.FromText(string(text)))
	if err != nil {
		return err
	}
	return os.WriteFile(name+".docx", content, 0o666)
}

func writeCosts(path string) error {
	const sheet = "Costs"
	book := excelize.NewFile()
	pounds, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`"£"#,##0`)})
	faults := []error{err, book.SetSheetName("Sheet1", sheet), book.SetColStyle(sheet, "B", pounds), book.SetColWidth(sheet, "A", "B", 18)}
	for i, row := range [][]any{
		{"Kelder Bridge: cost estimate"},
		{"Item", "Cost"},
		{"Transformers", 3_100_000},
		{"Switchgear", 1_450_000},
		{"Civil works", 1_250_000},
		{"Commissioning", 600_000},
		{"Total", 6_400_000},
	} {
		faults = append(faults, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
	return errors.Join(append(faults, book.SaveAs(path))...)
}
