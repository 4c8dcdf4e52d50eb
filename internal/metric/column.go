package metric

import (
	"iter"
	"math"
	"slices"

	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// Cell is one sample's value of one metric.
type Cell struct {
	Case, Repeat int32   // places in the Frame
	Value        float64 // NaN when it could not be measured
}

// Column is a metric that every sample has its own value of. Samples that it does not apply to have no cell.
type Column struct {
	Name  string
	Check string // empty for a metric of the whole sample
	Cells []Cell // in case order

	Better Direction // empty when neither way is known to be

	Share    bool // runs from 0 to 1, and an unmeasured sample earns 0
	Summed   bool // reported as a total over cases, not as a mean
	Strict   bool // unknown as a whole when any sample's value is
	Signed   bool // may be below zero
	Fraction bool // runs from 0 to 1, whether or not it is a Share
}

// Possible is the range that the metric can lie in.
func (c *Column) Possible() stats.Interval {
	switch {
	case c.Share, c.Fraction:
		return stats.Interval{0, 1}
	case c.Signed:
		return stats.Interval{math.Inf(-1), math.Inf(1)}
	}
	return stats.Interval{0, math.Inf(1)}
}

// ByCase yields the cells of each case in turn.
func (c *Column) ByCase() iter.Seq[[]Cell] {
	return func(yield func([]Cell) bool) {
		for rest := c.Cells; len(rest) > 0; {
			size := 1
			for size < len(rest) && rest[size].Case == rest[0].Case {
				size++
			}
			if !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Credit is what a cell adds to the metric, or NaN when it adds nothing.
func (c *Column) Credit(cell Cell) float64 {
	if c.Share && math.IsNaN(cell.Value) {
		return 0
	}
	return cell.Value
}

// Unmeasured counts the samples that should have had a value.
func (c *Column) Unmeasured() int {
	count := 0
	for _, cell := range c.Cells {
		if math.IsNaN(cell.Value) {
			count++
		}
	}
	return count
}

// CaseMeans lists the mean of each case that has one.
func (c *Column) CaseMeans() []float64 {
	var means []float64
	for cells := range c.ByCase() {
		sum, count := 0.0, 0
		for _, cell := range cells {
			if value := c.Credit(cell); !math.IsNaN(value) {
				sum, count = sum+value, count+1
			}
		}
		if count > 0 {
			means = append(means, sum/float64(count))
		}
	}
	return means
}

// Value is the metric, in which every case weighs the same however many samples it has. It is NaN when unknown.
func (c *Column) Value() float64 { return c.valueOf(c.CaseMeans()) }

func (c *Column) valueOf(means []float64) float64 {
	if len(means) == 0 || c.Strict && c.Unmeasured() > 0 {
		return math.NaN()
	}
	sum := 0.0
	for _, mean := range means {
		sum += mean
	}
	if c.Summed {
		return sum
	}
	return sum / float64(len(means))
}

// Source makes a column when it is wanted, since all of a large run's columns would take much room at once.
type Source struct {
	Name, Check string
	Column      func() *Column
}

// Sources lists every metric that samples have their own values of: the whole sample's first, then each check's.
func (f *Frame) Sources() []Source {
	source := func(column Column, read func(*record.Score) (float64, bool)) Source {
		return Source{Name: column.Name, Column: func() *Column { return f.column(column, read) }}
	}
	sources := []Source{
		source(Column{Name: PassRate, Share: true}, func(s *record.Score) (float64, bool) { return passValue(s.Status), true }),
		{Name: CostPerCase, Column: f.costColumn},
		source(Column{Name: Latency}, func(s *record.Score) (float64, bool) { return OrNaN(s.LatencyMS), s.LatencyMS != nil }),
	}
	if f.anySample(func(s *record.Score) bool { return s.Level != nil }) {
		sources = append(sources, source(Column{Name: Level}, levelValue))
	}
	if f.anySample(func(s *record.Score) bool { return s.Measurements != nil }) {
		for _, name := range Measurements {
			sources = append(sources, source(Column{Name: name}, func(s *record.Score) (float64, bool) {
				return s.Measurements[name], s.Measurements != nil
			}))
		}
	}
	for _, check := range f.checkMarks() {
		sources = append(sources, check.sources()...)
	}
	return sources
}

func (f *Frame) column(column Column, read func(*record.Score) (value float64, applies bool)) *Column {
	column.Better = Better(column.Name)
	for i, samples := range f.Samples {
		for repeat, score := range samples {
			if value, applies := read(score); applies {
				if column.Cells == nil {
					column.Cells = make([]Cell, 0, f.Size())
				}
				column.Cells = append(column.Cells, Cell{int32(i), int32(repeat), value})
			}
		}
	}
	return &column
}

func (f *Frame) anySample(test func(*record.Score) bool) bool {
	return slices.ContainsFunc(f.Samples, func(samples []*record.Score) bool { return slices.ContainsFunc(samples, test) })
}

// costColumn is empty when no cost is known. Otherwise a sample that ran to its end without calling a model was free.
func (f *Frame) costColumn() *Column {
	priced := f.anySample(func(s *record.Score) bool { return s.Cost != nil })
	return f.column(Column{Name: CostPerCase, Strict: true}, func(s *record.Score) (float64, bool) {
		if s.Cost == nil && len(s.Models) == 0 {
			return 0, priced && s.State == record.Done
		}
		return OrNaN(s.Cost), priced
	})
}

// CostPerSample is what one more sample would cost, with its judges and simulated user. It is NaN when unknown.
func (f *Frame) CostPerSample() float64 {
	others := 0.0
	for _, samples := range f.Samples {
		for _, score := range samples {
			for _, cost := range []*float64{score.JudgeCost, score.UserCost} {
				if cost != nil {
					others += *cost
				}
			}
		}
	}
	return f.costColumn().Value() + others/float64(f.Size())
}

// TargetFailed reports whether the system itself is why the sample's checks saw nothing.
func TargetFailed(s *record.Score) bool {
	return s.State == record.Crashed || s.State == record.TimedOut
}

// levelValue gives a crash the lowest level: it delivered nothing.
func levelValue(s *record.Score) (float64, bool) {
	if s.Level != nil {
		return float64(*s.Level), true
	}
	if TargetFailed(s) {
		return 0, true
	}
	return math.NaN(), s.Status == record.Unmeasured
}

func passValue(status record.Status) float64 {
	switch status {
	case record.Pass:
		return 1
	case record.Fail:
		return 0
	default:
		return math.NaN()
	}
}

// OrNaN is a value, or NaN when it is unknown.
func OrNaN(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}
