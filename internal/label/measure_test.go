package label

import (
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/stats"
	"holdfast/internal/table"
	"holdfast/internal/testkit"
)

func TestMeasureFileMatchesScikitLearn(t *testing.T) {
	type scores struct {
		Precision float64 `json:"precision"`
		Recall    float64 `json:"recall"`
	}
	var expected struct {
		Files map[string]struct {
			Matrix
			N         int     `json:"n"`
			NoVerdict int     `json:"no_verdict"`
			Kappa     float64 `json:"kappa"`
			Passes    scores  `json:"positive_true"`
			Failures  scores  `json:"positive_false"`
		} `json:"files"`
	}
	content, err := os.ReadFile(testkit.Data(t, "judges/expected.json"))
	if err != nil || record.Unmarshal(content, &expected) != nil || len(expected.Files) == 0 {
		t.Fatalf("cannot read the reference values: %v", err)
	}
	for name, want := range expected.Files {
		got, _, err := MeasureFile(testkit.Data(t, "judges/"+name), table.Options{}, DefaultThreshold)
		if err != nil {
			t.Fatal(err)
		}
		if got.Labels != want.N || got.NoVerdict != want.NoVerdict || got.Matrix != want.Matrix {
			t.Errorf("%s: n %d, no verdict %d, %+v", name, got.Labels, got.NoVerdict, got.Matrix)
		}
		for figure, pair := range map[string][2]float64{
			"precision": {*got.Precision, want.Passes.Precision}, "recall": {*got.Recall, want.Passes.Recall}, "kappa": {*got.Kappa, want.Kappa},
			"failure_precision": {*got.FailurePrecision, want.Failures.Precision}, "failure_recall": {*got.FailureRecall, want.Failures.Recall},
		} {
			if math.Abs(pair[0]-pair[1]) > 1e-12 || !got.Intervals[figure].Contains(pair[0]) {
				t.Errorf("%s: %s is %v in %v, not %v", name, figure, pair[0], got.Intervals[figure], pair[1])
			}
		}
	}
}

// population is every pair of verdicts in a public file.
func population(t *testing.T, name string) (pairs []Label, whole *Measure) {
	whole = &Measure{}
	for row, err := range table.Rows(testkit.Data(t, "judges/"+name), table.Options{}) {
		given, unread := fromRow(row)
		if err != nil || unread != nil {
			t.Fatal(err, unread)
		}
		if given.Judge != "" {
			whole.addRow(given)
			pairs = append(pairs, given)
		}
	}
	return pairs, whole
}

func measureSample(pairs []Label, judged Rate, size, samples int, chance *rand.Rand) *Measure {
	m := &Measure{Judged: judged}
	for i := range size {
		pick := i + chance.IntN(len(pairs)-i)
		pairs[i], pairs[pick] = pairs[pick], pairs[i]
		m.Add(&Consensus{Label: pairs[i]}, samples)
	}
	m.Conclude(DefaultThreshold)
	return m
}

func TestIntervalsCoverOnSamplesOf100(t *testing.T) {
	const draws = 4000
	for _, trial := range []struct {
		file, method string
		samples      int
	}{{"nq301-gpt-4.jsonl", Stratified, 1}, {"nq301-gpt-4.jsonl", RoganGladen, 0}, {"llmbar-chatgpt.jsonl", Stratified, 1}} {
		pairs, whole := population(t, trial.file)
		truth, chance := float64(whole.TP+whole.FN)/float64(whole.Total()), stats.NewRand(1)
		var rates, kappas, width float64
		for range draws {
			m := measureSample(pairs, whole.Judged, 100, trial.samples, chance)
			if m.Corrected == nil || m.Corrected.Method != trial.method {
				t.Fatalf("%s: corrected by %+v", trial.file, m.Corrected)
			}
			if width += m.Corrected.Interval[1] - m.Corrected.Interval[0]; m.Corrected.Interval.Contains(truth) {
				rates++
			}
			if m.Intervals["kappa"].Contains(whole.Matrix.Kappa()) {
				kappas++
			}
		}
		t.Logf("%s, %s: pass rate covered %.1f%% with a mean width of %.3f; kappa covered %.1f%%", trial.file, trial.method, 100*rates/draws, width/draws, 100*kappas/draws)
		if rates < 0.93*draws || kappas < 0.93*draws || width/draws > 0.3 {
			t.Errorf("%s, %s: the intervals cover too seldom, or are too wide", trial.file, trial.method)
		}
	}
}

func TestTransferFollowsAChangedSystem(t *testing.T) {
	// A judge that passes 90% of good outputs and 30% of bad ones passes 78% of a system that is 80% good.
	corrected := Transfer(Rate{Passes: 780, Verdicts: 1000}, Matrix{TP: 90, FN: 10, FP: 30, TN: 70})
	if math.Abs(corrected.PassRate-0.8) > 1e-9 || !corrected.Interval.Contains(0.8) {
		t.Errorf("got %+v", corrected)
	}
	if coin := Transfer(Rate{Passes: 500, Verdicts: 1000}, Matrix{TP: 26, FN: 24, FP: 24, TN: 26}); coin != nil {
		t.Errorf("a judge no better than a coin gave %+v", coin)
	}
}

func TestStandingAtTheThreshold(t *testing.T) {
	for tally, want := range map[Tally]Standing{
		{}: NeverMeasured, {Labels: 90, Failures: 19}: TooFewLabels,
		{Labels: 20, Failures: 20, Confirmed: 14}: Trusted, {Labels: 20, Failures: 20, Confirmed: 13}: Demoted,
	} {
		if got := DefaultThreshold.Standing(tally); got != want {
			t.Errorf("%+v is %s, not %s", tally, got, want)
		}
	}
	good, bad := Tally{Labels: 20, Failures: 20, Confirmed: 20}, Tally{Labels: 60, Failures: 60, Confirmed: 25}
	if DefaultThreshold.Deciding(good, bad) != good || DefaultThreshold.Deciding(Tally{Labels: 3, Failures: 3, Confirmed: 3}, bad) != bad {
		t.Error("a part stands on its own labels once they are enough, and until then on the whole judge's")
	}
}
