package otlp

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxRequest = 64 << 20
	maxSpans   = 20_000 // of one sample
	batchDelay = 50 * time.Millisecond
)

// Receiver takes OTLP over HTTP and gRPC on loopback, at a secret address for each process. The zero value listens on first use.
type Receiver struct {
	mu      sync.Mutex
	server  *http.Server
	address string
	sources map[string]*Source
}

// Source is one process that may export spans.
type Source struct {
	receiver *Receiver
	token    string

	mu       sync.Mutex
	inboxes  []*Inbox
	exported bool
}

// Inbox gathers the spans of one sample.
type Inbox struct {
	source  *Source
	traceID string
	alone   bool
	opened  time.Time
	spans   []Span
	arrived chan struct{}
}

// Source gives a process its own address.
func (r *Receiver) Source() (*Source, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.server == nil {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		server := &http.Server{Handler: http.HandlerFunc(r.serve), ReadHeaderTimeout: time.Minute, Protocols: new(http.Protocols)}
		server.Protocols.SetHTTP1(true)
		server.Protocols.SetUnencryptedHTTP2(true)
		r.server, r.address, r.sources = server, "http://"+listener.Addr().String(), map[string]*Source{}
		go func() { _ = server.Serve(listener) }()
	}
	source := &Source{receiver: r, token: rand.Text()}
	r.sources[source.token] = source
	return source, nil
}

// Close stops listening.
func (r *Receiver) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.server == nil {
		return nil
	}
	return r.server.Close()
}

func (r *Receiver) source(token string) *Source {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sources[token]
}

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	if strings.HasPrefix(request.Header.Get("Content-Type"), "application/grpc") {
		r.serveGRPC(w, request)
		return
	}
	token, signal, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, "/"), "/")
	source := r.source(token)
	if source == nil || request.Method != http.MethodPost {
		http.NotFound(w, request)
		return
	}
	// Logs and metrics are accepted and dropped, so that their exporters do not retry.
	if signal == "v1/traces" || signal == "" {
		spans, err := ReadRequest(request, maxRequest)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		source.deliver(spans)
	}
	Acknowledge(w, request)
}

// Env lists the variables that point an OpenTelemetry SDK at this source, and make it export promptly.
func (s *Source) Env() []string {
	address := s.receiver.address + "/" + s.token
	return []string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + address, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + address + "/v1/traces",
		"OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf",
		"OTEL_EXPORTER_OTLP_TRACES_HEADERS=" + tokenHeader + "=" + s.token,
		"OTEL_TRACES_SAMPLER=always_on", fmt.Sprint("OTEL_BSP_SCHEDULE_DELAY=", batchDelay.Milliseconds()),
	}
}

// Exported reports whether the process has ever sent a span.
func (s *Source) Exported() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.exported
}

// Close forgets the address.
func (s *Source) Close() {
	s.receiver.mu.Lock()
	defer s.receiver.mu.Unlock()
	delete(s.receiver.sources, s.token)
}

// Open gathers the spans of a trace. A sample that has the process to itself also gets any span that starts from now on.
func (s *Source) Open(traceID string, alone bool) *Inbox {
	inbox := &Inbox{source: s, traceID: traceID, alone: alone, opened: time.Now(), arrived: make(chan struct{}, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inboxes = append(s.inboxes, inbox)
	return inbox
}

func (s *Source) deliver(spans []Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exported = s.exported || len(spans) > 0
	for _, inbox := range s.inboxes {
		for _, span := range spans {
			ours := span.TraceID == inbox.traceID || inbox.alone && span.Start.Add(clockSkew).After(inbox.opened)
			if ours && len(inbox.spans) < maxSpans {
				inbox.spans = append(inbox.spans, span)
			}
		}
		select {
		case inbox.arrived <- struct{}{}:
		default:
		}
	}
}

// Await waits, until ctx ends, for the span whose parent is parentID, which ends last. An app that starts traces of its
// own may start several, so once one has ended it waits only until no more spans come.
func (i *Inbox) Await(ctx context.Context, parentID string) {
	for !i.holdsChildOf(parentID) {
		var quiet <-chan time.Time
		if i.holdsChildOf("") {
			quiet = time.After(4 * batchDelay)
		}
		select {
		case <-i.arrived:
		case <-quiet:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (i *Inbox) holdsChildOf(parentID string) bool {
	i.source.mu.Lock()
	defer i.source.mu.Unlock()
	return slices.ContainsFunc(i.spans, func(span Span) bool { return span.ParentID == parentID })
}

// Close returns the spans, in order.
func (i *Inbox) Close() []Span {
	i.source.mu.Lock()
	defer i.source.mu.Unlock()
	i.source.inboxes = slices.DeleteFunc(i.source.inboxes, func(other *Inbox) bool { return other == i })
	if len(i.spans) == 0 {
		return nil
	}
	return Ordered(i.spans)
}
