package otlp

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"holdfast/internal/record"
)

var began = time.Unix(1_800_000_000, 0)

// span runs between two times in milliseconds. Its attributes are pairs of strings.
func span(id, parent string, from, to int, attributes ...string) Span {
	s := Span{ID: id, ParentID: parent, Name: id, Attributes: map[string]record.Value{}}
	s.Start, s.End = began.Add(time.Duration(from)*time.Millisecond), began.Add(time.Duration(to)*time.Millisecond)
	for pair := range slices.Chunk(attributes, 2) {
		s.Attributes[pair[0]] = record.String(pair[1])
	}
	return s
}

const (
	operation = "gen_ai.operation.name"
	kind      = "openinference.span.kind"
)

func TestNoCallIsCountedTwice(t *testing.T) {
	spans := []Span{
		span("framework", "", 0, 100, kind, "LLM", "llm.model_name", "gpt-4o"),
		span("client", "framework", 5, 95, operation, "chat", "gen_ai.request.model", "gpt-4o"),
		span("around-http", "", 100, 200, operation, "execute_tool", "gen_ai.tool.name", "get_weather"),
		span("in-process", "", 200, 300, kind, "TOOL", "tool.name", "add", "input.value", `{"a": 1}`, "output.value", "2"),
		span("elsewhere", "", 300, 400, operation, "chat", "gen_ai.response.model", "local", "gen_ai.usage.input_tokens", "9"),
	}
	recorded := []record.Call{
		{Kind: record.ModelCall, Model: "gpt-4o-2024-08-06", StartMS: 10},
		{Kind: record.ToolCall, Tool: "weather", StartMS: 110},
		{Kind: record.ModelCall, By: record.ByUser, Model: "local", StartMS: 500},
	}
	calls := Unrecorded(spans, recorded, began)
	if len(calls) != 2 || record.ValueOf(calls[0].ToolCalls) != `[{"name":"add","arguments":{"a":1}}]` || calls[0].Text != "2" ||
		calls[1].Model != "local" || calls[1].Usage.Input != 9 || !calls[1].Observed {
		t.Errorf("calls = %s", record.ValueOf(calls))
	}
}

func TestBothConventionsGiveTheSameCall(t *testing.T) {
	const asks = "llm.output_messages.0.message.tool_calls.0.tool_call.function."
	for _, s := range []Span{
		span("a", "", 0, 1, operation, "chat", "gen_ai.response.model", "m",
			"gen_ai.usage.input_tokens", "10", "gen_ai.usage.cache_read.input_tokens", "4", "gen_ai.usage.output_tokens", "2",
			"gen_ai.input.messages", `[{"role":"user","parts":[{"type":"text","content":"Hi"}]}]`,
			"gen_ai.output.messages", `[{"role":"assistant","parts":[{"type":"text","content":"Yes"},{"type":"tool_call","name":"t","arguments":{"x":1}}]}]`),
		span("b", "", 0, 1, kind, "LLM", "llm.model_name", "m",
			"llm.token_count.prompt", "10", "llm.token_count.prompt_details.cache_read", "4", "llm.token_count.completion", "2",
			"llm.input_messages.0.message.role", "user", "llm.input_messages.0.message.content", "Hi",
			"llm.output_messages.0.message.role", "assistant", "llm.output_messages.0.message.content", "Yes", asks+"name", "t", asks+"arguments", `{"x": 1}`),
	} {
		call := s.call()
		got := fmt.Sprintf("%s %s %s %s %v", s.Input(), call.Model, call.Text, record.ValueOf(call.ToolCalls), *call.Usage)
		if want := `"Hi" m Yes [{"name":"t","arguments":{"x":1}}] {10 4 0 0 2 0}`; got != want {
			t.Errorf("span %s gave %s", s.ID, got)
		}
	}
}

func TestRerankingReplacesWhatWasRetrieved(t *testing.T) {
	spans := []Span{
		span("dense", "", 0, 1, operation, "retrieval", "gen_ai.retrieval.documents", `[{"id":"a"},{"id":"b"}]`),
		span("sparse", "", 1, 2, kind, "RETRIEVER", "retrieval.documents.0.document.id", "b", "retrieval.documents.1.document.id", "c"),
		span("rerank", "", 2, 3, kind, "RERANKER", "reranker.output_documents.0.document.id", "c"),
	}
	for count, want := range []record.Value{`[{"id":"a"},{"id":"b"}]`, `[{"id":"a"},{"id":"b"},{"id":"c"}]`, `[{"id":"c"}]`} {
		if got := record.ValueOf(Evidence(spans[:count+1])); got != want {
			t.Errorf("%d spans gave %s", count+1, got)
		}
	}
	if Evidence([]Span{span("http", "", 0, 1)}) != nil || Evidence([]Span{span("none", "", 0, 1, kind, "RETRIEVER")}) == nil {
		t.Error("no retrieval and an empty retrieval must differ")
	}
}

func exportOf(traceID, spanID string) string {
	return fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":%q,"spanId":%q,"name":"step","startTimeUnixNano":"1"}]}]}]}`, traceID, spanID)
}

func TestSpansReachOnlyTheirOwnSample(t *testing.T) {
	var receiver Receiver
	defer func() { _ = receiver.Close() }()
	source, err := receiver.Source()
	if err != nil {
		t.Fatal(err)
	}
	post := func(token, body string) int {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write([]byte(body))
		_ = writer.Close()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, receiver.address+"/"+token+"/v1/traces", &packed)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Content-Encoding": {"gzip"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		return response.StatusCode
	}
	mine, theirs := strings.Repeat("ab", 16), strings.Repeat("cd", 16)
	inbox, later := source.Open(mine, false), source.Open("", true)
	statuses := []int{
		post(source.token, exportOf(mine, "0123456789abcdef")), post(source.token, exportOf(mine, "0123456789abcdef")),
		post(source.token, exportOf(theirs, "1111111111111111")), post("other", exportOf(mine, "2222222222222222")),
		post(source.token, "{"), post(source.token, strings.Repeat(" ", maxRequest+1)),
	}
	if !slices.Equal(statuses, []int{200, 200, 200, 404, 400, 400}) {
		t.Errorf("statuses = %v", statuses)
	}
	if spans := inbox.Close(); len(spans) != 1 || spans[0].ID != "0123456789abcdef" {
		t.Errorf("spans = %v", spans)
	}
	if spans := later.Close(); spans != nil {
		t.Errorf("a sample got spans from before it began: %v", spans)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"spanId":"0123456789abcdef","parentSpanId":"0123456789abcdef",` +
		`"attributes":[{"key":"gen_ai.operation.name","value":{"stringValue":"chat"}},{"key":"gen_ai.output.messages","value":{"arrayValue":{}}}]}]}]}]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, decode := range []func([]byte) ([]Span, error){DecodeJSON, DecodeProtobuf} {
			spans, _ := decode(content)
			if _, err := record.Marshal([]any{Evidence(spans), Stages(spans), Unrecorded(Ordered(spans), nil, began)}); err != nil {
				t.Fatal(err)
			}
		}
	})
}
