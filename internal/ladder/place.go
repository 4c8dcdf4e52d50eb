package ladder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast/internal/record"
)

// Inputs is all that is known of one draft.
type Inputs struct {
	Content  record.Status // whether the writer wrote anything
	Verdicts []*record.Verdict
	Awards   []Award // those in force for this very file
	// WhyNotRun says what a check that has no verdict lacks.
	WhyNotRun func(check string) string
}

// The sides of the ladder.
const (
	FidelitySide = "fidelity"
	CoverageSide = "coverage"
	PersonSide   = "person"
)

// Rule is one thing that a level asks for, held against a draft.
type Rule struct {
	Name    string        `json:"name"`
	Side    string        `json:"side"`
	Status  record.Status `json:"status"` // skipped only for an award that nobody gave
	Summary string        `json:"summary"`
}

// Rung is one level, held against a draft.
type Rung struct {
	Level   int    `json:"level"`
	Name    string `json:"name"`
	Reached bool   `json:"reached"`
	Rules   []Rule `json:"rules"`
}

// Standing is where a draft is on a ladder, and why.
type Standing struct {
	Level    int    `json:"level"`
	Name     string `json:"name"`
	Fidelity int    `json:"fidelity"` // the level that it would have if only that side counted
	Coverage int    `json:"coverage"`
	Rungs    []Rung `json:"rungs"`
	// WhyNotHigher is what stands between the draft and the next level.
	WhyNotHigher []string `json:"why_not_higher"`
	Unmeasured   []string `json:"unmeasured"`
}

// Place finds the highest level whose rules all passed, with those of every level below it.
func (l Ladder) Place(in Inputs) *Standing {
	s := &Standing{Name: "empty", Fidelity: l.Top(), Coverage: l.Top()}
	for i, level := range l {
		rung := Rung{Level: i + 1, Name: level.Name, Rules: in.rules(level, i+1), Reached: s.Level == i}
		for _, rule := range rung.Rules {
			if rule.Status == record.Pass {
				continue
			}
			line := rule.Name + ": " + rule.Summary
			if rung.Reached = false; s.Level == i {
				s.WhyNotHigher = append(s.WhyNotHigher, line)
			}
			if rule.Status == record.Unmeasured && !slices.Contains(s.Unmeasured, line) {
				s.Unmeasured = append(s.Unmeasured, line)
			}
			switch rule.Side {
			case FidelitySide:
				s.Fidelity = min(s.Fidelity, i)
			case CoverageSide:
				s.Coverage = min(s.Coverage, i)
			}
		}
		if s.Rungs = append(s.Rungs, rung); rung.Reached {
			s.Level, s.Name = rung.Level, level.Name
		}
	}
	return s
}

// Reaches says whether the draft is on a level or above it: no when a rule on the way failed, and unmeasured when none
// failed but one could not be measured. It also counts those rules.
func (s *Standing) Reaches(level int) (status record.Status, measured, rules int) {
	status = record.Pass
	for _, rung := range s.Rungs[:level] {
		for _, rule := range rung.Rules {
			if rules++; rule.Status != record.Unmeasured {
				measured++
			}
			if rule.Status == record.Skipped {
				rule.Status = record.Fail
			}
			status = record.Worst(status, rule.Status)
		}
	}
	return status, measured, rules
}

// FailedAbove lists the rules that failed beyond the next level, up to a given one.
func (s *Standing) FailedAbove(level int) (failed []string) {
	for _, rung := range s.Rungs[min(s.Level+1, level):level] {
		for _, rule := range rung.Rules {
			if rule.Status == record.Fail {
				failed = append(failed, rule.Name+": "+rule.Summary)
			}
		}
	}
	return failed
}

func (in *Inputs) rules(level Level, number int) (rules []Rule) {
	add := func(name, side string, status record.Status, summary string) {
		rules = append(rules, Rule{name, side, status, summary})
	}
	for _, name := range slices.Concat(level.Fidelity, level.IfListed) {
		if slices.Contains(level.Fidelity, name) || len(in.verdictsOf(name)) > 0 {
			status, summary := in.rule(name)
			add(name, FidelitySide, status, summary)
		}
	}
	for _, name := range level.Coverage {
		status, summary := in.rule(name)
		add(name, CoverageSide, status, summary)
	}
	if limit := level.MaxUnanswered; limit != nil {
		status, summary := in.byTally(func(t Tally) (record.Status, string) { return t.Within(float64(*limit)) })
		add(Unanswered, CoverageSide, status, summary)
	}
	if level.Awarded {
		status, summary := in.award(number)
		add(Awarded, PersonSide, status, summary)
	}
	return rules
}

// verdictsOf finds the checks with a name or of a kind. One that was skipped did not run.
func (in *Inputs) verdictsOf(name string) []*record.Verdict {
	return slices.DeleteFunc(slices.Clone(in.Verdicts), func(v *record.Verdict) bool {
		return v.Name != name && v.Kind != name || v.Status == record.Skipped
	})
}

func (in *Inputs) rule(name string) (record.Status, string) {
	switch name {
	case Content:
		return in.Content, map[record.Status]string{
			record.Pass: "it has content of its own", record.Fail: "it has no content of its own", record.Unmeasured: "no text could be read",
		}[in.Content]
	case Sections:
		return in.byTally(Tally.sections)
	case Tables:
		return in.byTally(Tally.tables)
	}
	return in.worst(name, func(v *record.Verdict) (record.Status, string) {
		return v.Status, cmp.Or(v.Reason, fmt.Sprintf("saw %d of %d", v.Seen, v.Total))
	})
}

func (in *Inputs) worst(check string, read func(*record.Verdict) (record.Status, string)) (status record.Status, summary string) {
	for _, verdict := range in.verdictsOf(check) {
		if now, says := read(verdict); record.Worst(now, status) != status {
			status, summary = now, says
		}
	}
	if status == "" {
		return record.Unmeasured, "did not run: " + in.WhyNotRun(check)
	}
	return status, summary
}

func (in *Inputs) byTally(decide func(Tally) (record.Status, string)) (record.Status, string) {
	return in.worst("coverage", func(v *record.Verdict) (record.Status, string) {
		var tally Tally
		switch {
		case v.Facts == "" || v.Facts.Decode(&tally) != nil:
			return record.Unmeasured, v.Reason
		case tally.Unseen > 0:
			return record.Unmeasured, record.Count(tally.Unseen, "part") + " of the draft could not be read"
		}
		status, summary := decide(tally)
		if status == record.Unmeasured && tally.Doubt != "" {
			summary += ": " + tally.Doubt
		}
		return status, summary
	})
}

func (in *Inputs) award(level int) (record.Status, string) {
	var givers []string
	for _, award := range in.Awards {
		if award.Level == level {
			givers = append(givers, award.By+" on "+award.At.Format(time.DateOnly))
		}
	}
	if len(givers) == 0 {
		return record.Skipped, "nobody has awarded it to this file"
	}
	return record.Pass, "by " + strings.Join(givers, ", ")
}
