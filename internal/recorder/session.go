package recorder

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"holdfast/internal/record"
)

// Plan says how one sample's calls are answered.
type Plan struct {
	Mode     Mode
	Recorded []record.Call           // in Live, it answers only tools with side effects
	Stubs    map[string]record.Value // the case's replies, by tool name
	Paths    map[string]string       // its temporary folders, by the names that stand for them in a recording
}

// Outcome is what the recorder saw of one sample.
type Outcome struct {
	Calls      []record.Call
	Mismatches []record.Mismatch
	Hosts      []string      // reached without being recorded
	Outage     string        // why a provider or frozen tool gave no answer, through no fault of the app
	Refused    string        // why the recorder would not make a call
	Waited     time.Duration // spent on back-off and on tries that were repeated
}

// Session holds the calls of one sample.
type Session struct {
	recorder  *Recorder
	plan      Plan
	began     time.Time
	known     int // how many secrets there were at the start
	clock     clock
	pathsSent atomic.Bool
	serving   sync.WaitGroup
	asking    atomic.Int64 // model calls in flight

	mu         sync.Mutex
	tape       *tape
	turn       int
	ended      bool
	stoppers   map[*context.CancelFunc]bool // one for each request being served
	lines      []*Line
	calls      []record.Call
	mismatches []record.Mismatch
	hosts      []string
	outages    map[string]string // by the hash of the request, so that the app's own retry can clear one; "" for a time-out
	refused    string
	stubbed    map[string]int // uses of each stub so far
}

// Begin starts a sample.
func (r *Recorder) Begin(plan Plan) *Session {
	s := &Session{recorder: r, plan: plan, began: time.Now(), known: r.secrets.Len()}
	if plan.Mode != Live || plan.Recorded != nil {
		r.Expect(plan.Recorded)
		s.tape = r.load(plan.Recorded)
	}
	return s
}

// SetTurn marks the calls that begin from now on as part of a conversation's turn.
func (s *Session) SetTurn(turn int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn = turn
}

// Progress is how far a sample has got.
type Progress struct {
	Calls      int  // that have ended
	Asking     bool // a model call has not
	Mismatched bool
}

// Progress says what has happened so far.
func (s *Session) Progress() Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Progress{Calls: len(s.calls), Asking: s.asking.Load() > 0, Mismatched: len(s.mismatches) > 0}
}

// End stops whatever the app left unfinished and returns the sample's calls, in the order in which they began.
func (s *Session) End() Outcome {
	s.mu.Lock()
	s.ended = true
	for stop := range s.stoppers {
		(*stop)()
	}
	lines := s.lines
	s.mu.Unlock()
	s.serving.Wait()
	outcome := s.outcome()
	for _, line := range lines {
		for _, setup := range slices.Backward(line.setupOutcomes()) {
			outcome.include(setup)
		}
	}
	if s.recorder.secrets.Len() != s.known {
		s.recorder.scrubAgain(&outcome)
	}
	return outcome
}

func (s *Session) outcome() Outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.plan.Mode == Replay && s.refused == "" { // a refusal explains whatever was not called after it
		inner := s.tape.madeWithin(s.calls)
		s.recorder.config.Prices.Apply(inner)
		s.calls = append(s.calls, inner...)
		s.mismatches = append(s.mismatches, s.tape.unused()...)
	}
	slices.SortStableFunc(s.calls, func(a, b record.Call) int { return cmp.Compare(a.StartMS, b.StartMS) })
	outcome := Outcome{Calls: s.calls, Mismatches: s.mismatches, Hosts: s.hosts, Refused: s.refused, Waited: s.clock.waited()}
	if len(s.outages) > 0 {
		outcome.Outage = slices.Min(slices.Collect(maps.Values(s.outages)))
	}
	return outcome
}

// include puts what happened to a whole process before a sample's own calls.
func (o *Outcome) include(setup Outcome) {
	o.Calls, o.Mismatches = slices.Concat(setup.Calls, o.Calls), slices.Concat(setup.Mismatches, o.Mismatches)
	for i := range setup.Calls {
		o.Calls[i].StartMS, o.Calls[i].LatencyMS = 0, 0
	}
	o.Hosts = sortedSet(slices.Concat(setup.Hosts, o.Hosts))
	o.Outage, o.Refused = cmp.Or(setup.Outage, o.Outage), cmp.Or(setup.Refused, o.Refused)
}

// serve ties a request to the sample until done is called. It fails when the sample has ended.
func (s *Session) serve(ctx context.Context) (_ context.Context, done func(), ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return ctx, nil, false
	}
	ctx, stop := context.WithCancel(ctx)
	if s.stoppers == nil {
		s.stoppers = map[*context.CancelFunc]bool{}
	}
	s.stoppers[&stop] = true
	s.serving.Add(1)
	return ctx, func() {
		s.mu.Lock()
		delete(s.stoppers, &stop)
		s.mu.Unlock()
		stop()
		s.serving.Done()
	}, true
}

// stamp marks a call as beginning now.
func (s *Session) stamp(call *record.Call) {
	s.hidePaths(call)
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Turn, call.StartMS = s.turn, milliseconds(time.Since(s.began))
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// keep prices a call and adds it to the sample.
func (s *Session) keep(call *record.Call) {
	if call.Kind == record.ModelCall {
		call.Cost = s.recorder.config.Prices.Cost(call)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, *call)
	if !call.Transient {
		delete(s.outages, call.Hash)
	}
}

func (s *Session) noteOutage(hash, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outages == nil {
		s.outages = map[string]string{}
	}
	s.outages[hash] = why
}

func (s *Session) noteRefusal(why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused = cmp.Or(s.refused, why)
}

func (s *Session) noteMismatch(mismatch record.Mismatch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.mismatches, mismatch) {
		s.mismatches = append(s.mismatches, mismatch)
	}
}

func (s *Session) noteHost(host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, found := slices.BinarySearch(s.hosts, host); !found {
		s.hosts = slices.Insert(s.hosts, at, host)
	}
}

// callModel answers a model call, live or from the recording.
func (s *Session) callModel(ctx context.Context, x *exchange) record.Call {
	s.asking.Add(1)
	defer s.asking.Add(-1)
	s.stamp(&x.call)
	if s.plan.Mode != Replay {
		return s.forward(ctx, x)
	}
	call := s.withPaths(s.replay(x.call))
	writeCall(x.client, &call)
	return call
}
