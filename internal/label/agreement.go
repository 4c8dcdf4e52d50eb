package label

import (
	"math"

	"holdfast/internal/stats"
)

// Matrix counts a judge's verdicts against people's. A pass is the positive class.
type Matrix struct {
	TP int `json:"tp"`
	FP int `json:"fp"`
	FN int `json:"fn"`
	TN int `json:"tn"`
}

// Add counts one pair of verdicts.
func (m *Matrix) Add(judgePass, humanPass bool) {
	switch {
	case judgePass && humanPass:
		m.TP++
	case judgePass:
		m.FP++
	case humanPass:
		m.FN++
	default:
		m.TN++
	}
}

// Total is the number of pairs.
func (m Matrix) Total() int { return m.TP + m.FP + m.FN + m.TN }

// Kappa is Cohen's, or NaN when both sides always say the same one thing.
func (m Matrix) Kappa() float64 {
	kappa, _ := kappaOf(m, 0)
	return kappa
}

// KappaInterval uses the large-sample variance of Fleiss, Cohen and Everitt. Half a pair is added to each cell, without
// which a few labels in perfect agreement would give an interval of no width.
func (m Matrix) KappaInterval() stats.Interval {
	centre, spread := kappaOf(m, 0.5)
	reach := stats.NormalQuantile(1-stats.Alpha/2) * spread
	return stats.Interval{max(-1, min(centre-reach, m.Kappa())), min(1, max(centre+reach, m.Kappa()))}
}

func square(x float64) float64 { return x * x }

func kappaOf(m Matrix, added float64) (kappa, standardError float64) {
	n := float64(m.Total()) + 4*added
	cell := func(count int) float64 { return (float64(count) + added) / n }
	shares := [2][2]float64{{cell(m.TP), cell(m.FP)}, {cell(m.FN), cell(m.TN)}}
	judge := [2]float64{shares[0][0] + shares[0][1], shares[1][0] + shares[1][1]}
	human := [2]float64{shares[0][0] + shares[1][0], shares[0][1] + shares[1][1]}
	chance := judge[0]*human[0] + judge[1]*human[1]
	kappa = (shares[0][0] + shares[1][1] - chance) / (1 - chance)
	variance := -square(kappa - chance*(1-kappa))
	for i := range 2 {
		variance += shares[i][i] * square(1-(judge[i]+human[i])*(1-kappa))
		variance += shares[i][1-i] * square((human[i]+judge[1-i])*(1-kappa))
	}
	return kappa, math.Sqrt(max(variance, 0)/n) / (1 - chance)
}
