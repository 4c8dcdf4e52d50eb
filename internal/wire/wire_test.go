package wire

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/smithy-go/eventstream"
	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func events(data ...string) string {
	return "data: " + strings.Join(data, "\r\n\r\ndata: ") + "\r\n\r\n"
}

// framed takes names and payloads in turn.
func framed(parts ...string) string {
	var stream bytes.Buffer
	for i := 0; i < len(parts); i += 2 {
		frame, header := eventstream.Message{Payload: []byte(parts[i+1])}, ":event-type"
		if strings.HasSuffix(parts[i], "Exception") {
			header = ":exception-type"
		}
		frame.Headers.Set(header, eventstream.StringValue(parts[i]))
		_ = eventstream.NewEncoder().Encode(&stream, frame)
	}
	return stream.String()
}

type fixture struct{ format, contentType, body string }

func (f fixture) read() Reply { return Read(f.format, http.StatusOK, f.contentType, []byte(f.body)) }

// One call in each format: it says "Hi there" and asks for add({"a":1}), from 100 tokens of which 30 were cached, in 50
// of which 20 were reasoning.
var oneCall = []fixture{
	{OpenAIChat, "", `{"model":"m","choices":[{"message":{"content":"Hi there","tool_calls":[{"function":{"name":"add","arguments":"{\"a\": 1}"}}]}},{"index":1,"message":{"content":"other"}}],
		"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":30},"completion_tokens":50,"completion_tokens_details":{"reasoning_tokens":20},"total_tokens":150}}`},
	{OpenAIChat, EventsType, ": comment\n\n" + events(`{"model":"m","choices":[{"delta":{"content":"Hi "}}]}`, `{"choices":[{"delta":{"content":"there","tool_calls":[{"index":0,"id":"c","function":{"name":"add","arguments":"{\"a\""}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]}}],"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":30},"completion_tokens":30,"total_tokens":150}}`, "[DONE]")},
	{OpenAIResponses, "", response1},
	{OpenAIResponses, EventsType, events(`{"type":"response.output_text.delta","delta":"Hi "}`, `{"type":"response.completed","response":`+response1+`}`)},
	{AnthropicMessages, "", `{"model":"m","content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"Hi there"},{"type":"server_tool_use","name":"web"},{"type":"tool_use","name":"add","input":{"a":1}}],
		"usage":{"input_tokens":70,"cache_read_input_tokens":30,"output_tokens":50,"output_tokens_details":{"thinking_tokens":20}}}`},
	{AnthropicMessages, EventsType, events(`{"type":"message_start","message":{"model":"m","usage":{"input_tokens":60,"cache_read_input_tokens":30,"output_tokens":1}}}`, `{"type":"ping"}`,
		`{"type":"content_block_delta","index":0,"delta":{"text":"Hi there"}}`, `{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","name":"add","input":{}}}`,
		`{"type":"content_block_delta","index":1,"delta":{"partial_json":"{\"a\":1}"}}`,
		`{"type":"message_delta","usage":{"input_tokens":70,"cache_read_input_tokens":null,"output_tokens":50,"output_tokens_details":{"thinking_tokens":20}}}`, `{"type":"message_stop"}`)},
	{GeminiGenerate, "application/json", "[" + gemini1 + ",\r\n" + gemini2 + "]"},
	{GeminiGenerate, EventsType, events(gemini1, gemini2)},
	{BedrockConverse, "", `{"output":{"message":{"content":[{"reasoningContent":{}},{"text":"Hi there"},{"toolUse":{"name":"add","input":{"a":1}}}]}},` + bedrockCount + `}`},
	{BedrockConverse, FramesType, framed("contentBlockDelta", `{"delta":{"text":"Hi there"},"p":"abc"}`, "contentBlockStart", `{"contentBlockIndex":1,"start":{"toolUse":{"name":"add"}}}`,
		"contentBlockDelta", `{"contentBlockIndex":1,"delta":{"toolUse":{"input":"{\"a\":1}"}}}`, "messageStop", "{}", "metadata", "{"+bedrockCount+"}")},
	{OllamaChat, linesType, `{"model":"m","message":{"content":"Hi ","thinking":"hm"}}` + "\n" +
		`{"message":{"content":"there","tool_calls":[{"function":{"name":"add","arguments":{"a":1}}}]},"done":true,"prompt_eval_count":100,"eval_count":50}` + "\n"},
}

const (
	response1 = `{"model":"m","output":[{"type":"reasoning"},{"type":"message","content":[{"type":"output_text","text":"Hi there"}]},{"type":"function_call","name":"add","arguments":"{\"a\":1}"}],` +
		`"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":30},"output_tokens":50,"output_tokens_details":{"reasoning_tokens":20}}}`
	gemini1 = `{"modelVersion":"m","candidates":[{"content":{"parts":[{"text":"hm","thought":true},{"text":"Hi "}]}}],"usageMetadata":{"promptTokenCount":80}}`
	gemini2 = `{"candidates":[{"content":{"parts":[{"text":"there"},{"functionCall":{"name":"add","args":{"a":1}}}]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":90,"toolUsePromptTokenCount":10,"cachedContentTokenCount":30,"candidatesTokenCount":30,"thoughtsTokenCount":20}}`
	bedrockCount = `"usage":{"inputTokens":70,"cacheReadInputTokens":30,"outputTokens":50}`
)

