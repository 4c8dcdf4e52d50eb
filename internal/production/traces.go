package production

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"holdfast/internal/otlp"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

const (
	maxOpenTraces    = 5000 // the spans of one trace may be this many traces apart in a file
	maxProtobufBytes = 256 << 20
)

// Spans yields an item for each trace among some spans, which need not be all of that trace's.
func (r *Reader) Spans(spans []otlp.Span) iter.Seq2[Report, error] {
	return func(yield func(Report, error) bool) {
		traces := r.newTraces(yield)
		_ = traces.add(spans, record.Origin{}, nil) && traces.close(0)
	}
}

func holdsSpans(row table.Row) bool {
	return row.Typed && cmp.Or(row.Get("resourceSpans"), row.Get("resource_spans")) != ""
}

func isProtobuf(path string) bool {
	return slices.Contains([]string{".pb", ".binpb", ".bin", ".proto", ".protobuf", ".otlp"}, filepath.Ext(path))
}

func readProtobuf(path string) ([]otlp.Span, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxProtobufBytes {
		return nil, fmt.Errorf("it is larger than %d MiB: export it as OTLP/JSON lines", maxProtobufBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return otlp.DecodeProtobuf(content)
}

// openTraces gathers spans by trace, since an exporter sends each span when it ends.
type openTraces struct {
	reader  *Reader
	order   []string
	spans   map[string][]otlp.Span
	origins map[string]record.Origin
	yield   func(Report, error) bool
}

func (r *Reader) newTraces(yield func(Report, error) bool) *openTraces {
	return &openTraces{reader: r, spans: map[string][]otlp.Span{}, origins: map[string]record.Origin{}, yield: yield}
}

func (o *openTraces) add(spans []otlp.Span, origin record.Origin, err error) bool {
	if err != nil {
		o.yield(Report{}, &spec.Error{File: origin.File, Line: origin.Line, Message: err.Error()})
		return false
	}
	for _, span := range spans {
		if o.spans[span.TraceID] == nil {
			o.order, o.origins[span.TraceID] = append(o.order, span.TraceID), origin
		}
		o.spans[span.TraceID] = append(o.spans[span.TraceID], span)
	}
	return true
}

// close yields the oldest traces until only some are left open.
func (o *openTraces) close(keep int) bool {
	for ; len(o.order) > keep; o.order = o.order[1:] {
		id := o.order[0]
		spans := otlp.Ordered(o.spans[id])
		row := o.reader.traceRow(spans, o.origins[id])
		delete(o.spans, id)
		delete(o.origins, id)
		// A health check or a page view has only an id and a time, and would dilute every rate.
		if len(row.Cells) == 2 && row.Get("id").Text() == id && !slices.ContainsFunc(spans, func(span otlp.Span) bool { return span.Kind() != "" }) {
			continue
		}
		report, err := o.reader.report(row)
		report.Trace, report.Partial = id, !slices.ContainsFunc(spans, func(span otlp.Span) bool { return span.ParentID == "" })
		if !o.yield(report, err) {
			return false
		}
	}
	return true
}

// traceRow reads each field from the attribute that it is mapped to, or holdfast.FIELD, or else from the conventions.
func (r *Reader) traceRow(spans []otlp.Span, origin record.Origin) table.Row {
	conventional := map[string]record.Value{"id": record.String(spans[0].TraceID), "time": record.String(spans[0].Start.Format(time.RFC3339Nano))}
	conventional["input"], conventional["output"] = exchange(spans)
	if evidence := otlp.Evidence(spans); evidence != nil {
		conventional["evidence"] = record.ValueOf(evidence)
	}
	row := table.Row{Origin: origin, Typed: true}
	for _, field := range Fields {
		var value record.Value
		keys := append(slices.Clone(r.columns[field]), "holdfast."+field)
		for _, span := range spans {
			value = cmp.Or(span.Get(keys...), value)
		}
		if value != "" {
			delete(r.unseen, keys[0])
		}
		if value = cmp.Or(value, conventional[field]); value != "" {
			row.Cells = append(row.Cells, spec.Member{Key: field, Node: spec.Node{Value: value, Origin: origin}})
		}
	}
	return row
}

// exchange is what the root span was given and gave back, or else the first question and the last answer within it.
func exchange(spans []otlp.Span) (input, output record.Value) {
	var root otlp.Span
	var answered time.Time
	for _, span := range spans {
		if span.ParentID == "" {
			root = span
		}
		if kind := span.Kind(); kind == otlp.Model || kind == otlp.Step {
			input = cmp.Or(input, span.Input())
			if answer := span.Output(); answer != "" && !span.End.Before(answered) {
				output, answered = answer, span.End
			}
		}
	}
	return cmp.Or(root.Input(), input), cmp.Or(root.Output(), output)
}
