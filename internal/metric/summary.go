package metric

import (
	"fmt"
	"maps"
	"slices"

	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// Summary is the numbers of one set of graded samples.
type Summary struct {
	Counts        Counts                    `json:"counts"`
	SampleCounts  Tally                     `json:"sample_counts"`
	Metrics       map[string]*float64       `json:"metrics"`        // nil when unknown
	Intervals     map[string]stats.Interval `json:"intervals"`      // 95%, across cases, for the metrics that have one
	StandardError *float64                  `json:"standard_error"` // of pass_rate, across cases
	Checks        []CheckTally              `json:"checks"`
	Buckets       []Group                   `json:"buckets"`
	Repeats       []Tally                   `json:"repeats"` // each case's first sample, its second…; empty for one sample a case
	Flaky         []CaseTally               `json:"flaky"`   // cases that both passed and failed
	Sections      []record.Section          `json:"sections"`
	Warnings      []string                  `json:"warnings"`

	Cases []CaseTally `json:"-"` // in the order of Set.Cases
	Names []string    `json:"-"` // the keys of Metrics, in the order to show them
}

// Summarize computes a set's numbers.
func Summarize(set Set) *Summary { return NewFrame(set).Summarize() }

// Summarize computes the frame's numbers.
func (f *Frame) Summarize() *Summary {
	s := &Summary{Metrics: map[string]*float64{}, Intervals: map[string]stats.Interval{}}
	s.tallyCases(f)
	s.tallyChecks(f)
	for _, source := range f.Sources() {
		column := source.Column()
		s.addColumn(column)
		switch column.Name {
		case PassRate:
			s.addPassK(f.Repeats())
		case CostPerCase:
			s.addCosts(f, column)
		case Latency:
			s.addLatencies(column)
		}
	}
	s.addPools(f)
	return s
}

func (s *Summary) set(name string, value *float64) {
	if _, known := s.Metrics[name]; !known {
		s.Names = append(s.Names, name)
	}
	s.Metrics[name] = value
}

func (s *Summary) addColumn(column *Column) {
	means := column.CaseMeans()
	value := stats.Known(column.valueOf(means))
	s.set(column.Name, value)
	if value == nil {
		return
	}
	if column.Name == PassRate && len(means) > 1 {
		s.StandardError = stats.Known(stats.StandardError(means))
	}
	if column.Share {
		s.Intervals[column.Name] = shareInterval(means, len(column.Cells))
		return
	}
	if interval := stats.TInterval(means).Within(column.Possible()); interval != nil && !column.Summed {
		s.Intervals[column.Name] = *interval
	}
	if missing := column.Unmeasured(); missing > 0 && !column.Summed {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s covers %d of %s: the rest have no value",
			column.Name, len(column.Cells)-missing, record.Count(len(column.Cells), "sample")))
	}
}

// shareInterval treats cases, not samples, as independent. Student's interval collapses when every case scores alike,
// and is poor for a few passes and failures, so those get Wilson's.
func shareInterval(means []float64, samples int) stats.Interval {
	if samples == len(means) && !slices.ContainsFunc(means, func(m float64) bool { return m != 0 && m != 1 }) || stats.Variance(means) < 1e-18 {
		return stats.WilsonShare(stats.Mean(means), float64(len(means)))
	}
	return *stats.TInterval(means).Within(stats.Interval{0, 1})
}

// addPassK adds the unbiased chance that all (pass^k), or any (pass@k), of k samples of a case pass.
func (s *Summary) addPassK(repeats int) {
	alike := map[[2]int]int{}
	for _, c := range s.Cases {
		alike[[2]int{c.Pass, c.Total()}]++
	}
	kinds := slices.SortedFunc(maps.Keys(alike), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	for k := 1; k <= repeats; k++ {
		all, some := 0.0, 0.0
		for _, kind := range kinds {
			passes, samples := kind[0], kind[1]
			all += float64(alike[kind]) * AllOf(k, passes, samples)
			some += float64(alike[kind]) * (1 - AllOf(k, samples-passes, samples))
		}
		s.set(fmt.Sprintf("pass^%d", k), stats.Known(all/float64(len(s.Cases))))
		s.set(fmt.Sprintf("pass@%d", k), stats.Known(some/float64(len(s.Cases))))
	}
}

// AllOf is the chance that k samples, picked from those taken, are all among the marked ones.
func AllOf(k, marked, samples int) float64 {
	chance := 1.0
	for i := 0; i < k && chance > 0; i++ {
		chance *= float64(marked-i) / float64(samples-i)
	}
	return chance
}

// addCosts adds what the whole set cost, by who spent it.
func (s *Summary) addCosts(f *Frame, column *Column) {
	total := func(cost func(*record.Score) *float64) *float64 {
		sum, known := 0.0, false
		for _, samples := range f.Samples {
			for _, score := range samples {
				if spent := cost(score); spent != nil {
					sum, known = sum+*spent, true
				}
			}
		}
		if !known {
			return nil
		}
		return &sum
	}
	s.set("total_cost", nil)
	if column.Unmeasured() == 0 {
		s.set("total_cost", total(func(score *record.Score) *float64 { return score.Cost }))
	}
	s.set("judge_cost", total(func(score *record.Score) *float64 { return score.JudgeCost }))
	s.set("user_cost", total(func(score *record.Score) *float64 { return score.UserCost }))
}

func (s *Summary) addLatencies(column *Column) {
	sorted := make([]float64, len(column.Cells))
	for i, cell := range column.Cells {
		sorted[i] = cell.Value
	}
	slices.Sort(sorted)
	s.set("latency_p50_ms", stats.Known(stats.Quantile(sorted, 0.5)))
	s.set("latency_p95_ms", stats.Known(stats.Quantile(sorted, 0.95)))
}

func (s *Summary) addPools(f *Frame) {
	for _, check := range s.Checks {
		build := f.Pools[check.Name]
		if build == nil {
			continue
		}
		observations := f.Observations(check.Name)
		if len(observations) == 0 {
			continue
		}
		pool, members := build(observations), Span(0, len(observations))
		if pool == nil {
			continue
		}
		values := pool.Metrics(members)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			s.set(check.Name+"."+name, stats.Known(values[name]))
		}
		if section := pool.Section(members); section.Title != "" {
			section.Check, section.Kind = check.Name, check.Kind
			s.Sections = append(s.Sections, section)
		}
	}
}
