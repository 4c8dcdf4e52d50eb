package baseline

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func anyJSON(depth int) *rapid.Generator[any] {
	long := strings.Repeat("a long line\n", 20)
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{long, long + "x", "a\nb", "\n", "a\r\n\n", foldLines, foldText, "$" + foldSame, foldJSON}))
	options := []*rapid.Generator[any]{text.AsAny(), rapid.Just[any](record.Number("1.10")), rapid.Just[any](nil)}
	if depth > 0 {
		inner := anyJSON(depth - 1)
		object := rapid.MapOfN(text, inner, 0, 3)
		options = append(options, rapid.SliceOfN(inner, 0, 3).AsAny(), object.AsAny(),
			rapid.Map(object, func(members map[string]any) any { return string(record.ValueOf(members)) }))
	}
	return rapid.OneOf(options...)
}

func TestUnfoldingGivesBackWhatWasFolded(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		plain, share := record.ValueOf(anyJSON(3).Draw(t, "value")), rapid.Bool().Draw(t, "share")
		texts := map[string]string{}
		folded, err := fold([]byte(plain), func(hash, text string) bool {
			texts[hash] = text
			return share && hash < "8"
		})
		if err != nil {
			t.Fatal(err)
		}
		back, err := unfold(folded, func(hash string) (string, error) { return texts[hash], nil })
		if err != nil || record.Value(back) != plain {
			t.Fatalf("got %s, %v from\n%s", back, err, folded)
		}
	})
}

func TestCaseFilesAreDistinctAndStayInTheirFolder(t *testing.T) {
	seen := map[string]string{}
	for _, id := range []string{"a", "A", "a/b", "a-b", "../a", "con", "CON", "é", "è", "", ".", strings.Repeat("x", 300), strings.Repeat("x", 301)} {
		name := strings.ToLower(caseFile(id))
		if other, taken := seen[name]; taken || strings.Count(name, "/") != 1 || len(name) > 100 || name == "cases/con.json" {
			t.Errorf("%q is kept in %s, as is %q", id, name, other)
		}
		seen[name] = id
	}
}

func FuzzBaseline(f *testing.F) {
	f.Add(`{"format":"holdfast-baseline","version":1,"recordings":[{"cases":["a"]}]}`,
		`{"case":{"id":"a","input":{"$lines":["x","y"]}},"samples":[{"sample":{"output":{"$json":{"$$same":1}}},"grade":{"status":"pass"}}]}`)
	f.Fuzz(func(t *testing.T, manifest, caseText string) {
		accepted, err := Open(fstest.MapFS{manifestFile: {Data: []byte(manifest)}, caseFile("a"): {Data: []byte(caseText)}}, Folder)
		if err != nil {
			return
		}
		for _, id := range accepted.Cases() {
			entry, err := accepted.Entry(id)
			if _, damaged := errors.AsType[*DamagedError](err); !damaged && (err != nil || len(stable(entry).Samples) == 0) {
				t.Fatalf("case %q gave %v, %v", id, entry, err)
			}
		}
	})
}
