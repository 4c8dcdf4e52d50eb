package store

import (
	"database/sql"

	"holdfast/internal/record"
)

// CountGrades says how many of a run's samples have been graded under a rubric.
func (s *Store) CountGrades(runID, rubric string) (count int, err error) {
	err = s.db.QueryRow(`SELECT COUNT(*) FROM grades WHERE run_id = $1 AND rubric = $2`, runID, rubric).Scan(&count)
	return count, err
}

// Reason returns the reason of one grade, without reading its sample.
func (s *Store) Reason(runID, rubric string, key record.Key) (string, error) {
	var grade struct {
		Reason string `json:"reason"`
	}
	err := s.each(func(rows *sql.Rows) error { return rows.Scan(doc{&grade}) },
		`SELECT doc FROM grades WHERE run_id = $1 AND rubric = $2 AND case_id = $3 AND sample = $4`, runID, rubric, key.Case, key.Index)
	return grade.Reason, err
}

// Statuses counts the samples of one case by their status.
func (s *Store) Statuses(runID, rubric, caseID string) (map[record.Status]int, error) {
	counts := map[record.Status]int{}
	return counts, s.each(func(rows *sql.Rows) error {
		var marks record.Marks
		var count int
		err := rows.Scan(doc{&marks}, &count)
		counts[marks.Status] += count
		return err
	}, `SELECT marks, COUNT(*) FROM grades WHERE run_id = $1 AND rubric = $2 AND case_id = $3 GROUP BY marks`, runID, rubric, caseID)
}
