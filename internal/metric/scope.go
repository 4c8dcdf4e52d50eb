package metric

import (
	"math"
	"slices"
	"strings"

	"holdfast/internal/record"
)

// ClassPool is a Pool that has metrics for each class, such as one route's precision.
type ClassPool interface {
	record.Pool
	ClassMetrics(members []int, class string) map[string]float64
}

type oneClass struct {
	ClassPool
	class string
}

func (o oneClass) Metrics(members []int) map[string]float64 { return o.ClassMetrics(members, o.class) }

// ForClass returns the frame in which the named metric is that of one class, or nil when its check has no such figure.
func (f *Frame) ForClass(class, name string) *Frame {
	for check, build := range f.Pools {
		own, matches := strings.CutPrefix(name, check+".")
		if !matches {
			continue
		}
		observations := f.Observations(check)
		pool, classed := build(observations).(ClassPool)
		if !classed {
			continue
		}
		if _, known := pool.ClassMetrics(Span(0, len(observations)), class)[own]; known {
			narrowed := func(observations []record.Observation) record.Pool {
				return oneClass{build(observations).(ClassPool), class}
			}
			return &Frame{Cases: f.Cases, Samples: f.Samples, Pools: map[string]func([]record.Observation) record.Pool{check: narrowed}}
		}
	}
	return nil
}

// Bounds is the least and the most that a metric with this value could be, had its unmeasured samples been measured.
func (f *Frame) Bounds(name string, value float64) (low, high float64, unmeasured int) {
	sources := f.Sources()
	place := slices.IndexFunc(sources, func(s Source) bool { return s.Name == name })
	own := place >= 0
	if !own {
		// A metric of the whole set is as blind as the pass rate of its check, or else of the run.
		place = max(0, slices.IndexFunc(sources, func(s Source) bool { return s.Check != "" && strings.HasPrefix(name, s.Check+".") }))
	}
	column := sources[place].Column()
	switch unmeasured = column.Unmeasured(); {
	case unmeasured == 0:
		return value, value, 0
	case own && column.Share:
		best := Column{Cells: slices.Clone(column.Cells)}
		for i, cell := range best.Cells {
			if math.IsNaN(cell.Value) {
				best.Cells[i].Value = 1
			}
		}
		return value, max(value, best.Value()), unmeasured
	case own && column.Summed:
		return value, math.Inf(1), unmeasured
	}
	return math.Inf(-1), math.Inf(1), unmeasured
}
