// Package metric turns graded samples into a run's numbers. It does no I/O.
package metric

import (
	"cmp"
	"slices"

	"holdfast/internal/record"
)

// Set is graded samples and the cases that they answer.
type Set struct {
	Cases  []*record.Case // in suite order; scores of other cases are ignored
	Scores []record.Score
	Plan   []record.Planned                                  // optional, in the order of Cases: planned samples that are missing are unmeasured
	Pools  map[string]func([]record.Observation) record.Pool // by check name
}

// Frame is a Set arranged by case. Every case has at least one sample: those that never ran stand in as unmeasured.
type Frame struct {
	Cases   []*record.Case
	Samples [][]*record.Score // for each case, in order of sample number
	Pools   map[string]func([]record.Observation) record.Pool
}

// NewFrame arranges a set.
func NewFrame(set Set) *Frame {
	place := make(map[string]int, len(set.Cases))
	for i, c := range set.Cases {
		place[c.ID] = i
	}
	owners, sizes := make([]int, len(set.Scores)), make([]int, len(set.Cases))
	for i := range set.Scores {
		owner, known := place[set.Scores[i].Case]
		if owners[i] = -1; known {
			owners[i] = owner
			sizes[owner]++
		}
	}
	frame := &Frame{Cases: set.Cases, Samples: make([][]*record.Score, len(set.Cases)), Pools: set.Pools}
	room := make([]*record.Score, len(set.Scores))
	for i, size := range sizes {
		frame.Samples[i], room = room[:0:size], room[size:]
	}
	for i, owner := range owners {
		if owner >= 0 {
			frame.Samples[owner] = append(frame.Samples[owner], &set.Scores[i])
		}
	}
	for _, samples := range frame.Samples {
		slices.SortStableFunc(samples, func(a, b *record.Score) int { return cmp.Compare(a.Index, b.Index) })
	}
	frame.standInForMissing(set.Plan)
	return frame
}

func (f *Frame) standInForMissing(plan []record.Planned) {
	var neverRan *record.Marks
	for i, samples := range f.Samples {
		id, missing := f.Cases[i].ID, 1-len(samples)
		if plan != nil {
			missing = max(missing, len(plan[i].Samples)-len(samples))
		}
		if missing <= 0 {
			continue
		}
		if neverRan == nil {
			neverRan = unmeasuredMarks(f.commonChecks())
		}
		marks, next := neverRan, 0
		if len(samples) > 0 {
			marks, next = unmeasuredMarks(samples[0].Checks), samples[len(samples)-1].Index+1
		}
		for n := range missing {
			f.Samples[i] = append(f.Samples[i], &record.Score{Case: id, Index: next + n, Marks: marks})
		}
	}
}

// commonChecks lists the checks that every graded case has, which a case that never ran would have had too.
func (f *Frame) commonChecks() []record.CheckMark {
	var common []record.CheckMark
	started := false
	for _, samples := range f.Samples {
		switch {
		case len(samples) == 0:
		case !started:
			common, started = slices.Clone(samples[0].Checks), true
		default:
			common = slices.DeleteFunc(common, func(mark record.CheckMark) bool { return markOf(samples[0], mark.Name) == nil })
		}
	}
	return common
}

func unmeasuredMarks(checks []record.CheckMark) *record.Marks {
	marks := &record.Marks{Status: record.Unmeasured}
	for _, mark := range checks {
		marks.Checks = append(marks.Checks, record.CheckMark{Name: mark.Name, Kind: mark.Kind, Advisory: mark.Advisory, Status: record.Unmeasured})
	}
	return marks
}

func markOf(score *record.Score, check string) *record.CheckMark {
	for i := range score.Checks {
		if score.Checks[i].Name == check {
			return &score.Checks[i]
		}
	}
	return nil
}

// Where returns the frame of the cases that keep accepts.
func (f *Frame) Where(keep func(*record.Case) bool) *Frame {
	if !slices.ContainsFunc(f.Cases, func(c *record.Case) bool { return !keep(c) }) {
		return f
	}
	kept := &Frame{Pools: f.Pools}
	for i, c := range f.Cases {
		if keep(c) {
			kept.Cases, kept.Samples = append(kept.Cases, c), append(kept.Samples, f.Samples[i])
		}
	}
	return kept
}

// Repeats is the number of samples that every case has.
func (f *Frame) Repeats() int {
	if len(f.Samples) == 0 {
		return 0
	}
	fewest := len(f.Samples[0])
	for _, samples := range f.Samples {
		fewest = min(fewest, len(samples))
	}
	return fewest
}

// Size is the number of samples in all.
func (f *Frame) Size() int {
	size := 0
	for _, samples := range f.Samples {
		size += len(samples)
	}
	return size
}

// Observations lists a check's marks in case order, leaving out samples that skipped it.
func (f *Frame) Observations(check string) []record.Observation {
	var observations []record.Observation
	for i, samples := range f.Samples {
		for _, score := range samples {
			if mark := markOf(score, check); mark != nil && mark.Status != record.Skipped {
				observations = append(observations, record.Observation{Case: f.Cases[i], Score: score, Mark: mark})
			}
		}
	}
	return observations
}

// Span returns the whole numbers from first up to, but not including, end: the members of a Pool.
func Span(first, end int) []int {
	members := make([]int, end-first)
	for i := range members {
		members[i] = first + i
	}
	return members
}
