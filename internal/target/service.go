package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"holdfast/internal/process"
	"holdfast/internal/spec"
)

const (
	wholeService = math.MaxInt32
	// After this many samples with no call at all, there is nothing to credit wrongly, and samples may overlap.
	quietSamples = 3
)

// service is an http target's own process. Its calls reach the recorder on one line, so it takes one sample at a time
// until it is seen to pass traceparent on. Should a call then come without it, the samples in flight are drawn again.
type service struct {
	target    *httpTarget
	argv      []string
	node      spec.Node
	ready     string
	picksPort bool
	room      *semaphore.Weighted // a sample takes one place, or the whole service

	mu       sync.Mutex
	running  *instance
	failure  error // why it never started
	started  bool
	shared   bool
	untraced bool
	lingers  bool // it makes untraced calls after it has replied
	wary     bool // a replay has gone astray, perhaps through such a call
	exports  bool
	answered int
}

// instance is one start of the service.
type instance struct {
	key, port string
	taps      *taps
	process   *process.Process
	log       process.Tail
	spoiled   bool // it may still be working on an earlier sample
}

func newService(target *httpTarget, start, ready spec.Node) (s *service, err error) {
	s = &service{target: target, node: start, ready: ready.Value.Text(), room: semaphore.NewWeighted(wholeService)}
	s.picksPort = strings.Contains(target.request.url.source, "${PORT}") && target.system.env.Suite.Env["PORT"] == ""
	if _, err := url.Parse(strings.ReplaceAll(s.ready, "${PORT}", "1")); err != nil {
		return nil, ready.Errorf("ready needs a path such as /health, or a URL")
	}
	s.argv, err = argvOf(start)
	return s, err
}

// lookup reads ${NAME} for a request. The service may be nil.
func (s *service) lookup(a *attempt, port string) func(string) string {
	return func(name string) string {
		if name == "PORT" && s != nil && s.picksPort {
			return port
		}
		return a.system.variable(a.Case.Env, name)
	}
}

func (s *service) admit(ctx context.Context, a *attempt, e *exchange) (seat, error) {
	for weight := int64(1); ; {
		if err := s.room.Acquire(ctx, weight); err != nil {
			return nil, err
		}
		s.mu.Lock()
		needed := int64(wholeService)
		if s.shared && s.running.serves(a) && a.retries == 0 {
			needed = 1
		}
		s.mu.Unlock()
		if needed > weight {
			s.room.Release(weight)
			weight = needed
			continue
		}
		s.room.Release(weight - needed)
		running, err := s.instanceFor(ctx, a, needed == wholeService)
		if err != nil {
			s.room.Release(needed)
			return nil, err
		}
		e.lookup = s.lookup(a, running.port)
		return &visit{exchange: e, instance: running, weight: needed}, nil
	}
}

func (i *instance) serves(a *attempt) bool {
	return i != nil && !i.spoiled && i.key == a.environmentKey() && !i.process.Ended()
}

// instanceFor starts the service afresh if need be, which only a sample that has it whole may do.
func (s *service) instanceFor(ctx context.Context, a *attempt, whole bool) (*instance, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil || !whole || s.running.serves(a) {
		return s.running, s.failure
	}
	s.stop()
	running, err := s.start(ctx, a)
	if err != nil && !s.started && ctx.Err() == nil {
		s.failure = err
	}
	s.running, s.started = running, s.started || err == nil
	return running, err
}

func (s *service) start(ctx context.Context, a *attempt) (_ *instance, err error) {
	system, started := a.system, &instance{key: a.environmentKey(), port: a.system.variable(a.Case.Env, "PORT")}
	additions := []string{"PYTHONUNBUFFERED=1"}
	if s.picksPort {
		if started.port, err = freePort(); err != nil {
			return nil, fault(err)
		}
		additions = append(additions, "PORT="+started.port)
	}
	address, err := s.target.request.address(a.scope(a.input), s.lookup(a, started.port))
	if err != nil {
		return nil, fault(err)
	}
	if listening(ctx, address) {
		return nil, fault(s.node.Errorf("something is already listening at %s: stop it, or write the port as ${PORT}", address.Host))
	}
	if started.taps, err = system.tap(a.Mode, a.Case.Env, additions...); err != nil {
		return nil, err
	}
	command := process.Command{Dir: system.dir, Env: started.taps.env}
	for _, word := range s.argv {
		command.Argv = append(command.Argv, strings.ReplaceAll(word, "${PORT}", started.port))
	}
	if started.process, err = process.Start(command, &started.log, &started.log); err != nil {
		started.taps.close()
		return nil, fault(s.node.Wrap(err))
	}
	if err = s.awaitReady(ctx, started, address); err != nil {
		started.stop()
		return nil, started.taps.failedStart(fmt.Errorf("the service did not start: %w", err), started.log.Take())
	}
	started.log.Take()
	return started, nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func listening(ctx context.Context, address *url.URL) bool {
	dialer := net.Dialer{Timeout: time.Second}
	connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
	return err == nil && connection.Close() == nil
}

func (s *service) awaitReady(ctx context.Context, started *instance, address *url.URL) error {
	limit := max(s.target.system.env.Suite.Timeout, startTime)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s was not ready within %v", address.Host, limit))
	defer cancel()
	probe, err := address.Parse(strings.ReplaceAll(s.ready, "${PORT}", started.port))
	if err != nil {
		return err
	}
	for delay := 5 * time.Millisecond; !listening(ctx, address) || s.ready != "" && !s.answers(ctx, probe); delay = min(delay*3/2, 100*time.Millisecond) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-started.process.Done():
			return cmp.Or(started.process.Wait(), errors.New("it exited, and must stay in the foreground"))
		case <-time.After(delay):
		}
	}
	return nil
}

func (s *service) answers(ctx context.Context, probe *url.URL) bool {
	response, err := s.target.client.Do((&http.Request{Method: http.MethodGet, URL: probe}).WithContext(ctx))
	return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusMultipleChoices
}

func (s *service) stop() {
	if s.running != nil {
		s.running.stop()
		s.running = nil
	}
}

func (i *instance) stop() {
	i.process.Stop(stopTime)
	i.taps.close()
}
