package target

import (
	"cmp"
	"maps"
	"slices"

	"holdfast/internal/otlp"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/spec"
)

var tracesKey = spec.Key{Name: "traces", Summary: "Whether to receive the app's OpenTelemetry spans (the default).", Shapes: []any{true}}

// taps are how we listen to one process: its line to the recorder, and the address for its spans.
type taps struct {
	env   []string // all of the process's environment
	line  *recorder.Line
	begin func() *recorder.Session
	spans *otlp.Source // nil with `traces: false`
}

func (s *System) tap(mode recorder.Mode, caseEnv map[string]string, additions ...string) (t *taps, err error) {
	t = &taps{env: append(s.environ(caseEnv), additions...), begin: func() *recorder.Session { return s.env.Recorder.Begin(recorder.Plan{Mode: mode}) }}
	if t.line, err = s.env.Recorder.Line(mode, t.env); err != nil {
		return nil, fault(err)
	}
	t.env = append(t.env, t.line.Env()...)
	if !s.traces {
		return t, nil
	}
	if t.spans, err = s.receiver.Source(); err != nil {
		t.line.Close()
		return nil, fault(err)
	}
	t.env = append(t.env, t.spans.Env()...)
	return t, nil
}

// attach credits all that the process does to one attempt, until detach is called.
func (t *taps) attach(a *attempt) (detach func()) {
	t.line.Attach(a.session)
	if t.spans == nil {
		return func() { t.line.Attach(nil) }
	}
	inbox := t.spans.Open("", true)
	return func() {
		t.line.Attach(nil)
		a.spans = append(a.spans, inbox.Close()...)
	}
}

// startError is an app's failure to start, with what it printed and what became of the calls that it made first.
type startError struct {
	error
	stderr  string
	outcome recorder.Outcome
}

func (t *taps) failedStart(err error, stderr string) error {
	session := t.begin()
	t.line.Attach(session)
	return startError{withLastWords(err, stderr), stderr, session.End()}
}

func (t *taps) close() {
	if t.line.Close(); t.spans != nil {
		t.spans.Close()
	}
}

// addSpans adds what only the spans show. Whatever the system reports itself takes their place.
func (a *attempt) addSpans() {
	if len(a.spans) == 0 {
		return
	}
	for i := range a.spans {
		span := &a.spans[i]
		span.Name, span.Error, span.Attributes = a.clean(span.Name), a.clean(span.Error), maps.Clone(span.Attributes)
		for key, value := range span.Attributes {
			span.Attributes[key] = a.cleanValue(value)
		}
	}
	sample := a.sample
	if sample.Evidence = otlp.Evidence(a.spans); sample.Stages == nil {
		sample.Stages = otlp.Stages(a.spans)
	}
	for _, call := range otlp.Unrecorded(a.spans, sample.Calls, a.began) {
		call.Turn, _ = slices.BinarySearch(a.turnStartsMS, call.StartMS)
		if call.Kind == record.ModelCall {
			call.Cost = a.system.env.Prices.Cost(&call)
		}
		sample.Calls = append(sample.Calls, call)
	}
	slices.SortStableFunc(sample.Calls, func(a, b record.Call) int { return cmp.Compare(a.StartMS, b.StartMS) })
}
