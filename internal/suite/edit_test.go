package suite

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/testkit"
)

// TestEditChangesOnlyItsKey marks what goes with «», and what comes with ‹›.
func TestEditChangesOnlyItsKey(t *testing.T) {
	for _, c := range []struct{ name, marked string }{
		{"b.yaml", "# head\ninput:   x   # why\nchecks:\n- json\n- regex: a‹\nretired: gone, really›\n\n# foot\n"},
		{"a.yaml", "- id: a\n  input: 1\n\n# about b\n-   id: b\n    input: |\n      é\n\n      # text‹\n    retired: gone, really›\n\n- id: c"},
		{"a.yaml", "\ufeff- id: b\r\n  retired: «no»‹gone, really›  # keep\r\n     # and this\r\n  input: 1\r\n"},
		{"a.yaml", "- id: b\n  retired: «>\n    no»‹gone, really›\n  input: 1\n"},
		{"a.yaml", "- ‹retired: gone, really\n  ›id: b\n  input: |+\n    x\n\n- id: c\n"},
		{"a.yaml", `- {id: b, input: "é, }", meta: {a: [it's, 'x'', }']}‹, retired: "gone, really"› } # end`},
		{"a.yaml", `cases: [{retired: «""»‹"gone, really"›, id: b}]`},
		{"b.json", "{\n\t\"input\": [1, 2]‹,\n\t\"retired\": \"gone, really\"›\n}\n"},
		{"a.json", "[\n  {\"id\": \"a\"},\n  {\n    \"id\": \"b\"‹,\n    \"retired\": \"gone, really\"›\n  }\n]"},
		{"a.jsonl", "{\"id\":\"a\"}\n\n{\"id\":\"b\",\"Retired\":«null»‹ \"gone, really\"›}\n"},
		{"a.csv", "Cases,\r\n\r\nid,input‹,retired›\r\n\"a\",\"x\r\ny, \"\"z\"\"\"‹,›\r\n\r\nb,5\" disk‹,\"gone, really\"›"},
		{"a.csv", "sep=;\nid;Retired;input\nb;‹gone, really›;1,5\n"},
	} {
		before, after := unmark(c.marked, "‹›", "«»"), unmark(c.marked, "«»", "‹›")
		enter(t, "cases: "+c.name)
		if err := os.WriteFile(c.name, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		err := retire("b")
		if got, _ := os.ReadFile(c.name); err != nil || string(got) != after {
			t.Errorf("got  %q, %v\nwant %q", got, err, after)
		}
	}
}

func unmark(text, drop, keep string) string {
	for marks := []rune(drop); strings.ContainsRune(text, marks[0]); {
		before, rest, _ := strings.Cut(text, string(marks[0]))
		_, after, _ := strings.Cut(rest, string(marks[1]))
		text = before + after
	}
	return strings.NewReplacer(string([]rune(keep)[0]), "", string([]rune(keep)[1]), "").Replace(text)
}

func retire(id string) error {
	s, err := Load(".", Options{})
	if err != nil {
		return err
	}
	cases, err := s.Cases(&record.Memory{}, nil)
	for _, c := range cases {
		if c.ID == id {
			return s.Edit(c, []spec.Member{{Key: "retired", Node: spec.Node{Value: `"gone, really"`}}})
		}
	}
	return err
}

func TestAnEditThatWouldSpreadIsRefused(t *testing.T) {
	const text = "- &base\n  id: b\n  input: 1\n- <<: *base\n  id: c\n"
	enter(t, "cases: a.yaml\n-- a.yaml --\n"+text)
	err := retire("b")
	if got, _ := os.ReadFile("a.yaml"); string(got) != text || err == nil || !strings.Contains(err.Error(), "give it `retired: gone, really` by hand") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAddPath(t *testing.T) {
	for before, after := range map[string]string{
		"name: x # a\n":                   "name: x # a\ncases: n.yaml\n",
		"cases: a.csv # b\nname: x":       "cases: [\"n.yaml\",\"a.csv\"] # b\nname: x",
		"cases: [a.csv]":                  `cases: ["n.yaml", a.csv]`,
		"cases:\n  # c\n  - {input: 1}\n": "cases:\n  # c\n  - n.yaml\n  - {input: 1}\n",
	} {
		if got, err := addPath(before, "cases", "n.yaml"); got != after {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestWrittenValuesReadBackTheSame(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`([a-c]|[ \n:#'"|>&*!%@{}\[\],.-]|true|null|007|1e3|2026-01-02|<<|\.inf){0,6}`))
	var value *rapid.Generator[any]
	value = rapid.Deferred(func() *rapid.Generator[any] {
		leaf := rapid.OneOf(text.AsAny(), text.AsAny(), rapid.Float64().AsAny(), rapid.Int().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
		return rapid.OneOf(leaf, leaf, rapid.SliceOfN(value, 0, 3).AsAny(), rapid.MapOfN(text, value, 0, 3).AsAny())
	})
	testkit.Property(t, func(t *rapid.T) {
		want := record.ValueOf(value.Draw(t, "value"))
		written := "-" + blockText(want, "  ", true)
		if got, err := spec.Parse("", []byte(written)); got.Value != "["+want+"]" {
			t.Fatalf("%s\nread as %s, %v", written, got.Value, err)
		}
	})
}

func FuzzSetKey(f *testing.F) {
	f.Add("a: 1 # c\nb:\n  - {k: 'x', y: [1]}\n", "/b/0", "why")
	f.Add("k: |\n  x\n", "", "a: b\n")
	f.Fuzz(func(t *testing.T, text, pointer, value string) {
		edited, err := setKey(text, pointer, "k", record.String(value))
		if err != nil {
			return
		}
		node, err := spec.Parse("", []byte(edited))
		for token := range jsontext.Pointer(pointer).Tokens() {
			if index, notIndex := strconv.Atoi(token); notIndex == nil && node.Value.IsList() {
				node = node.Items()[index]
			} else {
				node = node.Get(token)
			}
		}
		if got := node.Get("k").Value; err != nil || got != record.String(value) {
			t.Fatalf("%q holds %s, %v", edited, got, err)
		}
	})
}
