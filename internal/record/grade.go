package record

// Status is the result of a check, a sample or a case.
type Status string

// The statuses. Only a check can be skipped.
const (
	Pass       Status = "pass"
	Fail       Status = "fail"
	Unmeasured Status = "unmeasured"
	Skipped    Status = "skipped"
)

// Worst combines the statuses of two samples: a failure outweighs unmeasured, which outweighs a pass.
func Worst(a, b Status) Status {
	if a == Fail || b == "" || (a == Unmeasured && b != Fail) {
		return a
	}
	return b
}

// Finding is one fault that a check found.
type Finding struct {
	Message  string `json:"message"`
	Text     string `json:"text,omitzero"`
	Start    int    `json:"start"` // in code points of the text that was checked; 0 and 0 when it has no span
	End      int    `json:"end"`
	Place    string `json:"place,omitzero"` // where in a document
	Defect   string `json:"defect,omitzero"`
	Severity string `json:"severity,omitzero"`
}

// Verdict is what one check says of one sample.
type Verdict struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Status   Status `json:"status"`
	Advisory bool   `json:"advisory,omitzero"`
	Seen     int    `json:"seen"`
	Total    int    `json:"total"`

	Reason   string    `json:"reason,omitzero"` // one line
	Expected string    `json:"expected,omitzero"`
	Actual   string    `json:"actual,omitzero"`
	Findings []Finding `json:"findings"`
	Warning  string    `json:"warning,omitzero"` // shown wherever the verdict is, such as "judge never measured"

	Metrics map[string]float64 `json:"metrics,omitempty"` // reported as <name>.<metric>
	Facts   Value              `json:"facts,omitzero"`    // small: what whole-run metrics need
	Detail  Value              `json:"detail,omitzero"`   // any size: what a page needs, such as traces
	Timed   string             `json:"timed,omitzero"`    // when it read the latency: a hash of the check, so that replay can carry it over
}

// Grade is a sample's verdicts under one rubric.
type Grade struct {
	Case   string    `json:"case"`
	Index  int       `json:"sample"`
	Status Status    `json:"status"`
	Reason string    `json:"reason,omitzero"` // one line: why it is not a pass
	Level  *int      `json:"level,omitzero"`
	Checks []Verdict `json:"checks"`
	Calls  []Call    `json:"calls,omitempty"` // the judges'

	Measurements map[string]float64 `json:"measurements,omitempty"` // of the delivered file
}

// Check returns the named verdict, or nil.
func (g *Grade) Check(name string) *Verdict {
	for i := range g.Checks {
		if g.Checks[i].Name == name {
			return &g.Checks[i]
		}
	}
	return nil
}

// Score is the numbers of one graded sample: all that metrics need, and small enough to hold for a whole run.
type Score struct {
	Case      string
	Index     int
	Cost      *float64
	LatencyMS *float64
	*Marks    // shared between samples that scored alike: never change it
}

// Marks is the part of a Score that many samples have in common.
type Marks struct {
	Status    Status      `json:"status"`
	State     State       `json:"state"`
	Level     *int        `json:"level,omitzero"`
	JudgeCost *float64    `json:"judge_cost,omitzero"`
	UserCost  *float64    `json:"user_cost,omitzero"`
	Models    []string    `json:"models,omitempty"` // the versions that answered the system
	Hosts     []string    `json:"hosts,omitempty"`  // reached without being recorded
	Checks    []CheckMark `json:"checks,omitempty"`

	Measurements map[string]float64 `json:"measurements,omitempty"`
}

// CheckMark is the numbers of one verdict.
type CheckMark struct {
	Name     string             `json:"name"`
	Kind     string             `json:"kind"`
	Status   Status             `json:"status"`
	Advisory bool               `json:"advisory,omitzero"`
	Seen     int                `json:"seen,omitzero"`
	Total    int                `json:"total,omitzero"`
	Findings int                `json:"findings,omitzero"`
	Warning  string             `json:"warning,omitzero"`
	Metrics  map[string]float64 `json:"metrics,omitempty"`
	Facts    Value              `json:"facts,omitzero"`
}

// ScoreOf reduces a graded sample to its numbers.
func ScoreOf(sample *Sample, grade *Grade) Score {
	marks := &Marks{
		Status: grade.Status, State: sample.State, Level: grade.Level, Measurements: grade.Measurements,
		JudgeCost: CostOf(grade.Calls, ByJudge), UserCost: CostOf(sample.Calls, ByUser),
		Models: sample.Models(), Hosts: sample.Hosts, Checks: make([]CheckMark, len(grade.Checks)),
	}
	for i := range grade.Checks {
		v := &grade.Checks[i]
		marks.Checks[i] = CheckMark{
			Name: v.Name, Kind: v.Kind, Status: v.Status, Advisory: v.Advisory, Seen: v.Seen, Total: v.Total,
			Findings: len(v.Findings), Warning: v.Warning, Metrics: v.Metrics, Facts: v.Facts,
		}
	}
	return Score{Case: sample.Case, Index: sample.Index, Cost: sample.Cost(), LatencyMS: sample.LatencyMS, Marks: marks}
}

// Explain says in one line why a verdict is not a pass. It is empty for one that is.
func (v *Verdict) Explain() string {
	line := v.explain()
	if v.Status == Fail && v.Warning != "" {
		line += " (" + v.Warning + ")"
	}
	return line
}

func (v *Verdict) explain() string {
	switch {
	case v.Status == Pass || v.Status == Skipped:
		return ""
	case v.Reason != "":
		return v.Name + ": " + v.Reason
	case v.Expected != "":
		return v.Name + ": expected " + Clip(v.Expected, 80) + ", got " + Clip(v.Actual, 80)
	}
	return v.Name + ": " + string(v.Status)
}
