package label

import (
	"holdfast/internal/stats"
)

// Measure is how one judge, or one of its defects or steps, compares with people. A figure that cannot be known is nil.
type Measure struct {
	Name     string   `json:"name"`
	Standing Standing `json:"standing"`
	Demoted  bool     `json:"demoted"`
	Tally
	Overstated int `json:"overstated"`
	Wrong      int `json:"wrong"`
	NoVerdict  int `json:"no_verdict"` // the judge gave none, so they are in no figure
	Disputed   int `json:"disputed"`   // people are evenly split, so they are in no figure

	// Labels on findings are left out of the matrix, since a sample of failures alone would bend every figure from it.
	Matrix
	Agreement        *float64                  `json:"agreement"`
	Precision        *float64                  `json:"precision"`
	Recall           *float64                  `json:"recall"`
	Kappa            *float64                  `json:"kappa"`
	FailurePrecision *float64                  `json:"failure_precision"`
	FailureRecall    *float64                  `json:"failure_recall"`
	Intervals        map[string]stats.Interval `json:"intervals"`

	Judged    Rate       `json:"judged"` // all its verdicts in the run or file, labelled or not
	Corrected *Corrected `json:"corrected"`

	Parts         []*Measure `json:"parts,omitempty"`
	Disagreements []Label    `json:"disagreements,omitzero"` // listed once, for the whole judge

	passed, failed Stratum
	parts          map[string]*Measure
}

// Part returns the measure of a defect or step, and for the empty name the whole judge's.
func (m *Measure) Part(name string) *Measure {
	if name == "" {
		return m
	}
	if m.parts[name] == nil {
		if m.parts == nil {
			m.parts = map[string]*Measure{}
		}
		m.parts[name] = &Measure{Name: name}
		m.Parts = append(m.Parts, m.parts[name])
	}
	return m.parts[name]
}

// Add counts what people said of one item. samples is how many of Judged it stands for, or 0 when it was drawn from others.
func (m *Measure) Add(given *Consensus, samples int) {
	if m.count(given, samples); given.Part != "" {
		m.Part(given.Part).count(given, samples)
	}
	if !given.Disputed && given.Faulty() != (given.Judge == Fail) {
		m.Disagreements = append(m.Disagreements, given.Label)
	}
}

func (m *Measure) count(given *Consensus, samples int) {
	m.Tally.Add(given)
	switch {
	case given.Disputed:
		m.Disputed++
	case given.Human == Overstated:
		m.Overstated++
	case given.Human == Wrong:
		m.Wrong++
	case given.Human != Real:
		m.Matrix.Add(given.Judge == Pass, !given.Faulty())
		if samples > 0 && given.Judge == Pass {
			m.passed.Add(!given.Faulty(), samples)
		} else if samples > 0 {
			m.failed.Add(!given.Faulty(), samples)
		}
	}
}

// Conclude works out the figures once every label has been added.
func (m *Measure) Conclude(threshold Threshold) {
	if m.conclude(threshold, m.Tally); m.Disagreements == nil {
		m.Disagreements = []Label{}
	}
	for _, part := range m.Parts {
		part.conclude(threshold, m.Tally)
	}
}

func (m *Measure) conclude(threshold Threshold, whole Tally) {
	m.Standing = threshold.Standing(threshold.Deciding(m.Tally, whole))
	m.Demoted, m.Intervals = m.Standing == Demoted, map[string]stats.Interval{}
	share := func(name string, count, total int) *float64 {
		if total == 0 {
			return nil
		}
		m.Intervals[name] = stats.Wilson(count, total)
		return new(float64(count) / float64(total))
	}
	m.Agreement = share("agreement", m.TP+m.TN, m.Total())
	m.Precision, m.Recall = share("precision", m.TP, m.TP+m.FP), share("recall", m.TP, m.TP+m.FN)
	m.FailurePrecision, m.FailureRecall = share("failure_precision", m.Confirmed, m.Failures), share("failure_recall", m.TN, m.TN+m.FP)
	if m.Kappa = stats.Known(m.Matrix.Kappa()); m.Kappa != nil {
		m.Intervals["kappa"] = m.KappaInterval()
	}
	if m.Judged.Verdicts == 0 {
		return
	}
	if m.Corrected = Stratify(m.Judged, m.passed, m.failed); m.Corrected == nil {
		m.Corrected = Transfer(m.Judged, m.Matrix)
	}
}
