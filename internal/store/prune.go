package store

import (
	"database/sql"
	"maps"

	"holdfast/internal/record"
)

// Delete removes runs.
func (s *Store) Delete(runIDs []string) error {
	var batch []row
	for _, id := range runIDs {
		for _, table := range []string{"grades", "gradings", "samples", "plans"} {
			batch = append(batch, row{`DELETE FROM ` + table + ` WHERE run_id = $1`, []any{id}})
		}
		batch = append(batch, row{`DELETE FROM runs WHERE id = $1`, []any{id}}, row{`DELETE FROM cache WHERE name LIKE $1`, []any{RunKey(id, "%")}})
	}
	return s.commit(batch)
}

// Sweep removes the files and rubrics that no run refers to, and gives their space back. Nothing else may be using the store.
func (s *Store) Sweep() error {
	runs, err := s.Runs()
	if err != nil {
		return err
	}
	kept := map[string]bool{}
	for _, listed := range runs {
		if err := s.noteBlobs(listed.Run, kept); err != nil {
			return err
		}
	}
	batch := []row{{query: `DELETE FROM rubrics WHERE version NOT IN (SELECT rubric FROM gradings)`}}
	err = s.each(func(rows *sql.Rows) error {
		var hash string
		err := rows.Scan(&hash)
		if !kept[hash] {
			batch = append(batch, row{`DELETE FROM blobs WHERE hash = $1`, []any{hash}})
		}
		return err
	}, `SELECT hash FROM blobs`)
	if err == nil {
		err = s.commit(batch)
	}
	if err == nil && !s.Shared() {
		_, err = s.db.Exec(`VACUUM`)
	}
	return err
}

// noteBlobs marks the hash of every file that a run refers to.
func (s *Store) noteBlobs(run *record.Run, hashes map[string]bool) error {
	note := func(files []record.File) {
		for _, file := range files {
			hashes[file.Hash] = true
		}
	}
	note(run.Evidence)
	err := s.each(func(rows *sql.Rows) error {
		var part []record.Planned
		err := rows.Scan(doc{&part})
		for _, planned := range part {
			note(planned.Case.Blobs())
		}
		return err
	}, `SELECT doc FROM plans WHERE run_id = $1`, run.ID)
	if err != nil {
		return err
	}
	err = s.each(func(rows *sql.Rows) error {
		var rubric record.Rubric
		err := rows.Scan(doc{&rubric})
		for hash := range maps.Values(rubric.Files) {
			hashes[hash] = true
		}
		return err
	}, `SELECT r.doc FROM rubrics r JOIN gradings g ON g.rubric = r.version WHERE g.run_id = $1`, run.ID)
	if err != nil {
		return err
	}
	return s.each(func(rows *sql.Rows) error {
		var sample record.Sample
		err := rows.Scan(doc{&sample})
		note(sample.Blobs())
		return err
	}, `SELECT doc FROM samples WHERE run_id = $1 AND doc LIKE '%"file%'`, run.ID)
}
