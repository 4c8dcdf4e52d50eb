package otlp

import (
	"cmp"
	"fmt"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Kind is what a span did. It is empty for spans that follow neither convention, such as those of an HTTP client.
type Kind string

// The kinds of span.
const (
	Model     Kind = "model"
	Tool      Kind = "tool"
	Retrieval Kind = "retrieval"
	Rerank    Kind = "rerank"
	Step      Kind = "step" // an agent, a chain or a guardrail
)

// Kind reads either convention.
func (s Span) Kind() Kind {
	switch strings.ToLower(s.Get("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind", "llm.request.type").Text()) {
	case "llm", "embedding", "chat", "generate_content", "text_completion", "completion", "embeddings":
		return Model
	case "tool", "execute_tool":
		return Tool
	case "retriever", "retrieval":
		return Retrieval
	case "reranker":
		return Rerank
	case "agent", "chain", "guardrail", "invoke_agent", "invoke_workflow", "workflow", "task":
		return Step
	}
	return ""
}

// Input is what the operation was given. For a list of chat messages, it is the text of the user's last one.
func (s Span) Input() record.Value {
	return cmp.Or(
		lastText(s.messages("gen_ai.input.messages", "llm.input_messages.%d.message.", "gen_ai.prompt.%d."), "user"),
		structured(s.Get("gen_ai.tool.call.arguments", "input.value", "traceloop.entity.input", "gen_ai.retrieval.query.text")),
	)
}

// Output is what the operation gave back. For a model, it is the text of its reply.
func (s Span) Output() record.Value {
	return cmp.Or(lastText(s.replies(), "assistant"), structured(s.Get("gen_ai.tool.call.result", "output.value", "traceloop.entity.output")))
}

// structured opens JSON that was put in a string because an attribute cannot nest.
func structured(value record.Value) record.Value {
	if parsed := value.Parsed(); parsed.IsObject() || parsed.IsList() {
		return parsed
	}
	return value
}

type message struct {
	role, text string
	tools      []record.ToolUse
}

func (s Span) replies() []message {
	return s.messages("gen_ai.output.messages", "llm.output_messages.%d.message.", "gen_ai.completion.%d.")
}

func (s Span) messages(listKey string, indexedKeys ...string) []message {
	var messages []message
	for _, item := range (spec.Node{Value: s.Get(listKey).Parsed()}).Items() {
		read := message{role: item.Get("role").Value.Text()}
		for _, part := range item.Get("parts").Items() {
			switch part.Get("type").Value.Text() {
			case "text":
				read.text += part.Get("content").Value.Text()
			case "tool_call":
				read.tools = append(read.tools, record.ToolUse{Name: part.Get("name").Value.Text(), Arguments: structured(part.Get("arguments").Value)})
			}
		}
		messages = append(messages, read)
	}
	for _, format := range indexedKeys {
		if len(messages) > 0 {
			break
		}
		for _, prefix := range s.indexed(format, "role", "content") {
			messages = append(messages, s.indexedMessage(prefix))
		}
	}
	return messages
}

func (s Span) indexedMessage(prefix string) message {
	read := message{role: s.Get(prefix + "role").Text(), text: s.Get(prefix + "content").Text()}
	for _, part := range s.indexed(prefix+"contents.%d.message_content.", "type", "text") {
		read.text += s.Get(part + "text").Text()
	}
	for _, call := range s.indexed(prefix+"tool_calls.%d.", "tool_call.function.name", "name") {
		read.tools = append(read.tools, record.ToolUse{
			Name:      s.Get(call+"tool_call.function.name", call+"name").Text(),
			Arguments: structured(s.Get(call+"tool_call.function.arguments", call+"arguments")),
		})
	}
	return read
}

// indexed lists the prefixes of a flattened list, for as long as each item has one of the keys.
func (s Span) indexed(format string, keys ...string) []string {
	var prefixes []string
	for {
		prefix, found := fmt.Sprintf(format, len(prefixes)), false
		for _, key := range keys {
			found = found || s.Get(prefix+key) != ""
		}
		if !found {
			return prefixes
		}
		prefixes = append(prefixes, prefix)
	}
}

func lastText(messages []message, role string) (text record.Value) {
	for _, message := range messages {
		if message.text != "" && (message.role == role || message.role == "") {
			text = record.String(message.text)
		}
	}
	return text
}

// Documents lists what a retrieval or a reranking returned, best first.
func (s Span) Documents() []record.Evidence {
	var documents []record.Evidence
	add := func(id, text, score record.Value) {
		document := record.Evidence{ID: cmp.Or(id, text).Text(), Text: text.Text()}
		if number, ok := score.Float(); ok {
			document.Score = &number
		}
		documents = append(documents, document)
	}
	for _, item := range (spec.Node{Value: s.Get("gen_ai.retrieval.documents").Parsed()}).Items() {
		add(item.Get("id").Value, cmp.Or(item.Get("content").Value, item.Get("text").Value), item.Get("score").Value)
	}
	for _, format := range []string{"retrieval.documents.%d.document.", "reranker.output_documents.%d.document."} {
		if len(documents) > 0 {
			break
		}
		for _, prefix := range s.indexed(format, "id", "content") {
			add(s.Get(prefix+"id"), s.Get(prefix+"content"), s.Get(prefix+"score"))
		}
	}
	return documents
}

// call describes a model or tool span as a call that was seen but not recorded.
func (s Span) call() record.Call {
	call := record.Call{Observed: true, Error: s.Error, LatencyMS: float64(s.End.Sub(s.Start).Microseconds()) / 1000}
	if s.Kind() == Tool {
		name := cmp.Or(s.Get("gen_ai.tool.name", "tool.name", "traceloop.entity.name").Text(), strings.TrimPrefix(s.Name, "execute_tool "))
		call.Kind, call.Tool, call.Text = record.ToolCall, name, s.Output().Text()
		call.ToolCalls = []record.ToolUse{{Name: name, Arguments: s.Input()}}
		return call
	}
	call.Kind, call.Usage = record.ModelCall, s.usage()
	call.Provider = strings.ToLower(s.Get("gen_ai.provider.name", "gen_ai.system", "llm.provider", "llm.system").Text())
	call.Model = s.Get("gen_ai.response.model", "llm.response.model_name", "llm.model_name", "embedding.model_name", "gen_ai.request.model", "llm.request.model_name").Text()
	for _, reply := range s.replies() {
		call.Text, call.ToolCalls = call.Text+reply.text, append(call.ToolCalls, reply.tools...)
	}
	return call
}

func (s Span) usage() *record.Usage {
	found := false
	count := func(keys ...string) int {
		number, ok := s.Get(keys...).Parsed().Float()
		found = found || ok
		return int(number)
	}
	usage := &record.Usage{
		Input:       count("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
		Output:      count("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
		CachedInput: count("gen_ai.usage.cache_read.input_tokens", "llm.token_count.prompt_details.cache_read"),
		CacheWrite:  count("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_write.input_tokens", "llm.token_count.prompt_details.cache_write"),
		Reasoning:   count("gen_ai.usage.reasoning.output_tokens", "llm.token_count.completion_details.reasoning"),
	}
	if !found {
		return nil
	}
	return usage
}
