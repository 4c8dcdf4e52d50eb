package stats

import (
	"encoding/binary"
	"math"
	"slices"
)

// lattice is a distribution over whole numbers.
type lattice struct {
	first   int
	chances []float64
}

const (
	negligible    = smallestP * 1e-6
	reach         = 26         // standard deviations between the two negligible tails
	latticeBudget = 60_000_000 // multiplications
	widestValues  = 1000
)

// kindOfStratum stands for all the strata with the same values and sizes, whose distribution is worked out once.
type kindOfStratum struct {
	values []int // sorted, less the smallest
	dealt  int   // how many go to B
	step   int   // the weight, as a whole number
	count  int
}

// latticeTails is the exact test for whole-number values. It declines when that would take too long.
func latticeTails(strata []Stratum, deviation float64) (Tails, bool) {
	steps, unit := wholeWeights(strata)
	if steps == nil {
		return Tails{}, false
	}
	kinds, observed := groupStrata(strata, steps)
	if kinds == nil || latticeWork(kinds, reach*deviation/unit) > latticeBudget {
		return Tails{}, false
	}
	sum := lattice{chances: []float64{1}}
	for _, kind := range kinds {
		sum = sum.plus(kind.distribution().times(kind.count), kind.step)
	}
	var tails Tails
	for i, chance := range sum.chances {
		if sum.first+i <= observed {
			tails.Lower += chance
		}
		if sum.first+i >= observed {
			tails.Upper += chance
		}
	}
	return tails, true
}

// wholeWeights writes each stratum's weight as a whole number of the largest unit that they share.
func wholeWeights(strata []Stratum) (steps []int, unit float64) {
	const largestDenominator = 1 << 30
	denominator := 1
	for _, s := range strata {
		for _, size := range [2]int{len(s.A), len(s.B)} {
			if denominator = denominator / gcd(denominator, size) * size; denominator > largestDenominator {
				return nil, 0
			}
		}
	}
	steps = make([]int, len(strata))
	shared := 0
	for i, s := range strata {
		steps[i] = denominator/len(s.A) + denominator/len(s.B)
		shared = gcd(shared, steps[i])
	}
	for i := range steps {
		steps[i] /= shared
	}
	return steps, float64(shared) / float64(denominator)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func groupStrata(strata []Stratum, steps []int) (kinds []*kindOfStratum, observed int) {
	known := map[string]*kindOfStratum{}
	var values []float64
	var key []byte
	for i, s := range strata {
		values = s.pooled(values)
		slices.Sort(values)
		key = binary.AppendUvarint(key[:0], uint64(len(s.B)))
		for _, value := range values {
			above := value - values[0]
			if above != math.Trunc(above) || above > widestValues {
				return nil, 0
			}
			key = binary.AppendUvarint(key, uint64(above))
		}
		kind := known[string(key)]
		if kind == nil {
			kind = &kindOfStratum{dealt: len(s.B), step: steps[i]}
			for _, value := range values {
				kind.values = append(kind.values, int(value-values[0]))
			}
			known[string(key)], kinds = kind, append(kinds, kind)
		}
		kind.count++
		for _, value := range s.B {
			observed += int(value-values[0]) * steps[i]
		}
	}
	return kinds, observed
}

func (k *kindOfStratum) highest() int { return k.values[len(k.values)-1] }

// latticeWork estimates the multiplications needed, given how wide the whole distribution is before it is negligible.
func latticeWork(kinds []*kindOfStratum, width float64) float64 {
	full := 0.0
	for _, kind := range kinds {
		full += float64(kind.dealt*kind.highest()*kind.count) * float64(kind.step)
	}
	work := 0.0
	for _, kind := range kinds {
		span := float64(kind.dealt*kind.highest() + 1)
		own := min(span*float64(kind.count), reach*float64(kind.highest())*math.Sqrt(float64(kind.dealt*kind.count))/2)
		work += own*own + max(own, 16)*min(width, full)
		if kind.highest() > 1 {
			work += span * float64(kind.dealt*len(kind.values))
		}
	}
	return work
}

// distribution is that of the sum of the values dealt to B.
func (k *kindOfStratum) distribution() lattice {
	size, span := len(k.values), k.dealt*k.highest()+1
	if k.highest() == 1 {
		ones, chances := size-slices.Index(k.values, 1), make([]float64, span)
		for sum := range chances {
			chances[sum] = Hypergeometric(sum, k.dealt, ones, size)
		}
		return lattice{chances: chances}.trimmed()
	}
	// After each value, chances[n][sum] is the chance that B has been dealt n values with that sum.
	chances := make([][]float64, k.dealt+1)
	for n := range chances {
		chances[n] = make([]float64, span)
	}
	chances[0][0] = 1
	for i, value := range k.values {
		for n := min(i, k.dealt-1); n >= 0; n-- {
			taken := min(1, float64(k.dealt-n)/float64(size-i))
			for sum, chance := range chances[n][:span-value] {
				chances[n+1][sum+value] += chance * taken
				chances[n][sum] = chance * (1 - taken)
			}
		}
	}
	return lattice{chances: chances[k.dealt]}.trimmed()
}

// plus is the distribution of l + step × other.
func (l lattice) plus(other lattice, step int) lattice {
	sum := lattice{l.first + other.first*step, make([]float64, len(l.chances)+(len(other.chances)-1)*step)}
	for j, weight := range other.chances {
		if weight == 0 {
			continue
		}
		shifted := sum.chances[j*step:][:len(l.chances)]
		for i, chance := range l.chances {
			shifted[i] += chance * weight
		}
	}
	return sum.trimmed()
}

// times is the distribution of the sum of count independent copies.
func (l lattice) times(count int) lattice {
	if count == 1 {
		return l
	}
	half := l.times(count / 2)
	if count%2 == 0 {
		return half.plus(half, 1)
	}
	return half.plus(half, 1).plus(l, 1)
}

func (l lattice) trimmed() lattice {
	for l.chances[0] < negligible {
		l.first, l.chances = l.first+1, l.chances[1:]
	}
	for l.chances[len(l.chances)-1] < negligible {
		l.chances = l.chances[:len(l.chances)-1]
	}
	return l
}
