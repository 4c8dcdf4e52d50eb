package store

import (
	"database/sql"

	"holdfast/internal/record"
)

// EachNumbered visits the sample with one number of each wanted case, without its grade.
func (s *Store) EachNumbered(runID string, index int, wanted map[string]bool, visit func(*record.Sample)) error {
	return s.each(func(rows *sql.Rows) error {
		var id string
		sample := &record.Sample{}
		if err := rows.Scan(&id, doc{sample}); err != nil {
			return err
		}
		if wanted[id] {
			visit(sample)
		}
		return nil
	}, `SELECT case_id, doc FROM samples WHERE run_id = $1 AND sample = $2`, runID, index)
}
