package recorder

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"

	"holdfast/internal/record"
)

// ownQuestion starts the id of a request that we make in a server's place.
const ownQuestion = "holdfast-"

// question is a request that a server made of the app during a call, such as for a person's consent. Servers did this
// up to the revision of 2025-11-25.
type question struct {
	Method string       `json:"method"`
	Params record.Value `json:"params,omitzero"`
	Answer record.Value `json:"answer,omitzero"`
}

// questions gathers those of one call.
type questions struct {
	mu      sync.Mutex
	list    []*question
	relayed bool
}

func (q *questions) heard() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.relayed
}

func (q *questions) value() record.Value {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.list == nil {
		return ""
	}
	return record.ValueOf(q.list)
}

func answerIn(m *message) record.Value { return withoutMeta(cmp.Or(m.Result, m.Error)).Canonical() }

// relay passes on what a server says during a call, and notes a question with the answer that it gets.
func (k *mcpLink) relay(d *delivery, m *message, asked *questions) {
	asked.mu.Lock()
	if asked.relayed = true; m.isRequest() && m.Method != "ping" {
		next := &question{Method: m.Method, Params: withoutMeta(m.Params)}
		asked.list = append(asked.list, next)
		k.answers.Store(d.connection+string(m.ID), func(answer *message) {
			asked.mu.Lock()
			defer asked.mu.Unlock()
			next.Answer = answerIn(answer)
		})
	}
	asked.mu.Unlock()
	d.toApp(m)
}

// askAgain puts a replayed call's questions to the app. The recorded result holds only if the answers are the same.
func (k *mcpLink) askAgain(ctx context.Context, s *Session, call *record.Call, d *delivery) {
	r := s.recorder
	var recorded []question
	_ = call.Asked.Decode(&recorded) // a damaged recording asks nothing
	for _, old := range recorded {
		id, answers := record.String(ownQuestion+rand.Text()), make(chan *message, 1)
		k.answers.Store(d.connection+string(id), func(answer *message) { answers <- answer })
		d.toApp(&message{ID: id, Method: old.Method, Params: old.Params})
		select {
		case <-ctx.Done():
			return
		case answer := <-answers:
			if was, is := r.comparable(old.Answer, r.volatile), r.comparable(answerIn(answer), r.volatile); was != is {
				s.noteMismatch(record.Mismatch{
					Kind: record.RequestChanged, Summary: fmt.Sprintf("the app's answer to %s from %s changed", old.Method, subject(call)),
					Diff: diff(valueLines("", "", "", was), valueLines("", "", "", is)),
				})
			}
		}
	}
}
