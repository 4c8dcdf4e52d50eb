package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/stats"
	"holdfast/internal/testkit"
)

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		what, a, b string
		want       Verdict
	}{
		{"five cases fixed are too few for McNemar", "- - - - -", "+ + + + +", WithinNoise},
		{"six are enough", "- - - - - -", "+ + + + + +", Improved},
		{"one fixed and one broken", "+++ ---", "--- +++", WithinNoise},
		{"one case, four samples", "++++", "----", Regressed},
		{"an outage is no regression", "++++ ++++", "???? ++++", Unmeasured},
		{"nor a gain", "???? ++++", "++++ ++++", Unmeasured},
		{"one blind sample cannot undo a clear gain", "---- ---- ----", "++++ ++++ +++?", Improved},
		{"nothing measured", "++", "??", Unmeasured},
	} {
		if got := mustCompare(t, sideOf(strings.Fields(c.a)...), sideOf(strings.Fields(c.b)...), "", Rule{}).Verdict; got != c.want {
			t.Errorf("%s: %s, want %s", c.what, got, c.want)
		}
	}
}

func TestASafeguardVetoesOnlyAGain(t *testing.T) {
	for guard, want := range map[string]Verdict{"++++": Improved, "+++-": Vetoed, "+++?": Unmeasured} {
		b := sideOf(guard, "++++", "++++", "++++")
		b.Frame.Cases[0].Bucket = "safeguard"
		if got := mustCompare(t, sideOf("++++", "----", "----", "----"), b, "", Rule{}).Verdict; got != want {
			t.Errorf("with a safeguard at %s: %s, want %s", guard, got, want)
		}
	}
}

func TestPassKIsAtACommonK(t *testing.T) {
	r := mustCompare(t, sideOf("++"), sideOf("+++-"), "", Rule{})
	if name := r.Metrics[1].Name; name != "pass^2" {
		t.Fatalf("the second metric is %s", name)
	}
	near(t, "pass^2", *r.Metrics[1].B, 0.5)
	near(t, "pass@2", *r.Metrics[2].B, 1)
}

func twoSides(t *rapid.T, letters string) (a, b []string) {
	cases := rapid.IntRange(1, 8).Draw(t, "cases")
	words := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune(letters)), 1, 6, -1), cases, cases)
	return words.Draw(t, "a"), words.Draw(t, "b")
}

func TestSwappingTheSidesMirrorsTheVerdict(t *testing.T) {
	mirror := map[Verdict]Verdict{Improved: Regressed, Regressed: Improved, WithinNoise: WithinNoise, Unmeasured: Unmeasured}
	testkit.Property(t, func(t *rapid.T) {
		a, b := twoSides(t, "++--?")
		if forward, back := passRate(a, b, Rule{}), passRate(b, a, Rule{}); mirror[forward.Verdict] != back.Verdict || *forward.Difference != -*back.Difference {
			t.Fatalf("%s one way and %s the other", forward.Verdict, back.Verdict)
		}
	})
}

func TestTheVerdictAgreesWithItsDirectionAndInterval(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		a, b := twoSides(t, "+-")
		m := passRate(a, b, Rule{})
		if m.Verdict == Improved && m.Direction != Better || m.Verdict == Regressed && m.Direction != Worse {
			t.Fatalf("%s, but the direction is %s", m.Verdict, m.Direction)
		}
		if m.OnTheseCases != nil && m.OnTheseCases.Contains(0) != (m.Verdict == WithinNoise) {
			t.Fatalf("%s, but the interval is %v", m.Verdict, *m.OnTheseCases)
		}
		if m.Verdict != WithinNoise && !m.Reachable {
			t.Fatalf("%s from samples that could reach no verdict", m.Verdict)
		}
	})
}

// However the unmeasured samples would have gone, a gain or a loss that was declared stands.
func TestNoResultHangsOnUnmeasuredSamples(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		a, b := drawnWords([]float64{0.2, 0.2, 0.2}, 5, stats.NewRand(rapid.Uint64().Draw(t, "seed"))), []string{"++++?", "+++??", "+++++"}
		b = b[:rapid.IntRange(1, 3).Draw(t, "cases")]
		verdict := passRate(a, b, Rule{}).Verdict
		for i := range b {
			for strings.Contains(b[i], "?") {
				b[i] = strings.Replace(b[i], "?", rapid.SampledFrom([]string{"+", "-"}).Draw(t, "result"), 1)
			}
		}
		if known := passRate(a, b, Rule{}).Verdict; verdict != Unmeasured && known != verdict {
			t.Fatalf("%s became %s", verdict, known)
		}
	})
}

