package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"holdfast/internal/otlp"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
)

// Job asks for one sample of one case.
type Job struct {
	Case     *record.Case
	Index    int
	Now      string // unless the case has its own, or the recording gives it
	Mode     recorder.Mode
	Recorded *record.Sample
}

// attempt is a sample in the making.
type attempt struct {
	Job
	system    *System
	sample    *record.Sample
	session   *recorder.Session
	began     time.Time
	spent     time.Duration // by the system, back-off included
	workspace *workspace    // nil for a target with no process of its own
	spans     []otlp.Span
	retries   int

	input        record.Value  // what the system is to be given next
	messages     []chatMessage // of a conversation, ending with the user's latest
	turnStartsMS []float64
}

// faultError is a fault of ours or of the suite. It stops the run; any other error is the app's, and fails one sample.
type faultError struct{ error }

func (f faultError) Unwrap() error { return f.error }

func fault(err error) error {
	if err == nil {
		return nil
	}
	return faultError{err}
}

// retryError says that an attempt shows nothing about the system, and that the sample should be drawn again.
type retryError struct {
	error
	after time.Duration
}

const maxRetries = 8

// Sample runs one job. It is safe for concurrent use. What the system did wrong is in the sample, not in the error.
func (s *System) Sample(ctx context.Context, job Job) (*record.Sample, error) {
	for retries := 0; ; retries++ {
		a := &attempt{Job: job, system: s, input: job.Case.Input, retries: retries}
		a.sample = &record.Sample{Case: job.Case.ID, Index: job.Index, State: record.Done}
		failure := a.run(ctx)
		s.workspaces.put(a.workspace)
		retry, again := errors.AsType[retryError](failure)
		if again && retries < maxRetries {
			pause(ctx, retry.after)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !again || retries == maxRetries {
			return a.finish(failure)
		}
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func (a *attempt) finish(failure error) (*record.Sample, error) {
	if ours, ok := errors.AsType[faultError](failure); ok {
		return nil, ours.error
	}
	sample := a.sample
	if start, ok := errors.AsType[startError](failure); ok {
		sample.Stderr = start.stderr
		a.heed(start.outcome)
	}
	if _, ok := errors.AsType[retryError](failure); ok {
		sample.State, sample.Error = record.Outage, failure.Error()
	} else if failure != nil && sample.State == record.Done {
		sample.State, sample.Error = record.Crashed, failure.Error()
	}
	sample.Stderr = a.clean(sample.Stderr)
	sample.Error = record.Clip(a.clean(sample.Error), 400)
	return sample, nil
}

func (j Job) now() string {
	if j.Case.Now == "" && j.Mode != recorder.Live && j.Recorded != nil && j.Recorded.Now != "" {
		return j.Recorded.Now
	}
	if now := cmp.Or(j.Case.Now, j.Now); now != "" {
		return now
	}
	return time.Now().UTC().Format(time.RFC3339)
}

func (a *attempt) run(ctx context.Context) error {
	if a.system.Stored() {
		return a.system.outputs.fill(a)
	}
	a.sample.Now = a.now()
	seat, err := a.system.runner.admit(ctx, a)
	if err != nil {
		return err
	}
	returned, failure := a.record(ctx, seat)
	seat.release(ctx, a)
	if err := a.collect(); failure == nil {
		failure = err
	}
	a.addSpans()
	if failure != nil {
		a.sample.Output = returned
		return failure
	}
	return a.system.fields.apply(a.sample, returned, a.keep)
}

// record lets the system answer under the recorder.
func (a *attempt) record(ctx context.Context, seat seat) (record.Value, error) {
	plan := recorder.Plan{Mode: a.Mode, Stubs: a.Case.Tools}
	if a.Recorded != nil {
		plan.Recorded = a.Recorded.Calls
	}
	if w := a.workspace; w != nil {
		plan.Paths = map[string]string{"$HOLDFAST_IN": w.in, "$HOLDFAST_OUT": w.out}
	}
	a.session, a.began = a.system.env.Recorder.Begin(plan), time.Now()
	ask := a.ask
	if isConversation(a.Case) {
		ask = a.converse
	}
	returned, failure := ask(ctx, seat)
	outcome := a.session.End()
	a.sample.Calls = outcome.Calls
	if a.heed(outcome); a.Mode != recorder.Replay {
		a.sample.LatencyMS = new(float64(max(a.spent-outcome.Waited, 0).Microseconds()) / 1000)
	}
	return returned, failure
}

// heed notes what the recorder saw that keeps a result from being held against the system.
func (a *attempt) heed(outcome recorder.Outcome) {
	sample := a.sample
	sample.Mismatches, sample.Hosts = outcome.Mismatches, outcome.Hosts
	if outcome.Outage != "" {
		sample.State, sample.Error = record.Outage, outcome.Outage
	} else if outcome.Refused != "" {
		sample.State, sample.Error = record.Refused, outcome.Refused
	}
}

// ask gets one answer, within the time-out.
func (a *attempt) ask(ctx context.Context, seat seat) (record.Value, error) {
	began, timeout := time.Now(), a.system.env.Suite.Timeout
	ctx, cancel := a.session.WithTimeout(ctx, timeout)
	defer cancel()
	returned, err := seat.ask(ctx, a)
	if a.spent += time.Since(began); err != nil && ctx.Err() != nil {
		a.sample.State, a.sample.Error = record.TimedOut, fmt.Sprintf("timed out after %v: raise `timeout` if it needs longer", timeout)
	}
	return a.cleanValue(returned), err
}

// variables are what a process is told about the sample.
func (a *attempt) variables() map[string]string {
	return map[string]string{
		"HOLDFAST_CASE": a.Case.ID, "HOLDFAST_SAMPLE": strconv.Itoa(a.Index), "HOLDFAST_NOW": a.sample.Now,
		"HOLDFAST_TURN": strconv.Itoa(len(a.sample.Turns) + 1),
		"HOLDFAST_IN":   a.workspace.in, "HOLDFAST_OUT": a.workspace.out,
	}
}

// clean removes credentials, and the temporary paths that would make identical recordings differ.
func (a *attempt) clean(text string) string {
	if text == "" {
		return ""
	}
	if a.workspace != nil {
		text = a.workspace.names.Replace(text)
	}
	return a.system.env.Recorder.Scrub(text)
}

func (a *attempt) cleanValue(value record.Value) record.Value {
	cleaned := a.clean(string(value))
	if cleaned == string(value) {
		return value
	}
	if valid, err := record.ParseValue([]byte(cleaned)); err == nil {
		return valid
	}
	return record.String(cleaned)
}

// withLastWords adds to an error the line of a program's stderr that most likely explains it.
func withLastWords(err error, stderr string) error {
	lines := strings.Split(stderr, "\n")
	telling := lines[len(lines)-1]
	if strings.HasPrefix(telling, "Picked up JAVA_TOOL_OPTIONS") { // Java's note of what the recorder set
		telling = ""
	}
	for _, line := range lines {
		// Go, Node and Java print the cause first and the stack after it.
		head, _, found := strings.Cut(line, ": ")
		head, _, _ = strings.Cut(head, " [") // Node adds a code
		if found && !strings.HasPrefix(line, " ") && (head == "panic" || head == "fatal error" || strings.HasSuffix(head, "Error") || strings.HasSuffix(head, "Exception")) {
			telling = line
		}
	}
	if telling == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, telling)
}
