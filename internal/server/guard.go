package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/time/rate"

	"holdfast/internal/spec"
	"holdfast/internal/store"
	"holdfast/internal/web"
)

// What a caller may do. Whoever may label may also read.
const (
	Read   = "read"
	Label  = "label"
	Ingest = "ingest"
)

// Rights lists them all.
var Rights = []string{Read, Label, Ingest}

// CheckRights refuses a list that is empty or has an unknown right.
func CheckRights(rights []string) error {
	for _, right := range append(rights, "")[:max(1, len(rights))] {
		if !slices.Contains(Rights, right) {
			return fmt.Errorf("%q is not a right: %s", right, spec.Suggest(right, Rights))
		}
	}
	return nil
}

func (s *Server) guarded(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.identify(r)
		switch {
		case err != nil:
			refuse(w, http.StatusServiceUnavailable, "the store does not answer")
		case caller == nil:
			w.Header().Set("WWW-Authenticate", `Basic realm="holdfast: your token is the password"`)
			refuse(w, http.StatusUnauthorized, "send a token that is in use, as Authorization: Bearer TOKEN")
		case !slices.Contains(caller.Rights, route.right) && (route.right != Read || !slices.Contains(caller.Rights, Label)):
			refuse(w, http.StatusForbidden, "this needs the right to "+route.right)
		case !s.limiter(caller.Name).Allow():
			refuse(w, http.StatusTooManyRequests, fmt.Sprintf("a caller may make %d requests a second: send items in batches", s.Rate))
		default:
			s.withRoom(w, func() { route.handle(w, r, caller.Name) })
		}
	}
}

func (s *Server) withRoom(w http.ResponseWriter, serve func()) {
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
		serve()
	default:
		refuse(w, http.StatusServiceUnavailable, "the server is busy")
	}
}

func (s *Server) limiter(caller string) *rate.Limiter {
	known, found := s.limiters.Load(caller)
	if !found {
		known, _ = s.limiters.LoadOrStore(caller, rate.NewLimiter(rate.Limit(s.Rate), s.Rate))
	}
	return known.(*rate.Limiter)
}

// identify says who is calling, or nil when that is not known. It asks the store each time, so a revocation acts at once.
func (s *Server) identify(r *http.Request) (*store.Token, error) {
	if name := strings.TrimSpace(r.Header.Get(s.IdentityHeader)); name != "" && len(r.Header.Values(s.IdentityHeader)) == 1 && s.fromProxy(r) {
		return &store.Token{Name: name, Rights: s.ProxyRights}, nil
	}
	if secret := secretIn(r); secret != "" {
		return s.store.TokenFor(secret)
	}
	if !s.local || s.Proxies != nil || !web.IsLoopback(r.Host) || r.Header.Get("X-Forwarded-For")+r.Header.Get("Forwarded") != "" {
		return nil, nil
	}
	// Until the first token is made, a server on loopback is one person's viewer.
	tokens, err := s.store.Tokens()
	if err != nil || len(tokens) > 0 {
		return nil, err
	}
	return &store.Token{Rights: Rights}, nil
}

func secretIn(r *http.Request) string {
	if user, password, given := r.BasicAuth(); given {
		return cmp.Or(password, user)
	}
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return ""
}

func (s *Server) fromProxy(r *http.Request) bool {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return slices.ContainsFunc(s.Proxies, func(proxy netip.Prefix) bool { return proxy.Contains(peer.Addr().Unmap()) })
}
