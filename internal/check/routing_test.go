package check

import (
	"testing"

	"holdfast/internal/record"
)

func TestRoutesAreReadFromEveryShape(t *testing.T) {
	for _, output := range []string{
		"refund\n", `{"intent": "refund"}`, `{"route": {"name": "refund"}}`, `[{"name": "refund", "arguments": {}}]`,
		`{"tool_calls": [{"type": "function", "function": {"name": "refund"}}]}`,
	} {
		answering(output).outcomesOn(t, [2]string{"routing: refund", "pass"}, [2]string{"routing: cancel", "fail: expected cancel, got refund"})
	}
	outcomesOnText(t, [][3]string{
		{"{routing: refund, at: $.pick}", `{"pick": "refund"}`, "pass"},
		{"routing: {value: refund, at: $.pick}", `{"pick": "refund"}`, "pass"},
		{"routing: refund", `{"pick": "refund"}`, "unmeasured: `at`"},
		{"routing: refund", "", "fail: (empty)"},
		{"routing: [refund, cancel]", "cancel", "pass"},
		{"routing: fallback", "fallback:insult", "pass"},
		{"routing: 'fallback:insult'", "fallback:out_of_scope", "fail"},
	})
	silent := answering("")
	silent.Calls = []record.Call{asking(record.ToolUse{Name: "refund"})}
	silent.Expected = `"refund"`
	silent.outcomesOn(t, [2]string{"routing", "pass"}, [2]string{"routing:", "pass"})
}

func TestEachMissHasAStage(t *testing.T) {
	a := answering("cancel")
	a.Candidates = []string{"cancel", "refund"}
	a.outcomesOn(t,
		[2]string{"routing: refund", "fail: classifier miss: shortlisted #2"},
		[2]string{"routing: balance", "fail: filter miss"},
		[2]string{"routing: fallback", "fail: classifier miss"},
		[2]string{"routing: {value: ask, clarify: ask}", "fail: classifier miss"},
		[2]string{"routing: {value: clarify, clarify: ask}", "fail: filter miss"},
		[2]string{"routing: {value: hours, informational: [hours]}", "fail: classifier miss"},
		[2]string{"routing: {value: pay, labels: {pay: {fallback: N/A}}}", "fail: filter miss"},
		[2]string{"routing: {value: pay, labels: {pay: {fallback_type: None}}}", "fail: filter miss"},
		[2]string{"routing: {value: rude, labels: {rude: {fallback: insult}}}", "fail: classifier miss"},
	)
}
