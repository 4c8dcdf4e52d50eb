package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %s, not %s", what, record.ValueOf(got), record.ValueOf(want))
	}
}

// eachDatabase runs a test on SQLite and on PostgreSQL. open gives the store of a suite, which starts empty.
func eachDatabase(t *testing.T, test func(t *testing.T, open func(suite string) *Store)) {
	with := func(t *testing.T, open func(suite string) (*Store, error)) {
		test(t, func(suite string) *Store {
			s, err := open(suite)
			check(t, err)
			t.Cleanup(func() { _ = s.Close() })
			return s
		})
	}
	t.Run("sqlite", func(t *testing.T) {
		dir := t.TempDir()
		with(t, func(suite string) (*Store, error) { return Open(filepath.Join(dir, record.Hash([]byte(suite)))) })
	})
	t.Run("postgres", func(t *testing.T) {
		database := testkit.Postgres(t)
		with(t, func(suite string) (*Store, error) { return OpenPostgres(database.URL, suite) })
	})
}

func TestConformance(t *testing.T) {
	eachDatabase(t, func(t *testing.T, open func(string) *Store) {
		for name, test := range map[string]func(*testing.T, *Store, *Store){
			"a run reads back": testReadsBack, "the first writer wins": testFirstWins, "copies": testCopies,
			"deleting": testDeleting, "cache and events": testCacheAndEvents, "merging": testMerging,
		} {
			t.Run(name, func(t *testing.T) { test(t, open(name), open(name+`'; "other`)) })
		}
		t.Run("opening at once", func(*testing.T) {
			var opening sync.WaitGroup
			for range 6 {
				opening.Go(func() { open("busy") })
			}
			opening.Wait()
		})
	})
}

var rubric = &record.Rubric{Version: "r1", Checks: []record.Value{`"json"`}}

const awkward = "a\x00b é 😀 '; DROP TABLE runs; -- \\u0000"

func graded(id string, output string, status record.Status) record.Graded {
	return record.Graded{
		Sample: &record.Sample{Case: id, State: record.Done, Output: record.String(output), LatencyMS: new(1.5)},
		Grade:  &record.Grade{Case: id, Status: status, Checks: []record.Verdict{}},
	}
}

// fill stores a run of two cases, of which one delivered a file.
func fill(t *testing.T, s *Store, id string) (*record.Run, []record.Graded) {
	run := &record.Run{ID: id, Started: time.Unix(1_800_000_000, 0).UTC(), Config: "{}", Planned: 2, Complete: true}
	samples := []record.Graded{graded("B'1", awkward, record.Pass), graded("a", "", record.Fail)}
	hash, err := s.Put([]byte("file of " + id + "\x00\xff"))
	samples[1].Sample.File = &record.File{Name: "draft.md", Hash: hash}
	plan := []record.Planned{{Case: &record.Case{ID: "B'1"}, Samples: []int{0}}, {Case: &record.Case{ID: "a"}, Samples: []int{0}}}
	check(t, err, s.SaveRun(run, plan), s.BeginGrading(id, rubric, nil))
	writer := s.NewWriter()
	for _, one := range samples {
		check(t, writer.Sample(id, one.Sample), writer.Grade(id, rubric.Version, one.Sample, one.Grade))
	}
	check(t, writer.Sync(), s.FinishGrading(id, rubric.Version, `{"n":2}`))
	return run, samples
}

func samplesOf(t *testing.T, s *Store, id string) (samples []record.Graded) {
	plan, err := s.Plan(id, rubric.Version)
	check(t, err)
	for c, err := range s.Walk(id, rubric.Version, plan) {
		check(t, err)
		samples = append(samples, c.Graded...)
	}
	return samples
}

func testReadsBack(t *testing.T, s, other *Store) {
	run, samples := fill(t, s, "aa")
	listed, err := s.Runs()
	scores, unscored := s.Scores("aa", rubric.Version)
	elsewhere, unlisted := other.Runs()
	check(t, err, unscored, unlisted)
	same(t, "the list", listed, []Listed{{run, "r1", `{"n":2}`}})
	same(t, "the samples", samplesOf(t, s, "aa"), samples)
	same(t, "the scores", []any{len(scores), *scores[0].LatencyMS, scores[0].Cost}, []any{2, 1.5, (*float64)(nil)})
	same(t, "another suite's runs", len(elsewhere), 0)

	broken := &record.Sample{Case: "broken", Output: "\"\xff\"", Stderr: "\xff"}
	writer := s.NewWriter()
	check(t, writer.Sample("aa", broken), writer.Sync())
}

