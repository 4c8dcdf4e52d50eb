package record

import "time"

// Run describes one execution of a suite. Its cases, samples and grades are stored beside it.
type Run struct {
	ID       string    `json:"id"`
	Suite    string    `json:"suite"`
	Kind     string    `json:"kind"` // "run", or "gate" for a gate's live samples
	Label    string    `json:"label,omitzero"`
	Variant  string    `json:"variant,omitzero"`
	Started  time.Time `json:"started"`
	Holdfast string    `json:"holdfast"` // the version that made it

	Code      Code     `json:"code"`
	Config    Value    `json:"config"`              // holdfast.yaml with overrides applied and credentials removed
	Overrides []string `json:"overrides,omitempty"` // each --set
	Settings  string   `json:"settings"`            // a hash of the parts of Config that shape outputs
	Evidence  []File   `json:"evidence,omitempty"`  // the files that the system could search

	Samples  int    `json:"samples"`          // asked of each case
	Planned  int    `json:"planned"`          // samples in all
	Partial  bool   `json:"partial,omitzero"` // a filter left cases out
	Complete bool   `json:"complete"`
	Stopped  string `json:"stopped,omitzero"` // why it ended early

	Shard  *Shard   `json:"shard,omitzero"`   // set when it is part of a larger run
	Merged []string `json:"merged,omitempty"` // the shards that it was made from
}

// Shard says which part of a larger run a run is.
type Shard struct {
	Index   int    `json:"index"` // from 1
	Of      int    `json:"of"`
	Whole   string `json:"whole"`   // equal for shards of the same code, suite and cases
	Planned int    `json:"planned"` // samples in all the shards
}

// Code identifies the source that ran.
type Code struct {
	Commit string `json:"commit,omitzero"`
	Dirty  bool   `json:"dirty"`
	Hash   string `json:"hash,omitzero"` // of the working files, apart from the suite's own; equal hashes mean equal code
}

// Rubric is the suite-wide part of everything that decides grades. Each case carries its own part.
type Rubric struct {
	Version  string            `json:"version,omitzero"` // covers the cases' parts too
	Checks   []Value           `json:"checks,omitempty"`
	Sections map[string]Value  `json:"sections,omitempty"` // judge, defects, ladder and the like
	Files    map[string]string `json:"files,omitempty"`    // each file that the checks read, and its Hash
}
