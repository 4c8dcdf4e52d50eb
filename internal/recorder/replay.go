package recorder

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// An app that loops until a reply tells it to stop must not be fed copies for ever.
const spareCopies = 32

// tape is one sample's recordings.
type tape struct {
	mu     sync.Mutex
	tracks []*track
	queues map[matchable][]*track // in recorded order
	copies int
}

type track struct {
	call     *record.Call
	number   int // among the calls of its kind, from 1
	key      matchable
	words    map[string]int
	used     bool
	borrowed bool // stood in for a request that matched nothing
}

func replayable(call *record.Call) bool {
	return !call.Transient && !call.Observed && call.By != record.ByJudge
}

// load computes keys afresh, so that a new volatile rule applies to old recordings.
func (r *Recorder) load(calls []record.Call) *tape {
	t := &tape{queues: map[matchable][]*track{}}
	numbers := map[string]int{}
	for i := range calls {
		if call := &calls[i]; replayable(call) && call.By != record.BySetup {
			numbers[call.Kind]++
			next := &track{call: call, number: numbers[call.Kind], key: r.matchable(call, r.volatile)}
			t.tracks, t.queues[next.key] = append(t.tracks, next), append(t.queues[next.key], next)
		}
	}
	return t
}

// take returns the first unused recording of a request. With reuse, the last one answers again.
func (t *tape) take(key matchable, reuse bool) *track {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue := t.queues[key]
	for i, next := range queue {
		if !next.used || reuse && i == len(queue)-1 {
			next.used = true
			return next
		}
	}
	return nil
}

// nearest finds the recording whose request shares most words with this one, among those whose reply the app could read.
func (t *tape) nearest(call *record.Call, key matchable) *track {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.copies++; t.copies > 2*len(t.tracks)+spareCopies {
		return nil
	}
	const unusedBonus = 0.25
	var best *track
	words, bestScore := countWords(key), -1.0
	for _, candidate := range t.tracks {
		if !interchangeable(call, candidate.call) {
			continue
		}
		if candidate.words == nil {
			candidate.words = countWords(candidate.key)
		}
		score := overlap(words, candidate.words)
		if candidate.key == key {
			score += 2 * unusedBonus
		} else if !candidate.used && !candidate.borrowed {
			score += unusedBonus
		}
		if score > bestScore {
			best, bestScore = candidate, score
		}
	}
	if best != nil {
		best.borrowed = true
	}
	return best
}

func interchangeable(a, b *record.Call) bool {
	if a.Kind == record.ToolCall {
		return b.Kind == a.Kind && b.Tool == a.Tool && a.Method == b.Method && (a.Provider == viaHTTP || a.Path == b.Path)
	}
	unknown := a.Format == "" || a.Format == wire.Unbilled
	return b.Kind == a.Kind && a.By == b.By && a.Format == b.Format && asksForStream(a) == asksForStream(b) && (!unknown || a.Path == b.Path)
}

func asksForStream(call *record.Call) bool {
	request := struct {
		Stream bool `json:"stream"`
	}{call.Format == wire.OllamaChat}
	_ = call.Request.Decode(&request) // any other body asks for none
	return request.Stream || strings.Contains(call.Path, ":stream") || strings.HasSuffix(call.Path, "-stream")
}

func countWords(key matchable) map[string]int {
	counts := map[string]int{}
	text := key.address + " " + strings.ReplaceAll(string(key.body), `\n`, " ")
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \"\\,:{}[]/?&=", r) }) {
		counts[word]++
	}
	return counts
}

// overlap is Dice's coefficient over distinct words, with repeats breaking ties.
func overlap(a, b map[string]int) float64 {
	shared := 0.0
	for word, inA := range a {
		if inB := b[word]; inB > 0 {
			shared += 0.9 + 0.1*float64(min(inA, inB))/float64(max(inA, inB))
		}
	}
	return 2 * shared / float64(len(a)+len(b))
}

func (t *tape) unused() (mismatches []record.Mismatch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, left := range t.tracks {
		if !left.used && !left.borrowed {
			mismatches = append(mismatches, record.Mismatch{
				Kind: record.RecordingUnused, Summary: left.name() + " was recorded but is no longer made", Diff: diff(requestLines(left.key), nil),
			})
		}
	}
	return mismatches
}

func (t *track) name() string {
	return fmt.Sprintf("%s call %d (%s)", t.call.Kind, t.number, subject(t.call))
}

// subject says what a call was to.
func subject(call *record.Call) string {
	if call.Kind == record.ToolCall && call.ToolCalls != nil {
		return call.ToolCalls[0].Name
	}
	if call.Kind == record.ToolCall {
		return call.Tool + " " + call.Method
	}
	if call.Format == "" || call.Format == wire.Unbilled {
		return call.Provider + " " + call.Path
	}
	return cmp.Or(wire.RequestedModel(call.Path, call.Request), call.Provider)
}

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
		why := fmt.Sprintf("a new %s call (%s) is like none that was recorded", call.Kind, subject(&call))
		decline(&call, why)
		call.Stale = true
		s.noteMismatch(record.Mismatch{Kind: record.RequestChanged, Summary: why, Diff: diff(nil, requestLines(key))})
	}
	s.keep(&call)
	return call
}

// recorded finds a request's own recording. A live model may ask a frozen tool the same thing again.
func (s *Session) recorded(key matchable) *record.Call {
	if s.tape == nil {
		return nil
	}
	if found := s.tape.take(key, s.plan.Mode == LiveModel); found != nil {
		return found.call
	}
	return s.recorder.expected.setupCall(key)
}

func copyReply(call, from *record.Call) {
	call.Status, call.Headers, call.Response, call.Binary = from.Status, from.Headers, from.Response, from.Binary
	call.Model, call.Text, call.Usage, call.Error = from.Model, from.Text, from.Usage, from.Error
	call.Replayed, call.Secrets, call.LatencyMS = true, from.Secrets, from.LatencyMS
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
