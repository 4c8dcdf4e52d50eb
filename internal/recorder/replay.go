package recorder

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// replay answers a call from the recording, or with a copy of the nearest one, and keeps it.
func (s *Session) replay(call record.Call) record.Call {
	key := s.recorder.matchable(&call, s.recorder.volatile)
	if recorded := s.recorded(key); recorded != nil {
		copyReply(&call, recorded)
	} else if near := s.tape.nearest(&call, key); near != nil {
		copyReply(&call, near.call)
		estimate(&call, near.call)
		s.noteMismatch(near.changedTo(key))
	} else {
		mismatch := newCall(&call, key)
		decline(&call, mismatch.Summary)
		call.Stale = true
		s.noteMismatch(mismatch)
	}
	s.keep(&call)
	return call
}

func newCall(call *record.Call, key matchable) record.Mismatch {
	why := fmt.Sprintf("a new %s call (%s) is like none that was recorded", call.Kind, subject(call))
	return record.Mismatch{Kind: record.RequestChanged, Summary: why, Diff: diff(nil, requestLines(key))}
}

// recorded finds a request's own recording. A live model may ask a frozen tool the same thing again.
func (s *Session) recorded(key matchable) *record.Call {
	if s.tape == nil {
		return nil
	}
	if found := s.tape.take(key, s.plan.Mode != Replay); found != nil {
		return found.call
	}
	if found := cmp.Or(s.tape.setup[key], s.recorder.expected.setupCall(key)); found != nil {
		return found
	}
	if found := s.tape.takeBySecrets(key, s.recorder.secrets); found != nil {
		return found.call
	}
	return nil
}

func copyReply(call, from *record.Call) {
	call.Status, call.Headers, call.Response, call.Binary = from.Status, from.Headers, from.Response, from.Binary
	call.Model, call.Text, call.Usage, call.Error = from.Model, from.Text, from.Usage, from.Error
	call.Replayed, call.Secrets, call.LatencyMS, call.Asked = true, from.Secrets, from.LatencyMS, from.Asked
	if from.By == record.BySetup {
		call.By = from.By
	}
	if call.Kind == record.ModelCall {
		call.ToolCalls = from.ToolCalls
	}
}

// estimate marks a call as stale and guesses what it would use: input in proportion to its size, and the same output.
func estimate(call, from *record.Call) {
	call.Stale = true
	if call.Kind != record.ModelCall {
		return
	}
	if asked := wire.RequestedModel(call.Path, call.Request); asked != wire.RequestedModel(from.Path, from.Request) {
		call.Model = asked
	}
	if from.Usage != nil && from.Request != "" {
		scale := func(tokens int) int {
			return int(math.Round(float64(tokens) * float64(len(call.Request)) / float64(len(from.Request))))
		}
		usage := *from.Usage
		usage.Input, usage.CachedInput = scale(usage.Input), scale(usage.CachedInput)
		usage.CacheWrite, usage.CacheWriteHour = scale(usage.CacheWrite), scale(usage.CacheWriteHour)
		call.Usage = &usage
	}
}

func (t *track) changedTo(key matchable) record.Mismatch {
	if key == t.key {
		return record.Mismatch{Kind: record.RequestChanged, Summary: t.name() + " was made more often than it was recorded"}
	}
	before, after := requestLines(t.key), requestLines(key)
	return record.Mismatch{
		Kind: record.RequestChanged, Summary: t.name() + " changed at " + firstDifference(before, after),
		Diff: diff(before, after), Volatile: suggestVolatile(t.key, key),
	}
}

// expectations is what a whole baseline says about the processes that will replay it.
type expectations struct {
	mu        sync.Mutex
	providers map[string]bool
	secrets   map[string]bool
	setup     map[matchable]*record.Call
}

// Expect tells the recorder about recorded calls before any process starts, so that each process gets the dummy keys
// that the recording needed, and answers to the calls that it makes at start-up.
func (r *Recorder) Expect(calls []record.Call) {
	e := &r.expected
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.providers == nil {
		e.providers, e.secrets, e.setup = map[string]bool{}, map[string]bool{}, map[matchable]*record.Call{}
	}
	for i := range calls {
		call := &calls[i]
		if !replayable(call) {
			continue
		}
		if call.Kind == record.ModelCall {
			e.providers[call.Provider] = true
		}
		for _, name := range call.Secrets {
			e.secrets[name] = true
		}
		if call.By == record.BySetup {
			e.setup[r.matchable(call, r.volatile)] = new(*call)
		}
	}
}

func (e *expectations) setupCall(key matchable) *record.Call {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.setup[key]
}
