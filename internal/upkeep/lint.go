package upkeep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/suite"
)

// The kinds of finding.
const (
	NoReason        = "no-reason"
	NoExpectation   = "no-expectation"
	NoChecks        = "no-checks"
	Old             = "old"
	EvidenceChanged = "evidence-changed"
	Duplicate       = "duplicate"
	Uncovered       = "uncovered"
	MissingLink     = "missing-link"

	Undated       = "undated"
	NearDuplicate = "near-duplicate"
	Unbalanced    = "unbalanced"
)

// Finding is one thing that a suite should mend.
type Finding struct {
	Kind    string `json:"kind"`
	Case    string `json:"case,omitzero"`
	File    string `json:"file,omitzero"`
	Message string `json:"message"`
	Advice  bool   `json:"advisory,omitzero"` // it does not change the exit code
}

// About returns a finding about one case.
func About(c *record.Case, kind, format string, args ...any) Finding {
	return Finding{Kind: kind, Case: c.ID, File: c.Origin.File, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) advisory() Finding {
	f.Advice = true
	return f
}

// Lint is the state of a suite.
type Lint struct {
	Cases    int            `json:"cases"`
	Retired  int            `json:"retired"`
	Buckets  map[string]int `json:"buckets"`
	GradedBy GradedBy       `json:"graded_by"`
	Failures int            `json:"production_failures"` // how many were compared with the cases
	Findings []Finding      `json:"findings"`
}

// GradedBy counts each case once, under the least repeatable of the checks that decide it.
type GradedBy struct {
	Code      int `json:"code"`
	Tolerance int `json:"tolerance"`
	Judge     int `json:"judge"`
	Person    int `json:"person"`
}

// Status is fail when any finding is more than advice.
func (l *Lint) Status() record.Status {
	if slices.ContainsFunc(l.Findings, func(f Finding) bool { return !f.Advice }) {
		return record.Fail
	}
	return record.Pass
}

const noBucket = "(none)"

// NewLint finds what the cases in use say against themselves.
func NewLint(cases []*record.Case, now time.Time) *Lint {
	l := &Lint{Cases: len(cases), Buckets: map[string]int{}}
	quarterAgo := now.AddDate(0, -3, 0).Format(time.DateOnly)
	for _, c := range cases {
		l.Buckets[cmp.Or(c.Bucket, noBucket)]++
		if c.Why == "" {
			l.Findings = append(l.Findings, About(c, NoReason, "has no reason"))
		}
		if suite.IsDraft(c) {
			l.Findings = append(l.Findings, About(c, NoExpectation, "has no expectation yet, and cannot run"))
		} else if c.Expectation == "" {
			l.Findings = append(l.Findings, About(c, NoExpectation, "has no expectation"))
		}
		switch {
		case c.Bucket == Incident:
		case c.Selected == "":
			l.Findings = append(l.Findings, About(c, Undated, "has no date").advisory())
		case c.Selected < quarterAgo:
			l.Findings = append(l.Findings, About(c, Old, "was chosen on %s", c.Selected))
		}
	}
	l.Findings = slices.Concat(l.Findings, duplicates(cases), l.balance())
	return l
}

// balance asks each of the four buckets for half of an even share, or ten. Other buckets are the suite's own business.
func (l *Lint) balance() (findings []Finding) {
	total := 0
	for _, bucket := range Picked {
		total += l.Buckets[bucket]
	}
	for _, bucket := range Picked {
		if n := l.Buckets[bucket]; n == 0 || n < 10 && 2*len(Picked)*n < total {
			findings = append(findings, Finding{Kind: Unbalanced, Message: fmt.Sprintf("%s has %d of the %s", bucket, n, record.Count(l.Cases, "case")), Advice: true})
		}
	}
	return findings
}

// duplicates finds cases that give the system the same things, and those that nearly do and hold it to the same.
func duplicates(cases []*record.Case) (findings []Finding) {
	var known vocabulary
	words := make([]wordSet, len(cases))
	for i, c := range cases {
		words[i] = givenWords(c)
		known.add(words[i])
	}
	same, sharing := make(map[string]*record.Case, len(cases)), map[string][]int{}
	for i, c := range cases {
		if c.Input == "" && len(c.Turns) == 0 && c.User == "" && len(c.Files) == 0 {
			continue
		}
		key := identity(c)
		if twin := same[key]; twin != nil {
			findings = append(findings, About(c, Duplicate, "has the same input as %s", twin.ID))
			continue
		}
		same[key] = c
		const mostCompared = 10 // for each of a case's rarest words, which keeps the work linear
		var twin *record.Case
		for _, word := range known.rarestShared(words[i], 3) {
			earlier := sharing[word]
			for _, j := range earlier[max(0, len(earlier)-mostCompared):] {
				if twin == nil && heldAlike(c, cases[j]) && known.nearDuplicates(words[i], words[j]) {
					twin = cases[j]
				}
			}
			sharing[word] = append(earlier, i)
		}
		if twin != nil {
			findings = append(findings, About(c, NearDuplicate, "is nearly the same as %s", twin.ID).advisory())
		}
	}
	return findings
}

// identity ignores the letter case and the spacing of the input.
func identity(c *record.Case) string {
	plain := *c
	plain.Input = record.String(strings.Join(strings.Fields(strings.ToLower(c.Input.Canonical().Text())), " "))
	return plain.Stimulus() + record.Hash([]byte(record.ValueOf(c.Evidence)))
}

func heldAlike(a, b *record.Case) bool {
	return a.Expected == b.Expected && slices.Equal(a.Checks, b.Checks)
}
