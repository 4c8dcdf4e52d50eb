// Package web renders the viewer's pages, and the reports that stand alone. A page only reads what is stored: it never
// runs a target, a build, a check or a model. The only changes are labels and awards, each by a POST.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"holdfast/internal/document"
	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/routing"
)

const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const maxForm = 1 << 20

// Viewer serves the pages of one suite. It checks a request's Origin but not its Host: see Loopback.
type Viewer struct {
	http.Handler
	engine *engine.Engine
	author func() string // git's user.name

	runs      memo[*run]
	numbers   memo[*run]
	baselines memo[string]
	gates     memo[*gate.Result]
	gateLines sync.Map

	comparisons  memo[*compareView]
	drafts       memo[*draft]
	sources      memo[*document.Document]
	confusions   memo[*routing.Report]
	calibrations memo[*engine.Calibration]
	sittings     memo[*sitting]
}

// New returns the viewer of an engine's suite.
func New(e *engine.Engine) *Viewer {
	v := &Viewer{engine: e, author: sync.OnceValue(func() string { return e.Labeller("") })}
	mux := http.NewServeMux()
	for pattern, build := range v.routes() {
		mux.Handle(pattern, v.serve(build))
	}
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	guarded := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxForm))
	v.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-cache")
		guarded.ServeHTTP(w, r)
	})
	return v
}

func (v *Viewer) routes() map[string]func(*http.Request) (*page, error) {
	return map[string]func(*http.Request) (*page, error){
		"GET /{$}":                 v.historyPage,
		"GET /runs/{run}":          v.runPage,
		"GET /runs/{run}/case":     v.casePage,
		"GET /runs/{run}/text":     v.textPage,
		"GET /runs/{run}/file":     v.filePage,
		"GET /runs/{run}/document": v.documentPage,
		"POST /runs/{run}/award":   v.award,
		"GET /runs/{run}/routing":  v.routingPage,
		"GET /runs/{run}/judges":   v.judgesPage,
		"GET /judges":              v.judgesPage,
		"GET /label":               v.labelPage,
		"POST /label":              v.saveLabel,
		"GET /compare":             v.comparePage,
		"GET /changes":             v.changesPage,
		"GET /matrix":              v.matrixPage,
		"GET /waves":               v.wavesPage,
		"GET /production":          v.productionPage,
		"GET /gates":               v.gatesPage,
		"GET /gates/{gate}":        v.gatePage,
		"GET /":                    func(*http.Request) (*page, error) { return nil, missing("there is no page at this address") },
	}
}

// Loopback refuses a request that names any other host, or comes from another site's page. Without it, a site that
// points its own name at this machine could read the runs.
func Loopback(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch origin := r.Header.Get("Origin"); {
		case !IsLoopback(r.Host):
			http.Error(w, "the viewer answers only to localhost: to share it, use `holdfast serve`", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "the viewer answers only its own pages", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// IsLoopback reports whether a host, written as in a URL and with or without a port, is this machine.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

type personKey struct{}

// WithPerson says who is making a request. Labels and awards then carry that name and no other.
func WithPerson(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, personKey{}, name)
}

// person is who labels or awards.
type person struct {
	Name  string
	Known bool // the server vouches for the name, so the page does not ask for it
}

// carried is the name to pass on to the next page, so that it is typed only once.
func (p person) carried() string {
	if p.Known {
		return ""
	}
	return p.Name
}

func (v *Viewer) personOf(r *http.Request) person {
	if name, _ := r.Context().Value(personKey{}).(string); name != "" {
		return person{name, true}
	}
	if name := strings.TrimSpace(r.FormValue("by")); name != "" || r.Method == http.MethodPost {
		return person{Name: name}
	}
	return person{Name: v.author()}
}

// page is what a request is answered with: a template and its data, or else a redirect or a download.
type page struct {
	Title    string
	Section  string // of the navigation
	Live     bool   // it reloads itself
	template string
	data     any

	redirect link
	download *download
}

type download struct {
	name    string
	content []byte
}

// refusal is an error that is the request's fault.
type refusal struct {
	status int
	error
}

func missing(format string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Errorf(format, args...)}
}

func (v *Viewer) serve(build func(*http.Request) (*page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		p, err := build(r)
		switch {
		case err != nil:
		case p.redirect != "":
			http.Redirect(w, r, string(p.redirect), http.StatusSeeOther)
			return
		case p.download != nil:
			p.download.send(w)
			return
		default:
			err = served().render(&body, p, v.suiteName())
		}
		status := http.StatusOK
		if err != nil {
			refused, _ := errors.AsType[refusal](err)
			status = cmp.Or(refused.status, http.StatusInternalServerError)
			body.Reset()
			_ = served().render(&body, &page{Title: http.StatusText(status), template: "problem", data: problem{status, err.Error()}}, v.suiteName())
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = body.WriteTo(w)
	}
}

type problem struct {
	Status  int
	Message string
}

func (v *Viewer) suiteName() string {
	dir, _ := filepath.Abs(v.engine.Dir)
	return filepath.Base(dir)
}

func number(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.FormValue(name))
	return max(n, 0)
}
