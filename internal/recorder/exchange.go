package recorder

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
	"holdfast/internal/secret"
	"holdfast/internal/wire"
)

// maxBody bounds a request or a reply, since each is held in memory and stored.
const maxBody = 128 << 20

// exchange is one request on its way through: the call as it will be stored, and the request as the upstream gets it.
type exchange struct {
	call record.Call

	upstream, url string
	addressVar    string // the variable that would give an upstream, when there is none
	header        http.Header
	body          []byte
	sign          func(request *http.Request, body []byte) error

	client http.ResponseWriter // nil for a call from this process
	quiet  silence
}

func (x *exchange) setRequest(request record.Value) {
	x.call.Request = request
	x.call.Hash = hashOf(&x.call)
}

func hashOf(call *record.Call) string {
	return record.Hash([]byte(call.Method + " " + call.Path + "\n" + string(call.Request)))
}

func (x *exchange) aim(provider *wire.Provider, upstream, path string) {
	x.upstream, x.url, x.addressVar = upstream, provider.URL(upstream, path), provider.URLVars[0]
}

var hopHeaders = []string{
	"Connection", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect",
	"Accept-Encoding", // the transport asks for gzip and undoes it, so that a recording suits any client
}

func (l *Line) receive(w http.ResponseWriter, request *http.Request, path string) (*exchange, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBody))
	if err != nil {
		return nil, fmt.Errorf("could not read the request (the limit is %d MiB): %w", maxBody>>20, err)
	}
	if request.Header.Get("Sec-Websocket-Key") != "" {
		return nil, fmt.Errorf("calls over a WebSocket cannot be recorded: use HTTP, or put %s under allow_hosts", request.Host)
	}
	x := &exchange{client: w, header: request.Header, body: body}
	for _, name := range hopHeaders {
		x.header.Del(name)
	}
	secrets := l.recorder.secrets
	text := string(body)
	secrets.AddMembers(text)
	carried := secrets.AddHeaders(x.header)
	for _, match := range append(secrets.Find(request.URL.RequestURI()), secrets.Find(text)...) {
		carried = append(carried, match.Name)
	}
	x.call.Method, x.call.Secrets = request.Method, l.variablesAmong(carried)
	x.call.Path = withQuery(secrets.Scrub(path), secrets.Query(request.URL.RawQuery))
	x.describeBody(secrets)
	return x, nil
}

func withQuery(path, query string) string {
	if query == "" {
		return path
	}
	return path + "?" + query
}

// describeBody stores the request's body so that equal requests are equal text, without credentials.
func (x *exchange) describeBody(secrets *secret.Set) {
	mediaType, parameters, _ := mime.ParseMediaType(x.header.Get("Content-Type"))
	canonical, notJSON := jsontext.AppendFormat(nil, x.body, lenient, jsontext.ReorderRawObjects(true))
	var described record.Value
	switch {
	case len(x.body) == 0:
	case notJSON == nil:
		described = record.Value(canonical)
	case mediaType == "application/x-www-form-urlencoded":
		described = record.String(secrets.Query(string(x.body)))
	case strings.HasPrefix(mediaType, "multipart/"):
		described = describeParts(multipart.NewReader(bytes.NewReader(x.body), parameters["boundary"]))
	default:
		described = record.String(textOrHash(x.body))
	}
	x.setRequest(secrets.ScrubValue(described))
}

// describeParts leaves out the boundary, which is random.
func describeParts(reader *multipart.Reader) record.Value {
	var parts []map[string]string
	for {
		part, err := reader.NextPart()
		if err != nil {
			return record.ValueOf(parts)
		}
		content, _ := io.ReadAll(part) // a part that is cut is described as far as it goes
		parts = append(parts, map[string]string{"name": part.FormName(), "file": part.FileName(), "content": textOrHash(content)})
	}
}

func textOrHash(content []byte) string {
	if utf8.Valid(content) {
		return string(content)
	}
	return fmt.Sprintf("%d bytes with hash %s", len(content), record.Hash(content))
}

// Only these headers of a reply are stored. Others hold cookies and account ids, or differ on every call.
var storedHeaders = []string{"Content-Type", "Content-Encoding", "Content-Disposition", "Content-Range", "Location", "Link", "X-Amzn-Errortype", "X-Total-Count", "X-Next-Page"}

// setReply stores a reply in a call. It is the one place where a live reply is scrubbed.
func (r *Recorder) setReply(call *record.Call, status int, header http.Header, body []byte) wire.Reply {
	call.Status, call.Headers = status, map[string]string{}
	for _, name := range storedHeaders {
		if value := header.Get(name); value != "" {
			call.Headers[strings.ToLower(name)] = r.Scrub(value)
		}
	}
	contentType := header.Get("Content-Type")
	if call.Kind == record.ToolCall {
		r.secrets.AddMembers(string(body))
	}
	body = editor(r.hideSecrets).body(contentType, body)
	reply := wire.Read(call.Format, status, contentType, body)
	setBody(call, body)
	if call.Error = reply.Error; call.Kind == record.ModelCall {
		call.Model, call.Text, call.ToolCalls, call.Usage = reply.Model, r.Scrub(reply.Text), reply.ToolCalls, reply.Usage
		if call.Model == "" && status < http.StatusMultipleChoices {
			call.Model = wire.RequestedModel(call.Path, call.Request)
		}
	} else if !call.Binary {
		call.Text = call.Response
	}
	return reply
}

func setBody(call *record.Call, body []byte) {
	if call.Binary = !utf8.Valid(body) || strings.HasPrefix(call.Headers["content-type"], wire.FramesType); call.Binary {
		call.Response = base64.StdEncoding.EncodeToString(body)
	} else {
		call.Response = string(body)
	}
}

func bodyOf(call *record.Call) []byte {
	if !call.Binary {
		return []byte(call.Response)
	}
	body, _ := base64.StdEncoding.DecodeString(call.Response) // a damaged recording is served as far as it reads
	return body
}

// writeCall gives a stored reply to an app.
func writeCall(w http.ResponseWriter, call *record.Call) {
	if w == nil {
		return
	}
	for name, value := range call.Headers {
		w.Header().Set(name, value)
	}
	if call.Status == 0 && call.Error != "" {
		writeUnreachable(w, call)
		return
	}
	writeWhole(w, cmp.Or(call.Status, http.StatusOK), bodyOf(call))
}

func writeUnreachable(w http.ResponseWriter, call *record.Call) {
	writeJSON(w, http.StatusBadGateway, wire.ErrorBody("holdfast: "+describeFailure(call)))
}

func writeJSON(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	writeWhole(w, status, []byte(body))
}

func writeWhole(w http.ResponseWriter, status int, body []byte) {
	if status >= http.StatusBadRequest {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // an app that has gone needs no reply
}

// decline makes a call's reply an error of the recorder's own. No client retries status 400.
func decline(call *record.Call, why string) {
	call.Status, call.Error = http.StatusBadRequest, why
	call.Headers, call.Response, call.Binary = map[string]string{"content-type": "application/json"}, wire.ErrorBody("holdfast: "+why), false
}

func writeDeclined(w http.ResponseWriter, why string) {
	var call record.Call
	decline(&call, why)
	writeCall(w, &call)
}

func party(call *record.Call) string {
	if call.Tool != "" {
		return "tool " + call.Tool
	}
	return call.Provider
}

func describeFailure(call *record.Call) string {
	if call.Status < http.StatusBadRequest || call.Stale {
		return party(call) + ": " + call.Error
	}
	return fmt.Sprintf("%s answered %d: %s", party(call), call.Status, call.Error)
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
