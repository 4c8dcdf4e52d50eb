package production

import (
	"cmp"
	"math"
	"slices"

	"holdfast/internal/stats"
)

const (
	longestSpan = 26 // weeks, of the recent stretch and of the one before it
	// alarmLevel is shared between the rates. The report is read every week and tries every length of stretch, so this
	// is what keeps false alarms under 5% of half-years.
	alarmLevel = 0.0007
	// A stretch of over two weeks gets this part of the level: speed matters most, and a long stretch has data to spare.
	longStretchShare = 0.15
	// The first weeks get more of it, since they have little to be compared with and are soon over.
	youngWeeks, youngShare = 8, 2
	// The outcomes get this part of it. The rest is for routes and graded errors.
	outcomesShare = 0.9
)

// count is events among items.
type count struct{ events, items int }

func sum(counts []count) (total count) {
	for _, c := range counts {
		total.events, total.items = total.events+c.events, total.items+c.items
	}
	return total
}

func (c count) share() float64 { return float64(c.events) / float64(c.items) }

// excess is how many standard errors b's share is above a's.
func excess(a, b count) float64 {
	pooled := sum([]count{a, b}).share()
	if a.items == 0 || b.items == 0 || pooled == 0 || pooled == 1 {
		return 0
	}
	return (b.share() - a.share()) / math.Sqrt(pooled*(1-pooled)*(1/float64(a.items)+1/float64(b.items)))
}

// rise is a stretch of weeks, up to the latest, whose rate is above that of the weeks before.
type rise struct {
	from          int // an index into the weeks
	before, since count
	z, p, needed  float64
}

// findRise returns the clearest rise that still lasts, or nil.
func findRise(weeks []count, level float64) *rise {
	var candidates []rise
	noise := extraNoise(weeks[max(0, len(weeks)-2*longestSpan):])
	if len(weeks) <= youngWeeks {
		level *= youngShare
	}
	for from := max(1, len(weeks)-longestSpan); from < len(weeks); from++ {
		earlier := weeks[max(0, from-longestSpan):from]
		r := rise{from: from, before: sum(earlier), since: sum(weeks[from:])}
		if r.needed = level; len(weeks)-from > 2 {
			r.needed *= longStretchShare
		}
		// The exact test is slow on large counts, so it is kept for what the approximate one nearly passes.
		if r.z = excess(r.before, r.since) / math.Sqrt(noise); r.z > 0 && stats.NormalTails(r.z).Upper < 2*r.needed {
			candidates = append(candidates, r)
		}
	}
	slices.SortFunc(candidates, func(a, b rise) int { return cmp.Compare(b.z, a.z) })
	for _, r := range candidates {
		if hasEnded(weeks[r.from:], r.before) {
			continue
		}
		shrink := func(n int) int { return int(math.Round(float64(n) / noise)) }
		if r.p = stats.Fisher(shrink(r.before.events), shrink(r.before.items), shrink(r.since.events), shrink(r.since.items)).Upper; r.p <= r.needed {
			return &r
		}
	}
	return nil
}

// extraNoise is how many times the variance of chance the weeks differ by, when they plainly wobble more than chance.
// It takes the median step between neighbours, so that a rise or one bad week does not count as wobble.
func extraNoise(weeks []count) float64 {
	const medianOfChance, plainly, enoughWeeks = 0.455, 6, 8
	if len(weeks) < enoughWeeks {
		return 1
	}
	steps := make([]float64, len(weeks)-1)
	for i := range steps {
		z := excess(weeks[i], weeks[i+1])
		steps[i] = z * z
	}
	slices.Sort(steps)
	if ratio := stats.Quantile(steps, 0.5) / medianOfChance; ratio > plainly {
		return ratio
	}
	return 1
}

// hasEnded reports whether the last weeks of a stretch have clearly fallen, and are back near the earlier rate.
func hasEnded(stretch []count, before count) bool {
	for at := 1; at < len(stretch); at++ {
		if last := sum(stretch[at:]); excess(last, sum(stretch[:at])) > 2.5 && excess(before, last) < 1.5 {
			return true
		}
	}
	return false
}
