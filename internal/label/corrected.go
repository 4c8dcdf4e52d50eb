package label

import (
	"math"

	"holdfast/internal/stats"
)

// What a correction needs: labels in all, and on each side of the verdict that it conditions on.
const (
	LabelsToCorrect = 30
	labelsEachSide  = 5
)

// The ways to correct a pass rate.
const (
	Stratified  = "stratified"   // the labels are a random sample of the verdicts in hand
	RoganGladen = "rogan-gladen" // they are of other verdicts, and only the judge's error rates carry over
)

// Corrected is the share of outputs that people would pass, estimated from a judge's verdicts and its known errors.
type Corrected struct {
	PassRate float64        `json:"pass_rate"`
	Interval stats.Interval `json:"interval"`
	Method   string         `json:"method"`
}

// Rate is how often a judge passed.
type Rate struct {
	Passes   int `json:"passes"`
	Verdicts int `json:"verdicts"`
}

// Add counts one verdict.
func (r *Rate) Add(pass bool) {
	if r.Verdicts++; pass {
		r.Passes++
	}
}

// Stratum is the labelled part of a judge's passes, or of its failures.
type Stratum struct {
	labels                  int
	weight, squares, passes float64
}

// Add counts a label that stands for some samples, all with the same output.
func (s *Stratum) Add(humanPass bool, samples int) {
	weight := float64(samples)
	s.labels, s.weight, s.squares = s.labels+1, s.weight+weight, s.squares+weight*weight
	if humanPass {
		s.passes += weight
	}
}

func (s *Stratum) share() (float64, stats.Interval) {
	return s.passes / s.weight, stats.WilsonShare(s.passes/s.weight, s.weight*s.weight/s.squares)
}

// Stratify weighs the share that people pass among the judge's passes, and among its failures, by how common each is. The
// interval joins the three Wilson intervals by the method of variance estimates recovery. It is nil with too few labels.
func Stratify(judged Rate, passed, failed Stratum) *Corrected {
	if passed.labels+failed.labels < LabelsToCorrect || min(passed.labels, failed.labels) < labelsEachSide {
		return nil
	}
	rate, rateBounds := float64(judged.Passes)/float64(judged.Verdicts), stats.Wilson(judged.Passes, judged.Verdicts)
	kept, keptBounds := passed.share()
	rescued, rescuedBounds := failed.share()
	corrected := &Corrected{PassRate: rate*kept + (1-rate)*rescued, Method: Stratified}
	var reach [2]float64
	for side := range reach {
		for _, move := range []float64{rate * (keptBounds[side] - kept), (1 - rate) * (rescuedBounds[side] - rescued), (kept - rescued) * (rateBounds[side] - rate)} {
			if move < 0 {
				reach[0] += move * move
			} else {
				reach[1] += move * move
			}
		}
	}
	corrected.Interval = stats.Interval{max(0, corrected.PassRate-math.Sqrt(reach[0])), min(1, corrected.PassRate+math.Sqrt(reach[1]))}
	return corrected
}

// Transfer corrects a rate by sensitivity and specificity that were measured on other outputs, with the interval of Lang and
// Reiczigel. It is nil with too few labels, or for a judge that is not clearly better than chance.
func Transfer(judged Rate, m Matrix) *Corrected {
	good, bad := float64(m.TP+m.FN), float64(m.TN+m.FP)
	if judged.Verdicts == 0 || m.Total() < LabelsToCorrect || min(good, bad) < labelsEachSide || !(m.KappaInterval()[0] > 0) {
		return nil
	}
	solve := func(rate, sensitivity, specificity float64) float64 {
		return (rate + specificity - 1) / (sensitivity + specificity - 1)
	}
	clamp := func(share float64) float64 { return min(1, max(0, share)) }
	estimate := clamp(solve(float64(judged.Passes)/float64(judged.Verdicts), float64(m.TP)/good, float64(m.TN)/bad))

	z := stats.NormalQuantile(1 - stats.Alpha/2)
	padded := func(count int, total, added float64) (share, variance float64) {
		share = (float64(count) + added) / (total + 2*added)
		return share, share * (1 - share) / (total + 2*added)
	}
	rate, rateVariance := padded(judged.Passes, float64(judged.Verdicts), z*z/2)
	sensitivity, sensitivityVariance := padded(m.TP, good, 1)
	specificity, specificityVariance := padded(m.TN, bad, 1)
	if sensitivity+specificity <= 1 {
		return nil
	}
	share := solve(rate, sensitivity, specificity)
	centre := share + 2*z*z*(share*sensitivityVariance-(1-share)*specificityVariance)
	reach := z * math.Sqrt(rateVariance+share*share*sensitivityVariance+(1-share)*(1-share)*specificityVariance) / (sensitivity + specificity - 1)
	return &Corrected{estimate, stats.Interval{min(estimate, clamp(centre-reach)), max(estimate, clamp(centre+reach))}, RoganGladen}
}
