package target

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"holdfast/internal/process"
	"holdfast/internal/recorder"
	"holdfast/internal/spec"
)

// workers runs samples in long-lived processes. An app may read its environment only as it starts, so there is a pool
// for each environment.
type workers struct {
	system  *System
	node    spec.Node
	command func() (process.Command, error) // its Env is only the additions

	ctx      context.Context // ends the workers that are still starting
	cancel   context.CancelFunc
	changing sync.WaitGroup // starts and stops in progress

	mu    sync.Mutex // guards every pool
	pools map[string]*pool
	idle  []*worker // the longest idle first
}

type pool struct {
	workers *workers
	mode    recorder.Mode
	env     map[string]string

	waitsInVain atomic.Uint32 // for work that a sample left running

	waiting  []chan handover
	busy     []*worker
	starting int
	allowed  int
	growth   growth
	review   *time.Timer
	proven   bool  // a worker has started
	failure  error // why none can
}

type handover struct {
	worker *worker
	err    error
}

// newWorkers takes a function that is called once, after `build`, with a temporary folder for its own use.
func newWorkers(system *System, node spec.Node, launch func(folder string) (argv, env []string, err error)) *workers {
	w := &workers{system: system, node: node, pools: map[string]*pool{}}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.command = sync.OnceValues(func() (process.Command, error) {
		folder, err := system.workspaces.get()
		if err != nil {
			return process.Command{}, err
		}
		argv, env, err := launch(folder.root)
		return process.Command{Argv: argv, Dir: system.dir, Env: env}, err
	})
	return w
}

// environmentKey is equal for the jobs that one process can serve.
func (j Job) environmentKey() string { return fmt.Sprintf("%d %q", j.Mode, entries(j.Case.Env)) }

func (w *workers) admit(ctx context.Context, a *attempt) (seat, error) {
	if err := a.furnish(); err != nil {
		return nil, err
	}
	turn, key := make(chan handover, 1), a.environmentKey()
	w.mu.Lock()
	p := w.pools[key]
	if p == nil {
		p = &pool{workers: w, mode: a.Mode, env: a.Case.Env, allowed: 1}
		w.pools[key] = p
	}
	p.waiting = append(p.waiting, turn)
	p.dispatch()
	w.mu.Unlock()
	select {
	case given := <-turn:
		return given.worker, given.err
	case <-ctx.Done():
		p.withdraw(turn)
		return nil, ctx.Err()
	}
}

func (p *pool) withdraw(turn chan handover) {
	p.workers.mu.Lock()
	p.waiting = remove(p.waiting, turn)
	p.workers.mu.Unlock()
	if len(turn) > 0 {
		if given := <-turn; given.worker != nil {
			p.release(given.worker, 0)
		}
	}
}

func remove[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

// dispatch gives idle workers to waiting samples, and starts as many more as are both wanted and allowed.
func (p *pool) dispatch() {
	all := p.workers
	for len(p.waiting) > 0 {
		given := handover{err: p.failure}
		if given.err == nil {
			if given.worker = p.takeIdle(); given.worker == nil {
				break
			}
			p.busy = append(p.busy, given.worker)
		}
		p.waiting[0] <- given
		p.waiting = p.waiting[1:]
	}
	for p.starting < len(p.waiting) && p.starting+len(p.busy) < p.allowed {
		if len(all.idle) >= all.system.env.Suite.Concurrency {
			all.changing.Go(all.idle[0].stop)
			all.idle = all.idle[1:]
		}
		p.starting++
		all.changing.Go(p.addWorker)
	}
	if len(p.waiting) > 0 && p.starting == 0 && p.review == nil {
		p.review = time.AfterFunc(p.growth.begin(time.Now()), p.considerGrowing)
	}
}

func (p *pool) takeIdle() *worker {
	all := p.workers
	for _, w := range slices.Backward(slices.Clone(all.idle)) {
		if w.pool != p {
			continue
		}
		if all.idle = remove(all.idle, w); !w.broken && !w.process.Ended() {
			return w
		}
		all.changing.Go(w.stop)
	}
	return nil
}

func (p *pool) addWorker() {
	began := time.Now()
	w, err := p.startWorker(p.workers.ctx)
	p.workers.mu.Lock()
	defer p.workers.mu.Unlock()
	p.starting--
	_, appFailed := errors.AsType[startError](err)
	switch {
	case err == nil:
		p.proven, p.growth.startup = true, time.Since(began)
		p.workers.idle = append(p.workers.idle, w)
	case !p.proven || !appFailed:
		p.failure = err
	case p.allowed > 1:
		// The app may hold a port or a lock, and so allow only so many of itself.
		p.allowed, p.growth.capped = p.allowed-1, true
	case len(p.waiting) > 0:
		p.waiting[0] <- handover{err: err}
		p.waiting = p.waiting[1:]
	}
	p.dispatch()
}

func (p *pool) release(w *worker, took time.Duration) {
	p.workers.mu.Lock()
	defer p.workers.mu.Unlock()
	p.growth.count(took)
	p.busy = remove(p.busy, w)
	p.workers.idle = append(p.workers.idle, w)
	p.dispatch()
}

func (p *pool) considerGrowing() {
	p.workers.mu.Lock()
	defer p.workers.mu.Unlock()
	if p.review = nil; len(p.waiting) == 0 || p.workers.ctx.Err() != nil {
		return
	}
	computing := 0
	for _, w := range p.busy {
		if w.process.Computing() {
			computing++
		}
	}
	p.allowed = p.growth.next(time.Now(), p.allowed, computing)
	p.dispatch()
}

func (w *workers) close() {
	w.cancel()
	w.changing.Wait()
	w.mu.Lock()
	for _, idle := range w.idle {
		w.changing.Go(idle.stop)
	}
	w.idle = nil
	w.mu.Unlock()
	w.changing.Wait()
}
