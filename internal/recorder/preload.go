package recorder

import (
	"bufio"
	"context"
	"embed"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// Many clients ignore the proxy variables. In Node and Python, a preload asks us about each connection instead.
//
//go:embed preloads/preload.cjs preloads/sitecustomize.py
var preloads embed.FS

const routeSection = "route"

// writePreloads puts them beside the run's certificates, with which they are removed.
func (r *Recorder) writePreloads() (folder string, err error) {
	certificate, err := r.authority.bundle(trust{})
	if err != nil {
		return "", err
	}
	folder = filepath.Dir(certificate)
	return filepath.Join(folder, "preloads"), os.CopyFS(folder, preloads)
}

// addPreloadVariables has Node and Python run our preloads before any of the user's own.
func (l *Line) addPreloadVariables() error {
	folder, err := l.recorder.preloads()
	if err != nil {
		return err
	}
	prepend := func(name, value, separator string) {
		if l.changes[name] = value; l.env[name] != "" {
			l.changes[name] += separator + l.env[name]
		}
	}
	script := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(folder, "preload.cjs"))
	prepend("NODE_OPTIONS", `--require "`+script+`"`, " ")
	prepend("PYTHONPATH", folder, string(filepath.ListSeparator))
	l.changes["HOLDFAST_DIRECT"] = l.changes["NO_PROXY"] // which a start-up script may replace
	l.changes["HOLDFAST_CA"], err = l.recorder.authority.bundle(trust{})
	return err
}

// serveRoute answers a preload that is about to connect to HOST/PORT: with a port of ours to use instead, with nothing
// when it may go ahead, or with a refusal.
func (l *Line) serveRoute(w http.ResponseWriter, target string) {
	host, port, _ := strings.Cut(target, "/")
	hostPort := net.JoinHostPort(strings.Trim(host, "[]"), port)
	if !l.records(hostPort) {
		l.admits(w, hostPort)
		return
	}
	door, err := l.portFor(hostPort)
	if err != nil {
		l.writeBadGateway(w, err)
		return
	}
	_, _ = io.WriteString(w, door) // a preload that hears nothing does not connect
}

// portFor returns the port that stands in for a host for as long as the line lasts.
func (l *Line) portFor(hostPort string) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if port, open := l.ports[hostPort]; open {
		return port, nil
	}
	listener, err := openPort(l.life)
	if err != nil {
		return "", err
	}
	context.AfterFunc(l.life, func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer func() { _ = conn.Close() }()
				defer context.AfterFunc(l.life, func() { _ = conn.Close() })()
				l.intercept(bufferedConn{conn, bufio.NewReader(conn)}, hostPort)
			}()
		}
	}()
	l.doors = append(l.doors, listener.Addr().String())
	_, l.ports[hostPort] = splitHost(listener.Addr().String())
	return l.ports[hostPort], nil
}
