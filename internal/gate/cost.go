package gate

import "holdfast/internal/record"

// CaseCost is the mean cost of a case's samples, of which one that called no model costs nothing.
type CaseCost struct {
	Total     float64 `json:"total"`
	Samples   int     `json:"samples"`
	Called    bool    `json:"called,omitzero"`
	Unknown   bool    `json:"unknown,omitzero"`
	Estimated bool    `json:"estimated,omitzero"`
}

// CostOf prices a case.
func CostOf(samples []record.Graded) CaseCost {
	cost := CaseCost{Samples: len(samples)}
	for _, graded := range samples {
		cost.Estimated = cost.Estimated || graded.Sample.Mismatch(record.RequestChanged) != nil
		if known := graded.Sample.Cost(); known != nil {
			cost.Total, cost.Called = cost.Total+*known, true
		} else if len(graded.Sample.ModelCalls()) > 0 {
			cost.Unknown = true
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
			if pair[0].Samples == 0 || pair[1].Samples == 0 {
				continue
			}
			cost := pair[side]
			if cost.Unknown {
				return nil
			}
			total, cases, called = total+cost.Total/float64(cost.Samples), cases+1, called || cost.Called
			costs.Estimated = costs.Estimated || cost.Estimated
		}
		if !called {
			return nil
		}
		return new(total / cases)
	}
	costs.Baseline, costs.Now = mean(0), mean(1)
	return costs
}
