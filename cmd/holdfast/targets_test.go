package main

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	programs["service"] = runService
	commands["gone"] = taking(1, goneCommand)
	commands["setenvfile"] = taking(2, func(ts *testscript.TestScript, args []string) { ts.Setenv(args[0], ts.ReadFile(args[1])) })
}

// goneCommand waits for the end of the process whose id is in a file.
func goneCommand(ts *testscript.TestScript, args []string) {
	id := strings.TrimSpace(ts.ReadFile(args[0]))
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		state, err := exec.Command("ps", "-o", "stat=", "-p", id).Output()
		if _, ran := err.(*exec.ExitError); ran || strings.HasPrefix(string(state), "Z") { //nolint:errorlint // Output does not wrap it
			return
		}
	}
	ts.Fatalf("process %s is still running", id)
}

// service is a system under test behind HTTP. /ask/… calls the model, and each other path shows one kind of reply.
type service struct {
	probes, busy, inFlight atomic.Int32
	traces                 sync.Map // the traceparent of each question that passes it on
}

func runService() {
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err == nil {
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		err = cmp.Or(os.WriteFile("service.pid", []byte(strconv.Itoa(os.Getpid())), 0o666),
			os.WriteFile("service.new", []byte(port), 0o666), os.Rename("service.new", "service.port"))
	}
	if err == nil {
		s := new(service)
		http.DefaultClient.Transport = s
		err = http.Serve(listener, s)
	}
	panic(err)
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	send := func(mediaType, body string) {
		w.Header().Set("Content-Type", mediaType)
		_, _ = io.WriteString(w, body)
		w.(http.Flusher).Flush()
	}
	switch path := r.URL.Path; {
	case path == "/health" && s.probes.Add(1) < 3, path != "/busy" && s.probes.Load() < 3:
		http.Error(w, "still loading", http.StatusServiceUnavailable)
	case strings.HasPrefix(path, "/ask/"):
		send("application/json", string(s.ask(r)))
	case path == "/events":
		send("text/event-stream", ": ping\n\ndata: Hello\n\ndata:  there")
	case path == "/chunks":
		send("text/event-stream", "data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\r\n\r\ndata: {\"delta\":\" there\"}\n\ndata: [DONE]\n\n")
		<-r.Context().Done()
	case path == "/lines":
		send("application/x-ndjson", "{\"text\":\"Hello\"}\n{\"text\":\" there\"}\n{\"done\":true}\n")
	case path == "/error":
		http.Error(w, "no database", http.StatusInternalServerError)
	case path == "/error-event":
		send("text/event-stream", "data: Hello there\n\nevent: error\ndata: overloaded\n\n")
	case path == "/cut":
		send("text/event-stream", "data: Hello there\n\n")
		panic(http.ErrAbortHandler)
	case path == "/redirect":
		http.Redirect(w, r, "http://localhost:1/", http.StatusTemporaryRedirect)
	case path == "/crash":
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(3)
	case path == "/hang":
		time.Sleep(time.Hour)
	case path == "/busy" && s.busy.Add(1) < 3:
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	default:
		send("text/plain", "Hello there")
	}
}

// ask passes traceparent on, unless UNTRACED holds the question. Like many apps, it hides a failed call.
// If AFTERWARDS holds the question, it makes one more after it has replied.
func (s *service) ask(r *http.Request) record.Value {
	together := s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	var asked struct {
		Question string       `json:"question"`
		Seats    record.Value `json:"seats"`
	}
	body, _ := io.ReadAll(r.Body)
	_ = record.Unmarshal(body, &asked)
	if !strings.Contains(os.Getenv("UNTRACED"), asked.Question) {
		s.traces.Store(asked.Question, r.Header.Get("Traceparent"))
	}
	answer, _ := askModel("gpt-4o-mini", asked.Question)
	if strings.Contains(os.Getenv("AFTERWARDS"), asked.Question) {
		time.AfterFunc(30*time.Millisecond, func() { _, _ = askModel("gpt-4o-mini", "after "+asked.Question) })
	}
	return record.ValueOf(map[string]any{
		"answer": answer, "seats": asked.Seats, "together": together, "path": r.URL.EscapedPath(),
		"case": r.Header.Get("Holdfast-Case"), "authorization": r.Header.Get("Authorization"),
	})
}

// RoundTrip adds the trace to a call to the model, as an instrumented client does.
func (s *service) RoundTrip(r *http.Request) (*http.Response, error) {
	copied, _ := r.GetBody()
	body, _ := io.ReadAll(copied)
	question := spec.Node{Value: record.Value(body)}.Get("messages").Items()[0].Get("content").Value.Text()
	if trace, found := s.traces.Load(question); found {
		r.Header.Set("Traceparent", trace.(string))
	}
	return http.DefaultTransport.RoundTrip(r)
}