func TestOneCallReadsTheSameInEveryFormat(t *testing.T) {
	for _, f := range oneCall {
		want := Reply{
			Model: "m", Text: "Hi there", ToolCalls: []record.ToolUse{{Name: "add", Arguments: `{"a":1}`}},
			Usage: &record.Usage{Input: 100, CachedInput: 30, Output: 50, Reasoning: 20},
		}
		switch f.format { // what these formats do not say
		case BedrockConverse:
			want.Model, want.Usage.Reasoning = "", 0
		case OllamaChat:
			want.Usage.CachedInput, want.Usage.Reasoning = 0, 0
		}
		if got := record.ValueOf(f.read()); got != record.ValueOf(want) {
			t.Errorf("%s %s: %s", f.format, f.contentType, got)
		}
	}
}

func TestAReplyCutAnywhereIsNeverTakenForWhole(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		f := rapid.SampledFrom(oneCall).Draw(t, "fixture")
		whole := f.read()
		f.body = f.body[:rapid.IntRange(0, len(f.body)).Draw(t, "length")]
		if got := f.read(); !got.Cut && !got.Transient && (got.Text != whole.Text || fmt.Sprint(got.ToolCalls) != fmt.Sprint(whole.ToolCalls)) {
			t.Fatalf("%+v", got)
		}
	})
}

func TestErrorsUnderStatus200(t *testing.T) {
	for f, transient := range map[fixture]bool{
		{OpenAIChat, EventsType, events(`{"error":{"message":"boom","type":"server_error"}}`)}:                                         true,
		{OpenAIChat, EventsType, "event: error\n" + events(`{"error":{"message":"boom","status_code":400}}`)}:                          false,
		{OpenAIResponses, EventsType, events(`{"type":"error","code":"rate_limit_exceeded","message":"boom"}`)}:                        true,
		{OpenAIResponses, EventsType, events(`{"type":"response.failed","response":{"error":{"code":"bad_image","message":"boom"}}}`)}: false,
		{AnthropicMessages, EventsType, events(`{"type":"error","error":{"type":"overloaded_error","message":"boom"}}`)}:               true,
		{GeminiGenerate, EventsType, events(gemini1, `{"error":{"code":503,"message":"boom"}}`)}:                                       true,
		{BedrockConverse, FramesType, framed("throttlingException", `{"message":"boom"}`)}:                                             true,
		{BedrockConverse, FramesType, framed("validationException", `{"message":"boom"}`)}:                                             false,
		{OllamaChat, linesType, `{"error":"boom"}`}:                                                                                    false,
	} {
		if got := f.read(); got.Error != "boom" || got.Transient != transient || got.Cut {
			t.Errorf("%q: %+v", f.body, got)
		}
	}
}

func TestARefusalIsAWholeReplyWithUnknownUsage(t *testing.T) {
	for _, f := range []fixture{
		{OpenAIChat, "", `{"choices":[{"finish_reason":"content_filter"}],"usage":{"prompt_tokens":0,"completion_tokens":0}}`},
		{AnthropicMessages, "", `{"content":[],"stop_reason":"refusal"}`},
		{GeminiGenerate, EventsType, events(`{"promptFeedback":{"blockReason":"SAFETY"}}`)},
	} {
		if got := f.read(); record.ValueOf(got) != record.ValueOf(Reply{}) {
			t.Errorf("%s: %+v", f.format, got)
		}
	}
}

func TestRetryDelay(t *testing.T) {
	for want, header := range map[time.Duration]http.Header{
		0:                     {"Retry-After": {"soon"}, "X-Ratelimit-Remaining-Tokens": {"5"}, "X-Ratelimit-Reset-Tokens": {"6m0s"}},
		2 * time.Second:       {"Retry-After": {"2"}},
		15 * time.Millisecond: {"Retry-After": {"1"}, "Retry-After-Ms": {"15"}},
		12 * time.Millisecond: {"X-Ratelimit-Remaining-Requests": {"0"}, "X-Ratelimit-Reset-Requests": {"12ms"}},
	} {
		if got := RetryDelay(header, ""); got != want {
			t.Errorf("%v: got %v", header, got)
		}
	}
	if got := RetryDelay(nil, `{"error":{"details":[{"retryDelay": "7s"}]}}`); got != 7*time.Second {
		t.Errorf("Gemini's: got %v", got)
	}
	if got := RetryDelay(http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}}, ""); got.Round(10*time.Minute) != time.Hour {
		t.Errorf("a date: got %v", got)
	}
}

