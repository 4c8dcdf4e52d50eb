package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// ErrOffline means that a verdict needs a call which nothing has recorded.
var ErrOffline = errors.New("the baseline has no judge's verdict on this: settle it with `holdfast gate --live=changed`")

// Sender makes model calls.
type Sender interface {
	Send(ctx context.Context, model, endpoint string, body record.Value) (record.Call, error)
}

// Line gets replies for judges: from a recording, from the cache, and only then from the model.
type Line struct {
	Sender   Sender                                // nil when offline
	Recorded func(hash string) (record.Call, bool) // may be nil
	Cache    record.Cache
	Scrub    func(text string) string
	Timeout  time.Duration // for one call, with its back-off

	flights singleflight.Group
}

type knownKey struct{}

// Knowing offers judges the calls of an earlier grade, so that a run from another machine is not paid for again.
func Knowing(ctx context.Context, earlier *record.Grade) context.Context {
	if earlier == nil || len(earlier.Calls) == 0 {
		return ctx
	}
	return context.WithValue(ctx, knownKey{}, earlier.Calls)
}

type request struct {
	model    wire.Model
	endpoint string
	body     record.Value
	vote     int
	accept   func(*record.Call) error                            // says why a reply is no use
	again    func(failed *record.Call, fault error) record.Value // the body of the one retry
}

// exchange returns the calls that a request took. Without an error the last of them has been accepted, and its Hash is
// the request's. No other call is ever cached or found again.
func (l *Line) exchange(ctx context.Context, r request) ([]record.Call, error) {
	key := record.Hash(fmt.Appendf(nil, "%s %s %d %s", r.model, r.endpoint, r.vote, l.Scrub(string(r.body.Canonical()))))
	if call, found := l.recorded(ctx, key); found && r.accept(&call) == nil {
		return []record.Call{reused(call)}, nil
	}
	// Samples with the same output wait for one call, so that a baseline never holds two verdicts on one request.
	led := false
	shared, err, _ := l.flights.Do(key, func() (any, error) {
		led = true
		return l.fetch(ctx, r, key)
	})
	calls := shared.([]record.Call)
	switch {
	case led:
		return calls, err
	case err != nil:
		return nil, err
	}
	last := reused(calls[len(calls)-1])
	return []record.Call{last}, r.accept(&last)
}

func (l *Line) recorded(ctx context.Context, key string) (record.Call, bool) {
	known, _ := ctx.Value(knownKey{}).([]record.Call)
	if at := slices.IndexFunc(known, func(call record.Call) bool { return call.Hash == key }); at >= 0 {
		return known[at], true
	}
	if l.Recorded == nil {
		return record.Call{}, false
	}
	return l.Recorded(key)
}

func (l *Line) fetch(ctx context.Context, r request, key string) (calls []record.Call, err error) {
	var cached record.Call
	if text, found := l.Cache.Load(cacheName(key)); found && record.Unmarshal(text, &cached) == nil && r.accept(&cached) == nil {
		return []record.Call{reused(cached)}, nil
	}
	if l.Sender == nil {
		return nil, ErrOffline
	}
	call, err := l.try(ctx, r, r.body)
	if refused := call.Status == http.StatusBadRequest || call.Status == http.StatusUnprocessableEntity; err != nil && (call.Error == "" || refused) {
		calls = append(calls, call)
		call, err = l.try(ctx, r, r.again(&call, err))
	}
	if err != nil {
		return append(calls, call), err
	}
	call.Hash = key
	l.Cache.Save(cacheName(key), []byte(record.ValueOf(call)))
	return append(calls, call), nil
}

// try makes one call. The sender has already repeated it while the provider's trouble might pass.
func (l *Line) try(ctx context.Context, r request, body record.Value) (record.Call, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, l.Timeout, fmt.Errorf("no reply in %s: raise `judge: {timeout: …}`", l.Timeout))
	defer cancel()
	call, err := l.Sender.Send(ctx, r.model.String(), r.endpoint, body)
	if call.Kind, call.By, call.Hash = record.ModelCall, record.ByJudge, ""; err != nil {
		call.Error, call.Transient = cmp.Or(call.Error, err.Error()), true
		return call, fmt.Errorf("the judge could not be asked: %w", err)
	}
	if err := r.accept(&call); err != nil {
		return call, &unreadableError{err}
	}
	return call, nil
}

type unreadableError struct{ fault error }

func (e *unreadableError) Error() string {
	return "the judge's reply is unreadable: " + e.fault.Error()
}

func cacheName(key string) string { return "judge/1/" + key }

// reused marks a call that cost nothing this time.
func reused(call record.Call) record.Call {
	call.Replayed, call.Opinion, call.LatencyMS = true, nil, 0
	if call.Cost != nil {
		call.Cost = new(0.0)
	}
	return call
}
