package gate

import "holdfast/internal/record"

// CaseCost is the mean cost of a case's samples, of which one that called no model costs nothing.
type CaseCost struct {
	total           float64
	samples         int
	called, unknown bool
	estimated       bool
}

// CostOf prices a case.
func CostOf(samples []record.Graded) CaseCost {
	cost := CaseCost{samples: len(samples)}
	for _, graded := range samples {
		cost.estimated = cost.estimated || graded.Sample.Mismatch(record.RequestChanged) != nil
		if known := graded.Sample.Cost(); known != nil {
			cost.total, cost.called = cost.total+*known, true
		} else if len(graded.Sample.ModelCalls()) > 0 {
			cost.unknown = true
		}
	}
	return cost
}

// CompareCosts averages each side over the cases that both have, so that a new case cannot move the figure.
func CompareCosts(pairs [][2]CaseCost) Costs {
	var costs Costs
	mean := func(side int) *float64 {
		var total, cases float64
		called := false
		for _, pair := range pairs {
			if pair[0].samples == 0 || pair[1].samples == 0 {
				continue
			}
			cost := pair[side]
			if cost.unknown {
				return nil
			}
			total, cases, called = total+cost.total/float64(cost.samples), cases+1, called || cost.called
			costs.Estimated = costs.Estimated || cost.estimated
		}
		if !called {
			return nil
		}
		return new(total / cases)
	}
	costs.Baseline, costs.Now = mean(0), mean(1)
	return costs
}
