package label

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"holdfast/internal/testkit"

	"pgregory.net/rapid"
)

func TestSettleIgnoresTheOrderOfLines(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		labels := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Label {
			return Label{Item: "one", By: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "by"), Human: rapid.SampledFrom([]string{Pass, Fail}).Draw(t, "human")}
		}), 1, 8).Draw(t, "labels")
		for i := range labels {
			labels[i].At = time.Unix(int64(i), 0)
		}
		a, b := Settle(labels), Settle(rapid.Permutation(labels).Draw(t, "merged"))
		if len(a) != 1 || a[0].Disputed != b[0].Disputed || !a[0].Disputed && a[0].Human != b[0].Human {
			t.Fatalf("%+v against %+v", a, b)
		}
	})
}

func TestAFailureLabelledBothWaysCountsOnce(t *testing.T) {
	var tally Tally
	for _, given := range Settle([]Label{{Item: "v", Judge: Fail, Human: Fail}, {Item: "v" + findingMark + "f", Judge: Fail, Human: Overstated}}) {
		tally.Add(&given)
	}
	if tally != (Tally{Labels: 2, Failures: 1}) {
		t.Errorf("got %+v", tally)
	}
}

func TestAppendAfterAnEditorDroppedTheLastLineEnd(t *testing.T) {
	dir := t.TempDir()
	path, ruling := filepath.Join(dir, RulingsFile), Label{Item: "one", Human: Pass, By: "Ada", Note: "two\nlines"}
	if err := Append(dir, ruling); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	if err := os.WriteFile(path, append([]byte("\ufeff"), content[:len(content)-1]...), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := Append(dir, ruling); err != nil {
		t.Fatal(err)
	}
	if labels, err := Read(os.ReadFile, path); err != nil || len(labels) != 2 || labels[1].Note != ruling.Note {
		t.Errorf("got %+v, %v", labels, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"version":1,"item":"x","by":"Ada","human":"pass"}` + "\r\n\n<<<<<<< HEAD"))
	f.Fuzz(func(t *testing.T, content []byte) {
		labels, _ := Read(func(string) ([]byte, error) { return content, nil }, "labels")
		for _, settled := range Settle(labels) {
			if settled.By == "" || settled.Human == "" {
				t.Fatalf("took %+v", settled)
			}
		}
	})
}
