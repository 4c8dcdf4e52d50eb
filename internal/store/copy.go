package store

import (
	"cmp"
	"database/sql"
	"io"
	"slices"

	"holdfast/internal/record"
)

// CopyRun brings another store's copy of a run up to date, and reports whether that changed anything.
func (s *Store) CopyRun(to *Store, run *record.Run) (changed bool, err error) {
	ours, err := s.extent(run.ID)
	if err != nil {
		return false, err
	}
	theirs, err := to.extent(run.ID)
	if err != nil || !slices.ContainsFunc(ours, func(part string) bool { return !slices.Contains(theirs, part) }) {
		return false, err
	}
	reader, writer := io.Pipe()
	exported := make(chan error)
	go func() {
		err := s.Export(writer, run)
		_ = writer.CloseWithError(err)
		exported <- err
	}()
	_, _, err = to.Import(reader)
	_, _ = io.Copy(io.Discard, reader)
	return true, cmp.Or(<-exported, err)
}

// extent lists how much a store holds of a run: its samples, and its gradings with their times.
func (s *Store) extent(runID string) (parts []string, err error) {
	err = s.each(func(rows *sql.Rows) error {
		parts = append(parts, "")
		return rows.Scan(&parts[len(parts)-1])
	}, `SELECT CAST((SELECT COUNT(*) FROM samples WHERE run_id = $1) AS TEXT) FROM runs WHERE id = $1
		UNION ALL SELECT rubric || ' ' || CAST(graded AS TEXT) || COALESCE(summary, '') FROM gradings WHERE run_id = $1`, runID)
	return parts, err
}

// CopyEvents gives another store the accepts and gates that it lacks.
func (s *Store) CopyEvents(to *Store) error {
	var batch []row
	err := s.each(func(rows *sql.Rows) error {
		var event Event
		var happened int64
		var result string
		err := rows.Scan(&event.ID, &event.Suite, &event.Kind, &happened, &event.Run, &event.OK, &result)
		batch = append(batch, row{insertEvent, []any{event.ID, event.Suite, event.Kind, happened, event.Run, event.OK, result}})
		return err
	}, `SELECT id, suite, kind, happened, run_id, ok, doc FROM events`)
	if err != nil {
		return err
	}
	return to.commit(batch)
}
