package recorder

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"

	"holdfast/internal/wire"
)

// serveProxy answers a request that came by way of the proxy variables. The line's token is the proxy's password.
func (r *Recorder) serveProxy(w http.ResponseWriter, request *http.Request) {
	_, token, _ := (&http.Request{Header: http.Header{"Authorization": request.Header["Proxy-Authorization"]}}).BasicAuth()
	if l := r.lineFor(token); l != nil {
		l.serveProxy(w, request)
		return
	}
	w.Header().Set("Proxy-Authenticate", `Basic realm="holdfast"`)
	writeJSON(w, http.StatusProxyAuthRequired, wire.ErrorBody("holdfast: this proxy serves only the processes of a run"))
}

func (l *Line) serveProxy(w http.ResponseWriter, request *http.Request) {
	switch {
	case request.Method != http.MethodConnect:
		l.serveAddressed(w, request, nil)
	case l.records(request.Host):
		if near, release, ok := l.takeOver(w); ok {
			defer release()
			l.intercept(near, request.Host)
		}
	case l.admits(w, request.Host):
		l.tunnel(w, request)
	}
}

// records reports whether a host's calls are a tool's or a model's.
func (l *Line) records(hostPort string) bool {
	return l.claims(hostPort) || l.providerAt(hostPort) != nil
}

// claims reports whether a host has a tool.
func (l *Line) claims(hostPort string) bool {
	return !l.owns(hostPort) && slices.ContainsFunc(l.recorder.tools.all, func(t *tool) bool { return hostMatches(hostPort, l.hostsOf(t)...) })
}

func (l *Line) owns(hostPort string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return hostPort == l.server || slices.Contains(l.doors, hostPort)
}

func (l *Line) providerAt(hostPort string) *wire.Provider {
	if hostMatches(hostPort, l.recorder.tools.allowed...) {
		return nil
	}
	host, _ := splitHost(hostPort)
	return wire.ProviderAt(host)
}

// admits decides on a host that is not recorded. It lists the host, and in replay refuses it unless it is allowed.
func (l *Line) admits(w http.ResponseWriter, hostPort string) bool {
	if isLoopback(hostPort) {
		return true
	}
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(hostPort), ":443"), ":80")
	admitted := l.mode != Replay || hostMatches(hostPort, l.recorder.tools.allowed...)
	why := fmt.Sprintf("replay refused a connection to %s: name it under `tools` to record it, or under `allow_hosts`", name)
	for _, s := range l.running() {
		if admitted {
			s.noteHost(name)
		} else {
			s.noteRefusal(why)
		}
	}
	if !admitted {
		writeJSON(w, http.StatusForbidden, wire.ErrorBody("holdfast: "+why))
	}
	return admitted
}

// serveAddressed answers a request whose URL says where the app meant it to go.
func (l *Line) serveAddressed(w http.ResponseWriter, request *http.Request, otherwise *tool) {
	host := hostAndPort(request.URL)
	t, provider := cmp.Or(l.toolAt(request.URL), otherwise), l.providerAt(host)
	switch {
	case l.owns(host):
		l.passOn(w, request)
	case provider != nil && (t == nil || t.Role == Frozen) && !wire.IsTelemetry(request.URL.Path):
		l.exchange(w, request, request.URL.EscapedPath(), func(ctx context.Context, s *Session, x *exchange) {
			x.upstream, x.url = origin(request.URL), request.URL.String()
			s.serveModel(ctx, x, provider)
		})
	case t != nil && t.via == viaMCP:
		l.serveMCP(w, request, t)
	case t != nil:
		l.serveHTTPTool(w, request, t)
	case l.admits(w, host):
		l.passOn(w, request)
	}
}

// passOn relays a request without recording it.
func (l *Line) passOn(w http.ResponseWriter, request *http.Request) {
	relay := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.Host, r.Out.URL.RawQuery = "", r.In.URL.RawQuery }, Transport: l.recorder.transport,
		FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { l.writeBadGateway(w, err) },
	}
	relay.ServeHTTP(w, request)
}

