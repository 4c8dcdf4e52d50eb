package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/compare"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// MetricRule is one item of `gate.metrics`.
type MetricRule struct {
	Metric string           `json:"metric" doc:"The metric's name, as a run reports it: pass_rate, routing.f1_macro."`
	Min    *float64         `json:"min,omitzero" doc:"It must be at least this."`
	Max    *float64         `json:"max,omitzero" doc:"It must be at most this."`
	NoDrop bool             `json:"no_drop,omitzero" doc:"It must not be worse than the baseline's beyond noise."`
	Better metric.Direction `json:"better,omitzero" doc:"higher or lower: for no_drop, when the metric's name does not say."`
	Bucket string           `json:"bucket,omitzero" doc:"Only the cases in this bucket."`
	Tag    string           `json:"tag,omitzero" doc:"Only the cases with this tag."`
	Class  string           `json:"class,omitzero" doc:"Only this class: a route, or any other expected value."`

	Origin record.Origin `json:"-"`
}

// DecodeSpec reads and validates a rule.
func (r *MetricRule) DecodeSpec(node spec.Node) error {
	type keys MetricRule
	if err := node.Decode((*keys)(r)); err != nil {
		return err
	}
	r.Metric, r.Origin = metric.Canonical(r.Metric), node.Origin
	r.Better = cmp.Or(r.Better, metric.Better(r.Metric))
	switch {
	case r.Metric == "":
		return node.Errorf("a rule needs `metric`, as in {metric: pass_rate, min: 0.9}")
	case r.Min == nil && r.Max == nil && !r.NoDrop:
		return node.Errorf("the rule for %s tests nothing: add min, max or no_drop: true", r.Metric)
	case r.NoDrop && r.Better == "":
		return node.Errorf("no_drop cannot tell which way %s should move: add better: higher or better: lower", r.Metric)
	case r.Min != nil && r.Max != nil && *r.Min > *r.Max:
		return node.Errorf("the rule for %s can never hold: min is above max", r.Metric)
	}
	return nil
}

// String is the rule on one line.
func (r MetricRule) String() string {
	var demands []string
	if r.Min != nil {
		demands = append(demands, fmt.Sprintf("≥ %v", *r.Min))
	}
	if r.Max != nil {
		demands = append(demands, fmt.Sprintf("≤ %v", *r.Max))
	}
	if r.NoDrop {
		demands = append(demands, "no worse than the baseline")
	}
	text := r.Metric
	for _, scope := range [][2]string{{"bucket", r.Bucket}, {"tag", r.Tag}, {"class", r.Class}} {
		if scope[1] != "" {
			text += fmt.Sprintf(" in %s %s", scope[0], scope[1])
		}
	}
	return text + " " + strings.Join(demands, " and ")
}

// MetricResult is how one rule fared.
type MetricResult struct {
	Rule     string        `json:"rule"`
	Metric   string        `json:"metric"`
	Status   record.Status `json:"status"`
	Baseline *float64      `json:"baseline"`
	Now      *float64      `json:"now"`
	P        *float64      `json:"p"` // one-sided, for no_drop
	Cases    int           `json:"cases"`
	Reason   string        `json:"reason"` // one line, whatever the status
}

// dropLevel is two-sided, so a drop blocks at the same one-sided level as the pooled test.
const dropLevel = 2 * pooledLevel

// CheckMetrics holds today's samples to each rule. Both sets are graded under today's rubric, and now holds no redraws.
func CheckMetrics(rules []MetricRule, baseline, now metric.Set) []MetricResult {
	results := make([]MetricResult, len(rules))
	before, after := metric.NewFrame(baseline), metric.NewFrame(now)
	names := after.Summarize().Names
	for i, rule := range rules {
		rule.Metric = metric.Complete(rule.Metric, names)
		results[i] = rule.check(rule.scope(before), rule.scope(after))
	}
	return results
}

// scope narrows a frame to the rule's cases. A class's precision depends on the other classes' cases too, so a check
// that has its own figures for each class keeps them all.
func (r MetricRule) scope(frame *metric.Frame) *metric.Frame {
	frame = frame.Where(func(c *record.Case) bool {
		return (r.Bucket == "" || c.Bucket == r.Bucket) && (r.Tag == "" || slices.Contains(c.Tags, r.Tag))
	})
	if r.Class == "" {
		return frame
	}
	if own := frame.ForClass(r.Class, r.Metric); own != nil {
		return own
	}
	return frame.Where(func(c *record.Case) bool { return c.Expected.Text() == r.Class })
}

func (r MetricRule) check(before, after *metric.Frame) MetricResult {
	result := MetricResult{Rule: r.String(), Metric: r.Metric, Status: record.Unmeasured, Cases: len(after.Cases)}
	if len(after.Cases) == 0 {
		result.Reason = "no case matches the rule"
		return result
	}
	summary := after.Summarize()
	value, exists := summary.Metrics[r.Metric]
	if value == nil {
		if result.Reason = r.Metric + " has no value"; !exists {
			result.Reason += ": " + spec.Suggest(r.Metric, summary.Names)
		}
		return result
	}
	result.Now, result.Baseline = value, before.Summarize().Metrics[r.Metric]
	result.Status, result.Reason = r.checkBounds(after, *value)
	if r.NoDrop {
		status, reason := r.checkDrop(compare.NewPair(before, after), &result)
		result.Status, result.Reason = record.Worst(result.Status, status), result.Reason+"; "+reason
	}
	return result
}

func (r MetricRule) checkBounds(after *metric.Frame, value float64) (record.Status, string) {
	const rounding = 1e-12
	reason := fmt.Sprintf("%.4g over %s", value, record.Count(len(after.Cases), "case"))
	if r.Min == nil && r.Max == nil {
		return record.Pass, reason
	}
	low, high, blind := after.Bounds(r.Metric, value)
	if blind > 0 {
		reason += fmt.Sprintf(", with %s unmeasured", record.Count(blind, "sample"))
	}
	switch {
	case r.Min != nil && high < *r.Min-rounding, r.Max != nil && low > *r.Max+rounding:
		return record.Fail, reason
	case r.Min != nil && low < *r.Min-rounding, r.Max != nil && high > *r.Max+rounding:
		return record.Unmeasured, reason
	}
	return record.Pass, reason
}

func (r MetricRule) checkDrop(pair *compare.Pair, result *MetricResult) (record.Status, string) {
	tested, err := pair.Test(r.Metric, compare.Rule{Better: r.Better, Level: dropLevel})
	switch {
	case len(pair.B.Cases) == 0:
		return record.Unmeasured, "the baseline has none of these cases"
	case err != nil:
		return record.Unmeasured, err.Error()
	case tested.P == nil:
		return record.Unmeasured, "it was not measured on both sides"
	}
	result.P = new(tested.WorseP())
	reason := fmt.Sprintf("%.4g in the baseline (p = %.2g)", *tested.A, *result.P)
	switch {
	case tested.AtBest == compare.Regressed:
		return record.Fail, reason
	case tested.AtWorst == compare.Regressed:
		return record.Unmeasured, reason + ", and the unmeasured samples could hide a drop"
	case !tested.Reachable && tested.Direction == compare.Worse:
		return record.Unmeasured, reason + ", from too few samples for any drop to be significant"
	}
	return record.Pass, reason
}
