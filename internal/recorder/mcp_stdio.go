package recorder

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast/internal/process"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

// serverGrace is how long a server has to end by itself, and then again after being told to.
const serverGrace = 500 * time.Millisecond

// serveShim takes the connection of a `holdfast mcp NAME`: a line with its environment, and then the app's messages.
func (l *Line) serveShim(w http.ResponseWriter, name string) {
	t := l.recorder.tools.named(name)
	if t == nil || t.argv == nil {
		var names []string
		for _, t := range l.recorder.tools.all {
			if t.argv != nil {
				names = append(names, t.Name)
			}
		}
		why := fmt.Sprintf("no tool named %q has an mcp command: %s", name, spec.Suggest(name, names))
		for _, s := range l.running() {
			s.noteRefusal(why)
		}
		writeDeclined(w, why)
		return
	}
	conn, release, ok := l.takeOver(w)
	if !ok || !l.recorder.holdOpen() {
		return
	}
	defer l.recorder.servers.Done()
	defer release()
	lines := scanLines(conn)
	var given []string
	if !lines.Scan() || record.Unmarshal(lines.Bytes(), &given) != nil {
		return
	}
	var writing sync.Mutex
	server := &stdioServer{command: process.Command{Argv: t.argv, Dir: l.recorder.config.Dir, Env: l.serverEnv(t, parseEnv(given))}, toApp: func(m *message) {
		writing.Lock()
		defer writing.Unlock()
		_, _ = io.WriteString(conn, m.text()+"\n") // an app that has gone ends the loop
	}}
	defer server.stop()
	(&mcpLink{line: l, tool: t, live: l.mayRun(t)}).serveLines(lines, server)
}

// holdOpen makes Close wait for a server to be stopped. It fails once Close has begun.
func (r *Recorder) holdOpen() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life.Err() != nil {
		return false
	}
	r.servers.Add(1)
	return true
}

func scanLines(from io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxBody)
	return lines
}

// serverEnv is the app's environment, with what the app gave the shim. Only our own server's calls are recorded, since
// anyone else's will not be made in replay.
func (l *Line) serverEnv(t *tool, given wire.Env) []string {
	l.recorder.secrets.AddEnvironment(given)
	env := maps.Clone(l.env)
	for name, value := range given {
		if value != l.changes[name] && !strings.Contains(value, l.token) {
			env[name] = value
		}
	}
	if t.Role == UnderTest {
		maps.Copy(env, l.changes)
	}
	return pairs(env)
}

// serveLines passes messages on in the order in which they came, without waiting for one's response to read the next.
func (k *mcpLink) serveLines(lines *bufio.Scanner, server *stdioServer) {
	var serving sync.WaitGroup
	defer serving.Wait()
	reading, stop := context.WithCancel(k.line.life)
	defer stop()
	for lines.Scan() {
		m, ok := parseMessage(lines.Bytes())
		if !ok {
			if strings.TrimSpace(lines.Text()) != "" {
				server.toApp(rpcError("", invalidRequest, notOneMessage))
			}
			continue
		}
		ctx, onItsWay := k.line.life, make(chan struct{})
		if m.Method == listenTo {
			ctx = reading
		}
		readOn := sync.OnceFunc(func() { close(onItsWay) })
		d := &delivery{message: m, toApp: func(m *message) { readOn(); server.toApp(m) }}
		d.toServer = func(ctx context.Context, hear func(*message)) (*message, error) {
			return server.send(ctx, m, readOn, hear)
		}
		serving.Go(func() {
			defer readOn()
			reply, err := k.deliver(ctx, d)
			if err != nil && m.isRequest() {
				reply = rpcError(m.ID, internalError, "holdfast: "+k.line.recorder.Scrub(err.Error()))
			}
			if reply != nil {
				server.toApp(reply)
			}
		})
		<-onItsWay
	}
}

// stdioServer is an MCP server's process, which starts when it is first needed.
type stdioServer struct {
	command process.Command
	toApp   func(*message)
	stderr  process.Tail

	starting sync.Once
	process  *process.Process
	failed   error         // to start
	ended    chan struct{} // once all its output has been read

	mu      sync.Mutex
	waiting []*waiter
}

type waiter struct {
	request *message
	heard   chan *message
	gone    chan struct{}
}

func (s *stdioServer) start() {
	stdout, written := io.Pipe()
	if s.process, s.failed = process.Start(s.command, written, &s.stderr); s.failed != nil {
		return
	}
	s.ended = make(chan struct{})
	go func() {
		<-s.process.Done()
		_ = written.Close()
	}()
	go func() {
		defer close(s.ended)
		for lines := scanLines(stdout); lines.Scan(); {
			if m, ok := parseMessage(lines.Bytes()); ok {
				s.dispatch(m)
			}
		}
		_ = stdout.Close()
		s.process.Kill() // which is still needed after a line that is too long
	}()
}

// dispatch gives a response to its request. A server's own request names no call, so it goes with the latest.
func (s *stdioServer) dispatch(m *message) {
	s.mu.Lock()
	var to *waiter
	for _, w := range s.waiting {
		if m.Method == "" && w.request.ID == m.ID || m.isRequest() && w.request.Method != listenTo && w.request.Method != "ping" {
			to = w
		}
	}
	s.mu.Unlock()
	if to == nil {
		s.toApp(m)
		return
	}
	select {
	case to.heard <- m:
	case <-to.gone:
	}
}

func (s *stdioServer) send(ctx context.Context, m *message, sent func(), hear func(*message)) (*message, error) {
	if s.starting.Do(s.start); s.failed != nil {
		return nil, s.failed
	}
	w := &waiter{m, make(chan *message), make(chan struct{})}
	if m.isRequest() {
		defer s.wait(w)()
	}
	// A server that has stopped reading would hold this up for ever.
	stuck := context.AfterFunc(ctx, s.process.Kill)
	_, _ = io.WriteString(s.process.Stdin, m.text()+"\n") // a server that has ended is reported below
	stuck()
	for sent(); m.isRequest(); {
		select {
		case heard := <-w.heard:
			if heard.Method == "" {
				return heard, nil
			}
			hear(heard)
		case <-s.ended:
			stderr := s.stderr.Peek()
			why := cmp.Or(s.process.Wait(), errors.New("exit status 0")).Error() + ": " + stderr[strings.LastIndex(stderr, "\n")+1:]
			return nil, fmt.Errorf("the server ended with %s", strings.TrimSuffix(why, ": "))
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, nil
}

func (s *stdioServer) wait(w *waiter) (done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, w)
	return func() {
		close(w.gone)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waiting = slices.DeleteFunc(s.waiting, func(other *waiter) bool { return other == w })
	}
}

func (s *stdioServer) stop() {
	if s.process == nil {
		return
	}
	_ = s.process.Stdin.Close()
	select {
	case <-s.process.Done():
	case <-time.After(serverGrace):
		s.process.Stop(serverGrace)
	}
}
