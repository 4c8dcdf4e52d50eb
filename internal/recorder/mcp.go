package recorder

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const (
	callTool   = "tools/call"
	initialize = "initialize"
	discover   = "server/discover"
	listenTo   = "subscriptions/listen"

	methodNotFound, invalidRequest, internalError = -32601, -32600, -32603
)

// These belong to a connection, not to a sample: clients repeat or cache them as they please.
var handshakeMethods = []string{initialize, discover, "logging/setLevel", "tools/list", "prompts/list", "resources/list", "resources/templates/list"}

// message is a JSON-RPC request, notification or response.
type message struct {
	Version string       `json:"jsonrpc"`
	ID      record.Value `json:"id,omitzero"`
	Method  string       `json:"method,omitzero"`
	Params  record.Value `json:"params,omitzero"`
	Result  record.Value `json:"result,omitzero"`
	Error   record.Value `json:"error,omitzero"`
}

func parseMessage(data []byte) (m *message, ok bool) {
	m = new(message)
	return m, record.Unmarshal(data, m) == nil && (m.Method != "" || m.ID != "")
}

func (m *message) isRequest() bool { return m.Method != "" && m.ID != "" }

func (m *message) text() string {
	m.Version = "2.0"
	return string(record.ValueOf(m))
}

func rpcError(id record.Value, code int, text string) *message {
	return &message{ID: cmp.Or(id, "null"), Error: record.ValueOf(map[string]any{"code": code, "message": text})}
}

const notOneMessage = "holdfast: expected one JSON-RPC message"

func withoutMeta(value record.Value) record.Value {
	if !value.IsObject() {
		return value
	}
	return spec.Node{Value: value}.Without("_meta").Value
}

// mcpLink is the recorder's place between an app and an MCP server, over either transport.
type mcpLink struct {
	line *Line
	tool *tool
	live bool // the server is running

	answers sync.Map // of the connection and id of a server's request, to the func(*message) that takes the app's answer
}

// delivery is one message from the app, and the ways on and back.
type delivery struct {
	*message
	header     http.Header
	connection string
	toApp      func(*message)
	// toServer returns the response to a request, and gives hear all that comes before it.
	toServer func(ctx context.Context, hear func(*message)) (*message, error)
}

// deliver deals with one message from the app. An error is the server's, and is for the transport to report.
func (k *mcpLink) deliver(ctx context.Context, d *delivery) (reply *message, err error) {
	if d.Method == "" {
		if take, found := k.answers.LoadAndDelete(d.connection + string(d.ID)); found {
			take.(func(*message))(d.message)
		}
	}
	switch unrecorded := !d.isRequest() || d.Method == "ping" || d.Method == listenTo; {
	case unrecorded && k.live && !strings.HasPrefix(d.ID.Text(), ownQuestion):
		return d.toServer(ctx, d.toApp)
	case d.Method == listenTo:
		meta := map[string]any{"io.modelcontextprotocol/subscriptionId": d.ID}
		d.toApp(&message{Method: "notifications/subscriptions/acknowledged", Params: record.ValueOf(map[string]any{"_meta": meta, "notifications": struct{}{}})})
		<-ctx.Done()
		return nil, nil
	case d.Method == "ping":
		return &message{ID: d.ID, Result: "{}"}, nil
	case unrecorded:
		return nil, nil
	case slices.Contains(handshakeMethods, d.Method):
		return k.shake(ctx, d)
	}
	if parent := (spec.Node{Value: d.Params}).Get("_meta").Get("traceparent"); parent.Present() {
		d.header = http.Header{"Traceparent": {parent.Value.Text()}}
	}
	s, whyNot := k.line.sessionFor(d.header)
	if s == nil {
		return rpcError(d.ID, internalError, "holdfast: "+whyNot), nil
	}
	ctx, done, ok := s.serve(ctx)
	if !ok {
		return rpcError(d.ID, internalError, "holdfast: "+sampleEnded), nil
	}
	defer done()
	x := k.describe(d)
	if !s.standIn(&x.call) {
		return k.forward(ctx, s, x, d)
	}
	k.askAgain(ctx, s, &x.call, d)
	return replyFrom(&x.call, d.ID), nil
}

