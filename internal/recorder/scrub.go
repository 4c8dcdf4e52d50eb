package recorder

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
	"holdfast/internal/secret"
	"holdfast/internal/wire"
)

// edit replaces a span of text.
type edit struct {
	start, end int
	with       string
}

// editor lists the edits that a text needs, in order.
type editor func(text string) []edit

// hideSecrets is the editor that replaces credentials.
func (r *Recorder) hideSecrets(text string) (edits []edit) {
	for _, match := range r.secrets.Find(text) {
		edits = append(edits, edit{match.Start, match.End, secret.Placeholder(match.Name)})
	}
	return edits
}

// swapping is the editor that replaces each key of a map with its value. The longest of those at one place wins.
func swapping(pairs map[string]string) editor {
	return func(text string) (edits []edit) {
		for old, with := range pairs {
			for done := 0; old != "" && strings.Contains(text[done:], old); {
				start := done + strings.Index(text[done:], old)
				done = start + len(old)
				edits = append(edits, edit{start, done, with})
			}
		}
		slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
		done := 0
		return slices.DeleteFunc(edits, func(next edit) bool {
			overlaps := next.start < done
			done = max(done, next.end)
			return overlaps
		})
	}
}

func (e editor) text(text string) string { return editPiece(text, 0, e(text)) }

// value edits JSON, which stays valid even when a number was replaced.
func (e editor) value(value record.Value) record.Value {
	if edited := e.text(string(value)); edited != string(value) {
		return record.String(edited).Parsed()
	}
	return value
}

func (e editor) body(contentType string, body []byte) []byte {
	if edits := e(string(body)); edits != nil && strings.HasPrefix(contentType, wire.FramesType) {
		body = wire.EditEvents(contentType, body, func(data []byte) []byte { return []byte(e.text(string(data))) })
	} else if edits != nil {
		body = []byte(editPiece(string(body), 0, edits))
	}
	if wire.IsStream(contentType) {
		return e.acrossEvents(contentType, body)
	}
	return body
}

// call edits every part of a call.
func (e editor) call(call *record.Call) {
	call.Path, call.Request, call.Asked = e.text(call.Path), e.value(call.Request), e.value(call.Asked)
	call.Text, call.Error = e.text(call.Text), e.text(call.Error)
	// A replayed call shares its headers and its list with the recording.
	headers, uses := call.Headers, call.ToolCalls
	call.Headers, call.ToolCalls = maps.Clone(headers), nil
	for name, value := range headers {
		call.Headers[name] = e.text(value)
	}
	for _, use := range uses {
		call.ToolCalls = append(call.ToolCalls, record.ToolUse{Name: use.Name, Arguments: e.value(use.Arguments)})
	}
	setBody(call, e.body(headers["content-type"], bodyOf(call)))
}

// acrossEvents edits text that a model streamed a few characters at a time. It joins the strings that stand at the same
// place in each event, and changes the pieces that an edit covers.
func (e editor) acrossEvents(contentType string, body []byte) []byte {
	joined := map[jsontext.Pointer][]byte{}
	for _, data := range wire.Events(contentType, body) {
		editStrings(data, func(place jsontext.Pointer, text string) string {
			joined[place] = append(joined[place], text...)
			return text
		})
	}
	edits, offsets := map[jsontext.Pointer][]edit{}, map[jsontext.Pointer]int{}
	for place, text := range joined {
		if found := e(string(text)); found != nil {
			edits[place] = found
		}
	}
	if len(edits) == 0 {
		return body
	}
	return wire.EditEvents(contentType, body, func(data []byte) []byte {
		return editStrings(data, func(place jsontext.Pointer, text string) string {
			start := offsets[place]
			offsets[place] += len(text)
			return editPiece(text, start, edits[place])
		})
	})
}

// editPiece edits the part of a longer text that begins at start. The piece in which an edit begins gets the new text.
func editPiece(piece string, start int, edits []edit) string {
	var edited strings.Builder
	done := 0
	for _, next := range edits {
		from, to := next.start-start, next.end-start
		if to <= 0 || from >= len(piece) {
			continue
		}
		if from >= 0 {
			edited.WriteString(piece[done:from] + next.with)
		}
		done = min(to, len(piece))
	}
	return edited.String() + piece[done:]
}

// editStrings replaces each string value in JSON. Anything else comes back as it is.
func editStrings(data []byte, change func(place jsontext.Pointer, text string) string) []byte {
	var edited []byte
	done := 0
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenient); ; {
		kind, length := decoder.StackIndex(decoder.StackDepth())
		if isName := kind == '{' && length%2 == 0; isName || decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); err != nil {
				return append(edited, data[done:]...)
			}
			continue
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			return data
		}
		end, text := int(decoder.InputOffset()), record.Value(raw).Text()
		if replaced := change(decoder.StackPointer(), text); replaced != text {
			edited, done = append(append(edited, data[done:end-len(raw)]...), record.String(replaced)...), end
		}
	}
}

// Apps and providers send repeated keys and broken UTF-8.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// scrubAgain catches a credential that was seen before anything showed it to be one, as when a login's reply is later
// sent as a bearer token.
func (r *Recorder) scrubAgain(outcome *Outcome) {
	for i := range outcome.Calls {
		editor(r.hideSecrets).call(&outcome.Calls[i])
	}
	for i := range outcome.Mismatches {
		outcome.Mismatches[i].Diff = r.Scrub(outcome.Mismatches[i].Diff)
	}
}

// hidePaths takes the sample's temporary folders out of a call, since they are never the same twice.
func (s *Session) hidePaths(call *record.Call) {
	if len(s.plan.Paths) == 0 {
		return
	}
	names := map[string]string{}
	for name, path := range s.plan.Paths {
		names[path] = name
	}
	// A model can repeat only what some request has told it.
	if hide := swapping(names); call.Kind == record.ToolCall || s.pathsSent.Load() || hide(call.Path+string(call.Request)) != nil {
		s.pathsSent.Store(true)
		hide.call(call)
		call.Hash = hashOf(call)
	}
}

// withPaths returns a stored call as the app should get it.
func (s *Session) withPaths(call record.Call) record.Call {
	if s.pathsSent.Load() {
		swapping(s.plan.Paths).call(&call)
	}
	return call
}
