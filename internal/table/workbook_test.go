package table

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func saveWorkbook(t *testing.T, fill func(book *excelize.File) error) string {
	t.Helper()
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "a.xlsx")
	if err := errors.Join(fill(book), book.SaveAs(path)); err != nil {
		t.Fatal(err)
	}
	return path
}

func setFormat(book *excelize.File, cell, code string) error {
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
	return errors.Join(err, book.SetCellStyle("Sheet1", cell, cell, style))
}

func TestWorkbookCellsAreValuesNotDisplayText(t *testing.T) {
	path := saveWorkbook(t, func(book *excelize.File) error {
		tenth := 0.1
		return errors.Join(
			book.SetCellValue("Sheet1", "B1", "March cases"),
			book.SetSheetRow("Sheet1", "B3", &[]any{"ID", "Input", "amount", "share", "day", "moment", "paid", "gap", "note"}),
			book.SetSheetRow("Sheet1", "B5", &[]any{7, "two\r\nlines", 1234.56, tenth + 0.2, 46095, time.Date(2026, 3, 14, 15, 4, 5, 0, time.UTC), true}),
			book.SetCellRichText("Sheet1", "J5", []excelize.RichTextRun{{Text: "rich "}, {Text: "text", Font: &excelize.Font{Bold: true}}}),
			setFormat(book, "B5", "000"), setFormat(book, "D5", `#,##0" days"`), setFormat(book, "E5", "0%"), setFormat(book, "F5", "dd/mm/yyyy"),
		)
	})
	want := `{"id":"007","input":"two\nlines","amount":"1234.56","share":"0.3","day":"2026-03-14","moment":"2026-03-14T15:04:05","paid":"true","gap":"","note":"rich text"}`
	if got, err := readAll(path, usual); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestACellMergedDownIsInEachOfItsRows(t *testing.T) {
	path := saveWorkbook(t, func(book *excelize.File) error {
		return errors.Join(
			book.SetSheetCol("Sheet1", "A1", &[]any{"Cases", "id", "a", "b", "c", nil, "d"}),
			book.SetSheetCol("Sheet1", "B2", &[]any{"bucket", "safeguard", nil, "routine"}),
			book.MergeCell("Sheet1", "A1", "B1"), book.MergeCell("Sheet1", "B5", "B6"), book.MergeCell("Sheet1", "B3", "B4"),
		)
	})
	want := `{"id":"a","bucket":"safeguard"}{"id":"b","bucket":"safeguard"}{"id":"c","bucket":"routine"}{"id":"d","bucket":""}`
	if got, err := readAll(path, usual); strings.Join(strings.Fields(got), "") != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestChoosingASheet(t *testing.T) {
	path := saveWorkbook(t, func(book *excelize.File) error {
		err := book.SetCellValue("Sheet1", "A1", "Read me first")
		for _, name := range []string{"March", "April"} {
			_, added := book.NewSheet(name)
			err = errors.Join(err, added, book.SetSheetCol(name, "A1", &[]any{"input", name}))
		}
		return err
	})
	for suffix, want := range map[string]string{"": "several sheets could hold the rows (March, April)", "#april": `{"input":"April"}`, "#Marhc": `did you mean "March"?`} {
		got, err := readAll(path+suffix, usual)
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %s, %v", suffix, got, err)
		}
	}
}

func TestAFormulaWithNoValueIsNotAnEmptyCell(t *testing.T) {
	path := saveWorkbook(t, func(book *excelize.File) error {
		return errors.Join(book.SetSheetRow("Sheet1", "A1", &[]any{"input", "expected"}), book.SetCellValue("Sheet1", "A2", "x"), book.SetCellFormula("Sheet1", "B2", "1+1"))
	})
	if got, err := readAll(path, usual); err == nil || !strings.Contains(err.Error(), "a.xlsx:2: the formula in B2 has no saved value") {
		t.Errorf("got %s, %v", got, err)
	}
}
