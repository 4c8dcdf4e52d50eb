package recorder

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
	"holdfast/internal/secret"
	"holdfast/internal/wire"
)

func (r *Recorder) scrubBody(contentType string, body []byte) []byte {
	if r.secrets.Find(string(body)) == nil {
		return body
	}
	scrub := func(data []byte) []byte { return []byte(r.Scrub(string(data))) }
	if strings.HasPrefix(contentType, wire.FramesType) {
		return wire.EditEvents(contentType, body, scrub)
	}
	return scrub(body)
}

// scrubAcrossEvents removes a secret that a model streamed a few characters at a time. It joins the strings that stand at
// the same place in each event, and edits the pieces that a secret covers.
func (r *Recorder) scrubAcrossEvents(contentType string, body []byte) []byte {
	joined := map[jsontext.Pointer][]byte{}
	for _, data := range wire.Events(contentType, body) {
		editStrings(data, func(place jsontext.Pointer, text string) string {
			joined[place] = append(joined[place], text...)
			return text
		})
	}
	matches, offsets := map[jsontext.Pointer][]secret.Match{}, map[jsontext.Pointer]int{}
	for place, text := range joined {
		matches[place] = r.secrets.Find(string(text))
	}
	return wire.EditEvents(contentType, body, func(data []byte) []byte {
		return editStrings(data, func(place jsontext.Pointer, text string) string {
			start := offsets[place]
			offsets[place] += len(text)
			return scrubPiece(text, start, matches[place])
		})
	})
}

// scrubPiece scrubs the part of a longer text that begins at start. The piece in which a secret begins gets its placeholder.
func scrubPiece(piece string, start int, matches []secret.Match) string {
	var clean strings.Builder
	done := 0
	for _, match := range matches {
		from, to := match.Start-start, match.End-start
		if to <= 0 || from >= len(piece) {
			continue
		}
		if from >= 0 {
			clean.WriteString(piece[done:from] + secret.Placeholder(match.Name))
		}
		done = min(to, len(piece))
	}
	return clean.String() + piece[done:]
}

// editStrings replaces each string value in JSON. Anything else comes back as it is.
func editStrings(data []byte, edit func(place jsontext.Pointer, text string) string) []byte {
	var edited []byte
	done := 0
	for decoder := newDecoder(data); ; {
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
		if replaced := edit(decoder.StackPointer(), text); replaced != text {
			edited, done = append(append(edited, data[done:end-len(raw)]...), record.String(replaced)...), end
		}
	}
}

func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// scrubAgain catches a credential that a tool returned before anything showed it to be one, as when a login's reply is
// later sent as a bearer token.
func (r *Recorder) scrubAgain(calls []record.Call) {
	afterTool := false
	for i := range calls {
		call := &calls[i]
		if afterTool = afterTool || call.Kind == record.ToolCall; !afterTool {
			continue
		}
		call.Path, call.Request, call.Text, call.Error = r.Scrub(call.Path), r.secrets.ScrubValue(call.Request), r.Scrub(call.Text), r.Scrub(call.Error)
		if !call.Binary {
			call.Response = r.Scrub(call.Response)
		}
		uses := call.ToolCalls
		call.ToolCalls = nil // a replayed call shares its list with the recording
		for _, use := range uses {
			call.ToolCalls = append(call.ToolCalls, record.ToolUse{Name: use.Name, Arguments: r.secrets.ScrubValue(use.Arguments)})
		}
	}
}
