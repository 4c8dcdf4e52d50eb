package recorder

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"holdfast/internal/record"
)

const (
	withHandshake = "2025-11-25"
	stateless     = "2026-07-28"
)

// The test binary is also a stdio server, which works in its own folder.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "serve" {
		_ = os.WriteFile("started", nil, 0o600)
		_ = library(".").Run(context.Background(), new(mcp.StdioTransport))
		return
	}
	os.Exit(m.Run())
}

type query struct {
	Q string `json:"q"`
}

func said(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// library is a server on the official SDK.
func library(dir string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "library", Version: "1"}, nil)
	add := func(name string, run func(*mcp.CallToolRequest, query) *mcp.CallToolResult) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, request *mcp.CallToolRequest, in query) (*mcp.CallToolResult, any, error) {
			return run(request, in), nil, nil
		})
	}
	add("search", func(_ *mcp.CallToolRequest, in query) *mcp.CallToolResult {
		ranking, _ := os.ReadFile(filepath.Join(dir, "ranking"))
		return said(in.Q + string(ranking))
	})
	add("burn", func(*mcp.CallToolRequest, query) *mcp.CallToolResult {
		_ = os.WriteFile(filepath.Join(dir, "burnt"), nil, 0o600)
		return said("burnt")
	})
	add("borrow", func(request *mcp.CallToolRequest, _ query) *mcp.CallToolResult {
		if answer, given := request.Params.InputResponses["sure"].(*mcp.ElicitResult); given {
			return said(answer.Action)
		}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure": &mcp.ElicitParams{Message: "Sure?"}}}
	})
	add("crash", func(*mcp.CallToolRequest, query) *mcp.CallToolResult {
		fmt.Fprintln(os.Stderr, "out of shelves")
		os.Exit(3)
		return nil
	})
	return server
}

// mcpWorld has the library as a tool.
type mcpWorld struct {
	*world
	stdio   bool
	version string
	answer  string
}

func newMCPWorld(t *testing.T, stdio bool, version, roles string) *mcpWorld {
	w := &mcpWorld{stdio: stdio, version: version, answer: "accept"}
	server := sync.OnceValue(func() *mcp.Server { return library(w.config.Dir) })
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server() },
		&mcp.StreamableHTTPOptions{Stateless: version == stateless, DisableLocalhostProtection: true})
	address := "'https://library.test/mcp'"
	if stdio {
		address = fmt.Sprintf("[%q, serve]", must(os.Executable()))
	}
	w.world = newWorld(t, fmt.Sprintf("tools: {library: {%s, env: LIBRARY, mcp: %s}}", roles, address), handler.ServeHTTP)
	return w
}

func inEveryStyle(t *testing.T, roles string, test func(*testing.T, *mcpWorld)) {
	for transport, stdio := range map[string]bool{"stdio": true, "http": false} {
		for _, version := range []string{withHandshake, stateless} {
			t.Run(transport+"/"+version, func(t *testing.T) { test(t, newMCPWorld(t, stdio, version, roles)) })
		}
	}
}

func (w *mcpWorld) has(file string) bool {
	return os.Remove(filepath.Join(w.config.Dir, file)) == nil
}

// using is an app that lists the tools, and makes calls written as "TOOL QUERY=REPLY".
func (w *mcpWorld) using(calls ...string) func(*app) {
	return func(a *app) {
		var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: a.env["LIBRARY"], HTTPClient: a.client}
		if w.stdio {
			stdin, toShim := io.Pipe()
			fromShim, stdout := io.Pipe()
			_, address, _ := strings.Cut(a.env["LIBRARY"], " mcp library --recorder ")
			go func() { stdout.CloseWithError(Shim(a.Context(), address, "library", stdin, stdout)) }()
			transport = &mcp.IOTransport{Reader: fromShim, Writer: toShim}
		}
		client := mcp.NewClient(&mcp.Implementation{Name: "app", Version: record.NewID()}, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: w.answer}, nil
			},
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {},
		})
		session, err := client.Connect(a.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: w.version})
		if err != nil {
			a.Fatal(err)
		}
		defer func() { _ = session.Close() }()
		expect(a, "tools", len(must(session.ListTools(a.Context(), nil)).Tools), 4)
		for _, call := range calls {
			asked, want, _ := strings.Cut(call, "=")
			name, q, _ := strings.Cut(asked, " ")
			result, err := session.CallTool(a.Context(), &mcp.CallToolParams{Name: name, Arguments: query{q}, Meta: mcp.Meta{"progressToken": record.NewID()}})
			got := fmt.Sprint(err)
			if err == nil {
				got = result.Content[0].(*mcp.TextContent).Text
			}
			holds(a, asked, got, want)
		}
	}
}

func ownCalls(outcome Outcome) (calls []record.Call) {
	for _, call := range outcome.Calls {
		if call.By == "" {
			calls = append(calls, call)
		}
	}
	return calls
}

