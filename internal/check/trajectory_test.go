package check

import (
	"testing"

	"holdfast/internal/record"
)

func asking(uses ...record.ToolUse) record.Call {
	return record.Call{Kind: record.ModelCall, ToolCalls: uses}
}

func agentAttempt() attempt {
	search := record.ToolUse{Name: "search", Arguments: `{"q":"tea","filter":{"year":2026,"open":true}}`}
	a := answering("done")
	a.Calls = []record.Call{
		{Kind: record.ModelCall, Transient: true},
		asking(search, record.ToolUse{Name: "search", Arguments: record.String(`{"q":"milk"}`)}),
		{Kind: record.ToolCall, Provider: "mcp", ToolCalls: []record.ToolUse{search}},
		asking(record.ToolUse{Name: "refund", Arguments: `{"order":17.0}`}),
		{Kind: record.ToolCall, Provider: "http", ToolCalls: []record.ToolUse{{Name: "shop", Arguments: `{}`}}},
		{Kind: record.ToolCall, Provider: "function", ToolCalls: []record.ToolUse{{Name: "audit", Arguments: `{}`}}},
		{Kind: record.ModelCall, By: record.ByUser, ToolCalls: []record.ToolUse{{Name: "hang_up"}}},
		asking(),
	}
	return a
}

func TestTrajectories(t *testing.T) {
	agentAttempt().outcomesOn(t,
		[2]string{"tool_called: refund", "pass"},
		[2]string{"tool_called: hang_up", "fail: 0 uses among search, search, refund, audit"},
		[2]string{"tool_called: {name: search, count: 2}", "pass"},
		[2]string{"tool_called: {name: search, count: {max: 1}}", "fail"},
		[2]string{"tool_called: {name: cancel, count: 0}", "pass"},
		[2]string{"tool_called: {name: search, args: {filter: {year: 2026}}}", "pass"},
		[2]string{"tool_called: {name: search, arguments: {q: tea}, exact: true}", "fail"},
		[2]string{"tool_called: {name: search, arguments: {q: milk}, exact: true}", "pass"},
		[2]string{"tool_called: {name: refund, arguments: {order: 17}}", "pass"},
		[2]string{"tool_called: {name: refund, arguments: {order: 7}}", `fail: refund({"order":17.0})`},
		[2]string{"tool_sequence: [search, audit]", "pass"},
		[2]string{"tool_sequence: [refund, search]", "fail"},
		[2]string{"tool_sequence: {tools: [refund, search], order: any order}", "pass"},
		[2]string{"tool_sequence: {tools: [refund, refund], order: any}", "fail"},
		[2]string{"tool_sequence: {tools: [search, {name: search, arguments: {q: tea}}], order: any_order}", "pass"},
		[2]string{"tool_sequence: {tools: [search, search, refund, audit], order: exact}", "pass"},
		[2]string{"tool_sequence: {tools: [search, refund, audit], order: exact}", "fail"},
		[2]string{"max_steps: 3", "pass"},
		[2]string{"max_steps: 2", "fail: got 3 model calls"},
		[2]string{"max_steps: {model_calls: 3, tool_calls: 3}", "fail: got 4 tool uses"},
		[2]string{`expr: count(calls, .kind == "tool") == 3 and tool_calls[2].arguments.order == 17`, "pass"},
		[2]string{`expr: tool_calls[1].arguments.q == "milk"`, "pass"},
		[2]string{"routing: {value: search, from: tool_call}", "pass"},
	)
}

func TestUnrecordedStepsAreUnmeasured(t *testing.T) {
	a := answering("done")
	for _, a.Calls = range [][]record.Call{nil, {{Kind: record.ModelCall, Observed: true, Cost: new(0.1)}}} {
		for _, written := range []string{
			"{tool_called: refund, not: true}", "tool_called: {name: refund, count: 0}", "tool_sequence: {tools: [], order: exact}", "max_steps: 9",
			"expr: len(calls) < 9", `expr: none(tool_calls, .name == "refund")`,
		} {
			a.gives(t, written, "unmeasured: no model or tool call")
		}
	}
}
