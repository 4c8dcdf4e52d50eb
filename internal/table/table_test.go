package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"holdfast/internal/testkit"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

var usual = Options{Known: []string{"id", "input", "expected", "user", "time"}}

func write(tb testing.TB, name, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func readAll(path string, o Options) (string, error) {
	var rows []string
	for row, err := range Rows(path, o) {
		if err != nil {
			return "", err
		}
		rows = append(rows, string(row.Node().Value))
	}
	return strings.Join(rows, "\n"), nil
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id,input,expected\n007,\"Café, two\nlines\",1234.5\nb,\"5\"\" disk\",0.25\n"
	const want = `{"id":"007","input":"Café, two\nlines","expected":"1234.5"}` + "\n" + `{"id":"b","input":"5\" disk","expected":"0.25"}`
	const semicolons = "id;input;expected\n007;\"Café, two\nlines\";1234,5\nb;5\" disk;0,25\n"
	tabs := strings.ReplaceAll(semicolons, ";", "\t")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tabs)
	for name, content := range map[string]string{
		"clean.csv":         clean,
		"mark.csv":          "\ufeff" + clean,
		"windows.csv":       strings.ReplaceAll(clean, "\n", "\r\n"),
		"old mac.csv":       strings.ReplaceAll(clean, "\n", "\r"),
		"unended.csv":       strings.TrimSpace(clean),
		"semicolons.csv":    semicolons,
		"grouped.csv":       strings.Replace(semicolons, "1234,5", "1.234,5", 1),
		"hint.csv":          "sep=;\n" + semicolons,
		"tabs.csv":          tabs,
		"unicode text.txt":  wide,
		"title.csv":         "Cases for March\n" + clean,
		"padded title.csv":  "Cases for March;;\n;;\n" + semicolons,
		"notes.csv":         "Report\nExported:,2026-03-01\n\n" + clean,
		"empty rows.csv":    "\n\n" + strings.Replace(clean, "\nb,", "\n,,\n\nb,", 1) + ",,\n \n",
		"headers.CSV":       strings.Replace(clean, "id,input,expected", "ID, Input ,EXPECTED\u00a0", 1),
		"spaced.csv":        "id, input, expected\n007, \"Café, two\nlines\", 1234.5\nb, 5\" disk, 0.25\n",
		"empty columns.csv": "id,input,expected,,\n007,\"Café, two\nlines\",1234.5,,\nb,5\" disk,0.25,,\n",
		"pandas.csv":        ",id,input,expected\n0,007,\"Café, two\nlines\",1234.5\n1,b,5\" disk,0.25\n",
		"joined.csv":        strings.Replace(clean, "\nb,", "\n\ufeffid,input,expected\nb,", 1),
		"lines.jsonl":       "\ufeff" + strings.ReplaceAll(strings.Replace(want, `"id":`, `"ID": `, 1), "\n", "\r\n\r\n"),
		"list.json":         "[\n" + strings.Replace(want, "\n", ",\n", 1) + "\n]",
	} {
		if got, err := readAll(write(t, name, content), usual); err != nil || got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	legacy := usual
	legacy.Encoding = "windows-1252"
	if got, err := readAll(write(t, "legacy.csv", strings.Replace(clean, "é", "\xe9", 1)), legacy); got != want {
		t.Errorf("windows-1252: got %s, %v", got, err)
	}
}

func TestTextThatOnlyLooksLikeSomethingElse(t *testing.T) {
	for content, want := range map[string]string{
		"role,text\nuser,input\n":               `{"role":"user","text":"input"}`,
		"question\nuser\n":                      `{"question":"user"}`,
		"input\na;b\n":                          `{"input":"a;b"}`,
		"id,input\na,\"Hi\" she said\n":         `{"id":"a","input":"\"Hi\" she said"}`,
		"id;tags\n1,5;1,2\n":                    `{"id":"1,5","tags":"1,2"}`,
		"id,input\na,\"1,000\"\n":               `{"id":"a","input":"1,000"}`,
		"a;b\n1,234;0,5\n":                      `{"a":"1.234","b":"0.5"}`,
		"a;b\n1,234;0.5\n":                      `{"a":"1,234","b":"0.5"}`,
		"Our list\n\nquestion,answer\nwhy,so\n": `{"question":"why","answer":"so"}`,
		"id,input\n":                            "",
		"":                                      "",
	} {
		if got, err := readAll(write(t, "a.csv", content), usual); err != nil || got != want {
			t.Errorf("%q: got %s, %v", content, got, err)
		}
	}
}

func TestRefusalsNameTheLineAndTheCause(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", "id,input\na,b\nc,d,e\n", "a.csv:3: this row has 3 cells"},
		{"a.csv", "question,answer\na,b\nc,d,e\n", "a.csv:3: this row has 3 cells"},
		{"a.csv", "id,input\na,b\nTotal: 1 row\n", "a.csv:3: this row has 1 cell"},
		{"a.csv", "id,input\na,\"open\nb,c\n", "a.csv:2: a quote opens here and is never closed"},
		{"a.csv", "id,input\na,\"open\nb,\"c\"\n", "a.csv:2: a quoted cell that starts here"},
		{"a.csv", "id,input\na,caf\xe9\n", "a.csv:2: this is not UTF-8"},
		{"a.csv", "i\x00d\x00", "a.csv:1: this is not UTF-8"},
		{"a.csv", "id,Input,input\n1,2,3\n", `two columns are named "input"`},
		{"a.csv", "id,,input\na,lost,c\n", `"lost" is in column 2, which has no name`},
		{"a.csv", "1,hello\n2,bye\n", "add a header"},
		{"a.csv", "id;expected\na;1,234\n", "a.csv:2: expected: the decimal mark of 1,234 is unclear"},
		{"a.csv", "PK\x03\x04", "end its name in .xlsx"},
		{"a.xlsx", "id,input\n", "not an xlsx workbook"},
		{"a.xls", "", "save it as .csv"},
		{"a.jsonl", "{\"a\":1}\n\n{\"a\":1\n{\"a\":2}\n", "a.jsonl:3: this is not valid JSON"},
		{"a.jsonl", "{\"a\":1}\n{\"a\":\"cut", "a.jsonl:2: this is not valid JSON: the file ends"},
		{"a.json", "[{\"a\":1}", "the file ends"},
		{"a.jsonl", "{\"a\":1}\n[1]\n", "a.jsonl:2: each row must be a JSON object"},
		{"a.jsonl", "{\"a\":1,\"a\":2}\n", `"a" is given twice`},
		{"a.jsonl", "{\"a\":\"caf\xe9\"}\n", "a.jsonl:1: this is not UTF-8"},
	} {
		if got, err := readAll(write(t, c.name, c.content), usual); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %s, %v; want %s", c.content, got, err, c.want)
		}
	}
}

