package document

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

type publicFile struct {
	File        string              `json:"file"`
	MustFind    []string            `json:"must_find"`
	MustNotFind []string            `json:"must_not_find"`
	ExactlyOnce []string            `json:"exactly_once"`
	Elsewhere   map[string][]string `json:"elsewhere"`
	SameRow     [][]string          `json:"same_row"`
	NoTextLayer bool                `json:"no_text_layer"`
	Merged      []string            `json:"merged"`
	Cells       []struct {
		Sheet string       `json:"sheet"`
		Ref   string       `json:"ref"`
		Value record.Value `json:"value"`
		Shown string       `json:"shown"`
	} `json:"cells"`
}

func readPublic(tb testing.TB, name string) []byte {
	tb.Helper()
	content, err := os.ReadFile(testkit.Data(tb, "documents/"+name))
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

func TestPublicDocuments(t *testing.T) {
	var files []publicFile
	if err := record.Unmarshal(readPublic(t, "expected.json"), &files); err != nil || len(files) == 0 {
		t.Fatal(err)
	}
	for _, want := range files {
		t.Run(want.File, func(t *testing.T) {
			doc, err := Read(want.File, readPublic(t, want.File), Options{})
			if err != nil {
				t.Fatal(err)
			}
			checkModel(t, doc)
			want.checkText(t, doc)
			want.checkCells(t, doc)
			for _, texts := range want.SameRow {
				if !hasRow(doc, texts) {
					t.Errorf("no row holds %q", texts)
				}
			}
			if unseen := doc.Unseen() > 0; unseen != want.NoTextLayer {
				t.Errorf("unread: %v", doc.Unread)
			}
		})
	}
}

func (want *publicFile) checkText(t *testing.T, doc *Document) {
	body := strings.Join(strings.Fields(doc.Body()), " ")
	for _, text := range want.MustFind {
		if !strings.Contains(body, text) {
			t.Errorf("lacks %q", text)
		}
	}
	for _, text := range want.MustNotFind {
		if strings.Contains(body, text) {
			t.Errorf("holds %q", text)
		}
	}
	for _, text := range want.ExactlyOnce {
		if count := strings.Count(body, text); count != 1 {
			t.Errorf("holds %q %d times", text, count)
		}
	}
	for kind, texts := range want.Elsewhere {
		for _, text := range texts {
			holds := func(b Block) bool {
				return b.Kind.String() == strings.TrimSuffix(kind, "s") && strings.Contains(b.Text, text)
			}
			if !slices.ContainsFunc(doc.Blocks, holds) || strings.Contains(body, text) {
				t.Errorf("%q is not in the %s alone", text, kind)
			}
		}
	}
}

func (want *publicFile) checkCells(t *testing.T, doc *Document) {
	for _, cell := range want.Cells {
		row, column := findCell(doc, cell.Sheet, cell.Ref)
		if row == nil {
			t.Fatalf("no cell %s", cell.Ref)
		}
		got, stored := row[column], ""
		if number, ok := cell.Value.Float(); ok && string(cell.Value) != cell.Shown {
			stored = strconv.FormatFloat(number, 'f', -1, 64)
		}
		if _, err := time.Parse(time.DateOnly, got.Exact); err == nil {
			got.Exact = "" // the reference has no stored dates
		}
		if got.Text != cell.Shown || got.Exact != stored {
			t.Errorf("%s shows %q for %q, want %q for %q", cell.Ref, got.Text, got.Exact, cell.Shown, stored)
		}
	}
	for _, cells := range want.Merged {
		first, _, _ := strings.Cut(cells, ":")
		if row, column := findCell(doc, want.Cells[0].Sheet, first); !row[column+1].Merged || row[column+1].Text != row[column].Text {
			t.Errorf("%s is not merged", cells)
		}
	}
}

func findCell(doc *Document, sheet, ref string) (row []Cell, column int) {
	for _, block := range doc.Blocks {
		if block.Table == nil || doc.Sections[block.Section].Title != sheet {
			continue
		}
		for _, row := range block.Table.Rows {
			if column := slices.IndexFunc(row, func(cell Cell) bool { return cell.Ref == ref }); column >= 0 {
				return row, column
			}
		}
	}
	return nil, 0
}

// hasRow reports whether the texts are cells of one row, in order.
func hasRow(doc *Document, texts []string) bool {
	for _, table := range doc.Tables {
		for _, row := range table.Rows {
			found := 0
			for _, cell := range row {
				if found < len(texts) && cell.Text == texts[found] {
					found++
				}
			}
			if found == len(texts) {
				return true
			}
		}
	}
	return false
}

// checkModel asserts what every check relies on, whatever was read.
func checkModel(tb testing.TB, doc *Document) {
	tb.Helper()
	last := 0
	for i := range doc.Blocks {
		block := &doc.Blocks[i]
		if block.Start < last || block.End < block.Start || block.End > len(doc.Text) || block.Section >= len(doc.Sections) {
			tb.Fatalf("block %d is out of order: %+v", i, block)
		}
		last = block.End
		for passage := range block.Passages() {
			whole := doc.Within(passage, 0, len(passage.Text))
			if len(passage.Text) == whole.End-whole.Start && !strings.Contains(passage.Text, "\ufffd") && doc.Text[whole.Start:whole.End] != passage.Text {
				tb.Fatalf("%q does not stand at its span, where %q does", passage.Text, doc.Text[whole.Start:whole.End])
			}
			if doc.Finding(whole, "").Place == "" {
				tb.Fatalf("%q has no place", passage.Text)
			}
		}
	}
}