// shake deals with a handshake in a session of its own, which the line then adds to each of its samples.
func (k *mcpLink) shake(ctx context.Context, d *delivery) (reply *message, err error) {
	l, r := k.line, k.line.recorder
	s, x := r.Begin(Plan{Mode: l.mode}), k.describe(d)
	if running := l.running(); len(running) > 0 && s.tape != nil && running[0].tape != nil {
		s.tape.setup = running[0].tape.setup
	}
	x.call.By = record.BySetup
	switch {
	case k.live:
		reply, err = k.forward(ctx, s, x, d)
	case d.Method == discover && s.recorded(r.matchable(&x.call, r.volatile)) == nil:
		return rpcError(d.ID, methodNotFound, "holdfast: the recording opens with initialize"), nil
	default:
		s.standIn(&x.call)
		reply = replyFrom(&x.call, d.ID)
	}
	outcome := s.End()
	// A client takes any failure of this probe to mean an older server, and carries on.
	if d.Method == discover && err != nil {
		return reply, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.setup[k.tool.Name+" "+d.Method+string(x.call.Request)] = outcome
	return reply, err
}

// describe makes a call of a request, without what differs between clients or connections.
func (k *mcpLink) describe(d *delivery) *exchange {
	secrets, params := k.line.recorder.secrets, spec.Node{Value: d.Params}
	secrets.AddMembers(string(withoutMeta(d.Params)))
	x := &exchange{upstream: "mcp " + k.tool.Name, call: record.Call{
		Kind: record.ToolCall, Provider: viaMCP, Tool: k.tool.Name, Role: k.tool.Role, Method: d.Method,
		Path:    secrets.Scrub(cmp.Or(params.Get("name").Value, params.Get("uri").Value).Text()),
		Secrets: k.line.variablesAmong(secrets.AddHeaders(d.header)),
	}}
	if request := withoutMeta(d.Params); d.Method == initialize || request == "{}" || request.IsNull() {
		x.setRequest("")
	} else {
		x.setRequest(secrets.ScrubValue(request.Canonical()))
	}
	reads := slices.Contains(handshakeMethods, d.Method) || d.Method == "resources/read" || d.Method == "prompts/get"
	if reads && x.call.Role == SideEffects {
		x.call.Role = Frozen
	}
	if d.Method != callTool {
		return x
	}
	x.call.Role = k.tool.roleOf(x.call.Path)
	// A request that is sent again with the input that the server asked for is still one use.
	if !params.Get("inputResponses").Present() && !params.Get("requestState").Present() {
		x.call.ToolCalls = []record.ToolUse{{Name: x.call.Path, Arguments: cmp.Or(spec.Node{Value: x.call.Request}.Get("arguments").Value, "{}")}}
	}
	return x
}

// forward sends a request to the server, and records its response.
func (k *mcpLink) forward(ctx context.Context, s *Session, x *exchange, d *delivery) (reply *message, err error) {
	r := s.recorder
	s.persist(ctx, x, func(ctx context.Context, x *exchange) *try {
		t := &try{call: x.call}
		var asked questions
		reply, err = d.toServer(ctx, func(m *message) {
			x.quiet.reset()
			k.relay(d, m, &asked)
		})
		t.streamed, t.call.Asked = asked.heard(), r.secrets.ScrubValue(asked.value())
		switch {
		case err == nil:
			r.setMCPReply(&t.call, reply)
		case ctx.Err() != nil:
			t.call.Error, t.call.Transient = abandoned, true
		default:
			r.setMCPFailure(t, err)
			t.final = t.final || k.tool.argv != nil
		}
		return t
	})
	return reply, err
}

// setMCPReply stores a response's result, or its error under status 400.
func (r *Recorder) setMCPReply(call *record.Call, reply *message) {
	r.secrets.AddMembers(string(reply.Result))
	if !reply.Error.IsNull() {
		fault := r.secrets.ScrubValue(reply.Error)
		call.Status, call.Response = http.StatusBadRequest, string(fault)
		call.Error = cmp.Or(spec.Node{Value: fault}.Get("message").Value.Text(), "error")
		return
	}
	result := spec.Node{Value: reply.Result}
	var texts []string
	for _, part := range append(result.Get("content").Items(), result.Get("contents").Items()...) {
		if text := cmp.Or(part.Get("text").Value, part.Get("resource").Get("text").Value); text != "" {
			texts = append(texts, text.Text())
		}
	}
	text := cmp.Or(strings.Join(texts, "\n"), string(result.Get("structuredContent").Value))
	r.secrets.AddMembers(text)
	call.Response, call.Text = string(r.secrets.ScrubValue(reply.Result)), r.Scrub(text)
	if result.Get("isError").Value == "true" {
		call.Error = record.Clip(cmp.Or(call.Text, "error"), 300)
	}
}

// replyFrom makes a response of a stored call.
func replyFrom(call *record.Call, id record.Value) *message {
	stored := record.String(call.Response).Parsed()
	switch {
	case call.Status == 0 && stored.IsObject():
		return &message{ID: id, Result: stored}
	case spec.Node{Value: stored}.Get("code").Present():
		return &message{ID: id, Error: stored}
	}
	return rpcError(id, internalError, "holdfast: "+call.Error)
}