func TestAFrozenMCPServerIsReplayedWithoutBeingStarted(t *testing.T) {
	inEveryStyle(t, "role: frozen", func(t *testing.T, w *mcpWorld) {
		live := w.record(w.using("search cats=cats", "search dogs=dogs", "missing=unknown tool"))
		clean(t, live)
		expect(t, "the protocol", strings.Contains(string(record.ValueOf(live.Calls)), `"method":"initialize"`), w.version == withHandshake)
		call := ownCalls(live)[0]
		expect(t, "the call", fmt.Sprint(call.Tool, call.ToolCalls, call.Text), `library[{search {"q":"cats"}}]cats`)
		expect(t, "started live", w.has("started"), w.stdio)
		clean(t, w.replay(live, w.using("missing=unknown tool", "search dogs=dogs", "search cats=cats")))
		departs(t, w.replay(live, w.using("search cows=cats", "search dogs=dogs", "missing=")), record.RequestChanged)
		expect(t, "started in replay", w.has("started"), false)
	})
}

func TestOurOwnMCPServerRunsInReplay(t *testing.T) {
	inEveryStyle(t, "role: under_test", func(t *testing.T, w *mcpWorld) {
		w.write("ranking", ": a b")
		plan := Plan{Mode: Replay, Recorded: w.record(w.using("search x=a b")).Calls}
		clean(t, w.sample(plan, w.using("search x=a b")))
		w.write("ranking", ": b a")
		holds(t, "summary", departs(t, w.sample(plan, w.using("search x=b a")), record.ToolAnswered).Summary, "library search")
	})
}

func TestAnMCPSideEffectIsStubbedOrNotSent(t *testing.T) {
	inEveryStyle(t, "role: frozen, roles: {burn: side_effects}", func(t *testing.T, w *mcpWorld) {
		holds(t, "refusal", w.record(w.using("search x=x", "burn=nothing was sent")).Refused, "library burn")
		stubbed := w.sample(Plan{Stubs: stubs(`{"library.burn": {"replies": ["done", {"fail": "no matches"}]}}`)}, w.using("burn=done", "burn=no matches"))
		clean(t, stubbed)
		expect(t, "the failure", ownCalls(stubbed)[1].Error, "no matches")
		expect(t, "sent", w.has("burnt"), false)
		w.config.AllowSideEffects = true
		clean(t, w.record(w.using("burn=burnt")))
		expect(t, "sent when allowed", w.has("burnt"), true)
	})
}

func TestWhatAnMCPServerAsksIsAskedAgain(t *testing.T) {
	inEveryStyle(t, "role: frozen", func(t *testing.T, w *mcpWorld) {
		live := w.record(w.using("borrow=accept"))
		uses := 0
		for _, call := range live.Calls {
			uses += len(call.ToolCalls)
		}
		expect(t, "uses", uses, 1)
		clean(t, w.replay(live, w.using("borrow=accept")))
		w.answer = "decline"
		holds(t, "diff", departs(t, w.replay(live, w.using("borrow=")), record.RequestChanged).Diff, "decline")
	})
}

func TestANewerMCPClientReplaysAnOlderRecording(t *testing.T) {
	w := newMCPWorld(t, true, withHandshake, "role: frozen")
	live := w.record(w.using("search x=x"))
	w.version = stateless
	clean(t, w.replay(live, w.using("search x=x")))
}

func TestAnMCPServersCrashIsAnOutageUnlessItIsOurs(t *testing.T) {
	for _, role := range []string{Frozen, UnderTest} {
		w := newMCPWorld(t, true, withHandshake, "role: "+role)
		live := w.record(w.using("crash=exit status 3: out of shelves"))
		expect(t, role+" is an outage", live.Outage != "", role == Frozen)
	}
}

func TestMCPMessagesSentWithoutWaitingKeepTheirOrder(t *testing.T) {
	w := newMCPWorld(t, true, withHandshake, "role: frozen")
	send := func(a *app) {
		var stdout strings.Builder
		expect(t, "error", Shim(t.Context(), a.env[recorderVar], "library", strings.NewReader(
			`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
[not one message]
{"jsonrpc":"2.0","id":"b","method":"tools/call","params":{"name":"search","arguments":{"q":"last"}}}
`), &stdout), nil)
		holds(t, "stdout", stdout.String(), `"id":"a"`, "-32600", `"id":"b"`, `"text":"last"`)
	}
	clean(t, w.replay(w.record(send), send))
}

func FuzzMessage(f *testing.F) {
	f.Add(`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"q":1},"_meta":{}}}`)
	f.Add(`{"id":"x","result":{"content":[{"text":"a"},{"resource":{"text":"b"}}],"isError":true}}`)
	f.Add(`{"id":1,"error":{"code":1,"message":"no"}}`)
	r := must(New(Config{Dir: f.TempDir()}))
	link := &mcpLink{line: &Line{recorder: r}, tool: new(tool)}
	f.Fuzz(func(t *testing.T, data string) {
		if m, ok := parseMessage([]byte(data)); ok {
			call := link.describe(&delivery{message: m}).call
			r.setMCPReply(&call, m)
			if _, ok := parseMessage([]byte(replyFrom(&call, "1").text())); !ok {
				t.Errorf("%+v cannot be replayed", call)
			}
		}
	})
}
