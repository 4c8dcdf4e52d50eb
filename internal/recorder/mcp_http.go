package recorder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

const sessionHeader = "Mcp-Session-Id"

func (l *Line) linkTo(t *tool) *mcpLink {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.links[t] == nil {
		l.links[t] = &mcpLink{line: l, tool: t, live: l.mayRun(t)}
	}
	return l.links[t]
}

// serveMCP speaks the streamable HTTP transport.
func (l *Line) serveMCP(w http.ResponseWriter, request *http.Request, t *tool) {
	link := l.linkTo(t)
	if request.Method != http.MethodPost {
		if link.live {
			l.passOn(w, request)
		} else {
			w.WriteHeader(http.StatusMethodNotAllowed) // as from a server with no stream of its own, and no sessions
		}
		return
	}
	x, err := l.receive(w, request, "")
	if err != nil {
		writeDeclined(w, err.Error())
		return
	}
	m, ok := parseMessage(x.body)
	if !ok {
		writeJSON(w, http.StatusBadRequest, rpcError("", invalidRequest, notOneMessage).text())
		return
	}
	x.upstream, x.url = origin(request.URL), request.URL.String()
	post := &mcpPost{exchange: x, transport: l.recorder.transport, request: m}
	post.finish(link.deliver(request.Context(), &delivery{
		message: m, header: x.header, connection: x.header.Get(sessionHeader), toApp: post.toApp, toServer: post.toServer,
	}))
}

// mcpPost is one POST from the app. Its reply is JSON, or an event stream once anything comes before the response.
type mcpPost struct {
	*exchange
	transport http.RoundTripper
	request   *message
	streaming bool
}

func (p *mcpPost) toApp(m *message) {
	if !p.streaming {
		p.streaming = true
		p.client.Header().Set("Content-Type", wire.EventsType)
	}
	_, _ = io.WriteString(p.client, "event: message\ndata: "+m.text()+"\n\n") // when the app has gone, its request's context ends the call
	_ = http.NewResponseController(p.client).Flush()
}

func (p *mcpPost) finish(reply *message, err error) {
	refusal, refused := errors.AsType[*httpError](err)
	if err != nil {
		reply = rpcError(p.request.ID, internalError, "holdfast: "+err.Error())
	}
	switch {
	case p.streaming && reply != nil:
		p.toApp(reply)
	case p.streaming:
	case refused:
		copyHeaders(p.client, refusal.header)
		writeWhole(p.client, refusal.status, refusal.body)
	case reply != nil:
		writeJSON(p.client, http.StatusOK, reply.text())
	default:
		p.client.WriteHeader(http.StatusAccepted)
	}
}

// httpError is a server's refusal of a POST. The app gets it whole, since it may lead to a login or an older protocol.
type httpError struct {
	status int
	header http.Header
	body   []byte
}

func (e *httpError) Error() string { return wire.Read("", e.status, "", e.body).Error }

func (p *mcpPost) toServer(ctx context.Context, hear func(*message)) (*message, error) {
	request, err := p.outgoing(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnsendable, err)
	}
	response, err := (&http.Client{Transport: p.transport}).Do(request) // servers often redirect /mcp to /mcp/
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if session := response.Header.Get(sessionHeader); session != "" {
		p.client.Header().Set(sessionHeader, session)
	}
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), wire.EventsType) {
		return readEvents(response.Body, hear)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	reply, ok := parseMessage(body)
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode >= http.StatusBadRequest:
		return nil, &httpError{response.StatusCode, response.Header, body}
	case !p.request.isRequest():
		return nil, nil
	case !ok:
		return nil, fmt.Errorf("%w: the server did not answer in JSON-RPC, as one on the streamable HTTP transport does", errUnsendable)
	}
	return reply, nil
}

func readEvents(stream io.Reader, hear func(*message)) (*message, error) {
	for event, err := range sse.Read(stream, &sse.ReadConfig{MaxEventSize: maxBody}) {
		if err != nil {
			return nil, err
		}
		if m, ok := parseMessage([]byte(event.Data)); ok && m.Method == "" {
			return m, nil
		} else if ok {
			hear(m)
		}
	}
	return nil, errors.New("the server's stream ended before its response")
}

// setMCPFailure stores a try that got no response. A request that the server found fault with is an answer like any other.
func (r *Recorder) setMCPFailure(t *try, err error) {
	t.call.Error = record.Clip(r.Scrub(err.Error()), 300)
	refusal, refused := errors.AsType[*httpError](err)
	if !refused {
		t.failed, t.final = true, hopeless(err)
		return
	}
	if reply, ok := parseMessage(refusal.body); ok && !reply.Error.IsNull() {
		r.setMCPReply(&t.call, reply)
	}
	t.header, t.call.Status = refusal.header, refusal.status
	t.final = refusal.status == http.StatusNotFound || wire.Denied(refusal.status, "")
	t.failed = t.final || wire.Read("", refusal.status, "", nil).Transient
}
