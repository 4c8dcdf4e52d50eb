package suite

import (
	"os"
	"slices"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func FuzzPiecesReadAsTheWhole(f *testing.F) {
	for _, seed := range []string{
		"# a\n- id: a\n  input: |+\n    x\n\n- id: b\n- [1]\n", "- \"a\n- b\"\n- c\n", "- &x 1\n- *x\n", "- &x 1\n- &x 2\n- [a,\n- b]\n", "- a\n---\n- b\n", "- a\n- b\nc: d\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if items, ok := parseInPieces("a.yaml", []byte(text), 1); ok {
			if whole, err := spec.Parse("a.yaml", []byte(text)); err != nil || !slices.Equal(items, whole.Items()) {
				t.Fatalf("got %v, but the whole is %s, %v", items, whole.Value, err)
			}
		}
	})
}

func TestALongListIsReadInPieces(t *testing.T) {
	items, ok := parseInPieces("a.yaml", []byte("---\n# a\n- id: a\n- id: b\n- id: c\n"), 12)
	if !ok || len(items) != 3 || items[2].Origin.Pointer != "/2" {
		t.Errorf("got %v", items)
	}
}

// FuzzCases holds that any file gives cases with distinct ids, or an error.
func FuzzCases(f *testing.F) {
	names := []string{"a.yaml", "a.json", "a.jsonl", "a.csv"}
	f.Add("- {id: a, turns: [hi], evidence: [x], checks: json, now: 2026-01-02}\n- input: [1]\n", uint8(0))
	f.Add(`{"cases": [{"input": 1, "env": {"A": 1}}]}`, uint8(1))
	f.Add(`{"input": 1, "tags": "a"} {"input": 1}`, uint8(2))
	f.Add("id;input;checks;tags;n\na;b;[json];x, y;1,5\n", uint8(3))
	f.Chdir(f.TempDir())
	f.Fuzz(func(t *testing.T, text string, format uint8) {
		name := names[int(format)%len(names)]
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		s := Empty(".")
		s.Root.Value = record.ValueOf(map[string]string{"cases": name})
		cases, _ := s.Cases(&record.Memory{}, nil)
		seen := map[string]bool{"": true}
		for _, c := range cases {
			if _, err := record.Marshal(c); err != nil || seen[c.ID] {
				t.Fatalf("case %q: %v", c.ID, err)
			}
			seen[c.ID] = true
		}
	})
}