func TestScalarTypesWholeColumns(t *testing.T) {
	path := write(t, "a.csv", "seats,zip,mixed,paid,card\n400,10115,1,TRUE,12345678901234567\n,01067,two,false,1\n\"1,200.50\",2,3,true,2\n")
	var got []string
	for row, err := range Rows(path, Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		for i := range row.Cells {
			got = append(got, string(row.Scalar(i)))
		}
	}
	if want := `400 "10115" "1" true "12345678901234567" null "01067" "two" false "1" 1200.50 "2" "3" true "2"`; strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}

func TestWhatEncodingCSVWritesIsReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("aé \",;\t|\n")), 0, 8, -1)
	testkit.Property(t, func(t *rapid.T) {
		want := rapid.SliceOfN(cell, 1, 6).Draw(t, "cells")
		var text bytes.Buffer
		writer := csv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = rapid.RuneFrom([]rune(",;\t|")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		records := [][]string{{"id", "input"}}
		for i, input := range want {
			records = append(records, []string{fmt.Sprint("c", i), input})
		}
		if err := writer.WriteAll(records); err != nil || os.WriteFile(path, text.Bytes(), 0o600) != nil {
			t.Fatal(err)
		}
		var got []string
		for row, err := range Rows(path, usual) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, row.Get("input").Text())
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzRows(f *testing.F) {
	f.Add("Title\nid;input\n1;\"a\"\"\n\";\n", false)
	f.Add("{\"id\":[1,{\"a\":\"\\\"}\"}],\"b\":{}}\n[{}]", true)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content string, isJSON bool) {
		path := filepath.Join(dir, map[bool]string{false: "a.csv", true: "a.jsonl"}[isJSON])
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		for row, err := range Rows(path, usual) {
			if err != nil && strings.Contains(err.Error(), "\n") {
				t.Fatalf("the error spans lines: %v", err)
			}
			for i, cell := range row.Cells {
				if err := row.Scalar(i).Decode(new(any)); err != nil && !strings.Contains(err.Error(), "out of range") {
					t.Fatalf("%s is not JSON: %v", row.Scalar(i), err)
				}
				_, _ = row.Time(cell.Key)
				_, _ = row.Number(cell.Key)
			}
		}
	})
}
