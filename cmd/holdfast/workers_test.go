//go:build unix

package main

import (
	"fmt"
	"os"
	"testing"
	"time"

	"holdfast/internal/mock"
	"holdfast/internal/testkit"
)

func (s *site) withWorkers(count, concurrency int) (*testkit.Database, []*started) {
	database := testkit.Postgres(s)
	s.env = append(s.env, "HOLDFAST_STORE="+database.URL)
	workers := make([]*started, count)
	for i := range workers {
		workers[i] = s.start(fmt.Sprint("holdfast work --concurrency ", concurrency))
	}
	return database, workers
}

func TestARunOutlivesItsWorkersAndItsDatabase(t *testing.T) {
	t.Parallel()
	s := newSite(t, 600, mock.Rule{DelayMS: 50})
	database, workers := s.withWorkers(4, siteConcurrency)
	running := s.start("holdfast run --distributed --format json")
	s.afterCalls(100)
	workers[0].kill()
	s.afterCalls(200)
	database.Restart()
	s.afterCalls(400)
	workers[1].kill()
	s.isWhole(s.await(running, 1))
	if repeated := s.provider.Calls() - s.cases; repeated > 2*siteConcurrency {
		t.Errorf("%d calls were made again, which is more than the killed workers had in hand", repeated)
	}
}

func TestAnInterruptWithdrawsTheQueue(t *testing.T) {
	t.Parallel()
	s := newSite(t, 400, mock.Rule{Times: 50}, mock.Rule{Hang: true})
	s.withWorkers(1, siteConcurrency)
	running := s.start("holdfast run --distributed")
	s.afterCalls(50 + siteConcurrency)
	must(t, running.Process.Signal(os.Interrupt))
	s.await(running, 130)
	s.provider.SetRules(nil)
	s.isWhole(s.run("holdfast run --distributed --resume --format json", 1))
	if repeated := s.provider.Calls() - s.cases; repeated > siteConcurrency {
		t.Errorf("%d calls were made again", repeated)
	}
}

func TestARateLimitHoldsForEveryWorker(t *testing.T) {
	t.Parallel()
	s := newSite(t, 400, mock.Rule{DelayMS: 100})
	s.withWorkers(3, 1)
	running := s.start("holdfast run --distributed")
	s.afterCalls(30)
	s.provider.SetRules([]mock.Rule{{Times: 1, Status: 429, RetryAfter: "60"}, {DelayMS: 100}})
	// Without the pause, the other two workers would go on and the count would never rest.
	for calls := 0; calls != s.provider.Calls(); time.Sleep(2 * time.Second) {
		calls = s.provider.Calls()
	}
	if s.provider.Calls() > s.cases/2 {
		t.Errorf("the workers made %d calls", s.provider.Calls())
	}
	running.kill()
}

func timeOnWorkers(b *testing.B, workers, concurrency, cases int, rules ...mock.Rule) time.Duration {
	s := newSite(b, cases, rules...)
	_, working := s.withWorkers(workers, concurrency)
	s.run("holdfast run --distributed --case c1", 0)
	began := time.Now()
	s.run("holdfast run --distributed", 1)
	took := time.Since(began)
	for _, worker := range working {
		worker.kill()
	}
	return took
}

func BenchmarkFourWorkers(b *testing.B) {
	slow := mock.Rule{DelayMS: 200}
	one, four := timeOnWorkers(b, 1, 8, 1280, slow), timeOnWorkers(b, 4, 8, 1280, slow)
	b.ReportMetric(float64(one)/float64(four), "times-one-worker")
}

func BenchmarkQueue(b *testing.B) {
	const cases = 20_000
	b.ReportMetric(cases/timeOnWorkers(b, 4, 64, cases).Seconds(), "samples/s")
}
