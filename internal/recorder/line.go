package recorder

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// Line is one process's connection to the recorder.
type Line struct {
	recorder *Recorder
	server   *server
	mode     Mode
	token    string
	env      wire.Env // as it was before we changed it
	keyVars  []string // the providers' key variables that it set

	mu        sync.Mutex
	attached  *Session
	routes    map[string]*Session // by trace id; nil for a sample that has ended
	routed    int                 // samples that are running under a route
	untraced  int
	startUp   *Session // holds the calls made before the first sample
	begun     bool
	handshake []record.Call
	pending   map[string]*pendingCall
}

// Line connects a process. env is the environment that it would otherwise have, which gives its upstreams and secrets.
func (r *Recorder) Line(mode Mode, env []string) (*Line, error) {
	server, err := r.server()
	if err != nil {
		return nil, err
	}
	l := &Line{recorder: r, server: server, mode: mode, token: strings.ToLower(rand.Text()), env: parseEnv(env), routes: map[string]*Session{}}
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
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines[l.token] = l
	return l, nil
}

// Close refuses any further call from the process.
func (l *Line) Close() {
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
	if l.routes[traceID] != nil {
		l.routed--
	}
	if l.routes[traceID], l.begun = s, true; s != nil {
		l.routed++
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

// sessionFor finds the sample that a request belongs to, or says why it has none.
func (l *Line) sessionFor(header http.Header) (s *Session, whyNot string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if fields := strings.Split(header.Get("Traceparent"), "-"); len(fields) > 1 {
		if routed, known := l.routes[fields[1]]; known {
			return routed, "the sample that this call belongs to has ended"
		}
	}
	switch {
	case l.attached != nil:
		l.untraced++
		return l.attached, ""
	case l.routed > 0:
		l.untraced++
		return nil, "this call has no traceparent of a running sample, so it cannot be credited to one"
	case l.begun:
		return nil, "this call was made between samples"
	case l.startUp == nil:
		l.startUp = l.recorder.Begin(Plan{Mode: l.mode})
	}
	return l.startUp, ""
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
		writeDeclined(w, "the sample that this call belongs to has ended")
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

// setupCalls returns the calls that belong to the process. Every sample gets its MCP handshakes, which are small; the
// first to end also gets the calls made at start-up, which may hold a whole corpus.
func (l *Line) setupCalls() []record.Call {
	l.mu.Lock()
	calls, startUp := slices.Clone(l.handshake), l.startUp
	l.startUp = nil
	l.mu.Unlock()
	if startUp != nil {
		for _, call := range startUp.End().Calls {
			call.By, call.StartMS = record.BySetup, 0
			calls = append(calls, call)
		}
	}
	return calls
}
