package recorder

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

func (l *Line) serveHTTPTool(w http.ResponseWriter, request *http.Request, t *tool) {
	l.exchange(w, request, l.storedPath(t, request.URL), func(ctx context.Context, s *Session, x *exchange) {
		if x.addressVar = t.Env; request.URL.Host != "" {
			x.upstream, x.url = origin(request.URL), request.URL.String()
		}
		call := &x.call
		// A model at an address that is written in the app's code.
		if provider := wire.ProviderAsked(call.Method, call.Path, call.Request); provider != nil && t.Role == Frozen {
			s.serveModel(ctx, x, provider)
			return
		}
		call.Kind, call.Provider, call.Tool, call.Role = record.ToolCall, viaHTTP, t.Name, t.roleOf(call.Method)
		call.ToolCalls = []record.ToolUse{{Name: t.Name, Arguments: httpArguments(call)}}
		if s.standIn(call) {
			writeCall(w, call)
		} else {
			s.forward(ctx, x)
		}
	})
}

// httpArguments is a request as trajectory checks see it.
func httpArguments(call *record.Call) record.Value {
	path, rawQuery, _ := strings.Cut(call.Path, "?")
	arguments := struct {
		Method string         `json:"method"`
		Path   string         `json:"path"`
		Query  map[string]any `json:"query,omitempty"`
		Body   record.Value   `json:"body,omitzero"`
	}{call.Method, path, map[string]any{}, call.Request}
	query, _ := url.ParseQuery(rawQuery) // a parameter that cannot be read is still in the call's path
	for name, values := range query {
		if arguments.Query[name] = values; len(values) == 1 {
			arguments.Query[name] = values[0]
		}
	}
	return record.ValueOf(arguments)
}
