package metric

import (
	"math"
	"math/bits"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func scoreOf(id string, index int, status record.Status, checks ...record.CheckMark) record.Score {
	return record.Score{Case: id, Index: index, Marks: &record.Marks{Status: status, State: record.Done, Checks: checks}}
}

func casesNamed(ids ...string) (cases []*record.Case) {
	for _, id := range ids {
		cases = append(cases, &record.Case{ID: id})
	}
	return cases
}

func wantMetrics(t *testing.T, summary *Summary, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		if got := summary.Metrics[name]; math.IsNaN(value) != (got == nil) || got != nil && math.Abs(*got-value) > 1e-12 {
			t.Errorf("%s = %s, want %v", name, record.ValueOf(got), value)
		}
	}
}

func TestEveryCaseWeighsTheSame(t *testing.T) {
	summary := Summarize(Set{Cases: casesNamed("a", "b"), Scores: []record.Score{
		scoreOf("a", 0, record.Pass), scoreOf("a", 1, record.Pass), scoreOf("a", 2, record.Pass), scoreOf("b", 0, record.Fail), scoreOf("other", 0, record.Pass),
	}})
	wantMetrics(t, summary, map[string]float64{PassRate: 0.5, CostPerCase: math.NaN()})
}

func TestSamplesThatNeverRanStayInEveryDenominator(t *testing.T) {
	passed := record.CheckMark{Name: "facts", Status: record.Pass, Seen: 1, Total: 1, Metrics: map[string]float64{"recall": 1}}
	summary := Summarize(Set{Cases: casesNamed("a", "b"), Plan: []record.Planned{{Samples: Span(0, 2)}, {Samples: Span(0, 2)}}, Scores: []record.Score{scoreOf("a", 0, record.Pass, passed)}})
	wantMetrics(t, summary, map[string]float64{PassRate: 0.25, "facts.pass_rate": 0.25, "facts.recall": 0.25, "pass^2": 0, "pass@2": 0.5})
	if want := (Counts{Cases: 2, Unmeasured: 2}); summary.Counts != want {
		t.Errorf("counts = %+v", summary.Counts)
	}
}

func TestASkippedCheckIsNotCounted(t *testing.T) {
	summary := Summarize(Set{Cases: casesNamed("a", "b"), Scores: []record.Score{
		scoreOf("a", 0, record.Fail, record.CheckMark{Name: "facts", Status: record.Fail, Findings: 4}),
		scoreOf("a", 1, record.Pass, record.CheckMark{Name: "facts", Status: record.Pass}),
		scoreOf("b", 0, record.Pass, record.CheckMark{Name: "facts", Status: record.Skipped}),
	}})
	wantMetrics(t, summary, map[string]float64{"facts.pass_rate": 0.5, "facts.findings": 2})
	if len(summary.Flaky) != 1 || summary.Flaky[0].ID != "a" {
		t.Errorf("flaky = %+v", summary.Flaky)
	}
}

func TestDefectsAreCountedWhateverTheirNames(t *testing.T) {
	found := func(counts map[string]float64) record.CheckMark {
		return record.CheckMark{Name: "review", Kind: "defects", Status: record.Fail, Seen: 1, Metrics: counts}
	}
	frame := NewFrame(Set{Cases: casesNamed("a", "b", "c"), Scores: []record.Score{
		scoreOf("a", 0, record.Fail, found(map[string]float64{"poor-recall": 1})), scoreOf("b", 0, record.Fail, found(map[string]float64{"poor-recall": 1})),
		scoreOf("c", 0, record.Fail, found(nil)),
	}})
	sources := frame.Sources()
	if own := sources[len(sources)-1].Column(); own.Value() != 2 || own.Better != Lower || own.Unmeasured() != 1 {
		t.Errorf("%s is %v with %d unmeasured, and %s is better", own.Name, own.Value(), own.Unmeasured(), own.Better)
	}
}

