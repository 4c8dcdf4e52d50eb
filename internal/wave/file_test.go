package wave

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"holdfast/internal/metric"
	"holdfast/internal/testkit"
)

// Text that YAML could read as something else must not look like an edit.
func TestASavedPlanKeepsItsSeal(t *testing.T) {
	dir := t.TempDir()
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"007", "true", "null", "~", "1e3", "a: b", " x\r\n\ty\n\n", "# no", "2027-01-04", "<<", "*a"}))
	testkit.Property(t, func(t *rapid.T) {
		w, err := New("trial", Plan{
			Change: "x" + text.Draw(t, "change"), Metric: text.Draw(t, "metric"), Better: metric.Lower, MinMove: rapid.Float64Range(1e-12, 1e22).Draw(t, "move"),
			Samples: 3, Groups: rapid.SliceOfN(text, 0, 3).Draw(t, "groups"), Rubric: "12345e678901", Made: time.Unix(0, rapid.Int64Min(0).Draw(t, "made")).UTC(),
		})
		if err != nil {
			t.Fatal(err)
		}
		if err := w.Save(dir); err != nil {
			t.Fatal(err)
		}
		read, err := Load(dir, "trial")
		if err != nil || read.Edited() {
			t.Fatalf("read back as %+v: %v", read, err)
		}
		if read.Plan.Samples++; !read.Edited() {
			t.Fatal("an edit went unnoticed")
		}
	})
}
