package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"holdfast/internal/otlp"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
)

// afterReply is how long a service is watched, after a reply, for spans and for work that it has left running.
const afterReply = 250 * time.Millisecond

var errMixed = errors.New("the service could not keep its samples apart")

// visit is an exchange with a service that we started.
type visit struct {
	*exchange
	instance *instance
	weight   int64
	failed   bool
	inboxes  []*otlp.Inbox
}

func (v *visit) alone() bool { return v.weight == wholeService }

func (v *visit) ask(ctx context.Context, a *attempt) (record.Value, error) {
	running, line := v.instance, v.instance.taps.line
	untraced := line.Untraced()
	line.Route(v.traceID, a.session)
	defer line.Route(v.traceID, nil)
	if v.alone() {
		line.Attach(a.session)
		defer line.Attach(nil)
	}
	if source := running.taps.spans; source != nil {
		v.inboxes = append(v.inboxes, source.Open(v.traceID, v.alone()))
	}
	returned, err := v.exchange.ask(ctx, a)
	if _, lost := errors.AsType[*net.OpError](err); lost || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// A crash closes the connection just before the process is seen to end.
		select {
		case <-running.process.Done():
			err = withLastWords(fmt.Errorf("the service ended: %w", cmp.Or(running.process.Wait(), err)), running.log.Peek())
		case <-time.After(200 * time.Millisecond):
		}
	}
	s := v.service
	s.mu.Lock()
	defer s.mu.Unlock()
	running.spoiled = running.spoiled || ctx.Err() != nil
	if line.Untraced() > untraced {
		s.untraced, s.shared = true, false
	}
	// Among others, a sample cannot be blamed for a crash, nor credited with a call that named no trace.
	if !v.alone() && (line.Untraced() > untraced || err != nil && running.process.Ended()) {
		return "", retryError{error: errMixed}
	}
	// Replay saves the time that watching takes until a request fails to match, which may be an earlier sample's.
	if v.alone() && s.untraced && !s.wary && !s.lingers && s.answered > 1 && a.session.Progress().Mismatched {
		s.wary, running.spoiled = true, true
		return "", retryError{error: errMixed}
	}
	v.failed = err != nil
	return returned, err
}

// callsAfterReply watches for a call that names no trace, which the next sample would be credited with.
func (v *visit) callsAfterReply(ctx context.Context) bool {
	line, nobody := v.instance.taps.line, v.system.env.Recorder.Begin(recorder.Plan{Mode: recorder.Replay})
	before := line.Untraced()
	line.Attach(nobody)
	pause(ctx, afterReply)
	line.Attach(nil)
	nobody.End()
	return line.Untraced() > before
}

// learn decides from a finished sample whether the next ones may overlap, or each need the service started afresh.
func (v *visit) learn(ctx context.Context, a *attempt) {
	s := v.service
	s.mu.Lock()
	s.answered++
	watch := v.alone() && !s.lingers && (s.answered == 1 || s.wary || a.Mode != recorder.Replay)
	s.mu.Unlock()
	lingers := watch && v.callsAfterReply(ctx)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lingers = s.lingers || lingers; s.lingers {
		s.untraced, v.instance.spoiled = true, true
	}
	if len(a.sample.Calls) > 0 || s.answered >= quietSamples {
		s.shared = !s.untraced
	}
}

// gather waits for the spans that the service exports in batches, after it has replied.
func (v *visit) gather(ctx context.Context, a *attempt) {
	running := v.instance
	if len(v.inboxes) > 0 && v.service.exportsSpans(running) {
		ctx, cancel := context.WithTimeout(ctx, stopTime)
		defer cancel()
		v.inboxes[len(v.inboxes)-1].Await(ctx, v.spanID)
	}
	for _, inbox := range v.inboxes {
		a.spans = append(a.spans, inbox.Close()...)
	}
	a.spans = otlp.Ordered(a.spans)
	// One log serves every sample in flight, so only a failure keeps it.
	if log := running.log.Peek(); v.failed {
		a.sample.Stderr = log
	}
	if v.alone() {
		running.log.Take()
	}
}

func (v *visit) release(ctx context.Context, a *attempt) {
	v.learn(ctx, a)
	v.gather(ctx, a)
	v.service.room.Release(v.weight)
}

// exportsSpans remembers across restarts, since a fresh process has had no time to export any.
func (s *service) exportsSpans(running *instance) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exports = s.exports || running.taps.spans.Exported()
	return s.exports
}
