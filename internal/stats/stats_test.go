package stats

import (
	"math"
	"slices"
	"testing"

	"holdfast/internal/testkit"

	"pgregory.net/rapid"
)

func near(tb rapid.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		tb.Errorf("%s = %v, want %v", what, got, want)
	}
}

// The expected values are SciPy's.
func TestAgainstKnownValues(t *testing.T) {
	for _, c := range []struct {
		what      string
		got, want float64
	}{
		{"Wilson low", Wilson(37, 40)[0], 0.8013576647568945},
		{"Wilson high", Wilson(37, 40)[1], 0.9741639742254118},
		{"Wilson of none", Wilson(0, 10)[1], 0.27753279986288926},
		{"t with 1 degree", TCritical(1), 12.706204736174694},
		{"t with 799 degrees", TCritical(799), 1.9629374611056076},
		{"binomial tail", BinomialTail(7, 20, 0.2), 0.08669251356740035},
		{"Fisher lower", Fisher(18, 20, 9, 15).Lower, 0.04614604462474646},
		{"Fisher upper", Fisher(18, 20, 9, 15).Upper, 0.9942583262448472},
		{"sign test", SignTest(11, 5).TwoSided(), 0.210113525390625},
		{"quantile", Quantile([]float64{1, 2, 4, 8}, 0.95), 7.4},
	} {
		near(t, c.what, c.got, c.want, 1e-9)
	}
}

func TestTooLittleDataIsUnknown(t *testing.T) {
	if TInterval([]float64{1}) != nil || Known(Mean(nil)) != nil || Known(Quantile(nil, 0.5)) != nil || Wilson(0, 0) != (Interval{0, 1}) {
		t.Error("made something of nothing")
	}
}

func TestHolm(t *testing.T) {
	for i, want := range []float64{0.03, 0.06, 0.06, 0.02} {
		near(t, "adjusted p", Holm([]float64{0.01, 0.04, 0.03, 0.005})[i], want, 1e-12)
	}
}

func strataOf(value *rapid.Generator[float64]) *rapid.Generator[[]Stratum] {
	side := rapid.SliceOfN(value, 1, 4)
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Stratum { return Stratum{A: side.Draw(t, "a"), B: side.Draw(t, "b")} }), 1, 2)
}

func observedSum(strata []Stratum) (sum float64) {
	for _, stratum := range strata {
		sum += stratum.Difference()
	}
	return sum
}

func TestWholeNumbersAgreeWithListingEveryArrangement(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		value := rapid.Map(rapid.IntRange(0, rapid.SampledFrom([]int{1, 3, 20}).Draw(t, "highest")), func(n int) float64 { return float64(n) })
		strata := strataOf(value).Draw(t, "strata")
		strata = append(strata, Stratum{A: []float64{0, 1}, B: []float64{1}})
		got, want := Permutation(strata), listedTails(strata, observedSum(strata), 1)
		near(t, "lower", got.Lower, want.Lower, 1e-9)
		near(t, "upper", got.Upper, want.Upper, 1e-9)
	})
}

func TestSwappingTheSidesSwapsTheTails(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		value := rapid.Map(rapid.IntRange(-4000, 4000), func(n int) float64 { return float64(n) / 7 })
		strata := strataOf(value).Draw(t, "strata")
		swapped := slices.Clone(strata)
		for i, s := range swapped {
			swapped[i] = Stratum{A: s.B, B: s.A}
		}
		near(t, "tail", Permutation(strata).Lower, Permutation(swapped).Upper, 1e-9)
	})
}

func TestOneSampleASideIsMcNemar(t *testing.T) {
	for _, counts := range [][2]int{{11, 5}, {6, 0}, {5100, 4900}} {
		strata := slices.Concat(
			slices.Repeat([]Stratum{{A: []float64{0}, B: []float64{1}}}, counts[0]),
			slices.Repeat([]Stratum{{A: []float64{1}, B: []float64{0}}}, counts[1]),
			slices.Repeat([]Stratum{{A: []float64{1}, B: []float64{1}}}, 50))
		near(t, "p", Permutation(strata).TwoSided(), SignTest(counts[0], counts[1]).TwoSided(), 1e-9)
	}
}

// Scaling the values takes them off the whole numbers without changing the exact answer.
func TestDrawnArrangementsAgreeWithTheExactTest(t *testing.T) {
	for _, c := range []struct {
		cases   int
		outlier float64
	}{{30, 0}, {400, 0}, {400, 150}} {
		random := NewRand(3)
		var whole, scaled []Stratum
		for i := range c.cases {
			values := make([]float64, 5)
			for j := range values {
				values[j] = float64(random.IntN(4))
			}
			if i == 0 {
				values[4] += c.outlier
			}
			whole = append(whole, Stratum{A: values[:3], B: values[3:]})
			values = slices.Clone(values)
			for j := range values {
				values[j] *= math.Pi
			}
			scaled = append(scaled, Stratum{A: values[:3], B: values[3:]})
		}
		exact, isExact := latticeTails(Varying(whole), math.Sqrt(NullVariance(whole)))
		if !isExact {
			t.Fatalf("%+v was not tested exactly", c)
		}
		near(t, "upper", Permutation(scaled).Upper, exact.Upper, 0.015)
	}
}

func TestSkewedValuesRaiseNoExtraFalseAlarms(t *testing.T) {
	const trials = 150
	random, alarms := NewRand(4), 0
	for range trials {
		strata := make([]Stratum, 150)
		for i := range strata {
			values := make([]float64, 4)
			for j := range values {
				values[j] = math.Exp(1.5 * random.NormFloat64())
			}
			strata[i] = Stratum{A: values[:3], B: values[3:]}
		}
		if Permutation(strata).TwoSided() <= Alpha {
			alarms++
		}
	}
	if BinomialTail(alarms, trials, Alpha) < 0.01 {
		t.Errorf("%d false alarms in %d trials", alarms, trials)
	}
}
