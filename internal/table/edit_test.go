package table

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"holdfast/internal/record"
)

func readText(t *testing.T, name, text string, o Options) (rows []Row, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for row, err := range Rows(path, o) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func TestARowOfTotalsIsNeverData(t *testing.T) {
	for last, want := range map[string]int{"Total;;3,75": 2, "total;x;9": 3, "Total;7;3,75": 0, "Total;;9": 0} {
		rows, err := readText(t, "a.csv", "id;input;price\na;one;1,5\nb;two;2,25\n"+last, Options{Known: []string{"id"}})
		if len(rows) != want || (want == 0) != (err != nil) {
			t.Errorf("%s: got %d rows, %v", last, len(rows), err)
		}
	}
}

func TestOddFilesNameTheCause(t *testing.T) {
	for _, c := range [][3]string{
		{"a.jsonl", `{"a": NaN}`, "write null in place of NaN"},
		{"a.jsonl", `{"a": ` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}", "nested more than 200 deep"},
		{"a.jsonl", `{"a": ` + strings.Repeat("[", 50_000), "nested more than 200 deep"},
		{"a.csv", "a,b\none\x00,2", "NUL byte"},
		{"a.csv", "a;b\nx;1.500\ny;950", "the decimal mark of 1.500 is unclear"},
	} {
		if _, err := readText(t, c[0], c[1], Options{}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func FuzzSetCell(f *testing.F) {
	f.Add("Title,\r\n\r\nid,input\r\n\"a\",\"x\r\ny, \"\"z\"\"\"\r\nb,5\" disk", "gone, \"really\"")
	f.Add("id; Note; n\na; b; 1,5\n", "why")
	f.Fuzz(func(t *testing.T, text, value string) {
		o := Options{Known: []string{"id", "note"}}
		before, _ := readText(t, "a.csv", text, o)
		if len(before) == 0 {
			return
		}
		edited, err := SetCell(record.Origin{File: "a.csv", Line: before[0].Origin.Line}, text, o, "note", value)
		if err != nil {
			return
		}
		after, err := readText(t, "a.csv", edited, o)
		if len(after) != len(before) {
			t.Fatalf("%q has %d rows, %v", edited, len(after), err)
		}
		for i := range before {
			if before[i].Node().Without("note").Value != after[i].Node().Without("note").Value {
				t.Fatalf("%q changed row %d", edited, i)
			}
		}
	})
}
