package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast/internal/queue"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/run"
	"holdfast/internal/suite"
	"holdfast/internal/target"
)

// batch is what the tasks of one command share: how to set a worker's project up as the sender's is.
type batch struct {
	ID          string   `json:"id"`
	Variant     string   `json:"variant,omitzero"`
	Overrides   []string `json:"overrides,omitempty"`
	SideEffects bool     `json:"side_effects,omitzero"`
	LiveTools   bool     `json:"live_tools,omitzero"`
}

// task asks for a sample, or for a grade of one that it brings.
type task struct {
	Batch    batch          `json:"batch"`
	Case     string         `json:"case,omitzero"`
	Index    int            `json:"sample"`
	Now      string         `json:"now,omitzero"`
	Mode     recorder.Mode  `json:"mode,omitzero"`
	Recorded *record.Sample `json:"recorded,omitzero"`
	Store    bool           `json:"store,omitzero"` // grade the sample, and store both in the task's run
	Brief    bool           `json:"brief,omitzero"` // answer with only the status and what was spent

	Regrade *record.Graded `json:"regrade,omitzero"`
	Under   *record.Case   `json:"under,omitzero"` // the case to regrade by, which may have left the suite
}

// workers draws and grades a project's samples on other machines.
type workers struct {
	*queue.Sender
	batch batch
	suite string
	limit time.Duration
	// untaken bounds the samples that a budget has let through and no worker has begun, since their cost is only a guess.
	untaken chan struct{}
}

const (
	// A provider's back-off and the judges take time that the suite's time-out does not count.
	beyondTimeout = 15 * time.Minute
	maxUntaken    = 16
)

// ready builds the system and, under --distributed, connects the project to the workers.
func (e *Engine) ready(ctx context.Context, p *Project) error {
	if p.workers != nil {
		return nil
	}
	if err := p.System.Build(ctx); err != nil || !e.Distributed {
		return err
	}
	if !slices.Equal(p.overrides, p.scrubbedOverrides()) {
		return errors.New("--set holds a credential, which --distributed would put in the database: set it in each worker's environment")
	}
	lane, err := e.lane(p)
	if err != nil {
		return err
	}
	q, at, err := e.openQueue(ctx)
	if err != nil {
		return err
	}
	sender, err := q.Sender(lane, func() {
		_, _ = fmt.Fprintf(e.Log, "Waiting for a worker on checkout %s: start `holdfast work` with the same code, suite and version of holdfast\n", lane)
	})
	if err != nil {
		return err
	}
	e.onClose(sender.Close)
	p.workers = &workers{sender, batch{record.NewID(), p.variant, p.overrides, e.AllowSideEffects, e.LiveTools}, at.suite, p.Suite.Timeout, make(chan struct{}, maxUntaken)}
	return nil
}

func (e *Engine) openQueue(ctx context.Context) (*queue.Queue, location, error) {
	at, err := e.location()
	if err == nil && at.address == "" {
		err = errors.New("workers need a store that they can all reach: set HOLDFAST_STORE or `store:` to postgres://…")
	}
	if err != nil {
		return nil, at, err
	}
	q, err := queue.Open(ctx, at.address)
	if err == nil {
		e.onClose(func() error { q.Close(); return nil })
	}
	return q, at, err
}

// lane names the checkout: its code, suite and version of holdfast. A worker takes tasks only from its own.
func (e *Engine) lane(p *Project) (name string, err error) {
	if p.variant != "" || len(p.overrides) > 0 {
		if p, err = e.Variant("", nil); err != nil {
			return "", err
		}
	}
	written, err := os.ReadFile(filepath.Join(e.Dir, suite.FileName))
	evidence, unread := p.Suite.SearchableFiles(p.Blobs)
	parts := []any{e.Version, p.Code().Hash, strings.ReplaceAll(string(written), "\r\n", "\n"), p.Grader.Rubric.Version, evidence}
	return record.Hash([]byte(record.ValueOf(parts)))[:12], errors.Join(err, unread)
}

// concurrency is how many samples to have in hand at once.
func (p *Project) concurrency() int {
	if p.workers != nil {
		return queue.Window
	}
	return p.Suite.Concurrency
}

func (w *workers) do(ctx context.Context, runID string, c *record.Case, t task, taken func()) (done record.Graded, err error) {
	t.Batch = w.batch
	body, err := record.Marshal(&t)
	if err != nil {
		return done, err
	}
	limit := beyondTimeout + w.limit*time.Duration(max(1, len(c.Turns)))
	answer, err := w.Do(ctx, queue.Task{Suite: w.suite, Run: runID, Limit: limit, Body: body}, taken)
	if err == nil {
		err = record.Unmarshal(answer, &done)
	}
	return done, err
}

func taskOf(job target.Job) task {
	return task{Case: job.Case.ID, Index: job.Index, Now: job.Now, Mode: job.Mode, Recorded: job.Recorded}
}

// drawLive has a worker draw, grade and store one sample. The result is empty when the budget has no room for it.
func (w *workers) drawLive(ctx context.Context, r *record.Run, budget *run.Budget, job target.Job) (record.Graded, error) {
	var taken func()
	if budget != nil {
		w.untaken <- struct{}{}
		taken = sync.OnceFunc(func() { <-w.untaken })
		defer taken()
	}
	if !budget.Admit() {
		return record.Graded{}, nil
	}
	t := taskOf(job)
	t.Store, t.Brief = true, r.Kind == KindRun
	done, err := w.do(ctx, r.ID, job.Case, t, taken)
	if err != nil {
		budget.Spend()
		return record.Graded{}, err
	}
	budget.Spend(done.Sample.Calls, done.Grade.Calls)
	return done, nil
}

// replay draws one sample from its recording, here or on a worker.
func (p *Project) replay(ctx context.Context, job target.Job) (*record.Sample, error) {
	if p.workers == nil || p.System.Stored() {
		return p.Draw(ctx, job)
	}
	done, err := p.workers.do(ctx, KindGate, job.Case, taskOf(job), nil)
	return done.Sample, err
}

// gradeAnew grades a sample under today's rubric, here or on a worker, which has the judges' keys.
func (p *Project) gradeAnew(ctx context.Context, runID string, c *record.Case, old record.Graded) (*record.Grade, error) {
	if p.workers == nil {
		return gradeLike(ctx, p.Grader, c, old.Sample, old)
	}
	done, err := p.workers.do(ctx, runID, c, task{Regrade: &old, Under: c}, nil)
	return done.Grade, err
}
