package recorder

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// server is the loopback listener that all of a run's processes share.
type server struct {
	address string
}

func (r *Recorder) listen() (*server, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("the recorder cannot listen: %w", err)
	}
	r.serveOn(listener, http.HandlerFunc(r.serveHTTP))
	return &server{address: listener.Addr().String()}, nil
}

func (r *Recorder) serveOn(listener net.Listener, handler http.Handler) {
	web := &http.Server{Handler: handler, Protocols: new(http.Protocols), ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	web.Protocols.SetHTTP1(true)
	web.Protocols.SetUnencryptedHTTP2(true) // Node's Bedrock client speaks nothing else
	r.onClose(web.Close)
	go func() { _ = web.Serve(listener) }() // it returns when closed
}

func (r *Recorder) lineFor(token string) *Line {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lines[token]
}

// serveHTTP answers /TOKEN/PROVIDER/PATH.
func (r *Recorder) serveHTTP(w http.ResponseWriter, request *http.Request) {
	token, rest := nextSegment(request.URL.EscapedPath())
	section, path := nextSegment(rest)
	line, provider := r.lineFor(token), wire.ProviderNamed(section)
	switch {
	case line == nil:
		writeDeclined(w, "this address belongs to a process that has ended")
	case provider != nil:
		line.serveProvider(w, request, provider, path)
	default:
		writeDeclined(w, "the recorder has no endpoint "+rest)
	}
}

func nextSegment(path string) (segment, rest string) {
	path = strings.TrimLeft(path, "/")
	if end := strings.IndexByte(path, '/'); end >= 0 {
		return path[:end], "/" + strings.TrimLeft(path[end:], "/")
	}
	return path, ""
}

// serveProvider answers a call that came by way of a provider's address variable.
func (l *Line) serveProvider(w http.ResponseWriter, request *http.Request, provider *wire.Provider, path string) {
	// Node's Azure client prefers OPENAI_BASE_URL to its own variable.
	if bare, _ := wire.WithoutVersion(path); provider.Name == wire.OpenAI && request.URL.Query().Has("api-version") {
		if azure := wire.ProviderNamed(wire.Azure); l.mode == Replay || l.env.First(azure.URLVars...) != "" {
			provider, path = azure, "/openai"+bare
		}
	}
	region, signed := signedRegion(request.Header)
	if !signed {
		region = l.env.Region()
	}
	l.serveModel(w, request, provider, path, func(x *exchange) {
		x.aim(provider, provider.Upstream(l.env, region), withQuery(path, request.URL.RawQuery))
		if signed {
			x.sign = awsSigner(l.env, region)
		}
	})
}

// signedRegion reads "AWS4-HMAC-SHA256 Credential=ID/DATE/REGION/…".
func signedRegion(header http.Header) (region string, signed bool) {
	scope := strings.Split(header.Get("Authorization"), "/")
	if len(scope) < 4 || !strings.HasPrefix(scope[0], "AWS4-") {
		return "", false
	}
	return scope[2], true
}

func (l *Line) serveModel(w http.ResponseWriter, request *http.Request, provider *wire.Provider, path string, aim func(*exchange)) {
	l.within(w, request, func(ctx context.Context, s *Session) {
		x, err := l.receive(w, request, path)
		if err == nil && request.Header.Get("Sec-Websocket-Key") != "" {
			err = fmt.Errorf("calls to %s over a WebSocket cannot be recorded; use HTTP", provider.Name)
		}
		if err != nil {
			s.refuse(ctx, w, err.Error())
			return
		}
		x.call.Kind, x.call.Provider, x.call.Format = record.ModelCall, provider.Name, wire.Detect(request.Method, path)
		x.describeBody(l.recorder.secrets)
		aim(x)
		s.callModel(ctx, x)
	})
}

// refuse declines a request and marks the sample, since the app may swallow the error.
func (s *Session) refuse(ctx context.Context, w http.ResponseWriter, why string) {
	if ctx.Err() == nil {
		s.noteRefusal(why)
	}
	writeDeclined(w, why)
}
