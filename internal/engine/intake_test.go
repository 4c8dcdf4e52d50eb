package engine

import (
	"testing"
	"time"

	"holdfast/internal/otlp"
	"holdfast/internal/record"
)

func TestATraceSentInPartsIsOneItem(t *testing.T) {
	start := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	call := otlp.Span{TraceID: "t", ID: "2", ParentID: "1", Start: start.Add(time.Second), Attributes: map[string]record.Value{
		"openinference.span.kind": `"LLM"`, "input.value": `"the prompt"`, "output.value": `"the reply"`,
	}}
	for id, attributes := range map[string]map[string]record.Value{
		"t":   {"input.value": `"the question"`, "holdfast.outcome": `"override"`},
		"T-1": {"input.value": `"the question"`, "holdfast.outcome": `"override"`, "holdfast.id": `"T-1"`},
	} {
		e := New(Options{Dir: t.TempDir()})
		t.Cleanup(func() { _ = e.Close() })
		feed, err := e.Feed(IntakeOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for _, span := range []otlp.Span{call, {TraceID: "t", ID: "1", Start: start, Attributes: attributes}} {
			if _, err := feed.AddSpans(t.Context(), []otlp.Span{span}); err != nil {
				t.Fatal(err)
			}
		}
		item, _ := feed.store.Item(id)
		trend, err := e.Trend()
		if err != nil || item == nil || item.Input != `"the question"` || item.Output != `"the reply"` || trend.Weeks[0].Items != 1 || trend.Weeks[0].Overrides != 1 {
			t.Errorf("got %+v in %+v, %v", item, trend, err)
		}
	}
}
