package recorder

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Admit learns the credentials in a case's environment, and checks that each of its stubs names a tool.
func (r *Recorder) Admit(c *record.Case) error {
	if len(c.Env)+len(c.Tools) == 0 {
		return nil
	}
	r.secrets.AddEnvironment(c.Env)
	for _, key := range slices.Sorted(maps.Keys(c.Tools)) {
		var names []string
		for _, t := range r.tools.all {
			names = append(names, t.Name)
		}
		place := spec.Node{Origin: c.Origin}.Get("tools").Get(key)
		switch replies := (spec.Node{Value: c.Tools[key]}).Get("replies"); {
		case names == nil:
			return place.Errorf("case %s stubs %s, but the suite names no tools: add it under tools: with a role", c.ID, key)
		case !slices.ContainsFunc(r.tools.all, func(t *tool) bool { return t.couldBe(key) }):
			return place.Errorf("case %s stubs an unknown tool %q: %s", c.ID, key, spec.Suggest(key, names))
		case replies.Value == "[]":
			return place.Errorf("the stub of %s needs at least one reply", key)
		}
	}
	return nil
}

// couldBe reports whether a stub's key may mean this tool. An MCP server's own tools are not known until it runs.
func (t *tool) couldBe(key string) bool {
	return key == t.Name || t.via == viaHTTP && strings.HasPrefix(key, t.Name+" ") || t.via == viaMCP && !strings.Contains(key, " ")
}

// stubKeys lists the keys under which a case may answer a call, narrowest first.
func stubKeys(call *record.Call) []string {
	switch {
	case call.Provider == viaHTTP:
		path, _, _ := strings.Cut(call.Path, "?")
		method := call.Tool + " " + call.Method
		return []string{method + " " + call.Path, method + " " + path, call.Tool + " " + path, method, call.Tool}
	case call.Provider == viaFunction:
		return []string{call.Tool}
	case call.Method == callTool:
		return []string{call.Tool + "." + call.Path, call.Path, call.Tool}
	}
	return nil
}

// stub gives a call the case's reply, if it has one.
func (s *Session) stub(call *record.Call) bool {
	for _, key := range stubKeys(call) {
		if written, found := s.plan.Stubs[key]; found {
			s.recorder.setStubbed(call, s.nextReply(key, spec.Node{Value: cmp.Or(written, "null")}))
			return true
		}
	}
	return false
}

// nextReply takes `replies` in turn, and then the last again.
func (s *Session) nextReply(key string, written spec.Node) spec.Node {
	replies := only(written, "replies").Items()
	if replies == nil {
		return written
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stubbed == nil {
		s.stubbed = map[string]int{}
	}
	s.stubbed[key]++
	return replies[min(s.stubbed[key], len(replies))-1]
}

// only returns the value of a mapping's one key. It is absent for anything else.
func only(node spec.Node, key string) spec.Node {
	if members := node.Members(); len(members) == 1 && members[0].Key == key {
		return members[0].Node
	}
	return spec.Node{}
}

func (r *Recorder) setStubbed(call *record.Call, written spec.Node) {
	failure, reply := only(written, "fail").Value, cmp.Or(only(written, "reply").Value, written.Value)
	switch {
	case call.Provider == viaFunction:
		r.setFunctionReply(call, functionReply{Result: reply, Error: failure})
	case call.Provider == viaMCP:
		r.setMCPReply(call, &message{Result: toolResult(cmp.Or(failure, reply), failure != "")})
	case failure != "":
		r.setHTTPStub(call, httpStub{Status: http.StatusInternalServerError, Body: failure})
	default:
		var whole httpStub
		if written.Decode(&whole) != nil || whole.Status < http.StatusOK || whole.Status > 599 {
			whole = httpStub{Status: http.StatusOK, Body: reply}
		}
		r.setHTTPStub(call, whole)
	}
}

// httpStub is a whole HTTP reply. A mapping with any other key, or without a status, is only a body.
type httpStub struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    record.Value      `json:"body"`
}

func (r *Recorder) setHTTPStub(call *record.Call, stub httpStub) {
	header := http.Header{"Content-Type": {"application/json"}}
	if stub.Body.Parsed().IsString() {
		header.Set("Content-Type", "text/plain; charset=utf-8")
	}
	r.setReply(call, stub.Status, header, []byte(stub.Body.Text()))
	for name, value := range stub.Headers {
		call.Headers[strings.ToLower(name)] = r.Scrub(value)
	}
}

// toolResult makes an MCP tool's result of a value. Servers wrap one that is not an object in {result}, and clients
// that know the tool's schema insist on it.
func toolResult(value record.Value, failed bool) record.Value {
	if (spec.Node{Value: value}).Get("content").Value.IsList() {
		return value
	}
	result := map[string]any{"resultType": "complete", "content": []any{map[string]string{"type": "text", "text": value.Text()}}}
	switch {
	case failed:
		result["isError"] = true
	case value.IsObject():
		result["structuredContent"] = value
	default:
		result["structuredContent"] = map[string]record.Value{"result": value}
	}
	return record.ValueOf(result)
}
