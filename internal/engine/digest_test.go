package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/store"
)

func TestDigestAgreesWithTheRowsAndGoesWithItsGrading(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, rows := t.TempDir(), []byte("id,sample,bucket,expected,output,cost,latency_ms\n")
	for i := range digestedFrom {
		rows = fmt.Appendf(rows, "c%d,%d,b%d,r%d,r%d,%s,%[2]d\n", i/2, i%2, i/2%3, i/2%5, (i/2+i%7/6)%5, []string{"0", "", "0.25"}[i%3])
	}
	must(os.WriteFile(filepath.Join(dir, "rows.csv"), rows, 0o666))
	must(os.WriteFile(filepath.Join(dir, "holdfast.yaml"), []byte("target: {outputs: rows.csv}\nchecks: [routing]\n"), 0o666))
	t.Setenv("HOLDFAST_STORE", "")
	e := New(Options{Dir: dir})
	defer func() { must(e.Close()) }()
	ran, err := e.Run(t.Context(), RunOptions{})
	must(err)
	run, stored := ran[0].Run, ran[0].store
	gradings, err := stored.Gradings(run.ID)
	must(err)
	grading := gradings[0]

	want, err := e.Load(run)
	must(err)
	got := e.digested(run, grading)
	if got == nil || !reflect.DeepEqual(got.Scores, want.Scores) {
		t.Fatal("the digest does not have the run's scores")
	}
	whole := func(g *Graded) record.Value {
		summary := g.Summary()
		return record.ValueOf([]any{summary, summary.Cases, summary.Names, summary.Sections[0].Tables})
	}
	if whole(got) != whole(want) {
		t.Errorf("the summary is %.500s, not %.500s", whole(got), whole(want))
	}

	grading.Graded = grading.Graded.Add(1)
	if e.digested(run, grading) != nil {
		t.Error("a later grading was read from an earlier one's digest")
	}
	_, err = e.LoadGrading(run, grading)
	if must(err); e.digested(run, grading) == nil {
		t.Error("reading the rows made no digest")
	}
	must(stored.Delete([]string{run.ID}))
	if _, found := stored.Load(store.RunKey(run.ID, grading.Rubric)); found {
		t.Error("the digest outlived its run")
	}
}
