package retrieval

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func TestAgreesWithTrecEval(t *testing.T) {
	read := func(name string) string {
		content, err := os.ReadFile(testkit.Data(t, "retrieval/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	var reference struct {
		Files map[string]struct {
			Least    float64                       `json:"relevant_if_grade_at_least"`
			PerQuery map[string]map[string]float64 `json:"per_query"`
		} `json:"files"`
	}
	if err := record.Value(read("expected.json")).Decode(&reference); err != nil {
		t.Fatal(err)
	}
	ourName := strings.NewReplacer("recip_rank", "mrr", "P_", "precision@", "_cut_", "@", "_", "@")
	compared := 0
	for name, file := range reference.Files {
		for line := range strings.Lines(read(name)) {
			var query struct {
				ID        string             `json:"id"`
				Retrieved []string           `json:"retrieved"`
				Relevant  map[string]float64 `json:"relevant"`
			}
			if err := record.Value(line).Decode(&query); err != nil {
				t.Fatal(err)
			}
			metrics := Judgements{query.Relevant, file.Least}.Measure(query.Retrieved, []int{1, 5, 10, 15, 20, 30, 100, 200, 500, 1000})
			for metric, want := range file.PerQuery[query.ID] {
				compared++
				if got, known := metrics[ourName.Replace(metric)]; !known || math.Abs(got-want) > 0.00005+1e-12 {
					t.Errorf("%s, query %s: %s is %v, want %v", name, query.ID, metric, got, want)
				}
			}
		}
	}
	if t.Logf("%d values compared", compared); compared == 0 {
		t.Error("nothing was compared")
	}
}

func TestBetterRankingsNeverScoreWorse(t *testing.T) {
	id := rapid.StringMatching(`[a-h]`)
	testkit.Property(t, func(t *rapid.T) {
		judged := Judgements{Grades: rapid.MapOf(id, rapid.SampledFrom([]float64{-1, 0, 1, 2, 3})).Draw(t, "grades")}
		ranking, cutoffs := rapid.SliceOfDistinct(id, rapid.ID).Draw(t, "ranking"), []int{1, 3, 20}
		before, repeated := judged.Measure(ranking, cutoffs), judged.Measure(slices.Concat(ranking, ranking), cutoffs)
		slices.SortFunc(ranking, func(a, b string) int { return int(judged.Grades[b] - judged.Grades[a]) })
		for name, best := range judged.Measure(ranking, cutoffs) {
			if name != FirstRank && (before[name] < 0 || best+1e-12 < before[name]) || repeated[name] != before[name] {
				t.Fatalf("%s is %v; sorted, %v; repeated, %v", name, before[name], best, repeated[name])
			}
		}
	})
}
