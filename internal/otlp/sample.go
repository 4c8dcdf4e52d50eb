package otlp

import (
	"slices"
	"time"

	"holdfast/internal/record"
)

// clockSkew allows for an app whose span times are rounded, or come from another clock than ours.
const clockSkew = 2 * time.Millisecond

// Evidence is what spans, in order, retrieved. A reranking replaces what came before it. It is nil without such spans.
func Evidence(spans []Span) []record.Evidence {
	var evidence []record.Evidence
	kept := 0 // what earlier rerankings settled
	for _, span := range spans {
		kind, documents := span.Kind(), span.Documents()
		switch {
		case kind == Rerank && len(documents) > 0:
			evidence = addNew(evidence[:kept], documents)
			kept = len(evidence)
		case kind == Retrieval && evidence == nil:
			evidence = addNew([]record.Evidence{}, documents)
		case kind == Retrieval:
			evidence = addNew(evidence, documents)
		}
	}
	return evidence
}

func addNew(evidence, documents []record.Evidence) []record.Evidence {
	for _, document := range documents {
		if !slices.ContainsFunc(evidence, func(known record.Evidence) bool { return known.ID == document.ID && known.Text == document.Text }) {
			evidence = append(evidence, document)
		}
	}
	return evidence
}

// Stages makes a stage of each span, in order, that is a step of the pipeline and not a single call.
func Stages(spans []Span) []record.Stage {
	var stages []record.Stage
	for _, span := range spans {
		stage := record.Stage{Name: span.Name}
		switch span.Kind() {
		case Retrieval, Rerank:
			documents := span.Documents()
			stage.Reported = record.ValueOf(len(documents))
			for _, document := range documents {
				if document.Text != "" {
					stage.Passages = append(stage.Passages, document.Text)
				}
			}
		case Step:
			if output := span.Output(); output != "" {
				stage.Passages = []string{output.Text()}
			}
		default:
			continue
		}
		stages = append(stages, stage)
	}
	return stages
}

// Unrecorded returns the model and tool calls that only the spans show. The recorded calls' times count from began.
func Unrecorded(spans []Span, recorded []record.Call, began time.Time) []record.Call {
	var seen []record.Call
	for _, span := range innermost(spans) {
		call := span.call()
		call.StartMS = max(float64(span.Start.Sub(began).Microseconds())/1000, 0)
		seen = append(seen, call)
	}
	left := slices.DeleteFunc(slices.Clone(recorded), func(call record.Call) bool { return call.By != "" || call.Transient })
	// The surest matches go first, so that a looser one cannot take their call.
	for _, same := range []func(span, call record.Call) bool{
		func(span, call record.Call) bool { return alike(span, call) && contains(span, call) },
		alike,
		contains,
		func(span, _ record.Call) bool { return span.Kind == record.ModelCall },
	} {
		seen = slices.DeleteFunc(seen, func(span record.Call) bool {
			at := slices.IndexFunc(left, func(call record.Call) bool { return call.Kind == span.Kind && same(span, call) })
			if at >= 0 {
				left = slices.Delete(left, at, at+1)
			}
			return at >= 0
		})
	}
	return seen
}

func alike(span, call record.Call) bool {
	if span.Kind == record.ModelCall {
		return span.Model == call.Model
	}
	return span.Tool == call.Tool || len(call.ToolCalls) > 0 && span.Tool == call.ToolCalls[0].Name
}

func contains(span, call record.Call) bool {
	skew := float64(clockSkew.Milliseconds())
	return span.StartMS-skew <= call.StartMS && call.StartMS <= span.StartMS+span.LatencyMS+skew
}

// innermost picks the model and tool spans. A framework's span around its client's span is the same call, and is dropped.
func innermost(spans []Span) []Span {
	byID, wrappers := map[string]Span{}, map[string]bool{}
	for _, span := range spans {
		byID[span.ID] = span
	}
	calls := slices.DeleteFunc(slices.Clone(spans), func(span Span) bool { return span.Kind() != Model && span.Kind() != Tool })
	for _, span := range calls {
		// The count guards against parents that form a loop.
		for parent, depth := byID[span.ParentID], 0; parent.ID != "" && depth < len(spans); parent, depth = byID[parent.ParentID], depth+1 {
			if parent.Kind() == span.Kind() && parent.call().Tool == span.call().Tool {
				wrappers[parent.ID] = true
			}
		}
	}
	return slices.DeleteFunc(calls, func(span Span) bool { return wrappers[span.ID] })
}
