package web

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

var texts = rapid.StringOf(rapid.RuneFrom([]rune("ab é語 \n.,\"")))

func TestEditsRebuildBothTexts(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		sides := map[string]string{}
		for _, e := range wordEdits(before, after) {
			for _, kind := range []string{removed, added} {
				if e.Kind == "" || e.Kind == kind {
					sides[kind] += e.Text
				}
			}
		}
		if sides[removed] != before || sides[added] != after {
			t.Fatalf("rebuilt %q", sides)
		}
	})
}

func TestDiffOfLongTextsShowsTheChangeAndLittleElse(t *testing.T) {
	padding := strings.Repeat("één woord ", 250_000)
	var shown strings.Builder
	for _, e := range wordDiff(padding+"old"+padding, padding+"newer"+padding) {
		shown.WriteString("<" + e.Kind + ">" + e.Text)
	}
	if text := shown.String(); !strings.Contains(text, "<del>oldéén<ins>neweréén") || strings.Count(text, "<del>") != 1 || len(text) > 2000 || !utf8.ValidString(text) {
		t.Errorf("shows %d bytes: %.2000s", len(text), text)
	}
}

func TestFindingKeepsItsPlaceInIndentedJSON(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		before := string(record.ValueOf([]string{"£4m " + strings.Repeat("x", 100), texts.Draw(t, "before")}))
		before = `{ "a":` + before + `,  "b":"so `
		start := utf8.RuneCountInString(before)
		verdicts := []record.Verdict{{Findings: []record.Finding{{Text: "£4m", Start: start, End: start + 3}}}}
		text, spots := readable(record.String(before+`£4m"}`), verdicts)
		if len(spots) != 1 || text[spots[0].start:spots[0].end] != "£4m" || !strings.HasSuffix(text[:spots[0].start], "\n  \"b\": \"so ") {
			t.Fatalf("marked %v in %s", spots, text)
		}
	})
}

func TestCuttingLosesNothing(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		offset := rapid.IntRange(0, len(text))
		spots := rapid.Map(rapid.SliceOf(rapid.Custom(func(t *rapid.T) spot { return spot{start: offset.Draw(t, "start"), end: offset.Draw(t, "end")} })), disjoint)
		all, middle, whole := layered(text, spots.Draw(t, "top"), spots.Draw(t, "under")), offset.Draw(t, "page"), ""
		for _, p := range append(cut(text, 0, middle, all), cut(text, middle, len(text), all)...) {
			whole += p.Text
		}
		if whole != text {
			t.Fatalf("rebuilt %q", whole)
		}
	})
}

func FuzzDiffLines(f *testing.F) {
	f.Add("@@ -1 +1 @@\n same\n-a b\n-c\n+a d\n\n@@ and 2 more lines")
	f.Fuzz(func(t *testing.T, diff string) {
		changed := 0
		for _, line := range diffLines(diff) {
			if line.Kind == removed || line.Kind == added {
				changed++
			}
		}
		if want := strings.Count("\n"+diff, "\n-") + strings.Count("\n"+diff, "\n+"); changed != want {
			t.Errorf("%d changed lines, not %d", changed, want)
		}
	})
}

func TestMemoShowsASlowThingStaleOnlyWhileItIsDerivedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memo[int64]
		var derived atomic.Int64
		slowly := func() (int64, error) { time.Sleep(time.Second); return derived.Add(1), nil }
		expect := func(want int64) func(int64, error) {
			return func(got int64, err error) {
				if t.Helper(); got != want || err != nil {
					t.Errorf("got %d and %v, not %d", got, err, want)
				}
			}
		}
		_, _ = m.get("run", "a", func() (int64, error) { return 0, errors.New("not kept") })
		expect(1)(m.get("run", "a", slowly))
		expect(1)(m.recent("run", "b", slowly))
		expect(1)(m.recent("run", "b", slowly))
		time.Sleep(2 * time.Second)
		expect(2)(m.recent("run", "b", slowly))
		expect(3)(m.get("run", "c", slowly))
	})
}
