package target

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(kind{
		name:    "http",
		summary: "A service to send each input to, already running or started by `start`.",
		shapes:  []any{"", httpSpec{}},
		settings: []spec.Key{
			{Name: "start", Summary: "The command that starts an http target's service, under the recorder.", Shapes: []any{[]string{}}},
			{Name: "ready", Summary: "A path or URL that answers 2xx once the started service is ready.", Shapes: []any{""}},
			tracesKey,
		},
		open: openHTTP,
	})
}

type httpSpec struct {
	URL     spec.Node `json:"url" doc:"The address. ${NAME} comes from the environment, and {{ name }} from the case."`
	Method  string    `json:"method" doc:"POST by default."`
	Headers spec.Node `json:"headers" doc:"Headers, whose values are written as url is."`
	Body    spec.Node `json:"body" doc:"JSON whose strings are templates, or one template. By default, the input."`
	Stream  spec.Node `json:"stream" doc:"A JSONPath to the text in each event of a streamed reply."`
	Start   spec.Node `json:"start" doc:"The command that starts the service, under the recorder."`
	Ready   spec.Node `json:"ready" doc:"A path or URL that answers 2xx once the started service is ready."`
}

type httpTarget struct {
	system  *System
	request *requestTemplate
	stream  *path
	client  *http.Client
	service *service // nil for a service that is already running
}

func openHTTP(system *System, value spec.Node) (_ runner, err error) {
	target := system.env.Suite.Target
	written := httpSpec{URL: value, Start: target.Get("start"), Ready: target.Get("ready")}
	if value.Value.IsObject() {
		written.URL = value.Get("url")
		if err := value.Decode(&written); err != nil {
			return nil, err
		}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = system.env.Suite.Concurrency
	h := &httpTarget{system: system, client: &http.Client{Transport: transport, CheckRedirect: stayOnHost}}
	if h.request, err = compileRequest(written); err != nil {
		return nil, err
	}
	if h.stream, err = parseOptionalPath(written.Stream); err != nil {
		return nil, err
	}
	if written.Start.Present() {
		h.service, err = newService(h, written.Start, written.Ready)
	} else if written.Ready.Present() {
		err = written.Ready.Errorf("ready applies only to a service that `start` starts")
	}
	h.request.noteSecrets(system, system.env.Suite.Env)
	return h, err
}

// stayOnHost keeps headers from the environment away from any other host, and a POST from silently becoming a GET.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if next.URL.Host != via[0].URL.Host || next.URL.Scheme != via[0].URL.Scheme || next.Method != via[0].Method || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

// variable looks a name up in the environment that a case's process would have.
func (s *System) variable(caseEnv map[string]string, name string) string {
	return cmp.Or(caseEnv[name], s.env.Suite.Env[name], os.Getenv(name))
}

func (h *httpTarget) validate(cases []*record.Case) error {
	return validateEach(h.system, cases, func(a *attempt) error {
		h.request.noteSecrets(h.system, a.Case.Env)
		_, err := h.request.build(context.Background(), a, h.service.lookup(a, "1"))
		return err
	})
}

// exchange is one sample's requests to a service. They share a trace.
type exchange struct {
	*httpTarget
	lookup          func(name string) string
	traceID, spanID string
}

func (h *httpTarget) admit(ctx context.Context, a *attempt) (seat, error) {
	if err := a.furnish(); err != nil {
		return nil, err
	}
	var random [16]byte
	_, _ = rand.Read(random[:])
	e := &exchange{httpTarget: h, lookup: h.service.lookup(a, ""), traceID: hex.EncodeToString(random[:])}
	if h.service == nil {
		return e, nil
	}
	return h.service.admit(ctx, a, e)
}

func (e *exchange) ask(ctx context.Context, a *attempt) (record.Value, error) {
	request, err := e.request.build(ctx, a, e.lookup)
	if err != nil {
		return "", err
	}
	for name, value := range a.variables() {
		request.Header.Set(strings.ReplaceAll(name, "_", "-"), headerSafe(value))
	}
	e.spanID = fmt.Sprintf("%s%04x", e.traceID[:12], len(a.messages)+1)
	request.Header.Set("Traceparent", "00-"+e.traceID+"-"+e.spanID+"-01")
	response, err := e.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The whole address may hold a key.
		return "", fmt.Errorf("no reply from %s: %w", request.URL.Host, failure.Err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode < http.StatusMultipleChoices {
		return e.readReply(response)
	}
	detail, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	err = errors.New(strings.TrimSuffix(fmt.Sprintf("HTTP %s: %s", response.Status, cmp.Or(response.Header.Get("Location"), string(detail))), ": "))
	if after, asked := retryDelay(response, a.retries); asked && e.service == nil {
		return "", retryError{err, after}
	}
	return "", err
}

// headerSafe percent-encodes what a header cannot carry.
func headerSafe(value string) string {
	var safe strings.Builder
	for _, b := range []byte(value) {
		if b < ' ' || b > '~' || b == '%' {
			fmt.Fprintf(&safe, "%%%02X", b)
		} else {
			safe.WriteByte(b)
		}
	}
	return safe.String()
}

func retryDelay(response *http.Response, retries int) (after time.Duration, asked bool) {
	seconds, err := strconv.ParseFloat(response.Header.Get("Retry-After"), 64)
	if after = 100 * time.Millisecond << retries; err == nil {
		after = time.Duration(min(seconds, 60) * float64(time.Second))
	}
	return after, response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable && err == nil
}

func (e *exchange) release(context.Context, *attempt) {}

func (h *httpTarget) close() {
	if h.client.CloseIdleConnections(); h.service != nil {
		h.service.stop()
	}
}
