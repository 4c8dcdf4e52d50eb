package recorder

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"time"

	"holdfast/internal/record"
)

// The modules that put a function under the recorder.
var (
	//go:embed wrappers/tool.py
	PythonWrapper string
	//go:embed wrappers/tool.mjs
	NodeWrapper string
)

const resultSection = "result"

// functionReply is what a function returned or raised, or else where to report that after running it.
type functionReply struct {
	Result record.Value `json:"result,omitzero"`
	Error  record.Value `json:"error,omitzero"`
	Run    string       `json:"run,omitzero"`
}

// pendingCall is a function that the app is running.
type pendingCall struct {
	session *Session
	call    record.Call
	began   time.Time
}

// serveFunction answers POST /function/NAME, whose body is the arguments.
func (l *Line) serveFunction(w http.ResponseWriter, request *http.Request, name string) {
	within := request.URL.Query().Get("within")
	request.URL.RawQuery = ""
	l.exchange(w, request, "", func(_ context.Context, s *Session, x *exchange) {
		t, call := l.recorder.tools.named(name), &x.call
		if t == nil || t.via != viaFunction {
			why := fmt.Sprintf("the function %s was not run, since it has no role: add `%[1]s: {role: frozen}` under tools:, or another role", record.Clip(name, 80))
			s.noteRefusal(why)
			writeDeclined(w, why)
			return
		}
		call.Kind, call.Provider, call.Tool, call.Role, call.Method = record.ToolCall, viaFunction, t.Name, t.Role, ""
		call.ToolCalls = []record.ToolUse{{Name: t.Name, Arguments: cmp.Or(call.Request, "{}")}}
		if outer := l.recorder.tools.named(within); outer != nil && outer.Role != UnderTest {
			call.Within = within
		}
		var reply functionReply
		switch {
		case !s.standIn(call):
			reply.Run = l.await(&pendingCall{s, *call, time.Now()})
		case call.Error != "":
			reply.Error = record.String(call.Error)
		default:
			reply.Result = record.String(call.Response).Parsed()
		}
		writeJSON(w, http.StatusOK, string(record.ValueOf(reply)))
	})
}

func (l *Line) await(pending *pendingCall) (address string) {
	id := rand.Text()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending[id] = pending
	return l.address() + "/" + resultSection + "/" + id
}

// serveResult takes the result of a function that ran.
func (l *Line) serveResult(w http.ResponseWriter, request *http.Request, id string) {
	l.mu.Lock()
	pending := l.pending[id]
	delete(l.pending, id)
	l.mu.Unlock()
	if pending == nil {
		writeDeclined(w, "no function is waiting for this result")
		return
	}
	s, call := pending.session, &pending.call
	_, done, ok := s.serve(request.Context())
	if !ok {
		writeDeclined(w, sampleEnded)
		return
	}
	defer done()
	var reply functionReply
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBody))
	if err = cmp.Or(err, record.Unmarshal(body, &reply)); err != nil {
		why := fmt.Sprintf(`the result of %s must be {"result": …} or {"error": "…"}, in at most %d MiB`, call.Tool, maxBody>>20)
		s.noteRefusal(why)
		writeDeclined(w, why)
		return
	}
	l.recorder.setFunctionReply(call, reply)
	call.LatencyMS = milliseconds(time.Since(pending.began))
	s.markWithin(call)
	s.keepReal(call)
	writeJSON(w, http.StatusOK, "{}")
}

func (r *Recorder) setFunctionReply(call *record.Call, reply functionReply) {
	if !reply.Error.IsNull() {
		call.Error = cmp.Or(r.Scrub(reply.Error.Text()), "error")
		call.Response = call.Error
		return
	}
	r.secrets.AddMembers(string(reply.Result))
	result := r.secrets.ScrubValue(cmp.Or(reply.Result, "null"))
	call.Response, call.Text = string(result), result.Text()
}

// markWithin notes the requests that were made while a function ran, which will not be made when it is replayed. Other
// functions say for themselves which they are within.
func (s *Session) markWithin(function *record.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.calls {
		if call := &s.calls[i]; function.Role != UnderTest && call.StartMS >= function.StartMS && call.Provider != viaFunction {
			call.Within = function.Tool
		}
	}
}
