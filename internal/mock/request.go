package mock

import (
	"cmp"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

// request is what the mock needs from a request in any format.
type request struct {
	model, lastUser   string
	afterTool         bool
	stream, withUsage bool
	texts             []string // to embed
	base64            bool
}

type message struct {
	Role    string       `json:"role"`
	Type    string       `json:"type"`
	Content record.Value `json:"content"`
	Parts   record.Value `json:"parts"`
}

func readRequest(format, path string, data []byte) request {
	var body struct {
		Model    string       `json:"model"`
		Messages []message    `json:"messages"`
		Contents []message    `json:"contents"`
		Input    record.Value `json:"input"`
		Prompt   string       `json:"prompt"`
		Stream   *bool        `json:"stream"`
		Options  struct {
			Usage bool `json:"include_usage"`
		} `json:"stream_options"`
		Encoding string `json:"encoding_format"`
		Requests []struct {
			Content message `json:"content"`
		} `json:"requests"`
	}
	_ = record.Unmarshal(data, &body) // a request that cannot be read gets an empty reply
	asked := request{model: body.Model, lastUser: body.Prompt, withUsage: body.Options.Usage, base64: body.Encoding == "base64"}
	if asked.model == "" {
		asked.model = wire.RequestedModel(path, "")
	}
	asked.stream = *cmp.Or(body.Stream, new(format == wire.OllamaChat || strings.Contains(path, ":stream") || strings.HasSuffix(path, "-stream")))
	messages := slices.Concat(body.Messages, body.Contents)
	for _, item := range (spec.Node{Value: body.Input}).Items() {
		next := message{Role: "user", Content: item.Value}
		if item.Value.IsObject() {
			next = message{}
			_ = item.Value.Decode(&next)
		}
		messages, asked.texts = append(messages, next), append(asked.texts, item.Value.Text())
	}
	for _, item := range body.Requests {
		asked.texts = append(asked.texts, item.Content.text())
	}
	for _, m := range messages {
		if asked.afterTool = m.isToolResult(); m.Role == "user" && !asked.afterTool {
			asked.lastUser = m.text()
		}
	}
	return asked
}

func (m message) isToolResult() bool {
	parts := string(m.Content + m.Parts)
	return m.Role == "tool" || m.Type == "function_call_output" ||
		strings.Contains(parts, `"tool_result"`) || strings.Contains(parts, `"functionResponse"`) || strings.Contains(parts, `"toolResult"`)
}

func (m message) text() string {
	if m.Content.IsString() {
		return m.Content.Text()
	}
	var text strings.Builder
	for _, part := range (spec.Node{Value: cmp.Or(m.Content, m.Parts)}).Items() {
		text.WriteString(part.Get("text").Value.Text())
	}
	return text.String()
}
