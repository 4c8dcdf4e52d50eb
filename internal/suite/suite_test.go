package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// enter writes a txtar archive, whose comment is holdfast.yaml, to a new working directory.
func enter(tb testing.TB, archive string) {
	tb.Helper()
	tb.Chdir(tb.TempDir())
	parsed := txtar.Parse([]byte(archive))
	for _, file := range append(parsed.Files, txtar.File{Name: FileName, Data: parsed.Comment}) {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o750); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(file.Name, file.Data, 0o600); err != nil {
			tb.Fatal(err)
		}
	}
}

func loadCases(tb testing.TB, archive string) ([]*record.Case, error) {
	tb.Helper()
	enter(tb, archive)
	s, err := Load(".", Options{})
	if err != nil {
		return nil, err
	}
	return s.Cases(&record.Memory{}, []string{"output"})
}

func mustLoadCases(t *testing.T, archive string) []*record.Case {
	t.Helper()
	cases, err := loadCases(t, archive)
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestDefaults(t *testing.T) {
	enter(t, "target: {command: [cat], fields: {output: $.a}}\ngate: {}\n")
	s, err := Load(".", Options{Sections: []spec.Key{{Name: "gate"}}})
	if err != nil {
		t.Fatal(err)
	}
	if s.Samples != 1 || s.Concurrency != 8 || s.Timeout != 2*time.Minute || s.HasCases || s.Name == "" ||
		s.Target.Value != `{"command":["cat"]}` || s.Fields.Value != `{"output":"$.a"}` {
		t.Errorf("got %+v", s)
	}
}

func TestVariantsAndOverrides(t *testing.T) {
	enter(t, `
target: {prompt: hi, model: a, settings: {temperature: 0, seed: 1}}
env: {A: "${HOME}"}
checks: [{near: 1}]
variants:
  warm: {model: b, settings: {temperature: 1, seed: null}, env: {B: 2}}
`)
	s, err := Load(".", Options{Variant: "warm", Overrides: []string{"samples=3", "prompt={{ input }}: a, b", "target.settings.stop=[x, y]", "env.C=007", "checks.0.near=2"}})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(s.Target.Value, " ", s.Env, s.Samples, s.Checks.Value, s.Variants)
	if want := `{"prompt":"{{ input }}: a, b","model":"b","settings":{"temperature":1,"stop":["x","y"]}} map[A:${HOME} B:2 C:007] 3[{"near":2}][warm]`; got != want {
		t.Errorf("got %s", got)
	}
	for want, o := range map[string]Options{
		`there is no variant "wram": did you mean "warm"?`:          {Variant: "wram"},
		`--set samplse: unknown key "samplse": did you mean "sampl`: {Overrides: []string{"samplse=2"}},
		`--set samples: samples needs a whole number`:               {Overrides: []string{"samples=many"}},
		`expected key=value`:                        {Overrides: []string{"samples"}},
		`"5" is not a position in a list of 1 item`: {Overrides: []string{"checks.5.near=1"}},
	} {
		_, err := Load(".", o)
		if BlameOverrides(err, o.Overrides); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryFormatGivesTheSameCase(t *testing.T) {
	const want = `[{"id":"007","bucket":"safeguard","selected":"2026-11-13","tags":["a","b"],"input":{"who":"{{ 7*7 }}","seats":400,"discount":0.31},"expected":"x","checks":["json"],"critical":false}]`
	const object = `{"id": "007", "bucket": "safeguard", "selected": "2026-11-13", "tags": ["a", "b"], "expected": "x", "checks": "json", "critical": false, `
	const input = `"who": "{{ 7*7 }}", "seats": 400, "discount": 0.31`
	for name, content := range map[string]string{
		"007.yaml": "bucket: safeguard\nselected: 2026-11-13\ntags: [a, b]\ninput: {" + input + "}\nexpected: x\nchecks: json\ncritical: no",
		"a.json":   object + `"input": {` + input + "}}",
		"b.json":   "[" + object + input + "}]",
		"a.jsonl":  object + input + `, "output": 1}`,
		"a.csv":    "ID;Bucket;Selected;Tags;who;seats;discount;Expected;Checks;Critical;Why;Output\n007;Safeguard;13/11/2026;a, b;{{ 7*7 }};400;0,31;x;json;FALSE;;1",
	} {
		if got := record.ValueOf(mustLoadCases(t, "cases: cases/\n-- cases/"+name+" --\n"+content)); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOtherColumnsGoToMetaBesideAnInput(t *testing.T) {
	c := mustLoadCases(t, "cases: a.csv\n-- a.csv --\ninput,user,meta\n\"[1, 2]\",ana,\"{\"\"a\"\":1}\"")[0]
	if c.Input != `"[1, 2]"` || c.Meta != `{"a":1,"user":"ana"}` || c.User != "" {
		t.Errorf("got %s", record.ValueOf(c))
	}
}

func TestIDsSurviveSortingAndNewRows(t *testing.T) {
	before := mustLoadCases(t, "cases: a.csv\n-- a.csv --\ninput\none\ntwo\ntwo")
	after := mustLoadCases(t, "cases: b.jsonl\n-- b.jsonl --\n"+`{"input":"new"} {"input":"two","expected":2} {"input":"one"}`)
	if before[0].ID != after[2].ID || before[1].ID != after[1].ID || before[2].ID != before[1].ID+"-2" {
		t.Errorf("got %s and %s", record.ValueOf(before), record.ValueOf(after))
	}
}

func TestAttachmentsAreStoredAndAreNotCases(t *testing.T) {
	cases := mustLoadCases(t, `cases: ["**/*.{yaml,csv}"]
-- cases/a.yaml --
files: [data/rates.csv, docs, {card.csv: data/rates.csv}]
evidence: [plain, {file: docs/x.md, kind: policy}]
-- cases/data/rates.csv --
plan,price
pro,10
-- docs/x.md --
-- .hidden/b.yaml --
input: no
`)
	var names []string
	for _, file := range cases[0].Blobs() {
		names = append(names, file.Name)
	}
	if got := fmt.Sprint(len(cases), names, cases[0].Evidence[0].Text); got != "1 [docs/x.md rates.csv docs/x.md card.csv]plain" {
		t.Errorf("got %s", got)
	}
	if cases[0].Files[0].Hash != record.Hash([]byte("plan,price\npro,10\n")) {
		t.Errorf("got %+v", cases[0].Files)
	}
}

func TestOriginLocatesACheck(t *testing.T) {
	cases := mustLoadCases(t, "cases:\n  - a.yaml\n  - id: inline\n    checks:\n      - json\n      - regex\n-- a.yaml --\n- id: a\n- id: b\n  checks:\n    - json\n    - regex\n")
	for i, want := range map[int]int{1: 5, 2: 6} {
		origin := cases[i].Origin
		origin.Pointer += "/checks/1"
		if line, _ := spec.Locate(origin); line != want {
			t.Errorf("%s: got line %d", cases[i].ID, line)
		}
	}
}

func TestFaults(t *testing.T) {
	for archive, wants := range map[string][]string{
		"":                                  {"holdfast.yaml: expected keys"},
		"samplse: 2\nchekcs: []":            {`holdfast.yaml:1:1: unknown key "samplse": did you mean "samples"?`, `holdfast.yaml:2:1: unknown key "chekcs"`},
		"samples: 0\nencoding: klingon":     {"holdfast.yaml:1:1: samples needs a number from 1", `holdfast.yaml:2:1: unknown encoding "klingon"`},
		"timeout: 30":                       {"timeout needs a time with its unit"},
		"name: x":                           {"the suite has no cases"},
		"cases: csaes.csv\n-- cases.csv --": {`holdfast.yaml:1:1: csaes.csv: file does not exist: did you mean "cases.csv"?`},
		"cases: '*.csv'":                    {"no file matches *.csv"},
		"cases: c\n-- c/a.yaml --\ninptu: 1\nfiles: gone.txt\nretired: true\n-- c/b.csv --\nid,critical,now\nb,maybe,03/04/2026": {
			`a.yaml:1:1: unknown key "inptu": did you mean "input"?`, "a.yaml:2:1: files: gone.txt", "a.yaml:3:1: write the reason here",
			"b.csv:2: critical needs true or false", "b.csv:2: now: 03/04/2026 could have its day or its month first",
		},
		"cases: [a.yaml, b.csv]\n-- a.yaml --\ninput: 1\n-- b.csv --\nid,input\n\na,2": {`b.csv:3: the id "a" is already used at a.yaml:1`},
		"cases: a.json\n-- a.json --\n[\n{\"input\": 1, \"chekcs\": []}]":              {`a.json:2: unknown key "chekcs"`},
		"cases: [{files: {../x: holdfast.yaml}}]":                                      {"must stay inside HOLDFAST_IN"},
		"cases: a.csv\n-- a.csv --\nid,critical\n" + strings.Repeat("a,maybe\n", 500):  {"stopped after 20 faults"},
	} {
		_, err := loadCases(t, archive)
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v\nwant %s", err, want)
			}
		}
	}
}

func BenchmarkLoadCases(b *testing.B) {
	for _, format := range []struct{ name, header, row string }{
		{"a.csv", "id,input,expected,topic\n", "c%[1]d,\"What is %[1]d plus one, in words?\",%[1]d,sums\n"},
		{"a.jsonl", "", `{"id": "c%[1]d", "input": "What is %[1]d plus one, in words?", "expected": "%[1]d", "topic": "sums"}` + "\n"},
		{"a.yaml", "", "- id: c%[1]d\n  input: What is %[1]d plus one, in words?\n  expected: %[1]d\n"},
	} {
		for _, count := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(format.name[2:], "/", count), func(b *testing.B) {
				text := []byte("cases: " + format.name + "\n-- " + format.name + " --\n" + format.header)
				for i := range count {
					text = fmt.Appendf(text, format.row, i)
				}
				enter(b, string(text))
				b.ReportAllocs()
				for b.Loop() {
					s, err := Load(".", Options{})
					if err != nil {
						b.Fatal(err)
					}
					if cases, err := s.Cases(&record.Memory{}, nil); len(cases) != count {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
