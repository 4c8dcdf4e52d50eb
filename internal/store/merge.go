package store

import (
	"database/sql"
	"errors"

	"holdfast/internal/record"
)

// Merge stores a run that is made of the samples of its shards, with their grades under a rubric.
func (s *Store) Merge(whole *record.Run, plan []record.Planned, rubric *record.Rubric) error {
	var batch []row
	for _, shard := range whole.Merged {
		batch = append(batch, row{`INSERT INTO samples (run_id, case_id, sample, doc) SELECT CAST($1 AS TEXT), case_id, sample, doc
			FROM samples WHERE run_id = $2 ON CONFLICT DO NOTHING`, []any{whole.ID, shard},
		}, row{`INSERT INTO grades (run_id, rubric, case_id, sample, cost, latency_ms, marks, doc)
			SELECT CAST($1 AS TEXT), rubric, case_id, sample, cost, latency_ms, marks, doc
			FROM grades WHERE run_id = $2 AND rubric = $3 ON CONFLICT DO NOTHING`, []any{whole.ID, shard, rubric.Version}})
	}
	return s.write(func(tx *sql.Tx) error {
		return errors.Join(execAll(tx, batch), saveGrading(tx, whole.ID, rubric, Grading{Graded: whole.Started}),
			savePlan(tx, whole.ID, "", plan), saveRun(tx, whole))
	})
}