func TestTheVersionIsInAURLOnce(t *testing.T) {
	for _, test := range [][4]string{
		{OpenAI, "http://h/openai/v1", "/v1/responses", "http://h/openai/v1/responses"},
		{Anthropic, "http://h", "/messages", "http://h/v1/messages"},
		{Anthropic, "http://h/v1", "/v1/messages", "http://h/v1/messages"},
		{Gemini, "http://h", "/models/m:generateContent", "http://h/v1beta/models/m:generateContent"},
		{Gemini, "http://h", "/v1/models/m:generateContent", "http://h/v1/models/m:generateContent"},
		{Ollama, "box", "/api/chat", "http://box:11434/api/chat"},
	} {
		provider := ProviderNamed(test[0])
		if got := provider.URL(provider.Upstream(Env{provider.URLVars[0]: test[1]}, ""), test[2]); got != test[3] {
			t.Errorf("%v: got %s", test, got)
		}
	}
}

func TestSettingsGoWhereEachProviderWantsThem(t *testing.T) {
	prompt := Prompt{Messages: []Message{{"system", "S"}, {"user", "U"}}, Settings: map[string]record.Value{"max_tokens": "9", "stop": `"X"`}, Schema: `{"type":"string"}`}
	for provider, want := range map[string]record.Value{
		OpenAI: `{"max_tokens":9,"messages":[{"role":"system","content":"S"},{"role":"user","content":"U"}],"model":"m",` +
			`"response_format":{"json_schema":{"name":"reply","schema":{"type":"string"},"strict":true},"type":"json_schema"},"stop":"X"}`,
		Anthropic: `{"max_tokens":9,"messages":[{"role":"user","content":"U"}],"model":"m","output_config":{"format":{"schema":{"type":"string"},"type":"json_schema"}},"stop_sequences":["X"],"system":"S"}`,
		Gemini: `{"contents":[{"parts":[{"text":"U"}],"role":"user"}],"generationConfig":{"maxOutputTokens":9,"responseJsonSchema":{"type":"string"},"responseMimeType":"application/json",` +
			`"stopSequences":["X"]},"systemInstruction":{"parts":[{"text":"S"}]}}`,
		Bedrock: `{"inferenceConfig":{"maxTokens":9,"stopSequences":["X"]},"messages":[{"content":[{"text":"U"}],"role":"user"}],` +
			`"outputConfig":{"textFormat":{"structure":{"jsonSchema":{"name":"reply","schema":"{\"type\":\"string\"}"}},"type":"json_schema"}},"system":[{"text":"S"}]}`,
		Ollama: `{"format":{"type":"string"},"messages":[{"role":"system","content":"S"},{"role":"user","content":"U"}],"model":"m","options":{"num_predict":9,"stop":["X"]},"stream":false}`,
	} {
		if got, err := (Model{provider, "m"}).Body(prompt); got != want {
			t.Errorf("%s: %s %v", provider, got, err)
		}
	}
}

func TestEmbeddingsComeInTheOrderOfTheirTexts(t *testing.T) {
	for _, response := range []string{
		`{"data":[{"index":1,"embedding":[2]},{"index":0,"embedding":"AACAPw=="}]}`, `{"embeddings":[{"values":[1]},{"values":[2]}]}`, `{"embeddings":[[1],[2]]}`,
	} {
		if got, err := Embeddings(record.Call{Response: response}); fmt.Sprint(got) != "[[1] [2]]" {
			t.Errorf("%s: %v %v", response, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range oneCall {
		f.Add(seed.contentType, []byte(seed.body))
	}
	f.Fuzz(func(t *testing.T, contentType string, body []byte) {
		for _, format := range formats {
			reply := Read(format.name, http.StatusOK, contentType, body)
			if _, err := record.Marshal(reply); err != nil {
				t.Errorf("%s: the reply cannot be stored: %v", format.name, err)
			}
			if u := reply.Usage; u != nil && min(u.Input, u.CachedInput, u.CacheWrite, u.Output, u.Reasoning) < 0 {
				t.Errorf("%s: %+v would lower the cost", format.name, u)
			}
			if !IsStream(contentType) {
				continue
			}
			if again := Read(format.name, http.StatusOK, contentType, EditEvents(contentType, body, bytes.Clone)); again.Text != reply.Text {
				t.Errorf("%s: editing nothing changed %q to %q", format.name, reply.Text, again.Text)
			}
		}
		Read("", http.StatusBadRequest, contentType, body)
		_, _ = Embeddings(record.Call{Response: string(body)})
	})
}

func FuzzRequest(f *testing.F) {
	f.Add("/model/a%3Ab/converse", `{"toolConfig":{"tools":[{"toolSpec":{"name":"t"}}]}}`)
	f.Add("/v1/models/m:generateContent?alt=sse", `{"model":"m","tools":[{"functionDeclarations":[{"name":"t"}]}]}`)
	f.Fuzz(func(t *testing.T, path, body string) {
		request := record.String(body).Parsed()
		if provider := ProviderAsked(http.MethodPost, path, request); provider != nil && !strings.HasPrefix(Detect(http.MethodPost, path), provider.Name) {
			t.Errorf("%s is not %s's", path, provider.Name)
		}
		OfferedTools(record.Call{Request: request})
	})
}
