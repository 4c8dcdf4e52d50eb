package recorder

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// Line is one process's connection to the recorder.
type Line struct {
	recorder  *Recorder
	server    string // the recorder's address
	mode      Mode
	token     string
	env       wire.Env // as it was before we changed it
	changes   wire.Env
	keyVars   []string // the providers' key variables that it set
	usesAzure bool
	life      context.Context
	end       context.CancelFunc

	mu       sync.Mutex
	doors    []string          // the addresses that stand in for its tools
	ports    map[string]string // those that stand in for a whole host, by its address
	attached *Session
	routes   map[string]*Session // by trace id; nil for a sample that has ended
	routed   map[*Session]bool   // the samples that are running under a route
	untraced int
	startUp  *Session // holds the calls made before the first sample
	begun    bool
	setup    map[string]Outcome // of the start-up and of each MCP handshake, which belong to every sample
	pending  map[string]*pendingCall
	links    map[*tool]*mcpLink
}

// Line connects a process. env is the environment that it would otherwise have, which gives its upstreams and secrets.
func (r *Recorder) Line(mode Mode, env []string) (*Line, error) {
	server, err := r.address()
	if err != nil {
		return nil, err
	}
	l := &Line{
		recorder: r, server: server, mode: mode, token: strings.ToLower(rand.Text()), env: parseEnv(env),
		routes: map[string]*Session{}, routed: map[*Session]bool{}, setup: map[string]Outcome{},
		pending: map[string]*pendingCall{}, links: map[*tool]*mcpLink{}, ports: map[string]string{},
	}
	l.life, l.end = context.WithCancel(r.life)
	fillIn(l.env, r.dotEnv)
	changed := wire.Env{}
	for name, value := range l.env {
		if r.env[name] != value {
			changed[name] = value
		}
	}
	r.secrets.AddEnvironment(changed)
	for _, provider := range wire.Providers {
		for _, name := range provider.KeyVars {
			if l.env[name] != "" {
				l.keyVars = append(l.keyVars, name)
			}
		}
	}
	l.changes = l.providerVariables()
	if err := errors.Join(l.addProxyVariables(), l.addPreloadVariables(), l.addToolVariables()); err != nil {
		l.end()
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines[l.token] = l
	return l, nil
}

// Close refuses any further call from the process.
func (l *Line) Close() {
	l.end()
	l.recorder.mu.Lock()
	defer l.recorder.mu.Unlock()
	delete(l.recorder.lines, l.token)
}

// Attach credits the process's calls to a sample, until another is attached. nil detaches.
func (l *Line) Attach(s *Session) {
	l.join(s)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.attached, l.begun = s, l.begun || s != nil
}

// Route credits calls whose traceparent header has a trace id to a sample. nil ends the route.
func (l *Line) Route(traceID string, s *Session) {
	l.join(s)
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.routed, l.routes[traceID])
	if l.routes[traceID], l.begun = s, true; s != nil {
		l.routed[s] = true
	}
}

// Untraced counts the calls made during samples that came with no routed trace id.
func (l *Line) Untraced() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.untraced
}

func (l *Line) join(s *Session) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.lines, l) {
		s.lines = append(s.lines, l)
	}
}

const sampleEnded = "the sample that this call belongs to has ended"

// sessionFor finds the sample that a request belongs to, or says why it has none.
func (l *Line) sessionFor(header http.Header) (s *Session, whyNot string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if fields := strings.Split(header.Get("Traceparent"), "-"); len(fields) > 1 {
		if routed, known := l.routes[fields[1]]; known {
			return routed, sampleEnded
		}
	}
	switch {
	case l.attached != nil:
		l.untraced++
		return l.attached, ""
	case len(l.routed) > 0:
		l.untraced++
		return nil, "this call has no traceparent of a running sample, so it cannot be credited to one"
	case l.begun:
		return nil, "this call was made between samples"
	}
	return l.starting(), ""
}

func (l *Line) starting() *Session {
	if l.startUp == nil {
		l.startUp = l.recorder.Begin(Plan{Mode: l.mode})
	}
	return l.startUp
}

// running lists the samples that something without a trace id, such as a connection, may belong to.
func (l *Line) running() []*Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.attached != nil:
		return []*Session{l.attached}
	case !l.begun:
		return []*Session{l.starting()}
	}
	return slices.Collect(maps.Keys(l.routed))
}

// within runs serve as part of the request's sample, or declines the request.
func (l *Line) within(w http.ResponseWriter, request *http.Request, serve func(context.Context, *Session)) {
	s, whyNot := l.sessionFor(request.Header)
	if s == nil {
		writeDeclined(w, whyNot)
		return
	}
	ctx, done, ok := s.serve(request.Context())
	if !ok {
		writeDeclined(w, sampleEnded)
		return
	}
	defer done()
	serve(ctx, s)
}

// variablesAmong keeps the names that are variables of the process, and adds its providers' keys: in replay it may need
// those too, if only to build a client that it never calls.
func (l *Line) variablesAmong(names []string) []string {
	return sortedSet(append(slices.DeleteFunc(names, func(name string) bool { return l.env[name] == "" }), l.keyVars...))
}

// Start-up calls above this size, such as the embedding of a corpus, are kept with one sample only.
const sharedSetupSize = 64 << 10

// setupOutcomes returns what happened to the process as a whole, for a sample that has ended.
func (l *Line) setupOutcomes() (outcomes []Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.startUp != nil {
		started, size := l.startUp.End(), 0
		l.startUp = nil
		for i := range started.Calls {
			call := &started.Calls[i]
			call.By, size = record.BySetup, size+len(call.Request)+len(call.Response)
		}
		if size > sharedSetupSize {
			outcomes, started.Calls = append(outcomes, Outcome{Calls: started.Calls}), nil
		}
		l.setup[""] = started
	}
	for _, key := range slices.Sorted(maps.Keys(l.setup)) {
		outcomes = append(outcomes, l.setup[key])
	}
	return outcomes
}
