// Package wave keeps planned experiments: what was predicted, what the runs showed, and what was decided.
package wave

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"holdfast/internal/compare"
	"holdfast/internal/metric"
	"holdfast/internal/record"
)

// Status is where a wave stands.
type Status string

// The statuses. The last three are final.
const (
	Planned         Status = "planned"
	Measured        Status = "measured"
	Investigating   Status = "investigating"
	Kept            Status = "kept"
	Dropped         Status = "dropped"
	DroppedOnDesign Status = "dropped-on-design"
)

// Final reports whether the wave is closed.
func (s Status) Final() bool { return s == Kept || s == Dropped || s == DroppedOnDesign }

// Wave is one experiment, as its file holds it.
type Wave struct {
	Format    int        `json:"format"`
	Name      string     `json:"name"`
	Plan      Plan       `json:"plan"`
	Seal      string     `json:"seal"` // a hash of the name and the plan
	Result    *Result    `json:"result,omitzero"`
	Decisions []Decision `json:"decisions,omitempty"` // oldest first
}

// Plan is what is written down before any run.
type Plan struct {
	Change   string           `json:"change"`
	Metric   string           `json:"metric"`
	Better   metric.Direction `json:"better"`
	MinMove  float64          `json:"min_move"`
	Relative bool             `json:"relative,omitzero"` // MinMove is a share of the value before the change
	Samples  int              `json:"samples"`           // of each case, on each side
	Groups   []string         `json:"groups,omitempty"`  // buckets or tags
	Cases    []string         `json:"cases,omitempty"`   // patterns; empty for the whole suite
	Rubric   string           `json:"rubric"`
	Made     time.Time        `json:"made"`
}

// Decision is what someone made of a wave.
type Decision struct {
	Status    Status    `json:"status"`
	Why       string    `json:"why,omitzero"`
	Stage     string    `json:"suspected_stage,omitzero"`
	FollowUp  string    `json:"follow_up,omitzero"`
	Confirmed string    `json:"confirmed_by,omitzero"` // the run with the change in the defaults
	By        string    `json:"by,omitzero"`
	Made      time.Time `json:"made"`
}

// New seals a plan.
func New(name string, plan Plan) (*Wave, error) {
	switch {
	case strings.TrimSpace(plan.Change) == "":
		return nil, errors.New("a wave needs the one thing that will change: add --change")
	case plan.Better == "":
		return nil, fmt.Errorf("the name %s does not say which way is better: add --better higher or --better lower", plan.Metric)
	case plan.MinMove <= 0:
		return nil, errors.New("a wave needs the smallest move that counts as success: add --min-move, such as 0.1 or 10%")
	case plan.MinMove > 1 && metric.IsRate(plan.Metric):
		return nil, fmt.Errorf("%s runs from 0 to 1, so it cannot move by %v: write --min-move as 0.1 or 10%%", plan.Metric, plan.MinMove)
	}
	w := &Wave{Format: format, Name: name, Plan: plan}
	w.Seal = w.seal()
	return w, checkName(name)
}

func (w *Wave) seal() string { return record.Hash([]byte(record.ValueOf([]any{w.Name, w.Plan})))[:16] }

// Edited reports whether the plan is no longer the one that was sealed.
func (w *Wave) Edited() bool { return w.Seal != w.seal() }

// Rule is the test that a plan earns: one-sided, since it named its direction before the data existed.
func (p *Plan) Rule() compare.Rule { return compare.Rule{Better: p.Better, OneSided: true} }

// Status is that of the latest decision, if there is one.
func (w *Wave) Status() Status {
	switch {
	case len(w.Decisions) > 0:
		return w.Decisions[len(w.Decisions)-1].Status
	case w.Result != nil:
		return Measured
	}
	return Planned
}

// Check says what a decision lacks.
func (d *Decision) Check() error {
	switch {
	case d.Status == "" && d.Why+d.Stage+d.FollowUp != "":
		return errors.New("say what is decided: kept, dropped, dropped-on-design or investigating")
	case d.Status.Final() && strings.TrimSpace(d.Why) == "":
		return fmt.Errorf("%s needs a reason: add --why", d.Status)
	case d.Status == Investigating && (strings.TrimSpace(d.Stage) == "" || strings.TrimSpace(d.FollowUp) == ""):
		return errors.New("investigating needs the suspected stage and what to try next: add --stage and --follow-up")
	}
	return nil
}

// ParseDecision reads a decision as a person might type it. It is empty for any other word.
func ParseDecision(word string) Status {
	switch strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(word)) {
	case "kept", "keep":
		return Kept
	case "dropped", "drop":
		return Dropped
	case "dropped-on-design", "dropped-on-design-grounds", "dropped-design", "design":
		return DroppedOnDesign
	case "investigating", "investigate":
		return Investigating
	}
	return ""
}
