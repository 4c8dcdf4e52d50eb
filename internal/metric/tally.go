package metric

import (
	"slices"

	"holdfast/internal/record"
)

// Tally counts results.
type Tally struct {
	Pass       int `json:"pass"`
	Fail       int `json:"fail"`
	Unmeasured int `json:"unmeasured"`
}

// Add counts one result. Anything that is not a pass or a failure is unmeasured.
func (t *Tally) Add(status record.Status) {
	switch status {
	case record.Pass:
		t.Pass++
	case record.Fail:
		t.Fail++
	default:
		t.Unmeasured++
	}
}

// TallyOf counts samples by their status.
func TallyOf(samples []*record.Score) Tally {
	var tally Tally
	for _, score := range samples {
		tally.Add(score.Status)
	}
	return tally
}

// Total is the number of results.
func (t Tally) Total() int { return t.Pass + t.Fail + t.Unmeasured }

// Worst is the status of the results together. With none it is unmeasured.
func (t Tally) Worst() record.Status {
	switch {
	case t.Fail > 0:
		return record.Fail
	case t.Unmeasured > 0 || t.Pass == 0:
		return record.Unmeasured
	}
	return record.Pass
}

// Counts tallies cases.
type Counts struct {
	Cases      int `json:"cases"`
	Pass       int `json:"pass"`
	Fail       int `json:"fail"`
	Unmeasured int `json:"unmeasured"`
}

func countsOf(t Tally) Counts {
	return Counts{Cases: t.Total(), Pass: t.Pass, Fail: t.Fail, Unmeasured: t.Unmeasured}
}

// CaseTally tallies one case's samples.
type CaseTally struct {
	ID     string        `json:"case"`
	Status record.Status `json:"status"`
	Tally
}

// CheckTally tallies one check's verdicts over all samples.
type CheckTally struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Advisory bool   `json:"advisory,omitzero"`
	Tally
	Skipped  int `json:"skipped"`
	Seen     int `json:"seen"`
	Items    int `json:"total"` // what there was to see
	Findings int `json:"findings"`
}

// Group tallies the cases of one bucket.
type Group struct {
	Name string `json:"name"`
	Counts
}

func (s *Summary) tallyCases(f *Frame) {
	if repeats := f.Repeats(); repeats > 1 {
		s.Repeats = make([]Tally, repeats)
	}
	s.Cases = make([]CaseTally, len(f.Cases))
	var all Tally
	buckets := map[string]*Tally{}
	for i, c := range f.Cases {
		own := &s.Cases[i]
		for repeat, score := range f.Samples[i] {
			own.Add(score.Status)
			s.SampleCounts.Add(score.Status)
			if repeat < len(s.Repeats) {
				s.Repeats[repeat].Add(score.Status)
			}
		}
		own.ID, own.Status = c.ID, own.Worst()
		all.Add(own.Status)
		if own.Pass > 0 && own.Fail > 0 {
			s.Flaky = append(s.Flaky, *own)
		}
		if c.Bucket == "" {
			continue
		}
		if buckets[c.Bucket] == nil {
			buckets[c.Bucket], s.Buckets = &Tally{}, append(s.Buckets, Group{Name: c.Bucket})
		}
		buckets[c.Bucket].Add(own.Status)
	}
	s.Counts = countsOf(all)
	for i := range s.Buckets {
		s.Buckets[i].Counts = countsOf(*buckets[s.Buckets[i].Name])
	}
}

// Counts tallies the cases.
func (f *Frame) Counts() Counts {
	var s Summary
	s.tallyCases(f)
	return s.Counts
}

// CheckTallies tallies each check, in the order in which they first appear.
func (f *Frame) CheckTallies() []CheckTally {
	var s Summary
	s.tallyChecks(f)
	return s.Checks
}

// CheckWarnings lists what the checks warn of, such as a judge that was never measured.
func (f *Frame) CheckWarnings() []string {
	var s Summary
	s.tallyChecks(f)
	return s.Warnings
}

// maxWarnings bounds the list when a check words its warning differently for every sample.
const maxWarnings = 20

func (s *Summary) tallyChecks(f *Frame) {
	place := map[string]int{}
	for _, samples := range f.Samples {
		for _, score := range samples {
			for m := range score.Checks {
				mark := &score.Checks[m]
				i, known := place[mark.Name]
				if !known {
					i, place[mark.Name] = len(s.Checks), len(s.Checks)
					s.Checks = append(s.Checks, CheckTally{Name: mark.Name, Kind: mark.Kind, Advisory: mark.Advisory})
				}
				s.Checks[i].add(mark)
				if mark.Warning == "" || len(s.Warnings) >= maxWarnings {
					continue
				}
				if warning := mark.Name + ": " + mark.Warning; !slices.Contains(s.Warnings, warning) {
					s.Warnings = append(s.Warnings, warning)
				}
			}
		}
	}
}

func (t *CheckTally) add(mark *record.CheckMark) {
	if mark.Status == record.Skipped {
		t.Skipped++
		return
	}
	t.Add(mark.Status)
	t.Seen, t.Items, t.Findings = t.Seen+mark.Seen, t.Items+mark.Total, t.Findings+mark.Findings
}
