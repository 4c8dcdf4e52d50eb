package ladder

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

// TestDefaultLadderMatchesItsDefinition restates the default ladder as plain conditions, and compares the two.
func TestDefaultLadderMatchesItsDefinition(t *testing.T) {
	const absent = record.Status("")
	statuses := append(slices.Repeat([]record.Status{record.Pass}, 12), record.Fail, record.Unmeasured, record.Skipped, absent)
	testkit.Property(t, func(t *rapid.T) {
		in := Inputs{Content: record.Pass, WhyNotRun: func(string) string { return "" }}
		given := map[string]record.Status{}
		tally := Tally{
			Questions: 20, Unanswered: rapid.IntRange(0, 7).Draw(t, "unanswered"), Unknown: rapid.IntRange(0, 1).Draw(t, "unknown"),
			Sections: rapid.IntRange(0, 5).Draw(t, "sections") / 5, Tables: rapid.IntRange(0, 5).Draw(t, "tables") / 5,
		}
		for _, kind := range []string{"specific", "figures", "claims", "consistent", "current", "unchanged", "authoritative", "terms", "coverage"} {
			if given[kind] = rapid.SampledFrom(statuses).Draw(t, kind); given[kind] != absent {
				in.Verdicts = append(in.Verdicts, &record.Verdict{Name: "my-" + kind, Kind: kind, Status: given[kind], Facts: record.ValueOf(tally)})
			}
		}
		signed, sent := rapid.Bool().Draw(t, "signed"), rapid.Bool().Draw(t, "sent")
		for level, awarded := range map[int]bool{5: signed, 6: sent} {
			if awarded {
				in.Awards = append(in.Awards, Award{Level: level})
			}
		}
		pass := func(kinds ...string) bool {
			return !slices.ContainsFunc(kinds, func(kind string) bool { return given[kind] != record.Pass })
		}
		ran := func(kind string) bool { return given[kind] != absent && given[kind] != record.Skipped }
		open := tally.Unanswered + tally.Unknown
		want := slices.Index([]bool{
			true,
			pass("specific") && ran("coverage") && open <= 6,
			pass("figures", "claims", "consistent", "current") && (pass("unchanged") || !ran("unchanged")) && tally.Sections+tally.Tables == 0 && open <= 4,
			pass("authoritative", "terms") && open <= 2,
			signed, sent, false,
		}, false)

		got := Default().Place(in)
		if got.Level != want || min(got.Level, 4) != min(got.Fidelity, got.Coverage) || (len(got.WhyNotHigher) == 0) != (want == 6) {
			t.Fatalf("want level %d, got %+v", want, got)
		}
		for level := 1; level <= 6; level++ {
			if status, _, _ := got.Reaches(level); (status == record.Pass) != (level <= want) {
				t.Fatalf("on level %d, reaching %d is %s", want, level, status)
			}
		}
	})
}

func TestAnAwardCannotMoveToAnotherFile(t *testing.T) {
	dir, signed, other := t.TempDir(), record.Hash([]byte("a")), record.Hash([]byte("b"))
	if err := Default().Give(dir, &Award{Level: 5, By: "Director", Hash: signed}); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(AwardsPath(dir, signed), AwardsPath(dir, other)); err != nil {
		t.Fatal(err)
	}
	if _, err := Awards(dir, other); err == nil || !strings.Contains(err.Error(), ".jsonl:1: this award was given to another file") {
		t.Errorf("got %v", err)
	}
	if err := Default().Give(dir, &Award{Level: 5, By: "Director", Hash: "../" + signed[3:]}); err == nil {
		t.Error("a path was taken for a hash")
	}
}
