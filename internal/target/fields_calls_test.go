package target

import (
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func toolCall(provider, result string) record.Call {
	call := record.Call{Kind: record.ToolCall, Provider: provider, Tool: "docs", ToolCalls: []record.ToolUse{{Name: "search"}}, Response: result}
	if provider != "mcp" {
		call.Text = result
	}
	return call
}

func TestEvidenceIsReadFromAToolsResults(t *testing.T) {
	const two = `[{"id":"a","text":"A"},{"id":"b","text":"B"}]`
	failed, handshake := toolCall("http", `["error"]`), toolCall("mcp", `{"content":[{"text":"hello"}]}`)
	failed.Error, handshake.By = "HTTP 500", record.BySetup
	for name, test := range map[string]struct {
		source string
		calls  []record.Call
		want   record.Value
	}{
		"a list":        {`{"tool":"docs"}`, []record.Call{toolCall("http", two)}, two},
		"a wrapper":     {`{"tool":"search"}`, []record.Call{toolCall("function", `{"total":2,"hits":`+two+`}`)}, two},
		"plain text":    {`{"tool":"docs.search"}`, []record.Call{toolCall("function", "42")}, `[{"id":"42","text":"42"}]`},
		"several calls": {`{"tool":"docs"}`, []record.Call{toolCall("http", `{"id":"a","text":"A"}`), toolCall("http", `[{"id":"a","text":"A","score":1},{"id":"b","text":"B"}]`)}, two},
		"other keys": {
			`{"tool":"docs","at":"$.data.hits","id":"$.url","text":"$.page.body"}`,
			[]record.Call{toolCall("http", `{"data":{"hits":[{"url":"a","page":{"body":"A"}},{"url":"b","text":"x","page":{"body":"B"}}]}}`)}, two,
		},
		"MCP parts":      {`{"tool":"search"}`, []record.Call{toolCall("mcp", `{"content":[{"text":"{\"id\":\"a\",\"text\":\"A\"}"},{"resource":{"uri":"b","text":"B"}}]}`)}, two},
		"MCP structured": {`{"tool":"search"}`, []record.Call{toolCall("mcp", `{"content":[{"text":"Found 2."}],"structuredContent":{"result":`+two+`}}`)}, two},
		"MCP path":       {`{"tool":"search","at":"$.result[*]"}`, []record.Call{toolCall("mcp", `{"content":[{"text":"Found 2."}],"structuredContent":{"result":`+two+`}}`)}, two},
		"MCP string":     {`{"tool":"search"}`, []record.Call{toolCall("mcp", `{"content":[{"text":"A"}],"structuredContent":{"result":"A"}}`)}, `[{"id":"A","text":"A"}]`},
		"none found":     {`{"tool":"search"}`, []record.Call{toolCall("mcp", `{"content":[]}`), toolCall("function", "null")}, `[]`},
		"never answered": {`{"tool":"docs"}`, []record.Call{failed, handshake}, `[]`},
		"another tool":   {`{"tool":"fetch"}`, []record.Call{toolCall("http", two)}, `[]`},
	} {
		fields, err := NewFields(spec.Node{Value: record.Value(`{"evidence":` + test.source + `}`)})
		if err != nil {
			t.Fatal(name, err)
		}
		sample := &record.Sample{Calls: test.calls}
		err = fields.apply(sample, `"answer"`, nil)
		if got := record.ValueOf(sample.Evidence); got != test.want || sample.Evidence == nil || err != nil {
			t.Errorf("%s: evidence %s, %v", name, got, err)
		}
	}
}

func TestCandidatesAreTheToolsOffered(t *testing.T) {
	offering := func(by string, request record.Value) record.Call {
		return record.Call{Kind: record.ModelCall, By: by, Request: request}
	}
	sample := &record.Sample{Calls: []record.Call{
		offering("", `{"tools":[{"function":{"name":"refund"}},{"function":{"name":"track"}}]}`),
		offering(record.ByUser, `{"tools":[{"name":"hang_up"}]}`),
		offering("", `{"tools":[{"name":"track"},{"name":"cancel"}]}`),
	}}
	fields, _ := NewFields(spec.Node{Value: `{"candidates":"offered_tools"}`})
	if err := fields.apply(sample, `"answer"`, nil); err != nil || record.ValueOf(sample.Candidates) != `["refund","track","cancel"]` {
		t.Errorf("candidates %q, %v", sample.Candidates, err)
	}
}
