// Package wire knows each provider's address, credentials and message format.
package wire

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"

	"holdfast/internal/record"
)

// Names of the formats, as stored with a call.
const (
	OpenAIChat        = "openai-chat"
	OpenAIResponses   = "openai-responses"
	OpenAIEmbeddings  = "openai-embeddings"
	AnthropicMessages = "anthropic-messages"
	GeminiGenerate    = "gemini-generate"
	GeminiEmbed       = "gemini-embed"
	BedrockConverse   = "bedrock-converse"
	OllamaChat        = "ollama-chat"
	OllamaEmbed       = "ollama-embed"
	Unbilled          = "unbilled" // endpoints that cost nothing, such as moderation and token counts
)

// Reply is what a response says, whatever its format.
type Reply struct {
	Model     string
	Text      string
	ToolCalls []record.ToolUse
	Usage     *record.Usage
	Error     string
	Transient bool // the error is the provider's own trouble, and another try may work
	Cut       bool // the body ended before the format's last event
}

// reader gathers a reply from a whole body, or from a stream's events in order.
type reader interface {
	whole(body []byte) error
	event(name string, data []byte)
	// reply reports Cut unless it saw a whole body or the last event.
	reply() Reply
}

var formats = []struct {
	name     string
	endings  []string // of the URL's path
	newReply func() reader
}{
	{Unbilled, []string{"/moderations", "/count_tokens", "/input_tokens", ":countTokens", "/count-tokens", "/models", "/api/tags", "/api/show", "/api/version"}, nil},
	{OpenAIChat, []string{"/completions"}, func() reader { return new(chatReader) }},
	{OpenAIResponses, []string{"/responses"}, func() reader { return new(responsesReader) }},
	{OllamaEmbed, []string{"/api/embed", "/api/embeddings"}, func() reader { return new(embeddingsReader) }},
	{OpenAIEmbeddings, []string{"/embeddings"}, func() reader { return new(embeddingsReader) }},
	{AnthropicMessages, []string{"/messages"}, func() reader { return new(anthropicReader) }},
	{GeminiGenerate, []string{":generateContent", ":streamGenerateContent"}, func() reader { return new(geminiReader) }},
	{GeminiEmbed, []string{":embedContent", ":batchEmbedContents"}, func() reader { return new(embeddingsReader) }},
	{BedrockConverse, []string{"/converse", "/converse-stream"}, func() reader { return new(bedrockReader) }},
	{OllamaChat, []string{"/api/chat", "/api/generate"}, func() reader { return new(ollamaReader) }},
}

// Detect names the format of a request. It is empty for an endpoint that is recorded without being understood.
func Detect(method, path string) string {
	path, _, _ = strings.Cut(strings.ReplaceAll(path, "%3A", ":"), "?")
	if method != http.MethodPost && strings.Contains(path, "/responses/") && !strings.HasSuffix(path, "/input_items") {
		return OpenAIResponses // polling a background response
	}
	if method == http.MethodGet {
		return Unbilled
	}
	if strings.Contains(path, "/threads/") {
		return "" // its /messages are not Anthropic's
	}
	for _, format := range formats {
		for _, ending := range format.endings {
			if strings.HasSuffix(strings.TrimSuffix(path, "/"), ending) {
				return format.name
			}
		}
	}
	return ""
}

// Read understands a response whose content encoding has been undone.
func Read(format string, status int, contentType string, body []byte) Reply {
	if status >= http.StatusBadRequest {
		return Reply{Error: cmp.Or(errorText(body), http.StatusText(status), "error"), Transient: transientStatus(status)}
	}
	for _, known := range formats {
		if known.name == format && known.newReply != nil && status < http.StatusMultipleChoices {
			return readWith(known.newReply(), contentType, body)
		}
	}
	return Reply{}
}

func readWith(r reader, contentType string, body []byte) Reply {
	if !IsStream(contentType) && !bytes.HasPrefix(body, []byte("data:")) && !bytes.HasPrefix(body, []byte("event:")) {
		if r.whole(body) == nil {
			return r.reply()
		}
		if _, err := record.ParseValue(body); err == nil {
			return Reply{} // JSON, though of a shape that we do not know
		}
		if !bytes.HasPrefix(body, []byte("{")) {
			return Reply{Error: "the reply is not JSON: " + record.Clip(string(body), 80), Transient: true}
		}
		contentType = linesType // JSON that was cut, or lines of it under the wrong type
	}
	for name, data := range Events(contentType, body) {
		r.event(name, data)
	}
	reply := r.reply()
	reply.Cut = reply.Cut && reply.Error == ""
	return reply
}

// toolUse keeps arguments that are not JSON, as when a model is cut off, as a string.
func toolUse(name, arguments string) record.ToolUse {
	return record.ToolUse{Name: name, Arguments: record.String(cmp.Or(arguments, "{}")).Parsed()}
}

// partialTools joins tool calls that arrive in pieces, each under an index.
type partialTools []*partialTool

type partialTool struct {
	index     int
	id, name  string
	arguments []byte
}

func (p partialTools) at(index int) *partialTool {
	for i := len(p) - 1; i >= 0; i-- {
		if p[i].index == index {
			return p[i]
		}
	}
	return nil
}

func (p partialTools) add(index int, piece string) {
	if tool := p.at(index); tool != nil {
		tool.arguments = append(tool.arguments, piece...)
	}
}

func (p partialTools) uses() []record.ToolUse {
	var uses []record.ToolUse
	for _, tool := range p {
		uses = append(uses, toolUse(tool.name, string(tool.arguments)))
	}
	return uses
}

// gathered is the state that every reader builds up.
type gathered struct {
	Reply
	text  []byte
	tools partialTools
	ended bool
}

func (g *gathered) reply() Reply {
	reply := g.Reply
	reply.Text, reply.Cut = string(g.text), !g.ended
	if u := reply.Usage; u != nil && min(u.Input, u.CachedInput, u.CacheWrite, u.CacheWriteHour, u.Output, u.Reasoning) < 0 {
		reply.Usage = nil // some servers send -1 for unknown
	}
	reply.ToolCalls = append(reply.ToolCalls, g.tools.uses()...)
	return reply
}

func (g *gathered) useTool(name string, arguments record.Value) {
	g.ToolCalls = append(g.ToolCalls, record.ToolUse{Name: name, Arguments: cmp.Or(arguments, "{}")})
}
