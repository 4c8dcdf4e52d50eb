package wire

import (
	"bytes"
	"iter"
	"strings"

	"github.com/aws/smithy-go/eventstream"
)

// Content types of streams.
const (
	EventsType = "text/event-stream"
	FramesType = "application/vnd.amazon.eventstream"
	linesType  = "application/x-ndjson"
)

// IsStream reports whether a content type is one that arrives in events.
func IsStream(contentType string) bool {
	return strings.HasPrefix(contentType, EventsType) || strings.HasPrefix(contentType, FramesType) || strings.HasPrefix(contentType, linesType)
}

// Events yields the name and data of each event in a stream: server-sent events, lines of JSON or Amazon's frames.
func Events(contentType string, body []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		switch {
		case strings.HasPrefix(contentType, FramesType):
			for frame := range frames(body) {
				if !yield(frameName(frame), frame.Payload) {
					return
				}
			}
		case strings.HasPrefix(contentType, linesType):
			for line := range bytes.Lines(body) {
				if !yield("", bytes.TrimSpace(line)) {
					return
				}
			}
		default:
			serverSentEvents(body, yield)
		}
	}
}

func serverSentEvents(body []byte, yield func(string, []byte) bool) {
	var name string
	var data [][]byte
	for line := range bytes.Lines(body) {
		field, value, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case string(field) == "event":
			name = string(value)
		case string(field) == "data":
			data = append(data, value)
		case len(bytes.TrimSpace(line)) == 0:
			if len(data) > 0 && !yield(name, bytes.Join(data, []byte("\n"))) {
				return
			}
			name, data = "", data[:0]
		}
	}
	if len(data) > 0 {
		yield(name, bytes.Join(data, []byte("\n")))
	}
}

func frames(body []byte) iter.Seq[eventstream.Message] {
	return func(yield func(eventstream.Message) bool) {
		decoder, rest := eventstream.NewDecoder(), bytes.NewReader(body)
		for rest.Len() > 0 {
			if frame, err := decoder.Decode(rest, nil); err != nil || !yield(frame) {
				return
			}
		}
	}
}

func frameName(frame eventstream.Message) string {
	for _, header := range []string{":event-type", ":exception-type", ":error-code"} {
		if name := frame.Headers.Get(header); name != nil {
			return name.String()
		}
	}
	return ""
}

// EditEvents returns a stream with each event's data replaced, and its framing kept right. edit is called in the order
// of Events.
func EditEvents(contentType string, body []byte, edit func(data []byte) []byte) []byte {
	var edited bytes.Buffer
	if strings.HasPrefix(contentType, FramesType) {
		for frame := range frames(body) {
			frame.Payload = edit(frame.Payload)
			_ = eventstream.NewEncoder().Encode(&edited, frame) // a buffer takes every write
		}
		return edited.Bytes()
	}
	for name, data := range Events(contentType, body) {
		if data = edit(data); strings.HasPrefix(contentType, linesType) {
			edited.WriteString(string(data) + "\n")
			continue
		}
		if name != "" {
			edited.WriteString("event: " + name + "\n")
		}
		edited.WriteString("data: " + strings.ReplaceAll(string(data), "\n", "\ndata: ") + "\n\n")
	}
	return edited.Bytes()
}