func testFirstWins(t *testing.T, s, _ *Store) {
	first, second := graded("a", "first", record.Pass), graded("a", "second", record.Fail)
	writer := s.NewWriter()
	check(t, writer.First("aa", "r1", first), writer.First("aa", "r1", second), writer.Sync())
	kept, err := s.Graded("aa", "r1", record.Key{Case: "a"})
	check(t, err)
	same(t, "the sample", kept, first)
}

func testCopies(t *testing.T, s, other *Store) {
	run, samples := fill(t, s, "aa")
	for _, wanted := range []bool{true, false} {
		changed, err := s.CopyRun(other, run)
		check(t, err)
		same(t, "changed", changed, wanted)
	}
	same(t, "the copy", samplesOf(t, other, "aa"), samples)
	var ours, theirs bytes.Buffer
	check(t, s.Export(&ours, run), other.Export(&theirs, run))
	same(t, "the export", theirs.String(), ours.String())

	cut := strings.ReplaceAll(ours.String(), `"id":"aa"`, `"id":"bb"`)
	for length := 0; length < len(cut)-2; length += 37 {
		if _, _, err := other.Import(strings.NewReader(cut[:length])); err == nil {
			t.Fatalf("an export cut at %d bytes was imported", length)
		}
	}
	same(t, "what cut exports left", len(samplesOf(t, other, "bb")), 0)
}

func testDeleting(t *testing.T, s, _ *Store) {
	_, doomed := fill(t, s, "aa")
	_, kept := fill(t, s, "bb")
	check(t, s.Delete([]string{"aa"}), s.Sweep())
	_, gone := s.Get(doomed[1].Sample.File.Hash)
	content, err := s.Get(kept[1].Sample.File.Hash)
	check(t, err)
	same(t, "the deleted run's file is gone", errors.Is(gone, fs.ErrNotExist), true)
	same(t, "the other's file", string(content), "file of bb\x00\xff")
	same(t, "the other's samples", samplesOf(t, s, "bb"), kept)
}

func testCacheAndEvents(t *testing.T, s, other *Store) {
	s.Save("key", []byte("old"))
	s.Save("key", []byte(awkward))
	value, _ := s.Load("key")
	_, found := other.Load("key")
	same(t, "the cache", []any{string(value), found}, []any{awkward, false})

	event := Event{ID: "e", Kind: Gated, Happened: time.Unix(5, 0).UTC(), OK: true}
	check(t, s.AddEvent(event, awkward), s.CopyEvents(other), s.CopyEvents(other))
	events, err := other.Events(Gated)
	var result string
	check(t, err, other.EventResult("e", &result))
	same(t, "the events", []any{events, result}, []any{[]Event{event}, awkward})
}

func testMerging(t *testing.T, s, _ *Store) {
	_, samples := fill(t, s, "aa")
	plan, err := s.Plan("aa", "")
	whole := &record.Run{ID: "cc", Merged: []string{"aa"}}
	check(t, err, s.Merge(whole, plan, rubric), s.Merge(whole, plan, rubric))
	same(t, "the merged samples", samplesOf(t, s, "cc"), samples)
}

func TestANewerStoreIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	s, err := Open(path)
	check(t, err)
	check(t, s.exec(`INSERT INTO migrations (version) VALUES (1000)`), s.Close())
	before, _ := os.ReadFile(path)
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "upgrade holdfast") {
		t.Errorf("opening it gave %v", err)
	}
	after, _ := os.ReadFile(path)
	same(t, "the file is unchanged", bytes.Equal(before, after), true)
}

func FuzzImport(f *testing.F) {
	s, err := Open(filepath.Join(f.TempDir(), "store.db"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(`{"format":"holdfast-run","version":1,"run":{"id":"a"},"cases":[{"case":{"id":"a"},"samples":[0]}],` +
		`"gradings":[{"rubric":"r","definition":{"version":"r"}}],"samples":[{"case":"a","grades":{"r":{}}}],"files":[]}`)
	f.Fuzz(func(t *testing.T, export string) {
		if run, _, err := s.Import(strings.NewReader(export)); err == nil {
			check(t, s.Export(new(bytes.Buffer), run), s.Delete([]string{run.ID}))
		}
	})
}
