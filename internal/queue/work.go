package queue

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"
)

const (
	fetchCooldown = 5 * time.Millisecond
	rescueAfter   = 5 * time.Second
	keepFinished  = 10 * time.Minute
	stopWithin    = 30 * time.Second
)

// A Handler's error ends its run, unless it wraps one of these.
var (
	ErrRefused  = errors.New("this worker must not do the task") // it goes back for another
	ErrTryAgain = errors.New("the task may succeed later")
)

// Handler does a task and returns its answer.
type Handler func(ctx context.Context, task Task) ([]byte, error)

// Work takes tasks from a lane, so many at once, until ctx ends. Those that are running then get a while to finish.
func (q *Queue) Work(ctx context.Context, lane string, concurrency int, handle Handler) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{queue: q, handle: handle})
	client, err := q.client(river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{lane: {MaxWorkers: concurrency}},
		FetchCooldown: fetchCooldown, FetchPollInterval: 250 * time.Millisecond, SoftStopTimeout: stopWithin,
		JobTimeout: rescueAfter, RescueStuckJobsAfter: rescueAfter,
		CompletedJobRetentionPeriod: keepFinished, CancelledJobRetentionPeriod: keepFinished, DiscardedJobRetentionPeriod: keepFinished,
	})
	if err == nil {
		err = client.Start(ctx)
	}
	if err == nil {
		<-client.Stopped()
	}
	return err
}

type worker struct {
	river.WorkerDefaults[Task]
	queue  *Queue
	handle Handler
}

func (w *worker) Work(ctx context.Context, job *river.Job[Task]) error {
	answer, err := w.handle(ctx, job.Args)
	switch {
	case err == nil:
		return river.RecordOutput(ctx, answer)
	case errors.Is(err, ErrRefused):
		return river.JobSnooze(time.Second)
	case errors.Is(err, ErrTryAgain) || ctx.Err() != nil:
		return err
	}
	return river.JobCancel(err)
}

func (w *worker) NextRetry(*river.Job[Task]) time.Time { return time.Now().Add(time.Second) }

// Timeout is also what River's rescuer waits for before it gives a running job to another worker. There is nothing to
// wait for when the job's worker has gone, or when the database has restarted and may have lost its result.
func (w *worker) Timeout(job *river.Job[Task]) time.Duration {
	if time.Since(*job.AttemptedAt) < rescueAfter {
		return job.Args.Limit
	}
	var lost bool
	_ = w.queue.pool.QueryRow(context.Background(), `SELECT $2 < pg_postmaster_start_time()
		OR NOT EXISTS (SELECT 1 FROM pg_stat_activity WHERE application_name = $1)`,
		job.AttemptedBy[len(job.AttemptedBy)-1], job.AttemptedAt).Scan(&lost)
	if lost {
		return rescueAfter
	}
	return job.Args.Limit
}
