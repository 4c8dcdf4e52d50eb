// Package server is the team's server: the viewer and an intake for production items, behind tokens.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

const (
	maxRequest  = 8 << 20
	maxRequests = 1024 // being served at once
	stopWithin  = 20 * time.Second
)

// Config says who may use the server.
type Config struct {
	Rate int // requests a second from each caller

	Proxies        []netip.Prefix // whose IdentityHeader is believed
	IdentityHeader string
	ProxyRights    []string
}

// Pages is the viewer.
type Pages struct {
	http.Handler
	WithPerson func(ctx context.Context, name string) context.Context
}

// Server answers for one suite. It never runs a target or a script.
type Server struct {
	Config
	engine   *engine.Engine
	store    *store.Store
	pages    Pages
	intake   *intake
	limiters sync.Map // by caller
	busy     chan struct{}
	local    bool // it listens on loopback alone
}

// New prepares a server, and restores to the suite's folder any labels that were given on an earlier one.
func New(e *engine.Engine, pages Pages, config Config) (*Server, error) {
	if (config.Proxies == nil) != (config.IdentityHeader == "") {
		return nil, errors.New("--trust-proxy and --identity-header go together")
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	feed, err := e.Feed(engine.IntakeOptions{})
	if err != nil {
		return nil, err
	}
	_, err = e.TakeLabels()
	return &Server{Config: config, engine: e, store: stored, pages: pages, intake: &intake{feed: feed}, busy: make(chan struct{}, maxRequests)}, err
}

// Listen opens an address, but none beyond loopback unless callers must say who they are.
func (s *Server) Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen needs HOST:PORT: %w", err)
	}
	tokens, err := s.store.Tokens()
	if err != nil {
		return nil, err
	}
	s.local = resolved.IP.IsLoopback()
	if !s.local && s.Proxies == nil && !slices.ContainsFunc(tokens, func(token store.Token) bool { return token.Revoked == nil }) {
		return nil, fmt.Errorf("anyone could read the runs on %s: first run `holdfast token create NAME`, or name a proxy with --trust-proxy", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another --port, or 0 for any", err)
	}
	return listener, nil
}

// Serve answers until ctx ends, then lets the requests in hand finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.Handler(), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
	defer cancel()
	return server.Shutdown(ctx)
}

type route struct {
	pattern, right string
	handle         func(w http.ResponseWriter, r *http.Request, caller string)
}

// routes is all that the server answers, apart from its health.
func (s *Server) routes() []route {
	return []route{
		{"POST /api/v1/items", Ingest, s.takeItems},
		{"POST /api/v1/outcomes", Ingest, s.takeItems},
		{"POST /v1/traces", Ingest, s.takeTraces},
		{"GET /api/v1/production", Read, s.showProduction},
		{"GET /", Read, s.showPage},
		{"POST /", Label, s.label},
	}
}

// Handler serves every route behind its guard.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range s.routes() {
		mux.Handle(r.pattern, s.guarded(r))
	}
	mux.HandleFunc("GET /health", s.showHealth)
	mux.HandleFunc("GET /healthz", s.showHealth)
	// A browser sends its saved token with any site's form.
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxRequest))
}

func (s *Server) showHealth(w http.ResponseWriter, _ *http.Request) {
	if s.store.Ping() != nil {
		refuse(w, http.StatusServiceUnavailable, "the store does not answer")
		return
	}
	answer(w, http.StatusOK, map[string]bool{"ok": true})
}

func (s *Server) showPage(w http.ResponseWriter, r *http.Request, caller string) {
	if caller != "" {
		r = r.WithContext(s.pages.WithPerson(r.Context(), caller))
	}
	s.pages.ServeHTTP(w, r)
}

// label holds the page's answer back until what was given is in the store.
func (s *Server) label(w http.ResponseWriter, r *http.Request, caller string) {
	if err := r.ParseForm(); err != nil { // before the lock, which a slow sender must not hold
		refuseBody(w, err)
		return
	}
	held := httptest.NewRecorder()
	if err := s.engine.SharingLabels(func() { s.showPage(held, r, caller) }); err != nil {
		refuse(w, http.StatusServiceUnavailable, "the label could not be stored: "+err.Error())
		return
	}
	for name, values := range held.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(held.Code)
	_, _ = held.Body.WriteTo(w)
}

func (s *Server) showProduction(w http.ResponseWriter, _ *http.Request, _ string) {
	trend, err := s.engine.Trend()
	if err != nil {
		refuse(w, http.StatusNotFound, err.Error())
		return
	}
	answer(w, http.StatusOK, trend)
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(record.ValueOf(body) + "\n"))
}

func refuse(w http.ResponseWriter, status int, why string) {
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	answer(w, status, map[string]string{"error": why})
}

func refuseBody(w http.ResponseWriter, err error) {
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("a request may hold up to %d MiB: send fewer items at once", maxRequest>>20))
		return
	}
	refuse(w, http.StatusBadRequest, withoutFlags(err.Error()))
}

// withoutFlags drops the last clause of a fault when it offers a flag of `production add`, which a sender cannot use.
func withoutFlags(fault string) string {
	before, _, offers := strings.Cut(fault, " with --")
	if end := max(strings.LastIndex(before, ": "), strings.LastIndex(before, ", or ")); offers && end > 0 {
		return before[:end]
	}
	return fault
}
