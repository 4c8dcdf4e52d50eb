package mock

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"strings"
	"unicode"

	"github.com/aws/smithy-go/eventstream"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

const dimensions = 64

// render writes an answer in a format: as one piece, or as a stream's events.
func render(format string, asked request, a answer) (contentType string, pieces []string) {
	whole := `{"object":"list","data":[],"results":[{"flagged":false}]}`
	switch format {
	case wire.OpenAIChat:
		if asked.stream {
			return wire.EventsType, a.chatStream(asked.withUsage)
		}
		whole = a.chat()
	case wire.OpenAIResponses:
		if asked.stream {
			return wire.EventsType, a.responseStream()
		}
		whole = a.response("completed", a.responseItems())
	case wire.AnthropicMessages:
		if asked.stream {
			return wire.EventsType, a.anthropicStream()
		}
		whole = a.anthropic()
	case wire.GeminiGenerate:
		if asked.stream {
			return wire.EventsType, a.inChunks("data: %s\r\n\r\n", answer.gemini)
		}
		whole = a.gemini(true)
	case wire.BedrockConverse:
		if asked.stream {
			return wire.FramesType, a.bedrockStream()
		}
		whole = a.bedrock()
	case wire.OllamaChat:
		if asked.stream {
			return "application/x-ndjson", a.inChunks("%s\n", answer.ollama)
		}
		whole = a.ollama(true)
	case wire.OpenAIEmbeddings, wire.GeminiEmbed, wire.OllamaEmbed:
		whole = a.embeddings(format, asked)
	}
	return "application/json", []string{whole}
}

func quote(text string) record.Value { return record.String(text) }

// words splits the text into a stream's pieces.
func (a answer) words() []string {
	if a.text == "" {
		return nil
	}
	return strings.SplitAfter(a.text, " ")
}

// usage fills a template with the input, output and total counts, or gives nothing.
func (a answer) usage(template string) string {
	if !a.counted {
		return ""
	}
	return fmt.Sprintf(template, a.input, a.output, a.input+a.output)
}

// eachTool fills a template with each tool's index, name, arguments, and arguments as a string.
func (a answer) eachTool(template string) []string {
	var items []string
	for i, tool := range a.tools {
		arguments := cmp.Or(tool.Arguments, "{}")
		items = append(items, fmt.Sprintf(template, i, quote(tool.Name), arguments, quote(string(arguments))))
	}
	return items
}

// blocks is the text in a template, followed by the tools in another.
func (a answer) blocks(text, tool string) []string {
	if a.text == "" && len(a.tools) > 0 {
		return a.eachTool(tool)
	}
	return append([]string{fmt.Sprintf(text, quote(a.text))}, a.eachTool(tool)...)
}

func (a answer) stop(plain, forTools string) string {
	if len(a.tools) > 0 {
		return forTools
	}
	return plain
}

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func event(kind, fields string, args ...any) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(fields, args...))
}

// inChunks streams a format whose chunks are small whole replies.
func (a answer) inChunks(frame string, chunk func(a answer, last bool) string) []string {
	var pieces []string
	for _, word := range a.words() {
		pieces = append(pieces, fmt.Sprintf(frame, chunk(answer{model: a.model, text: word}, false)))
	}
	a.text = ""
	return append(pieces, fmt.Sprintf(frame, chunk(a, true)))
}

const (
	chatUsage = `,"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`
	chatTool  = `{"index":%[1]d,"id":"call_%[1]d","type":"function","function":{"name":%[2]s,"arguments":%[4]s}}`
)

func (a answer) chat() string {
	tools := a.stop("", `,"tool_calls":`+list(a.eachTool(chatTool)))
	return `{"id":"chatcmpl-mock","object":"chat.completion","created":1,"model":` + string(quote(a.model)) +
		`,"choices":[{"index":0,"message":{"role":"assistant","content":` + string(quote(a.text)) + tools +
		`},"finish_reason":"` + a.stop("stop", "tool_calls") + `"}]` + a.usage(chatUsage) + `}`
}

func (a answer) chatStream(withUsage bool) []string {
	head := `data: {"id":"chatcmpl-mock","object":"chat.completion.chunk","created":1,"model":` + string(quote(a.model))
	chunk := func(delta, finish string) string {
		return head + `,"choices":[{"index":0,"delta":{` + delta + `},"finish_reason":` + finish + "}]}\n\n"
	}
	pieces := []string{chunk(`"role":"assistant","content":""`, "null")}
	for _, word := range a.words() {
		pieces = append(pieces, chunk(`"content":`+string(quote(word)), "null"))
	}
	for _, tool := range a.eachTool(chatTool) {
		pieces = append(pieces, chunk(`"tool_calls":[`+tool+`]`, "null"))
	}
	end := chunk("", a.stop(`"stop"`, `"tool_calls"`))
	if withUsage && a.counted {
		end += head + `,"choices":[]` + a.usage(chatUsage) + "}\n\n"
	}
	return append(pieces, end+"data: [DONE]\n\n")
}

