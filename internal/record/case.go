package record

// Origin says where the user wrote something. The line of a YAML or JSON value is found from Pointer, only when an
// error needs it.
type Origin struct {
	File    string // a path that opens from the working directory, or a flag such as "--set"
	Pointer string // a JSON Pointer within the file, or within the row
	Line    int    // the row's line in a table or JSON Lines file; otherwise 0
}

// Case is one input and what must hold of its output.
type Case struct {
	ID          string   `json:"id"`
	Bucket      string   `json:"bucket,omitzero"`
	Why         string   `json:"why,omitzero"`
	Selected    string   `json:"selected,omitzero"` // YYYY-MM-DD
	Tags        []string `json:"tags,omitempty"`
	Meta        Value    `json:"meta,omitzero"`
	Expectation string   `json:"expectation,omitzero"`

	Input    Value             `json:"input,omitzero"`
	Turns    []Turn            `json:"turns,omitempty"`
	User     Value             `json:"user,omitzero"` // a simulated user
	Evidence []Evidence        `json:"evidence,omitempty"`
	Files    []File            `json:"files,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	Now      string            `json:"now,omitzero"` // RFC 3339
	Tools    map[string]Value  `json:"tools,omitempty"`

	Expected  Value   `json:"expected,omitzero"`
	Relevant  Value   `json:"relevant,omitzero"`
	Checks    []Value `json:"checks,omitempty"`
	Rejects   Value   `json:"rejects,omitzero"` // an incident's bad output, which the checks must keep failing
	Critical  *bool   `json:"critical,omitzero"`
	Contested bool    `json:"contested,omitzero"`
	Revised   string  `json:"revised,omitzero"`
	Retired   string  `json:"retired,omitzero"`

	Origin Origin `json:"-"`
}

// Turn is one scripted message of a conversation, with checks on the reply to it.
type Turn struct {
	Input    Value   `json:"input"`
	Expected Value   `json:"expected,omitzero"`
	Checks   []Value `json:"checks,omitempty"`
}

// Evidence is one thing that the system could draw on: a passage or a file.
type Evidence struct {
	ID           string   `json:"id"`
	Text         string   `json:"text,omitzero"`
	File         *File    `json:"file,omitzero"`
	Kind         string   `json:"kind,omitzero"`
	Score        *float64 `json:"score,omitzero"`
	SupersededBy string   `json:"superseded_by,omitzero"`
}

// IsCritical reports whether the case must pass whatever the baseline did.
func (c *Case) IsCritical() bool {
	if c.Critical != nil {
		return *c.Critical
	}
	return c.Bucket == "safeguard" || c.Bucket == "incident"
}

// Stimulus hashes everything that the system is given, so that outputs are only graded against the case that made them.
func (c *Case) Stimulus() string {
	given := Case{Input: c.Input, User: c.User, Files: c.Files, Env: c.Env, Now: c.Now, Tools: c.Tools}
	for _, turn := range c.Turns {
		given.Turns = append(given.Turns, Turn{Input: turn.Input})
	}
	return Hash([]byte(ValueOf(&given).Canonical()))
}

// SameStimulus reports whether the system is given the same things in both cases.
func (c *Case) SameStimulus(other *Case) bool {
	plain := func(c *Case) bool { return len(c.Files)+len(c.Env)+len(c.Tools)+len(c.Turns) == 0 }
	if plain(c) && plain(other) && c.Input == other.Input && c.User == other.User && c.Now == other.Now {
		return true
	}
	return c.Stimulus() == other.Stimulus()
}
