package production

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"holdfast/internal/table"
)

func TestAProtobufTraceIsReadByItsMappedAttributes(t *testing.T) {
	span := &trace.Span{TraceId: bytes.Repeat([]byte{1}, 16), SpanId: bytes.Repeat([]byte{2}, 8), StartTimeUnixNano: 1773140000e9}
	for key, text := range map[string]string{"app.ticket": "T-1", "holdfast.outcome": "Escalated", "holdfast.value": "$1,200.50"} {
		span.Attributes = append(span.Attributes, &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: text}}})
	}
	content, _ := proto.Marshal(&trace.TracesData{ResourceSpans: []*trace.ResourceSpans{{ScopeSpans: []*trace.ScopeSpans{{Spans: []*trace.Span{span}}}}}})
	path := filepath.Join(t.TempDir(), "traces.pb")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, _ := NewReader(Mapping{Columns: map[string][]string{"id": {"app.ticket"}}}, table.Options{})
	items := 0
	for report, err := range reader.Read(path) {
		if items++; err != nil || report.ID != "T-1" || report.Outcome != "escalation" || *report.Value != 1200.5 || report.Time.Unix() != 1773140000 {
			t.Errorf("got %+v, %v", report.Item, err)
		}
	}
	if items != 1 || len(reader.Unseen()) > 0 {
		t.Errorf("got %d items, and %v unseen", items, reader.Unseen())
	}
}
