package target

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"
	"golang.org/x/text/encoding/htmlindex"

	"holdfast/internal/process"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func (h *httpTarget) readReply(response *http.Response) (record.Value, error) {
	mediaType, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	body := io.LimitReader(response.Body, process.MaxOutput+1)
	if encoding, err := htmlindex.Get(parameters["charset"]); err == nil {
		body = encoding.NewDecoder().Reader(body)
	}
	if mediaType == "text/event-stream" {
		return h.readEvents(body)
	}
	content, err := io.ReadAll(body)
	switch {
	case err != nil:
		return "", fmt.Errorf("the reply was cut short: %w", err)
	case len(content) > process.MaxOutput:
		return "", process.ErrTooMuchOutput
	case strings.HasSuffix(mediaType, "ndjson") || strings.HasSuffix(mediaType, "jsonl"):
		var events []record.Value
		for line := range bytes.Lines(content) {
			if len(bytes.TrimSpace(line)) > 0 {
				events = append(events, record.String(string(line)).Parsed())
			}
		}
		return h.joinEvents(events), nil
	case strings.HasSuffix(mediaType, "json") && len(content) > 0:
		value, err := record.ParseValue(content)
		if err != nil {
			return record.String(string(content)), fmt.Errorf("the reply says that it is JSON, but is not: %w", err)
		}
		return value, nil
	}
	return record.String(string(content)), nil
}

func (h *httpTarget) readEvents(body io.Reader) (record.Value, error) {
	var events []record.Value
	size := 0
	// The added blank line ends a last event that the service left open, which would otherwise be dropped.
	for event, err := range sse.Read(io.MultiReader(body, strings.NewReader("\n\n")), &sse.ReadConfig{MaxEventSize: process.MaxOutput}) {
		switch size += len(event.Data); {
		case err != nil:
			return h.joinEvents(events), fmt.Errorf("the stream was cut short: %w", err)
		case size > process.MaxOutput/2:
			return "", process.ErrTooMuchOutput
		case event.Type == "error":
			return h.joinEvents(events), fmt.Errorf("the stream ended in an error: %s", event.Data)
		case event.Data == "[DONE]":
			return h.joinEvents(events), nil
		}
		data := record.String(event.Data)
		if parsed := data.Parsed(); parsed.IsObject() {
			data = parsed
		}
		if failure := (spec.Node{Value: data}).Get("error"); failure.Present() && failure.Value != "false" {
			return h.joinEvents(events), fmt.Errorf("the stream ended in an error: %s", failure.Value.Text())
		}
		events = append(events, data)
	}
	return h.joinEvents(events), nil
}

// joinEvents gives a stream's text. With `fields`, or with no text to be found, it gives {text, events}.
func (h *httpTarget) joinEvents(events []record.Value) record.Value {
	var text strings.Builder
	found := false
	for _, event := range events {
		if piece := h.textOf(event); piece.IsString() {
			text.WriteString(piece.Text())
			found = true
		}
	}
	if (found || len(events) == 0) && !h.system.fields.given {
		return record.String(text.String())
	}
	return record.ValueOf(struct {
		Text   string         `json:"text"`
		Events []record.Value `json:"events"`
	}{text.String(), events})
}

func (h *httpTarget) textOf(event record.Value) record.Value {
	if h.stream != nil {
		return h.stream.pick(&document{value: event})
	}
	node := spec.Node{Value: event}
	if choices := node.Get("choices").Items(); len(choices) > 0 {
		node = choices[0].Get("delta")
	}
	for _, key := range []string{"delta", "token", "text", "content"} {
		if piece := node.Get(key).Value; piece.IsString() {
			return piece
		}
	}
	return node.Value
}