func (l *Line) writeBadGateway(w http.ResponseWriter, err error) {
	writeJSON(w, http.StatusBadGateway, wire.ErrorBody("holdfast: "+l.recorder.Scrub(err.Error())))
}

// takeOver accepts a request for a raw connection, which lasts no longer than the line.
func (l *Line) takeOver(w http.ResponseWriter) (conn bufferedConn, release func(), ok bool) {
	raw, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		writeDeclined(w, "a tunnel needs HTTP/1.1")
		return conn, nil, false
	}
	_, _ = io.WriteString(raw, "HTTP/1.1 200 OK\r\n\r\n") // the next read fails too
	stop := context.AfterFunc(l.life, func() { _ = raw.Close() })
	return bufferedConn{raw, buffered.Reader}, func() { stop(); _ = raw.Close() }, true
}

// tunnel joins the app to a host, and sees nothing of what they say.
func (l *Line) tunnel(w http.ResponseWriter, request *http.Request) {
	far, err := l.recorder.transport.dial(request.Context(), request.Host)
	if err != nil {
		l.writeBadGateway(w, err)
		return
	}
	defer func() { _ = far.Close() }()
	defer context.AfterFunc(l.life, func() { _ = far.Close() })()
	if near, release, ok := l.takeOver(w); ok {
		defer release()
		go pour(far, near)
		pour(near, far)
	}
}

func pour(to net.Conn, from io.Reader) {
	_, _ = io.Copy(to, from) // either side may hang up
	_ = closeWrite(to)
}

// intercept stands in for a host on a connection, which may carry HTTPS or plain HTTP.
func (l *Line) intercept(near bufferedConn, hostPort string) {
	const tlsHandshake = 0x16
	conn, scheme, host := net.Conn(near), "http", strings.TrimSuffix(hostPort, ":80")
	switch first, _ := near.reader.Peek(1); {
	case len(first) == 0:
		return
	case first[0] != tlsHandshake && (first[0] < 'A' || first[0] > 'Z'):
		for _, s := range l.running() {
			s.noteRefusal(fmt.Sprintf("the app sent %s something that is not HTTP: give the tool's `host` its port, to tell the two apart", hostPort))
		}
		return
	case first[0] == tlsHandshake:
		name, _, _ := net.SplitHostPort(hostPort)
		secure := tls.Server(near, &tls.Config{
			NextProtos:     []string{"http/1.1", "h2"},
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return l.recorder.authority.certificateFor(name) },
		})
		if err := secure.HandshakeContext(l.life); err != nil {
			l.noteDistrust(name, err)
			return
		}
		conn, scheme, host = secure, "https", strings.TrimSuffix(hostPort, ":443")
	}
	web := newWebServer(l.life, func(w http.ResponseWriter, request *http.Request) {
		request.URL.Scheme, request.URL.Host = scheme, host
		l.serveAddressed(w, request, nil)
	})
	open, closed := context.WithCancel(l.life)
	defer closed()
	web.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			closed()
		}
	}
	_ = web.Serve(&oneConn{Conn: conn, ended: open.Done()}) // it returns when the connection ends
}

// noteDistrust keeps an app that rejects our certificate from being blamed for what follows.
func (l *Line) noteDistrust(host string, err error) {
	if !strings.Contains(err.Error(), "tls:") {
		return // it only hung up
	}
	for _, s := range l.running() {
		s.noteRefusal(fmt.Sprintf("the app did not trust the run's certificate for %s: have it read SSL_CERT_FILE, or take the address from a variable", host))
	}
}

// oneConn is a listener for a connection that is already open.
type oneConn struct {
	net.Conn
	taken bool
	ended <-chan struct{}
}

func (o *oneConn) Accept() (net.Conn, error) {
	if !o.taken {
		o.taken = true
		return o.Conn, nil
	}
	<-o.ended
	return nil, net.ErrClosed
}

func (o *oneConn) Addr() net.Addr { return o.LocalAddr() }