func TestOneUnpricedCallMakesTheCostUnknown(t *testing.T) {
	priced, free, unpriced := scoreOf("a", 0, record.Pass), scoreOf("b", 0, record.Pass), scoreOf("c", 0, record.Pass)
	priced.Cost, priced.Models, unpriced.Models = new(0.5), []string{"known"}, []string{"unknown"}
	scores := []record.Score{priced, free, unpriced}
	wantMetrics(t, Summarize(Set{Cases: casesNamed("a", "b"), Scores: scores}), map[string]float64{CostPerCase: 0.25, "total_cost": 0.5})
	wantMetrics(t, Summarize(Set{Cases: casesNamed("a", "b", "c"), Scores: scores}), map[string]float64{CostPerCase: math.NaN(), "total_cost": math.NaN()})
}

func TestAllOfAgreesWithListingEverySubset(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		samples := rapid.IntRange(1, 8).Draw(t, "samples")
		marked, k := rapid.IntRange(0, samples).Draw(t, "marked"), rapid.IntRange(1, samples).Draw(t, "k")
		subsets, within := 0.0, 0.0
		for subset := range uint(1) << samples {
			if bits.OnesCount(subset) == k {
				if subsets++; subset < 1<<marked {
					within++
				}
			}
		}
		if got := AllOf(k, marked, samples); math.Abs(got-within/subsets) > 1e-12 {
			t.Fatalf("got %v, want %v", got, within/subsets)
		}
	})
}

func TestJoinKeepsEachRunsSamplesInOrder(t *testing.T) {
	first := NewFrame(Set{Cases: casesNamed("a"), Scores: []record.Score{scoreOf("a", 1, record.Pass), scoreOf("a", 0, record.Fail)}})
	second := NewFrame(Set{Cases: casesNamed("b", "a"), Scores: []record.Score{scoreOf("a", 0, record.Pass), scoreOf("b", 0, record.Pass)}})
	joined := Join([]*Frame{first, second})
	wantMetrics(t, joined.Summarize(), map[string]float64{PassRate: (2./3 + 1) / 2})
	wantMetrics(t, joined.First(1).Summarize(), map[string]float64{PassRate: 0.5})
}

func TestNamesSayWhichWayIsBetter(t *testing.T) {
	for name, want := range map[string]Direction{
		PassRate: Higher, Level: Higher, "routing.f1_macro": Higher, "retrieval.recall@5": Higher, CostPerCase: Lower, Latency: Lower,
		"figures.findings": Lower, "accuracy.findings": Lower, "cost.pass_rate": Higher, "length.words": "",
		"defects.poor-recall": Lower, "defects.pass_rate": Higher, "diagnose.ungrounded": Lower, "diagnose.correct": Higher,
	} {
		if got := Better(name); got != want {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
	}
}

func TestIntervalsStayWithinWhatIsPossible(t *testing.T) {
	scored := func(id string, latency, rate, own float64) record.Score {
		score := scoreOf(id, 0, record.Pass,
			record.CheckMark{Name: "next", Kind: "next_step", Status: record.Pass, Metrics: map[string]float64{"refusal_rate": rate}},
			record.CheckMark{Name: "own", Kind: "expr", Status: record.Pass, Metrics: map[string]float64{"margin": own}})
		score.LatencyMS = &latency
		return score
	}
	intervals := Summarize(Set{Cases: casesNamed("a", "b"), Scores: []record.Score{scored("a", 0.7, 0, 1), scored("b", 1.9, 1, 2)}}).Intervals
	if latency := intervals[Latency]; latency[0] != 0 || latency[1] < 8 {
		t.Errorf("latency: %v", latency)
	}
	if rate := intervals["next.refusal_rate"]; rate[0] != 0 || rate[1] != 1 {
		t.Errorf("a rate: %v", rate)
	}
	if own := intervals["own.margin"]; own[0] >= 0 {
		t.Errorf("a user's own number may be negative: %v", own)
	}
}
