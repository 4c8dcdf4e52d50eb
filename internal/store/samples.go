package store

import (
	"cmp"
	"database/sql"
	"iter"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/record"
)

// samplesInQuery bounds what is held at once when a run is read.
const samplesInQuery = 64

// Scores returns the numbers of every sample that is graded under a rubric, by case and then by sample.
func (s *Store) Scores(runID, rubric string) ([]record.Score, error) {
	count, err := s.CountGrades(runID, rubric)
	if err != nil {
		return nil, err
	}
	scores, known := make([]record.Score, 0, count), map[string]*record.Marks{}
	var score record.Score
	var marks string
	var cost, latency sql.Null[float64]
	err = s.each(func(rows *sql.Rows) error {
		if err := rows.Scan(&score.Case, &score.Index, &cost, &latency, &marks); err != nil {
			return err
		}
		if score.Marks = known[marks]; score.Marks == nil {
			score.Marks = &record.Marks{}
			if err := record.Value(marks).Decode(score.Marks); err != nil {
				return err
			}
			known[marks] = score.Marks
		}
		score.Cost, score.LatencyMS = pointer(cost), pointer(latency)
		scores = append(scores, score)
		return nil
	}, `SELECT case_id, sample, cost, latency_ms, marks FROM grades WHERE run_id = $1 AND rubric = $2`, runID, rubric)
	// A database's own order of text goes by its locale.
	slices.SortFunc(scores, func(a, b record.Score) int { return cmp.Or(strings.Compare(a.Case, b.Case), a.Index-b.Index) })
	return scores, err
}

func pointer(column sql.Null[float64]) *float64 {
	if !column.Valid {
		return nil
	}
	return new(column.V)
}

// Stored names the samples that a run has finished.
func (s *Store) Stored(runID string) (map[record.Key]bool, error) {
	stored := map[record.Key]bool{}
	return stored, s.each(func(rows *sql.Rows) error {
		var key record.Key
		err := rows.Scan(&key.Case, &key.Index)
		stored[key] = true
		return err
	}, `SELECT case_id, sample FROM samples WHERE run_id = $1`, runID)
}

// Samples returns the samples of some cases, each with its grade under a rubric if it has one.
func (s *Store) Samples(runID, rubric string, caseIDs ...string) (map[string][]record.Graded, error) {
	list, args := inList(caseIDs, rubric, runID)
	byCase := make(map[string][]record.Graded, len(caseIDs))
	err := s.each(func(rows *sql.Rows) error {
		graded := record.Graded{Sample: &record.Sample{}}
		if err := rows.Scan(doc{graded.Sample}, doc{&graded.Grade}); err != nil {
			return err
		}
		byCase[graded.Sample.Case] = append(byCase[graded.Sample.Case], graded)
		return nil
	}, `SELECT s.doc, g.doc FROM samples s
		LEFT JOIN grades g ON g.run_id = s.run_id AND g.rubric = $1 AND g.case_id = s.case_id AND g.sample = s.sample
		WHERE s.run_id = $2 AND s.case_id IN `+list, args...)
	for _, samples := range byCase {
		slices.SortFunc(samples, func(a, b record.Graded) int { return cmp.Compare(a.Sample.Index, b.Sample.Index) })
	}
	return byCase, err
}

// EachNumbered visits the sample with one number of each of some cases, without its grade.
func (s *Store) EachNumbered(runID string, index int, caseIDs []string, visit func(*record.Sample)) error {
	list, args := inList(caseIDs, runID, index)
	return s.each(func(rows *sql.Rows) error {
		sample := &record.Sample{}
		err := rows.Scan(doc{sample})
		visit(sample)
		return err
	}, `SELECT doc FROM samples WHERE run_id = $1 AND sample = $2 AND case_id IN `+list, args...)
}

// inList adds values to a query's arguments, and returns the list in SQL that stands for them.
func inList(values []string, args ...any) (string, []any) {
	holders := make([]string, len(values))
	for i, value := range values {
		args = append(args, value)
		holders[i] = "$" + strconv.Itoa(len(args))
	}
	return "(" + strings.Join(holders, ",") + ")", args
}

// Graded returns one sample with its grade under a rubric. It is empty until both are stored.
func (s *Store) Graded(runID, rubric string, key record.Key) (graded record.Graded, err error) {
	err = s.patiently(func() error {
		return s.each(func(rows *sql.Rows) error { return rows.Scan(doc{&graded.Sample}, doc{&graded.Grade}) },
			`SELECT s.doc, g.doc FROM grades g JOIN samples s USING (run_id, case_id, sample)
			WHERE run_id = $1 AND rubric = $2 AND case_id = $3 AND sample = $4`, runID, rubric, key.Case, key.Index)
	})
	return graded, err
}

// CaseSamples is a planned case with the samples that it has so far.
type CaseSamples struct {
	record.Planned
	Graded []record.Graded
}

// Walk reads a run's samples in the order of plan, a few cases at a time.
func (s *Store) Walk(runID, rubric string, plan []record.Planned) iter.Seq2[CaseSamples, error] {
	return func(yield func(CaseSamples, error) bool) {
		for rest := plan; len(rest) > 0; {
			var ids []string
			for samples := 0; len(ids) < len(rest) && samples < samplesInQuery; {
				samples += max(1, len(rest[len(ids)].Samples))
				ids = append(ids, rest[len(ids)].Case.ID)
			}
			byCase, err := s.Samples(runID, rubric, ids...)
			if err != nil {
				yield(CaseSamples{}, err)
				return
			}
			for i, id := range ids {
				if !yield(CaseSamples{rest[i], byCase[id]}, nil) {
					return
				}
			}
			rest = rest[len(ids):]
		}
	}
}
