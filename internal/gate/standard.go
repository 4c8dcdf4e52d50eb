package gate

import (
	"cmp"
	"slices"

	"holdfast/internal/record"
)

// merged is the sample number of a standard that Merge made.
const merged = -1

// Merge makes one standard of a case's samples, for samples that have no counterpart: what held in all of them.
func Merge(samples []record.Graded) record.Graded {
	sample, grade := *samples[0].Sample, *samples[0].Grade
	sample.Calls, grade.Index, grade.Checks = slices.Clone(sample.Calls), merged, slices.Clone(grade.Checks)
	for _, other := range samples[1:] {
		sample.Calls = append(sample.Calls, other.Sample.Calls...)
		grade.Status = record.Worst(grade.Status, other.Grade.Status)
		if other.Grade.Level == nil || grade.Level != nil && *other.Grade.Level < *grade.Level {
			grade.Level = other.Grade.Level
		}
		for i := range grade.Checks {
			if status := statusIn(other.Grade, grade.Checks[i].Name); status != record.Skipped {
				grade.Checks[i].Status = record.Worst(grade.Checks[i].Status, status)
			}
		}
	}
	return record.Graded{Sample: &sample, Grade: &grade}
}

// raiseStandards holds new recordings to a check that passed in most of the baseline's samples, if it now passes in none.
// Merge alone would let a case that slipped once break outright.
func (r *Review) raiseStandards() {
	for _, trial := range r.Trials {
		if !trial.rerecorded() {
			continue
		}
		for i := range trial.Standard.Grade.Checks {
			verdict, passes := &trial.Standard.Grade.Checks[i], 0
			for _, old := range r.Was {
				if statusIn(old.Grade, verdict.Name) == record.Pass {
					passes++
				}
			}
			stillPasses := func(now Trial) bool { return statusIn(cmp.Or(now.Held, now.Grade), verdict.Name) == record.Pass }
			if 2*passes > len(r.Was) && !slices.ContainsFunc(r.Trials, stillPasses) {
				verdict.Status = record.Pass
			}
		}
		return // they share one standard
	}
}

// Passes counts the samples that passed.
func Passes(samples []record.Graded) (passes int) {
	for _, graded := range samples {
		if graded.Grade.Status == record.Pass {
			passes++
		}
	}
	return passes
}