// scored has one check, with a metric of its own and a cost, a latency and findings that vary.
func scored(cases, samples int, lift float64, seed uint64) Side {
	random, set := stats.NewRand(seed), metric.Set{}
	for i := range cases {
		c := &record.Case{ID: fmt.Sprint("c", i), Bucket: fmt.Sprint("b", i%4), Tags: []string{fmt.Sprint("t", i%10)}}
		set.Cases = append(set.Cases, c)
		for index := range samples {
			mark := record.CheckMark{Name: "facts", Status: record.Pass, Seen: 9, Total: 9, Metrics: map[string]float64{"words": 100 + 20*random.NormFloat64()}}
			if random.Float64() > float64(i%7)/6+lift {
				mark.Status, mark.Findings = record.Fail, 1+random.IntN(3)
			}
			set.Scores = append(set.Scores, record.Score{
				Case: c.ID, Index: index, Cost: new(random.ExpFloat64() / 1000), LatencyMS: new(900 * random.ExpFloat64()),
				Marks: &record.Marks{Status: mark.Status, State: record.Done, Checks: []record.CheckMark{mark}},
			})
		}
	}
	return Side{Frame: metric.NewFrame(set)}
}

func TestOtherMetricsAreCorrectedAndThePrimaryIsNot(t *testing.T) {
	r := mustCompare(t, scored(30, 3, 0, 1), scored(30, 3, 0.3, 2), "", Rule{})
	named := func(name string) *Metric {
		return r.Metrics[slices.IndexFunc(r.Metrics, func(m *Metric) bool { return m.Name == name })]
	}
	near(t, "the primary's p", *r.Primary().Adjusted, *r.Primary().P)
	near(t, "the p of the only check, which is the same test", *named("facts.pass_rate").Adjusted, *r.Primary().P)
	if findings := named("facts.findings"); math.Abs(*findings.Adjusted / *findings.P - 4) > 1e-9 || findings.Verdict != Improved {
		t.Errorf("as the smallest of four, a p of %v became %v, and it is %s", *findings.P, *findings.Adjusted, findings.Verdict)
	}
	if len(r.Buckets) != 4 || len(r.Tags) != 10 {
		t.Errorf("%d buckets and %d tags", len(r.Buckets), len(r.Tags))
	}
}

func TestAMetricWithNoKnownDirectionIsNeverAGain(t *testing.T) {
	a, b := scored(10, 3, 0, 1), scored(10, 3, 0, 2)
	for _, samples := range b.Frame.Samples {
		for _, score := range samples {
			score.Checks[0].Metrics["words"] += 50
		}
	}
	for better, want := range map[metric.Direction]Verdict{"": Changed, metric.Higher: Improved, metric.Lower: Regressed} {
		if got := mustCompare(t, a, b, "facts.words", Rule{Better: better}).Verdict; got != want {
			t.Errorf("with %q better: %s, want %s", better, got, want)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, cases := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprintf("%dx5", cases), func(b *testing.B) {
			before, after := scored(cases, 5, 0, 1), scored(cases, 5, 0.002, 2)
			for b.Loop() {
				mustCompare(b, before, after, "", Rule{})
			}
		})
	}
}

func TestADifferenceOfRatesStaysWithinOne(t *testing.T) {
	for _, m := range mustCompare(t, sideOf("--", "++"), sideOf("++", "+-"), "", Rule{}).Metrics {
		if metric.IsRate(m.Name) && *m.AcrossCases != (stats.Interval{-1, 1}) {
			t.Errorf("%s: %v", m.Name, *m.AcrossCases)
		}
	}
}

func TestMoreSamplesAtAPassingLeafAreNoRegression(t *testing.T) {
	endingAt := func(status record.Status, good float64) Side {
		side := sideOf("++++", "++++")
		mark := record.CheckMark{Name: "diagnose", Kind: "diagnose", Status: status, Seen: 1, Metrics: map[string]float64{"good": good, "bad": 1 - good}}
		for _, score := range slices.Concat(side.Frame.Samples...) {
			score.Marks = &record.Marks{Status: status, State: record.Done, Checks: []record.CheckMark{mark}}
		}
		return side
	}
	for leaf, want := range map[string]Verdict{"good": Changed, "bad": Improved} {
		if got := mustCompare(t, endingAt(record.Fail, 0), endingAt(record.Pass, 1), leaf, Rule{}).Verdict; got != want {
			t.Errorf("%s: %s, want %s", leaf, got, want)
		}
	}
}
