package table

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestWrittenTextIsNeverAFormulaAndReadsBack(t *testing.T) {
	want := []string{"=1+1", "'=kept", "", "-5", "@you <b> _x0041_\né"}
	rows := slices.Values([][]string{{"id", "input", "b", "c", "d"}, want})
	for _, name := range []string{"a.csv", "a.tsv", "a.xlsx"} {
		var file bytes.Buffer
		if err := Write(&file, name, rows); err != nil {
			t.Fatal(err)
		}
		var got []string
		for row, err := range Rows(write(t, name, file.String()), usual) {
			if err != nil {
				t.Fatal(err)
			}
			for _, cell := range row.Cells {
				got = append(got, cell.Value.Text())
			}
		}
		if name == "a.xlsx" {
			book, err := excelize.OpenReader(&file)
			if err != nil {
				t.Fatal(err)
			}
			if theirs, err := book.GetRows("Sheet1"); err != nil || !slices.Equal(theirs[1], want) {
				t.Errorf("excelize read %q, %v", theirs, err)
			}
		} else {
			if strings.Contains(file.String(), "\n=") {
				t.Errorf("%s has a formula: %s", name, &file)
			}
			for i := range got {
				got[i] = Unguard(got[i])
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
