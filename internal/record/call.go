package record

// Kinds of call.
const (
	ModelCall = "model"
	ToolCall  = "tool"
)

// Parties other than the system under test. Their cost is shown apart from the system's.
const (
	ByJudge = "judge"
	ByUser  = "user"  // a simulated user
	BySetup = "setup" // a whole process, not one sample: an MCP handshake, a call at start-up
)

// Call is one request that went through the recorder, and its reply. It holds no credential.
type Call struct {
	Kind     string `json:"kind"`
	By       string `json:"by,omitzero"`       // empty for the system under test
	Provider string `json:"provider,omitzero"` // openai, anthropic, …; for a tool, http, mcp or function
	Format   string `json:"format,omitzero"`   // the wire format
	Tool     string `json:"tool,omitzero"`     // the name under `tools:`
	Role     string `json:"role,omitzero"`     // the tool's role
	Turn     int    `json:"turn,omitzero"`     // in a conversation, from 1
	Within   string `json:"within,omitzero"`   // the function tool that made it, and will not when that is replayed

	Method  string   `json:"method,omitzero"`
	Path    string   `json:"path,omitzero"`
	Request Value    `json:"request,omitzero"`  // canonical JSON, or a string for any other body
	Hash    string   `json:"hash,omitzero"`     // of the request; replay computes its own keys
	Secrets []string `json:"secrets,omitempty"` // the names of the credentials that it carried; replay sets a dummy for each

	Status   int               `json:"status,omitzero"`
	Headers  map[string]string `json:"headers,omitempty"`
	Response string            `json:"response,omitzero"` // decoded; base64 when Binary
	Binary   bool              `json:"binary,omitzero"`
	Asked    Value             `json:"asked,omitzero"` // what an MCP server asked of the app meanwhile, with the answers

	Model     string    `json:"model,omitzero"` // the version that the provider returned
	Text      string    `json:"text,omitzero"`
	ToolCalls []ToolUse `json:"tool_calls,omitempty"` // what a model asked for; for a tool call, the one use
	Usage     *Usage    `json:"usage,omitzero"`
	Cost      *float64  `json:"cost,omitzero"` // US dollars; nil when unknown
	Error     string    `json:"error,omitzero"`
	Opinion   *Opinion  `json:"opinion,omitzero"` // on the call that gave a judge's verdict

	Transient bool `json:"transient,omitzero"` // failed and was retried; kept in the run, not in the baseline
	Replayed  bool `json:"replayed,omitzero"`
	Stale     bool `json:"stale,omitzero"`    // matched nothing; Usage is an estimate
	Observed  bool `json:"observed,omitzero"` // seen only in a trace, so it cannot be replayed

	StartMS   float64 `json:"start_ms,omitzero"` // since the sample began
	LatencyMS float64 `json:"latency_ms,omitzero"`
}

// ToolUse is a tool's name and arguments.
type ToolUse struct {
	Name      string `json:"name"`
	Arguments Value  `json:"arguments"`
}

// Usage counts tokens. Input includes cache reads and writes, and Output includes reasoning.
type Usage struct {
	Input          int `json:"input"`
	CachedInput    int `json:"cached_input"`
	CacheWrite     int `json:"cache_write"`
	CacheWriteHour int `json:"cache_write_hour,omitzero"` // the part of CacheWrite at the one-hour price
	Output         int `json:"output"`
	Reasoning      int `json:"reasoning"`
}

// Kinds of mismatch.
const (
	RequestChanged  = "changed" // a request matched no recording
	RecordingUnused = "unused"  // a recording was never asked for
	ToolAnswered    = "tool"    // a tool that ran for real answered differently from its recording
)

// Mismatch is one way in which a replay departed from its recording.
type Mismatch struct {
	Kind     string `json:"kind"`
	Summary  string `json:"summary"`           // one line
	Diff     string `json:"diff,omitzero"`     // lines that start with "-", "+", " " or "@"
	Volatile string `json:"volatile,omitzero"` // a pattern that would make the two match
}

// CostOf totals the model calls of one party. It is nil when any of their costs is unknown, or there were none.
func CostOf(calls []Call, by string) *float64 {
	var total *float64
	for i := range calls {
		call := &calls[i]
		if call.Kind != ModelCall || call.By != by || call.Transient {
			continue
		}
		if call.Cost == nil {
			return nil
		}
		if total == nil {
			total = new(float64)
		}
		*total += *call.Cost
	}
	return total
}
