package recorder

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// listen serves on a new loopback port until ctx ends, and returns its address.
func listen(ctx context.Context, handler http.HandlerFunc) (string, error) {
	listener, err := openPort(ctx)
	if err != nil {
		return "", err
	}
	web := newWebServer(ctx, handler)
	context.AfterFunc(ctx, func() { _ = web.Close() })
	go func() { _ = web.Serve(listener) }() // it returns when closed
	return listener.Addr().String(), nil
}

func openPort(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("the recorder cannot listen: %w", err)
	}
	return listener, nil
}

func newWebServer(ctx context.Context, handler http.HandlerFunc) *http.Server {
	web := &http.Server{
		Handler: handler, Protocols: new(http.Protocols), ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	web.Protocols.SetHTTP1(true)
	web.Protocols.SetHTTP2(true)
	web.Protocols.SetUnencryptedHTTP2(true) // Node's Bedrock client speaks nothing else
	return web
}

func (r *Recorder) lineFor(token string) *Line {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lines[token]
}

// serveHTTP answers /TOKEN/SECTION/PATH, and requests that use the recorder as a proxy.
func (r *Recorder) serveHTTP(w http.ResponseWriter, request *http.Request) {
	if request.Method == http.MethodConnect || request.URL.IsAbs() && request.URL.Host != request.Context().Value(http.LocalAddrContextKey).(net.Addr).String() {
		r.serveProxy(w, request)
		return
	}
	token, rest := nextSegment(request.URL.EscapedPath())
	section, path := nextSegment(rest)
	name, _ := url.PathUnescape(strings.Trim(path, "/"))
	line, provider := r.lineFor(token), wire.ProviderNamed(section)
	switch {
	case line == nil:
		writeDeclined(w, "this address belongs to a process that has ended")
	case provider != nil:
		line.serveProvider(w, request, provider, path)
	case section == viaFunction:
		line.serveFunction(w, request, name)
	case section == resultSection:
		line.serveResult(w, request, name)
	case section == routeSection:
		line.serveRoute(w, name)
	case section == viaMCP:
		line.serveShim(w, name)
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
	if bare, _ := wire.WithoutVersion(path); provider.Name == wire.OpenAI && l.usesAzure && request.URL.Query().Has("api-version") {
		provider, path = wire.ProviderNamed(wire.Azure), "/openai"+strings.TrimPrefix(bare, "/openai")
	}
	region, signed := signedRegion(request.Header)
	if !signed {
		region = l.env.Region()
	}
	l.exchange(w, request, path, func(ctx context.Context, s *Session, x *exchange) {
		x.aim(provider, provider.Upstream(l.env, region), withQuery(path, request.URL.RawQuery))
		if signed {
			x.sign = awsSigner(l.env, region)
		}
		s.serveModel(ctx, x, provider)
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

// exchange reads a request as part of its sample. path is the part of it that is stored, without the query.
func (l *Line) exchange(w http.ResponseWriter, request *http.Request, path string, serve func(context.Context, *Session, *exchange)) {
	l.within(w, request, func(ctx context.Context, s *Session) {
		x, err := l.receive(w, request, path)
		if err == nil {
			serve(ctx, s, x)
			return
		}
		if ctx.Err() == nil {
			s.noteRefusal(err.Error()) // the app may swallow the error
		}
		writeDeclined(w, err.Error())
	})
}

func (s *Session) serveModel(ctx context.Context, x *exchange, provider *wire.Provider) {
	x.call.Kind, x.call.Provider, x.call.Format = record.ModelCall, provider.Name, wire.Detect(x.call.Method, x.call.Path)
	s.callModel(ctx, x)
}
