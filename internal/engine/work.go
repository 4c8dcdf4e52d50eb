package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"holdfast/internal/queue"
	"holdfast/internal/record"
	"holdfast/internal/store"
	"holdfast/internal/target"
)

const lookAroundEvery = 2 * time.Second

// worker does other machines' tasks with this folder's checkout.
type worker struct {
	*Engine
	queue *queue.Queue
	at    location
	lane  string
	moved context.CancelFunc // ends the work on a lane, when the checkout has changed

	mu       sync.Mutex
	sittings map[string]*sitting // by batch
}

// sitting is the project that a worker sets up afresh for each batch, so that it never runs yesterday's code.
type sitting struct {
	engine  *Engine
	project func() (*Project, error)
	writer  func() *store.Writer
	ready   *Project // set once it has been built
	active  int
	used    time.Time
}

// Work takes samples from the queue until ctx ends, so many at once or else as many as the suite says.
func (e *Engine) Work(ctx context.Context, concurrency int) error {
	q, at, err := e.openQueue(ctx)
	if err != nil {
		return err
	}
	w := &worker{Engine: e, queue: q, at: at, sittings: map[string]*sitting{}}
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watching.Go(func() { q.HearPauses(ctx, w.pause) })
	for ctx.Err() == nil {
		var suites int
		if w.lane, suites, err = w.checkout(ctx); err != nil {
			return err
		}
		_, _ = fmt.Fprintf(e.Log, "Working on checkout %s, %s at once\n", w.lane, record.Count(cmp.Or(concurrency, suites), "sample"))
		if err := w.serve(ctx, cmp.Or(concurrency, suites)); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

func (w *worker) serve(ctx context.Context, concurrency int) error {
	var watching sync.WaitGroup
	ctx, w.moved = context.WithCancel(ctx)
	watching.Go(func() { w.lookAround(ctx) })
	err := w.queue.Work(ctx, w.lane, concurrency, w.handle)
	w.moved()
	watching.Wait()
	w.dismiss(0)
	return err
}

// checkout reads and builds the suite as it stands now.
func (w *worker) checkout(ctx context.Context) (lane string, concurrency int, err error) {
	e := engineAt(w.at, Options{Dir: w.Dir, Version: w.Version})
	defer func() { _ = e.Close() }()
	p, err := e.Project()
	if err == nil {
		err = p.System.Build(ctx)
	}
	if err != nil {
		return "", 0, err
	}
	lane, err = e.lane(p)
	return lane, p.Suite.Concurrency, err
}

// lookAround says which runs this worker refuses, and follows the checkout if it has been brought up to date for one.
func (w *worker) lookAround(ctx context.Context) {
	told := map[queue.Waiting]bool{}
	for tick := time.Tick(lookAroundEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		w.dismiss(time.Minute)
		waiting, _ := w.queue.Elsewhere(ctx, w.lane)
		if len(waiting) == 0 {
			continue
		}
		if lane, _, err := w.checkout(ctx); err == nil && lane != w.lane {
			w.moved()
			return
		}
		for _, run := range waiting {
			if !told[run] {
				told[run] = true
				_, _ = fmt.Fprintf(w.Log, "Refusing run %q of suite %q: its code, suite or version of holdfast differs from this checkout's\n", run.Run, run.Suite)
			}
		}
	}
}

// dismiss ends the sittings that have been idle for a while.
func (w *worker) dismiss(idle time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, s := range w.sittings {
		if s.active == 0 && time.Since(s.used) >= idle {
			_ = s.engine.Close()
			delete(w.sittings, id)
		}
	}
}

func (w *worker) pause(upstream string, length time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.sittings {
		if s.ready != nil {
			s.ready.Recorder.Pause(upstream, length)
		}
	}
}

func (w *worker) sit(suite string, b batch) (s *sitting, leave func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s = w.sittings[b.ID]; s == nil {
		s = &sitting{engine: engineAt(location{w.at.address, suite}, Options{Dir: w.Dir, Version: w.Version, AllowSideEffects: b.SideEffects, LiveTools: b.LiveTools})}
		s.engine.onPause = func(upstream string, length time.Duration) { go w.queue.Pause(context.Background(), upstream, length) }
		s.project = sync.OnceValues(func() (*Project, error) { return w.setUp(s, b) })
		w.sittings[b.ID] = s
	}
	s.active++
	return s, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		s.active, s.used = s.active-1, time.Now()
	}
}

func (w *worker) setUp(s *sitting, b batch) (*Project, error) {
	if b.SideEffects && !w.AllowSideEffects {
		return nil, errors.New("the run allows side effects and this worker does not: start it with --allow-side-effects")
	}
	p, err := s.engine.Variant(b.Variant, b.Overrides)
	if err == nil {
		err = p.System.Build(context.Background())
	}
	if err != nil {
		return nil, err
	}
	if lane, err := s.engine.lane(p); err != nil || lane != w.lane {
		w.moved()
		return nil, queue.ErrRefused
	}
	if accepted, _ := s.engine.Baseline(); accepted != nil {
		_ = p.announce(context.Background(), accepted) // a task brings its own recording, so damage here is the sender's to report
	}
	stored, err := s.engine.Store()
	if err != nil {
		return nil, err
	}
	s.writer = sync.OnceValue(stored.NewWriter)
	w.mu.Lock()
	defer w.mu.Unlock()
	s.ready = p
	return p, nil
}

func (w *worker) handle(ctx context.Context, given queue.Task) ([]byte, error) {
	var t task
	if err := record.Unmarshal(given.Body, &t); err != nil {
		return nil, err
	}
	s, leave := w.sit(given.Suite, t.Batch)
	done, err := s.do(ctx, given.Run, t)
	if leave(); store.Interrupted(err) {
		w.dismiss(0)
		return nil, errors.Join(queue.ErrTryAgain, err)
	} else if err != nil {
		return nil, err
	}
	if t.Brief {
		done = record.Graded{Sample: &record.Sample{Calls: spending(done.Sample.Calls)}, Grade: &record.Grade{Status: done.Grade.Status, Calls: spending(done.Grade.Calls)}}
	}
	return record.Marshal(done)
}

func (s *sitting) do(ctx context.Context, runID string, t task) (done record.Graded, err error) {
	p, err := s.project()
	if err != nil {
		return done, err
	}
	if t.Regrade != nil {
		done.Grade, err = gradeLike(ctx, p.Grader, t.Under, t.Regrade.Sample, *t.Regrade)
		return done, err
	}
	job := target.Job{Case: p.Case(t.Case), Index: t.Index, Now: t.Now, Mode: t.Mode, Recorded: t.Recorded}
	if job.Case == nil {
		return done, fmt.Errorf("there is no case %q", t.Case)
	}
	if t.Store {
		return s.drawOnce(ctx, p, runID, job, t)
	}
	done.Sample, err = p.Draw(ctx, job)
	return done, err
}

// drawOnce stores a sample, unless an earlier try of the task did.
func (s *sitting) drawOnce(ctx context.Context, p *Project, runID string, job target.Job, t task) (done record.Graded, err error) {
	stored, err := s.engine.Store()
	if err != nil {
		return done, err
	}
	rubric, key := p.Grader.Rubric.Version, record.Key{Case: job.Case.ID, Index: job.Index}
	if done, err = stored.Graded(runID, rubric, key); err != nil || done.Grade != nil {
		return done, err
	}
	if done.Sample, err = p.Draw(ctx, job); err != nil {
		return done, err
	}
	if done.Grade, err = p.Grader.Grade(ctx, job.Case, done.Sample); err != nil {
		return done, err
	}
	if err := errors.Join(s.writer().First(runID, rubric, done), s.writer().Sync()); err != nil || t.Brief {
		return done, err
	}
	// The gate decides by the answer, so it must be the sample that was stored even if another try got there first.
	return stored.Graded(runID, rubric, key)
}

// spending keeps of some calls what a budget needs.
func spending(calls []record.Call) []record.Call {
	kept := make([]record.Call, len(calls))
	for i, call := range calls {
		kept[i] = record.Call{Kind: call.Kind, Model: call.Model, Cost: call.Cost, Error: call.Error, Transient: call.Transient, Replayed: call.Replayed}
	}
	return kept
}
