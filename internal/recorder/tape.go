package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/secret"
	"holdfast/internal/wire"
)

// An app that loops until a reply tells it to stop must not be fed copies for ever.
const spareCopies = 32

// tape is one sample's recordings.
type tape struct {
	mu     sync.Mutex
	tracks []*track
	queues map[matchable][]*track // in recorded order
	setup  map[matchable]*record.Call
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
	t := &tape{queues: map[matchable][]*track{}, setup: map[matchable]*record.Call{}}
	numbers := map[string]int{}
	for i := range calls {
		switch call := &calls[i]; {
		case !replayable(call):
		case call.By == record.BySetup:
			t.setup[r.matchable(call, r.volatile)] = call
		default:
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

// takeBySecrets finds a recording that differs from a request only in which credentials were known when each was
// scrubbed, and learns those that the recording hides. A password may be in a prompt before a login shows what it is.
func (t *tape) takeBySecrets(key matchable, secrets *secret.Set) *track {
	t.mu.Lock()
	defer t.mu.Unlock()
	asked := key.text()
	for _, next := range t.tracks {
		if !next.used && secrets.AddHidden(secret.Unnamed(secrets.Scrub(next.key.text())), asked) {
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

// madeWithin returns the calls that replayed functions made when they ran, which count toward the sample as they did then.
func (t *tape) madeWithin(calls []record.Call) (inner []record.Call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, left := range t.tracks {
		if left.used || left.call.Within == "" {
			continue
		}
		if at := slices.IndexFunc(calls, func(call record.Call) bool { return call.Tool == left.call.Within && call.Replayed }); at >= 0 {
			call := *left.call
			call.StartMS, call.Replayed, left.used = calls[at].StartMS, true, true
			inner = append(inner, call)
		}
	}
	return inner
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
	if call.Kind == record.ToolCall {
		method := strings.TrimPrefix(call.Method, callTool)
		path, _, _ := strings.Cut(call.Path, "?")
		return strings.Join(strings.Fields(call.Tool+" "+method+" "+path), " ")
	}
	if call.Format == "" || call.Format == wire.Unbilled {
		return call.Provider + " " + call.Path
	}
	return cmp.Or(wire.RequestedModel(call.Path, call.Request), call.Provider)
}
