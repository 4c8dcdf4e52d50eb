// Package otlp reads OpenTelemetry traces, in the GenAI and OpenInference conventions, from files and over OTLP/HTTP.
package otlp

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"holdfast/internal/record"
)

// Span is one operation in a trace. Its ids are lower-case hex.
type Span struct {
	TraceID, ID, ParentID string
	Name                  string
	Start, End            time.Time
	Error                 string
	Attributes            map[string]record.Value // with those of its events
}

// DecodeProtobuf reads one OTLP export request.
func DecodeProtobuf(content []byte) ([]Span, error) {
	var data trace.TracesData
	if err := proto.Unmarshal(content, &data); err != nil {
		return nil, fmt.Errorf("not OTLP protobuf: %w", err)
	}
	return spansOf(&data), nil
}

// DecodeJSON reads one OTLP/JSON export request, such as a line that the Collector's file exporter writes.
func DecodeJSON(content []byte) ([]Span, error) {
	var data trace.TracesData
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(content, &data); err != nil {
		return nil, fmt.Errorf("not OTLP JSON: %w", err)
	}
	return spansOf(&data), nil
}

func spansOf(data *trace.TracesData) []Span {
	var spans []Span
	for _, resource := range data.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				spans = append(spans, spanOf(span))
			}
		}
	}
	return spans
}

func spanOf(span *trace.Span) Span {
	read := Span{
		TraceID: idOf(span.GetTraceId()), ID: idOf(span.GetSpanId()), ParentID: idOf(span.GetParentSpanId()), Name: span.GetName(),
		Start: time.Unix(0, int64(span.GetStartTimeUnixNano())).UTC(), End: time.Unix(0, int64(span.GetEndTimeUnixNano())).UTC(),
		Attributes: map[string]record.Value{},
	}
	if status := span.GetStatus(); status.GetCode() == trace.Status_STATUS_CODE_ERROR {
		read.Error = cmp.Or(status.GetMessage(), "error")
	}
	for _, event := range span.GetEvents() {
		addAttributes(read.Attributes, event.GetAttributes())
	}
	addAttributes(read.Attributes, span.GetAttributes())
	return read
}

// idOf undoes protojson, which reads the hex ids of OTLP/JSON as base64 and so makes them half as long again.
func idOf(id []byte) string {
	if len(id) == 24 || len(id) == 12 {
		id, _ = hex.DecodeString(base64.StdEncoding.EncodeToString(id))
	}
	return hex.EncodeToString(id)
}

func addAttributes(into map[string]record.Value, attributes []*common.KeyValue) {
	for _, attribute := range attributes {
		into[attribute.GetKey()] = valueOf(attribute.GetValue())
	}
}

func valueOf(value *common.AnyValue) record.Value {
	switch typed := value.GetValue().(type) {
	case *common.AnyValue_StringValue:
		return record.String(typed.StringValue)
	case *common.AnyValue_BoolValue:
		return record.ValueOf(typed.BoolValue)
	case *common.AnyValue_IntValue:
		return record.ValueOf(typed.IntValue)
	case *common.AnyValue_DoubleValue:
		return record.ValueOf(typed.DoubleValue)
	case *common.AnyValue_ArrayValue:
		var items []record.Value
		for _, item := range typed.ArrayValue.GetValues() {
			items = append(items, valueOf(item))
		}
		return record.ValueOf(items)
	case *common.AnyValue_KvlistValue:
		members := map[string]record.Value{}
		addAttributes(members, typed.KvlistValue.GetValues())
		return record.ValueOf(members)
	}
	return ""
}

// Get returns the first of these attributes that the span has.
func (s Span) Get(keys ...string) record.Value {
	for _, key := range keys {
		if value := s.Attributes[key]; !value.IsNull() {
			return value
		}
	}
	return ""
}

// Ordered returns spans by start time, each once even if an exporter sent it again.
func Ordered(spans []Span) []Span {
	seen := map[string]bool{}
	ordered := slices.DeleteFunc(slices.Clone(spans), func(span Span) bool {
		key := span.TraceID + span.ID
		repeated := seen[key] && span.ID != ""
		seen[key] = true
		return repeated
	})
	slices.SortStableFunc(ordered, func(a, b Span) int { return a.Start.Compare(b.Start) })
	return ordered
}
