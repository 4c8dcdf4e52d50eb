package record

import (
	"cmp"
	"slices"
)

// State is how a sample ended.
type State string

// The states of a sample.
const (
	Done     State = "done"
	Crashed  State = "crashed" // the target failed, or returned nothing usable
	TimedOut State = "timeout"
	Outage   State = "outage"  // a provider stayed unavailable or refused the key: no fault of the app
	Refused  State = "refused" // the recorder would not make a call, such as a side effect with no stub
)

// Sample is what the system did on one attempt at one case. It never changes once stored.
type Sample struct {
	Case   string `json:"case"`
	Index  int    `json:"sample"`
	State  State  `json:"state"`
	Error  string `json:"error,omitzero"`  // one line
	Stderr string `json:"stderr,omitzero"` // the end of it

	Returned   Value      `json:"returned,omitzero"` // all that the target gave, when `fields` picked parts from it
	Output     Value      `json:"output,omitzero"`
	File       *File      `json:"file,omitzero"`       // the delivered document
	Files      []File     `json:"files,omitempty"`     // everything left in HOLDFAST_OUT
	Evidence   []Evidence `json:"evidence,omitzero"`   // nil when the target reported none; empty when it found none
	Candidates []string   `json:"candidates,omitzero"` // likewise
	Stages     []Stage    `json:"stages,omitempty"`
	Turns      []Exchange `json:"turns,omitempty"`

	Calls      []Call     `json:"calls,omitempty"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	Hosts      []string   `json:"hosts,omitempty"` // reached without being recorded

	Now       string   `json:"now,omitzero"`        // the HOLDFAST_NOW that it was given
	LatencyMS *float64 `json:"latency_ms,omitzero"` // without back-off; nil in replay and for stored outputs
}

// Stage is one step of a pipeline, as the system reported it.
type Stage struct {
	Name     string   `json:"name"`
	Reported Value    `json:"reported,omitzero"`
	Received Value    `json:"received,omitzero"`
	Used     Value    `json:"used,omitzero"`
	Passages []string `json:"passages,omitempty"`
}

// Exchange is one turn of a conversation as it happened.
type Exchange struct {
	Input  Value `json:"input"`
	Output Value `json:"output"`
}

// Cost is what the system's own model calls cost, or nil when that is unknown.
func (s *Sample) Cost() *float64 { return CostOf(s.Calls, "") }

// SameDelivery reports whether two samples gave the same output and the same document.
func (s *Sample) SameDelivery(other *Sample) bool {
	return s.Output == other.Output && *cmp.Or(s.File, &File{}) == *cmp.Or(other.File, &File{})
}

// Mismatch returns the first mismatch of a kind, or nil.
func (s *Sample) Mismatch(kind string) *Mismatch {
	for i := range s.Mismatches {
		if s.Mismatches[i].Kind == kind {
			return &s.Mismatches[i]
		}
	}
	return nil
}

// ModelCalls returns the system's own model calls that were recorded and can be replayed.
func (s *Sample) ModelCalls() []*Call {
	var calls []*Call
	for i := range s.Calls {
		if call := &s.Calls[i]; call.Kind == ModelCall && call.By == "" && !call.Transient && !call.Observed {
			calls = append(calls, call)
		}
	}
	return calls
}

// Blobs lists the stored files that the sample refers to.
func (s *Sample) Blobs() []File {
	files := append(evidenceFiles(s.Evidence), s.Files...)
	if s.File != nil {
		files = append(files, *s.File)
	}
	return files
}

// Blobs lists the stored files that the case refers to.
func (c *Case) Blobs() []File { return append(evidenceFiles(c.Evidence), c.Files...) }

func evidenceFiles(evidence []Evidence) []File {
	var files []File
	for _, item := range evidence {
		if item.File != nil {
			files = append(files, *item.File)
		}
	}
	return files
}

// Models lists the model versions that answered the system, sorted and without repeats.
func (s *Sample) Models() []string {
	var models []string
	for _, call := range s.ModelCalls() {
		if call.Model != "" {
			models = append(models, call.Model)
		}
	}
	slices.Sort(models)
	return slices.Compact(models)
}
