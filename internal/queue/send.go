package queue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

const (
	// Window is how many tasks one sender should have out at once.
	Window = 4096

	pollEvery    = 20 * time.Millisecond
	noticeAfter  = 5 * time.Second
	outageLimit  = 2 * time.Minute
	attempts     = 10
	withdrawTime = 5 * time.Second
)

// Sender puts tasks in one lane and waits for their answers. It is safe for concurrent use.
type Sender struct {
	*Queue
	river     *river.Client[pgx.Tx]
	lane      string
	unclaimed func()

	offered chan *sent
	unsent  []*sent
	out     map[int64]*sent
	stop    context.CancelFunc
	stopped chan struct{}
	err     error // why it stopped
}

type sent struct {
	Task
	taken  func()
	answer []byte
	err    error
	done   chan struct{}
}

// Sender starts sending to a lane. unclaimed is called once if no worker takes anything for a while.
func (q *Queue) Sender(lane string, unclaimed func()) (*Sender, error) {
	client, err := q.client(river.Config{MaxAttempts: attempts, FetchCooldown: fetchCooldown})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Sender{
		Queue: q, river: client, lane: lane, unclaimed: unclaimed, stop: stop, stopped: make(chan struct{}),
		offered: make(chan *sent, Window), out: map[int64]*sent{},
	}
	go func() {
		defer close(s.stopped)
		s.err = s.exchange(ctx)
	}()
	return s, nil
}

// Do has a worker do a task, and returns its answer. taken, if any, is called once or more when a worker has the task.
func (s *Sender) Do(ctx context.Context, task Task, taken func()) ([]byte, error) {
	job := &sent{Task: task, taken: taken, done: make(chan struct{})}
	for offer := s.offered; ; offer = nil {
		select {
		case offer <- job:
		case <-job.done:
			return job.answer, job.err
		case <-s.stopped:
			return nil, s.err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// exchange sends and collects in batches, so that thousands of tasks cost a few queries.
func (s *Sender) exchange(ctx context.Context) error {
	reached, quiet := time.Now(), time.Now()
	for tick := time.Tick(pollEvery); ; <-tick {
		for len(s.offered) > 0 {
			s.unsent = append(s.unsent, <-s.offered)
		}
		// A query that is cut off may still have put tasks in, which could then not be withdrawn.
		err := s.send(context.WithoutCancel(ctx))
		if len(s.out) == 0 {
			quiet = time.Now()
		} else if err == nil {
			err = s.collect(ctx)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			reached = time.Now()
		case time.Since(reached) > outageLimit:
			return fmt.Errorf("the queue cannot be reached: %w", err)
		}
		if s.unclaimed != nil && time.Since(quiet) > noticeAfter {
			s.unclaimed()
			s.unclaimed = nil
		}
	}
}

func (s *Sender) send(ctx context.Context) error {
	if len(s.unsent) == 0 {
		return nil
	}
	jobs := make([]river.InsertManyParams, len(s.unsent))
	for i, job := range s.unsent {
		jobs[i] = river.InsertManyParams{Args: job.Task, InsertOpts: &river.InsertOpts{Queue: s.lane}}
	}
	inserted, err := s.river.InsertMany(ctx, jobs)
	if err != nil {
		return err
	}
	for i, result := range inserted {
		s.out[result.Job.ID] = s.unsent[i]
	}
	s.unsent = nil
	return nil
}

func (s *Sender) collect(ctx context.Context) error {
	rows, _ := s.pool.Query(ctx, `SELECT id, state::text, decode(metadata->>'output', 'base64'),
		COALESCE(errors[cardinality(errors)]->>'error', 'the task was cancelled') FROM `+schema+`.river_job
		WHERE id = ANY($1) AND (attempt > 0 OR finalized_at IS NOT NULL)`, slices.Collect(maps.Keys(s.out)))
	var id int64
	var state, failure string
	var answer []byte
	_, err := pgx.ForEachRow(rows, []any{&id, &state, &answer, &failure}, func() error {
		job := s.out[id]
		if job.taken != nil {
			job.taken()
		}
		switch s.unclaimed = nil; state {
		case "completed":
			job.answer = answer
		case "cancelled", "discarded":
			job.err = errors.New("on a worker: " + strings.TrimPrefix(failure, "JobCancelError: "))
		default:
			return nil
		}
		delete(s.out, id)
		close(job.done)
		return nil
	})
	return err
}

// Close withdraws the tasks that are still out, and stops those that are running.
func (s *Sender) Close() error {
	s.stop()
	<-s.stopped
	if len(s.out) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), withdrawTime)
	defer cancel()
	deleted, err := s.river.JobDeleteMany(ctx, river.NewJobDeleteManyParams().IDs(slices.Collect(maps.Keys(s.out))...).First(10_000))
	if err != nil {
		return fmt.Errorf("withdrawing samples from the queue: %w", err)
	}
	for _, job := range deleted.Jobs {
		delete(s.out, job.ID)
	}
	for id := range s.out {
		_, _ = s.river.JobCancel(ctx, id) // one that ends first is only stored
	}
	return nil
}

// Withdraw removes the waiting tasks of a run, which a sender that was killed leaves behind.
func (q *Queue) Withdraw(ctx context.Context, run string) error {
	_, err := q.pool.Exec(ctx, `DELETE FROM `+schema+`.river_job WHERE state IN ('available', 'retryable', 'scheduled') AND args->>'run' = $1`, run)
	return err
}
