package compare

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/stats"
	"holdfast/internal/testkit"
)

// trials is one benchmark's part of trials/expected.json, which SciPy computed.
type trials struct {
	Systems map[string]struct {
		Rate  float64            `json:"mean_of_task_rates"`
		Error float64            `json:"se_over_tasks"`
		All   map[string]float64 `json:"pass_hat_k"`
		Any   map[string]float64 `json:"pass_at_k"`
		AA    struct {
			Split struct {
				A        []int      `json:"a_samples"`
				B        []int      `json:"b_samples"`
				Interval [2]float64 `json:"t_ci95"`
			} `json:"first_split"`
		} `json:"aa"`
	} `json:"systems"`
	Comparisons []struct {
		A        string     `json:"a"`
		B        string     `json:"b"`
		Interval [2]float64 `json:"t_ci95"`
		Better   int        `json:"tasks_better"`
		Worse    int        `json:"tasks_worse"`
	} `json:"comparisons"`
}

func readData(t *testing.T, name string) []byte {
	content, err := os.ReadFile(testkit.Data(t, "trials/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func expectedOf(t *testing.T, benchmark string) trials {
	var expected trials
	all := spec.Node{Value: record.Value(readData(t, "expected.json"))}
	if err := all.Get(benchmark).Value.Decode(&expected); err != nil || len(expected.Systems) == 0 {
		t.Fatalf("expected.json has no systems for %s: %v", benchmark, err)
	}
	return expected
}

// wordsOf reads one system's results, a word for each task in order of id.
func wordsOf(t *testing.T, benchmark, system string) (words []string) {
	byTask := map[string]string{}
	for line := range bytes.Lines(readData(t, benchmark+"/"+system+".jsonl")) {
		var row struct {
			ID     string `json:"id"`
			Passed bool   `json:"passed"`
		}
		if err := record.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		byTask[row.ID] += map[bool]string{true: "+", false: "-"}[row.Passed]
	}
	for _, id := range slices.Sorted(maps.Keys(byTask)) {
		words = append(words, byTask[id])
	}
	return words
}

func TestPublicSummariesAndIntervals(t *testing.T) {
	for _, benchmark := range []string{"tau-bench", "cruxeval-output"} {
		expected, results := expectedOf(t, benchmark), map[string][]string{}
		for system, want := range expected.Systems {
			results[system] = wordsOf(t, benchmark, system)
			summary := sideOf(results[system]...).Frame.Summarize()
			near(t, system+" pass rate", *summary.Metrics["pass_rate"], want.Rate)
			near(t, system+" standard error", *summary.StandardError, want.Error)
			for k := range want.All {
				near(t, system+" pass^"+k, *summary.Metrics["pass^"+k], want.All[k])
				near(t, system+" pass@"+k, *summary.Metrics["pass@"+k], want.Any[k])
			}
			var first, second []string
			for _, word := range results[system] {
				half := len(want.AA.Split.A)
				first, second = append(first, word[:half]), append(second, word[half:half+len(want.AA.Split.B)])
			}
			for end, bound := range passRate(first, second, Rule{}).AcrossCases {
				near(t, system+" against itself", bound, want.AA.Split.Interval[end])
			}
		}
		for _, want := range expected.Comparisons {
			r := mustCompare(t, sideOf(results[want.A]...), sideOf(results[want.B]...), "", Rule{})
			for end, bound := range r.Primary().AcrossCases {
				near(t, want.A+" against "+want.B, bound, want.Interval[end])
			}
			if worse := slices.IndexFunc(r.Moved, func(move Move) bool { return move.Direction == Better }); worse != want.Worse || len(r.Moved)-worse != want.Better {
				t.Errorf("%s against %s: %d of %d moves are worse", want.A, want.B, worse, len(r.Moved))
			}
		}
	}
}

func TestPublicHalvesOfOneSystemRaiseFewAlarms(t *testing.T) {
	const cases, samples, splits = 40, 3, 1000
	systems, random := expectedOf(t, "cruxeval-output").Systems, stats.NewRand(6)
	var tried, alarms, spreads int
	for _, system := range slices.Sorted(maps.Keys(systems)) {
		words, own := wordsOf(t, "cruxeval-output", system), 0
		if len(words[0]) < 2*samples {
			continue
		}
		for range splits {
			var a, b []string
			for _, task := range random.Perm(len(words))[:cases] {
				letters := []byte(words[task])
				random.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
				a, b = append(a, string(letters[:samples])), append(b, string(letters[samples:2*samples]))
			}
			m := passRate(a, b, Rule{})
			if m.Verdict != WithinNoise {
				own++
			}
			if *m.BeatsSpread {
				spreads++
			}
		}
		if t.Logf("%s: %d false alarms in %d", system, own, splits); float64(own) > stats.Alpha*splits {
			t.Errorf("%s: wanted at most 5%%", system)
		}
		tried, alarms = tried+splits, alarms+own
	}
	t.Logf("in %d splits the test claims a change %.4f of the time, and the move beats the spread %.4f", tried, float64(alarms)/float64(tried), float64(spreads)/float64(tried))
}