func (a answer) responseItems() []string {
	return a.blocks(`{"type":"message","id":"msg_mock","role":"assistant","status":"completed","content":[{"type":"output_text","text":%s,"annotations":[]}]}`,
		`{"type":"function_call","id":"fc_%[1]d","call_id":"call_%[1]d","status":"completed","name":%[2]s,"arguments":%[4]s}`)
}

func (a answer) response(status string, items []string) string {
	return fmt.Sprintf(`{"id":"resp_mock","object":"response","created_at":1,"status":%q,"model":%s,"output":%s%s}`, status, quote(a.model), list(items),
		a.usage(`,"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":0},"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":%d}`))
}

func (a answer) responseStream() []string {
	items := a.responseItems()
	pieces := []string{event("response.created", `,"response":%s`, answer{model: a.model}.response("in_progress", nil))}
	for i, item := range items {
		if i > 0 || len(items) == len(a.tools) {
			pieces = append(pieces, event("response.output_item.added", `,"output_index":%d,"item":%s`, i, item))
		} else {
			const place = `,"item_id":"msg_mock","output_index":0,"content_index":0`
			pieces = append(pieces,
				event("response.output_item.added", `,"output_index":0,"item":{"type":"message","id":"msg_mock","role":"assistant","status":"in_progress","content":[]}`),
				event("response.content_part.added", place+`,"part":{"type":"output_text","text":"","annotations":[]}`))
			for _, word := range a.words() {
				pieces = append(pieces, event("response.output_text.delta", place+`,"delta":%s`, quote(word)))
			}
		}
		pieces = append(pieces, event("response.output_item.done", `,"output_index":%d,"item":%s`, i, item))
	}
	return append(pieces, event("response.completed", `,"response":%s`, a.response("completed", items)))
}

const (
	anthropicHead  = `{"id":"msg_mock","type":"message","role":"assistant","model":%s,"content":%s,"stop_reason":%s,"stop_sequence":null%s}`
	anthropicUsage = `,"usage":{"input_tokens":%[1]d,"output_tokens":%[2]d}`
)

func (a answer) anthropic() string {
	blocks := a.blocks(`{"type":"text","text":%s}`, `{"type":"tool_use","id":"toolu_%[1]d","name":%[2]s,"input":%[3]s}`)
	return fmt.Sprintf(anthropicHead, quote(a.model), list(blocks), a.stop(`"end_turn"`, `"tool_use"`), a.usage(anthropicUsage))
}

// streamBlocks lists each block's opening and its deltas, for the formats that stream block by block.
func (a answer) streamBlocks(textStart, textDelta, toolStart, toolDelta string) (blocks [][]string) {
	if a.text != "" {
		blocks = [][]string{{textStart}}
		for _, word := range a.words() {
			blocks[0] = append(blocks[0], fmt.Sprintf(textDelta, quote(word)))
		}
	}
	deltas := a.eachTool(toolDelta)
	for i, start := range a.eachTool(toolStart) {
		blocks = append(blocks, []string{start, deltas[i]})
	}
	return blocks
}

func (a answer) anthropicStream() []string {
	pieces := []string{event("message_start", `,"message":`+anthropicHead, quote(a.model), "[]", "null", a.usage(anthropicUsage))}
	for i, block := range a.streamBlocks(`{"type":"text","text":""}`, `{"type":"text_delta","text":%s}`,
		`{"type":"tool_use","id":"toolu_%[1]d","name":%[2]s,"input":{}}`, `{"type":"input_json_delta","partial_json":%[4]s}`) {
		pieces = append(pieces, event("content_block_start", `,"index":%d,"content_block":%s`, i, block[0]))
		for _, delta := range block[1:] {
			pieces = append(pieces, event("content_block_delta", `,"index":%d,"delta":%s`, i, delta))
		}
		pieces = append(pieces, event("content_block_stop", `,"index":%d`, i))
	}
	return append(pieces,
		event("message_delta", `,"delta":{"stop_reason":%q,"stop_sequence":null}%s`, a.stop("end_turn", "tool_use"), a.usage(anthropicUsage)),
		event("message_stop", ""))
}

