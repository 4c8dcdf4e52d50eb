package recorder

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"holdfast/internal/wire"
)

const connectTimeout = 10 * time.Second

// transport reaches upstreams as the app would have: through its proxy, and trusting its certificates.
type transport struct {
	proxy         func(*url.URL) (*url.URL, error)
	dialer        net.Dialer
	plain, secure *http.Transport
	trust         func() // reading certificates is slow, so it waits for the first HTTPS call
}

func newTransport(env wire.Env) *transport {
	t := &transport{dialer: net.Dialer{Timeout: connectTimeout}}
	t.proxy = (&httpproxy.Config{
		HTTPProxy: env.First("HTTP_PROXY", "http_proxy"), HTTPSProxy: env.First("HTTPS_PROXY", "https_proxy"), NoProxy: env.First("NO_PROXY", "no_proxy"),
	}).ProxyFunc()
	t.plain = &http.Transport{
		Proxy:               func(request *http.Request) (*url.URL, error) { return t.proxy(request.URL) },
		DialContext:         t.dialer.DialContext,
		TLSClientConfig:     new(tls.Config),
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 1024,
		IdleConnTimeout:     time.Minute,
	}
	t.secure = t.plain.Clone()
	t.trust = sync.OnceFunc(func() { t.secure.TLSClientConfig.RootCAs = trustedBy(env) })
	return t
}

func trustedBy(env wire.Env) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	var files []string
	for _, name := range bundleVars {
		files = append(files, env[name])
	}
	for _, file := range sortedSet(files) {
		certificates, _ := os.ReadFile(file) // a file that is missing adds nothing
		pool.AppendCertsFromPEM(certificates)
	}
	return pool
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return t.plain.RoundTrip(request)
	}
	t.trust()
	return t.secure.RoundTrip(request)
}

func (t *transport) closeIdle() {
	t.plain.CloseIdleConnections()
	t.secure.CloseIdleConnections()
}

// dial opens a connection whose bytes are passed on unread.
func (t *transport) dial(ctx context.Context, hostPort string) (net.Conn, error) {
	proxy, err := t.proxy(&url.URL{Scheme: "https", Host: hostPort})
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return t.dialer.DialContext(ctx, "tcp", hostPort)
	}
	conn, err := t.dialer.DialContext(ctx, "tcp", hostAndPort(proxy))
	if err != nil {
		return nil, err
	}
	if proxy.Scheme == "https" {
		t.trust()
		conn = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname(), RootCAs: t.secure.TLSClientConfig.RootCAs})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: hostPort}, Host: hostPort, Header: http.Header{}}
	if password, _ := proxy.User.Password(); proxy.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = request.Write(conn) // reading the answer fails too
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // its body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy %s answered %s", proxy.Host, response.Status)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return bufferedConn{conn, reader}, nil
}

// bufferedConn is a connection of which some has already been read.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(into []byte) (int, error) { return c.reader.Read(into) }

// CloseWrite tells the other end that nothing more will be sent.
func (c bufferedConn) CloseWrite() error { return closeWrite(c.Conn) }

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}
