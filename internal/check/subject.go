package check

import (
	"sync"

	"holdfast/internal/record"
)

// Subject is what one check sees of one sample.
type Subject struct {
	Case   *record.Case
	Sample *record.Sample
	Name   string       // the check's name
	Value  record.Value // the output, or the part of it at the check's `at`
	Picked bool         // Value came from `at`
	// Earlier holds the verdicts of the checks listed before this one.
	Earlier []record.Verdict

	sitting *sitting
	at      string
	timed   bool
}

// sitting is the state that the checks of one sample share.
type sitting struct {
	memo  sync.Map
	mu    sync.Mutex
	calls []record.Call
	level *int
	plain []plainVerdict
}

// plainVerdict is the verdict of a check without `not`, and the `at` that it read.
type plainVerdict struct {
	at string
	*record.Verdict
}

// Text is the value as text. Null has none, so that a missing answer is not taken for a word of four letters.
func (s *Subject) Text() string {
	if s.Value.IsNull() {
		return ""
	}
	return s.Value.Text()
}

// Evidence is what the target reported, otherwise the case's.
func (s *Subject) Evidence() []record.Evidence {
	if s.Sample.Evidence != nil {
		return s.Sample.Evidence
	}
	return s.Case.Evidence
}

// LatencyMS returns the sample's latency, or nil, and marks the verdict as one that replay must carry over.
func (s *Subject) LatencyMS() *float64 {
	s.timed = true
	return s.Sample.LatencyMS
}

// AddCall keeps a judge's call with the grade, so that it is costed and reaches the baseline.
func (s *Subject) AddCall(call record.Call) {
	s.sitting.mu.Lock()
	defer s.sitting.mu.Unlock()
	s.sitting.calls = append(s.sitting.calls, call)
}

// Peers returns the earlier verdicts on the same part of the output, leaving out those that `not` turned over.
func (s *Subject) Peers() []*record.Verdict {
	s.sitting.mu.Lock()
	defer s.sitting.mu.Unlock()
	var peers []*record.Verdict
	for _, earlier := range s.sitting.plain {
		if earlier.at == s.at {
			peers = append(peers, earlier.Verdict)
		}
	}
	return peers
}

// SetLevel places the sample on the quality ladder.
func (s *Subject) SetLevel(level int) { s.sitting.level = &level }

// Memo derives something from the sample, such as its parsed document, once for all its checks.
func Memo[T any](s *Subject, key string, derive func() (T, error)) (T, error) {
	return once(&s.sitting.memo, key, derive)
}

// NewSubject starts the checking of one sample.
func NewSubject(c *record.Case, sample *record.Sample) *Subject {
	return &Subject{Case: c, Sample: sample, Value: sample.Output, sitting: &sitting{}}
}

// Results returns what the checks left beside their verdicts: the judges' calls and the level.
func (s *Subject) Results() ([]record.Call, *int) { return s.sitting.calls, s.sitting.level }
