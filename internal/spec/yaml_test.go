package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func TestValuesStayAsTheyWereWritten(t *testing.T) {
	for written, wanted := range map[string]string{
		"007": `"007"`, "1.10": "1.10", "12345678901234567890.123": "12345678901234567890.123", "no": `"no"`, "2026-03-02": `"2026-03-02"`,
		"true": "true", "~": "null", "'{{ 7*7 }}'": `"{{ 7*7 }}"`, "12:30": `"12:30"`, "{b: 1, a: 2}": `{"b":1,"a":2}`,
		"[&x {a: 1}, {<<: *x, b: 2}]": `[{"a":1},{"a":1,"b":2}]`,
	} {
		for _, text := range []string{"v: " + written, "\ufeffv: " + written + "\r\n"} {
			node, err := Parse("f.yaml", []byte(text))
			if got := node.Get("v").Value; err != nil || got.Canonical() != record.Value(wanted).Canonical() {
				t.Errorf("%q gave %s, %v", text, got, err)
			}
		}
	}
}

func TestJSONReadsBackWhole(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		value := record.ValueOf(rapid.MapOf(rapid.String(), rapid.SliceOf(rapid.OneOf(rapid.String().AsAny(), rapid.Int().AsAny()))).Draw(t, "value"))
		if node, err := Parse("f.json", []byte(value)); err != nil || node.Value != value {
			t.Fatalf("got %s, %v", node.Value, err)
		}
	})
}

func TestFaultsHaveTheirPlace(t *testing.T) {
	for text, wanted := range map[string]string{
		"count: 1\ncuont: 2":        `:2:1: unknown key "cuont": did you mean "count"?`,
		"count: 2.7":                ":1:1: ",
		"count: 1\ncount: 2":        ":2:1: ",
		"\n\nwait: soon":            ":3:1: ",
		"count: [1\nwait: 1s":       ":2:",
		"count: 1\n---\ncount: 2\n": ":",
	} {
		path := filepath.Join(t.TempDir(), "f.yaml")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		node, err := ReadFile(path)
		if err == nil {
			err = node.Decode(&struct {
				Count int           `json:"count"`
				Wait  time.Duration `json:"wait"`
			}{})
		}
		if err == nil || !strings.HasPrefix(err.Error(), path+wanted) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestNestingAndAliasesHaveLimits(t *testing.T) {
	multiplied := "a0: &a0 [xxxxxxxxxx]\n"
	for i := range 40 {
		multiplied += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, text := range []string{multiplied, "a: " + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000), "&a [*a]"} {
		if _, err := Parse("f.yaml", []byte(text)); err == nil {
			t.Errorf("%s was read", record.Clip(text, 40))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &x [1, 007, {b: 'c'}]\nd: {<<: {e: *x}}\nf: |\n  text\n")
	f.Fuzz(func(t *testing.T, text string) {
		if node, err := Parse("f.yaml", []byte(text)); err == nil && node.Value != "" {
			if _, err := record.ParseValue([]byte(node.Value)); err != nil {
				t.Fatalf("it gave %s, which is not JSON", node.Value)
			}
		}
	})
}
