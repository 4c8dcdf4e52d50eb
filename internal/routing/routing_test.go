package routing

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

type routed struct {
	Expected   string   `json:"expected"`
	Output     string   `json:"output"`
	Candidates []string `json:"candidates"`
}

func poolOf(rows []routed) (*Pool, []int) {
	catalog := Catalog{"clarify": {Role: Clarify}, "fallback": {Role: Fallback}}
	decisions, cases := make([]Decision, len(rows)), make([]*record.Case, len(rows))
	for i, row := range rows {
		decisions[i], cases[i] = catalog.Decide([]string{row.Expected}, row.Output, row.Candidates), &record.Case{ID: strconv.Itoa(i)}
	}
	return NewPool(catalog, decisions, cases), metric.Span(0, len(rows))
}

func readData(t *testing.T, name string) string {
	content, err := os.ReadFile(testkit.Data(t, "routing/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// at follows a path of keys through decoded JSON.
func at(value any, path string) any {
	for key := range strings.SplitSeq(path, "/") {
		value = value.(map[string]any)[key]
	}
	return value
}

func TestAgreesWithScikitLearn(t *testing.T) {
	paths := map[string]string{
		"accuracy": "accuracy", "filter_misses": "errors/filter_misses", "classifier_misses": "errors/classifier_misses", "shortlist_recall": "shortlist/recall",
		"shortlist_recall@1": "shortlist/recall_at/1", "shortlist_recall@3": "shortlist/recall_at/3", "clarify_rate": "clarify/rate", "fallback_rate": "fallback/rate",
	}
	for _, score := range []string{"precision", "recall", "f1"} {
		for _, average := range []string{"micro", "macro", "weighted"} {
			paths[score+"_"+average] = "labels_union/" + average + "/" + score
		}
	}
	for _, name := range []string{"clinc150.jsonl", "clinc150-shortlist3.jsonl"} {
		reference := at(record.Value(readData(t, "expected.json")).Any(), "files/"+name)
		agree := func(what string, got float64, want any) {
			if number, _ := record.ValueOf(want).Float(); !(math.Abs(got-number) <= 1e-9) {
				t.Errorf("%s: %s is %v, want %v", name, what, got, want)
			}
		}
		var rows []routed
		if err := record.Value("[" + strings.ReplaceAll(strings.TrimSpace(readData(t, name)), "\n", ",") + "]").Decode(&rows); err != nil {
			t.Fatal(err)
		}
		pool, members := poolOf(rows)
		metrics, report := pool.Metrics(members), pool.Report(members)
		for metric, path := range paths {
			agree(metric, metrics[metric], at(reference, path))
		}
		agree("classes", float64(len(report.Classes)), at(reference, "labels_union/n_labels"))
		for _, want := range at(reference, "per_class").([]any) {
			class := report.Class(at(want, "label").(string))
			for key, got := range map[string]float64{"precision": class.Precision, "recall": class.Recall, "f1": class.F1, "support": float64(class.Support)} {
				agree(class.Name+" "+key, got, at(want, key))
			}
		}
		for i, want := range at(reference, "most_confused").([]any) {
			cell := report.Mistakes()[i]
			if agree("a confused pair", float64(cell.Count), at(want, "count")); cell.Expected != at(want, "expected") || cell.Route != at(want, "output") {
				t.Errorf("%s: pair %d is %s and %s, want %v", name, i, cell.Expected, cell.Route, want)
			}
		}
	}
}

func TestTheMatrixAccountsForEveryMessage(t *testing.T) {
	class := rapid.SampledFrom([]string{"a", "b", "c", "d", "clarify", "fallback"})
	row := rapid.Custom(func(t *rapid.T) routed {
		return routed{class.Draw(t, "expected"), class.Draw(t, "output"), rapid.SliceOfN(class, 1, 3).Draw(t, "shortlist")}
	})
	testkit.Property(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(row, 1, 30).Draw(t, "rows")
		pool, members := poolOf(rows)
		report, metrics := pool.Report(members), pool.Metrics(members)
		matrix := slices.Collect(report.Matrix())
		for _, line := range matrix[1:] {
			right, support := 0, 0
			for column, route := range matrix[0][1:] {
				count := len(slices.DeleteFunc(slices.Clone(rows), func(r routed) bool { return r.Expected != line[0] || r.Output != route }))
				if support += count; route == line[0] {
					right = count
				}
				if line[column+1] != strconv.Itoa(count) {
					t.Fatalf("%s to %s is %q, want %d", line[0], route, line[column+1], count)
				}
			}
			if got := report.Class(line[0]).Recall; got != float64(right)/float64(max(support, 1)) {
				t.Fatalf("the recall of %s is %v", line[0], got)
			}
		}
		if misses := metrics["filter_misses"] + metrics["classifier_misses"]; int(misses) != len(rows)-report.Correct {
			t.Fatalf("%v misses, but %d of %d right", misses, report.Correct, len(rows))
		}
	})
}