func (a answer) gemini(last bool) string {
	finish := ""
	if last {
		finish = `,"finishReason":"STOP"`
	}
	parts := a.blocks(`{"text":%s}`, `{"functionCall":{"name":%[2]s,"args":%[3]s}}`)
	return fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":%s}%s}],"modelVersion":%s%s}`, list(parts), finish, quote(a.model),
		a.usage(`,"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}`))
}

const bedrockUsage = `,"usage":{"inputTokens":%d,"outputTokens":%d,"totalTokens":%d}`

func (a answer) bedrock() string {
	blocks := a.blocks(`{"text":%s}`, `{"toolUse":{"toolUseId":"tool_%[1]d","name":%[2]s,"input":%[3]s}}`)
	return fmt.Sprintf(`{"output":{"message":{"role":"assistant","content":%s}},"stopReason":%q,"metrics":{"latencyMs":1}%s}`,
		list(blocks), a.stop("end_turn", "tool_use"), a.usage(bedrockUsage))
}

func (a answer) bedrockStream() []string {
	pieces := []string{frame("messageStart", `{"role":"assistant"}`)}
	for i, block := range a.streamBlocks("", `{"text":%s}`, `{"toolUse":{"toolUseId":"tool_%[1]d","name":%[2]s}}`, `{"toolUse":{"input":%[4]s}}`) {
		if block[0] != "" {
			pieces = append(pieces, frame("contentBlockStart", `{"contentBlockIndex":%d,"start":%s}`, i, block[0]))
		}
		for _, delta := range block[1:] {
			pieces = append(pieces, frame("contentBlockDelta", `{"contentBlockIndex":%d,"delta":%s}`, i, delta))
		}
		pieces = append(pieces, frame("contentBlockStop", `{"contentBlockIndex":%d}`, i))
	}
	return append(pieces, frame("messageStop", `{"stopReason":%q}`, a.stop("end_turn", "tool_use")),
		frame("metadata", `{"metrics":{"latencyMs":1}%s}`, a.usage(bedrockUsage)))
}

func frame(kind, payload string, args ...any) string {
	message := eventstream.Message{Payload: fmt.Appendf(nil, payload, args...)}
	message.Headers.Set(":event-type", eventstream.StringValue(kind))
	message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
	message.Headers.Set(":message-type", eventstream.StringValue("event"))
	var encoded bytes.Buffer
	_ = eventstream.NewEncoder().Encode(&encoded, message) // a buffer takes every write
	return encoded.String()
}

func (a answer) ollama(last bool) string {
	tools := a.stop("", `,"tool_calls":`+list(a.eachTool(`{"function":{"name":%[2]s,"arguments":%[3]s}}`)))
	return fmt.Sprintf(`{"model":%s,"created_at":"2026-01-01T00:00:00Z","message":{"role":"assistant","content":%s%s},"done":%t%s}`,
		quote(a.model), quote(a.text), tools, last, a.usage(`,"prompt_eval_count":%[1]d,"eval_count":%[2]d`))
}

func (a answer) embeddings(format string, asked request) string {
	items := make([]string, len(asked.texts))
	for i, text := range asked.texts {
		vector := record.ValueOf(embed(text))
		if asked.base64 {
			packed, _ := binary.Append(nil, binary.LittleEndian, embed(text))
			vector = quote(base64.StdEncoding.EncodeToString(packed))
		}
		switch items[i] = string(vector); format {
		case wire.OpenAIEmbeddings:
			items[i] = fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":%s}`, i, vector)
		case wire.GeminiEmbed:
			items[i] = fmt.Sprintf(`{"values":%s}`, vector)
		}
	}
	if format == wire.OpenAIEmbeddings {
		return fmt.Sprintf(`{"object":"list","model":%s,"data":%s%s}`, quote(a.model), list(items), a.usage(`,"usage":{"prompt_tokens":%[1]d,"total_tokens":%[1]d}`))
	}
	return fmt.Sprintf(`{"model":%s,"embeddings":%s%s}`, quote(a.model), list(items), a.usage(`,"prompt_eval_count":%[1]d`))
}

// embed hashes words into a unit vector, so that texts which share words are near each other.
func embed(text string) []float32 {
	vector := make([]float32, dimensions)
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(word))
		vector[hash.Sum32()%dimensions]++
	}
	var squares float32
	for _, x := range vector {
		squares += x * x
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(float64(max(squares, 1))))
	}
	return vector
}
