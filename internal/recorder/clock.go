package recorder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// clock measures the time that a sample lost to its providers' trouble. Waits that overlap count once.
type clock struct {
	ranOut atomic.Bool

	mu       sync.Mutex
	lost     time.Duration
	counted  time.Time   // lost covers everything up to here, which may be in the future
	awaiting []*exchange // the calls that are with a provider now
}

// silence is how long a provider has sent nothing.
type silence struct{ since atomic.Int64 }

func (s *silence) reset() { s.since.Store(time.Now().UnixNano()) }

func (s *silence) length() time.Duration { return time.Since(time.Unix(0, s.since.Load())) }

// lose takes a span of time off the clock.
func (c *clock) lose(from, to time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from.Before(c.counted) {
		from = c.counted
	}
	if to.After(from) {
		c.lost, c.counted = c.lost+to.Sub(from), to
	}
}

// waited is the time lost so far.
func (c *clock) waited() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lost - max(time.Until(c.counted), 0)
}

// left is how much of a limit remains, given the time that was already lost at its start.
func (c *clock) left(limit time.Duration, start time.Time, lostBefore time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return limit + c.lost - lostBefore - time.Since(start)
}

func (c *clock) await(x *exchange) {
	x.quiet.reset()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awaiting = append(c.awaiting, x)
}

func (c *clock) answered(x *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awaiting = slices.DeleteFunc(c.awaiting, func(other *exchange) bool { return other == x })
}

// silentFor finds a call whose provider has sent nothing for some time.
func (c *clock) silentFor(length time.Duration) *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, x := range c.awaiting {
		if x.quiet.length() > length {
			return x
		}
	}
	return nil
}

// WithTimeout is context.WithTimeout on a clock that stops during back-off. When a silent provider used most of the
// time, the sample ends as an outage.
func (s *Session) WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	start, lostBefore := time.Now(), s.clock.waited()
	var timer atomic.Pointer[time.Timer]
	var check func()
	check = func() {
		if ctx.Err() != nil {
			return
		}
		if left := s.clock.left(limit, start, lostBefore); left > 0 {
			timer.Store(time.AfterFunc(left, check))
			return
		}
		s.clock.ranOut.Store(true)
		if x := s.clock.silentFor(limit / 2); x != nil {
			s.noteOutage("", fmt.Sprintf("%s had not answered at the time-out of %s; raise `timeout` if it is only slow", party(&x.call), limit))
		}
		cancel(context.DeadlineExceeded)
	}
	timer.Store(time.AfterFunc(limit, check))
	return pausable{ctx}, func() {
		cancel(nil)
		timer.Load().Stop()
	}
}

// pausable reports its time-out as a context with a deadline does.
type pausable struct{ context.Context }

func (p pausable) Err() error {
	err := p.Context.Err()
	if err != nil && errors.Is(context.Cause(p.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}
