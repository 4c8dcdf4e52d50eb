package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"sync"

	"holdfast/internal/record"
)

const (
	insertSample = `INSERT INTO samples (run_id, case_id, sample, doc) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`
	newGrade     = `INSERT INTO grades (run_id, rubric, case_id, sample, cost, latency_ms, marks, doc)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (run_id, rubric, case_id, sample) `
	insertGrade = newGrade + `DO UPDATE SET cost = excluded.cost, marks = excluded.marks, doc = excluded.doc`

	maxQueuedBytes = 4 << 20
)

// Writer stores samples and grades as they end. Whatever arrives during one commit goes into the next, so a slow run
// commits every sample at once and a quick one pays for few commits.
type Writer struct {
	store *Store

	mu                sync.Mutex
	changed           sync.Cond
	queue             []row
	queuedBytes       int
	queued, committed int
	flushing          bool
	err               error
}

type row struct {
	query string
	args  []any
}

// NewWriter returns a Writer, which is safe for concurrent use. Call Sync before dropping it.
func (s *Store) NewWriter() *Writer {
	w := &Writer{store: s}
	w.changed.L = &w.mu
	return w
}

// Sample queues a sample.
func (w *Writer) Sample(runID string, sample *record.Sample) error {
	text, err := encode(sample)
	if err != nil {
		return err
	}
	return w.add(len(text), row{insertSample, []any{runID, sample.Case, sample.Index, text}})
}

// Grade queues a sample's grade under a rubric.
func (w *Writer) Grade(runID, rubric string, sample *record.Sample, grade *record.Grade) error {
	args, size, err := gradeRow(runID, rubric, sample, grade)
	if err != nil {
		return err
	}
	return w.add(size, row{insertGrade, args})
}

// First queues a sample and its grade for one commit. Of several writers who drew the same sample, the first wins both.
func (w *Writer) First(runID, rubric string, graded record.Graded) error {
	sample := graded.Sample
	text, unwritable := encode(sample)
	args, size, err := gradeRow(runID, rubric, sample, graded.Grade)
	if err := cmp.Or(unwritable, err); err != nil {
		return err
	}
	return w.add(size+len(text), row{insertSample, []any{runID, sample.Case, sample.Index, text}}, row{newGrade + `DO NOTHING`, args})
}

func gradeRow(runID, rubric string, sample *record.Sample, grade *record.Grade) (args []any, size int, err error) {
	score := record.ScoreOf(sample, grade)
	marks, err := encode(score.Marks)
	if err != nil {
		return nil, 0, err
	}
	text, err := encode(grade)
	return []any{runID, rubric, sample.Case, sample.Index, score.Cost, score.LatencyMS, marks, text}, len(marks) + len(text), err
}

func (w *Writer) add(size int, rows ...row) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.queuedBytes > maxQueuedBytes && w.err == nil {
		w.changed.Wait()
	}
	if w.err != nil {
		return w.err
	}
	w.queue = append(w.queue, rows...)
	w.queuedBytes += size
	w.queued += len(rows)
	if !w.flushing {
		w.flushing = true
		go w.flush()
	}
	return nil
}

// Sync waits until everything queued so far is committed.
func (w *Writer) Sync() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for wanted := w.queued; w.committed < wanted && w.err == nil; {
		w.changed.Wait()
	}
	return w.err
}

func (w *Writer) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.queue) > 0 && w.err == nil {
		batch := w.queue
		w.queue, w.queuedBytes = nil, 0
		w.changed.Broadcast()
		w.mu.Unlock()
		err := w.store.commit(batch)
		w.mu.Lock()
		if err != nil {
			w.err = fmt.Errorf("storing results: %w", err)
		}
		w.committed += len(batch)
		w.changed.Broadcast()
	}
	w.flushing = false
}

// commit runs statements that are safe to repeat, in one transaction.
func (s *Store) commit(batch []row) error {
	return s.patiently(func() error {
		return s.write(func(tx *sql.Tx) error { return execAll(tx, batch) })
	})
}

func execAll(tx *sql.Tx, batch []row) error { return statements{}.exec(tx, batch) }

// statements prepares each query of one transaction once.
type statements map[string]*sql.Stmt

func (prepared statements) get(tx *sql.Tx, query string) (statement *sql.Stmt, err error) {
	if statement = prepared[query]; statement == nil {
		statement, err = tx.Prepare(query)
		prepared[query] = statement
	}
	return statement, err
}

func (prepared statements) exec(tx *sql.Tx, batch []row) error {
	for _, r := range batch {
		statement, err := prepared.get(tx, r.query)
		if err != nil {
			return err
		}
		if _, err := statement.Exec(r.args...); err != nil {
			return err
		}
	}
	return nil
}
