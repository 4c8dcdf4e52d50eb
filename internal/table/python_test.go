package table

import (
	"testing"

	"holdfast/internal/record"
)

func TestCellsThatPandasWroteAreStructured(t *testing.T) {
	for cell, want := range map[string]string{
		`['a', 'b']`:      `["a","b"]`,
		"['a' 'b'\n 'c']": `["a","b","c"]`,
		`[{'id': 'b', 'text': "it's\na \xa3", 'score': -1.5e-05}]`: `[{"id":"b","text":"it's\na £","score":-1.5e-05}]`,
		`{'a': None, 'b': True, 'c': 'None \'x\''}`:                `{"a":null,"b":true,"c":"None 'x'"}`,
	} {
		if got := Structured(record.String(cell)); string(got) != want {
			t.Errorf("%s became %s", cell, got)
		}
	}
	for _, text := range []string{`[draft] it's 'late'`, `['a', 'b'`, `['a] b`, `{name}`, `['a'] and more`, `[1 2 'a']`} {
		if got := Structured(record.String(text)); got != record.String(text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func FuzzStructured(f *testing.F) {
	f.Add(`[{'id': 'b\n', "x": None} 'c']`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := record.ParseValue([]byte(Structured(record.String(text)))); err != nil {
			t.Fatal(err)
		}
	})
}
