package recorder

import (
	"regexp"
	"slices"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// likelyID is a word of three or more characters with a digit in it.
var likelyID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w-]*(\d[\w-]{2}|[\w-]\d[\w-]|[\w-]{2}\d)[\w-]*`) })

// Reworded finds a replayed call that matched its recording under today's volatile patterns, but differs from it in more
// than times, ids and what the trusted patterns cover. It is nil when there is none.
func (r *Recorder) Reworded(calls, recorded []record.Call, trusted []string) *record.Mismatch {
	known, _ := compileVolatile(trusted) // one that does not compile is only not trusted
	known = slices.Concat(known, usualVolatile(), volatile{likelyID()})
	tape := r.load(recorded)
	for i := range calls {
		call := &calls[i]
		matched, key := tape.queues[r.matchable(call, r.volatile)], r.matchable(call, known)
		same := func(t *track) bool {
			return r.matchable(t.call, known) == key && wire.RequestedModel(t.call.Path, t.call.Request) == wire.RequestedModel(call.Path, call.Request)
		}
		if call.Replayed && len(matched) > 0 && !slices.ContainsFunc(matched, same) {
			was := track{call: matched[0].call, number: matched[0].number, key: r.matchable(matched[0].call, nil)}
			return new(was.changedTo(r.matchable(call, nil)))
		}
	}
	return nil
}
