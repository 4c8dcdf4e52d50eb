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
