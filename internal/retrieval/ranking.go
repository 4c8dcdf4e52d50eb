// Package retrieval measures what a search returned and what an answer made of it, and says which layer to fix.
// It does no I/O.
package retrieval

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Judgements gives the grade of each id that was judged for one question.
type Judgements struct {
	Grades map[string]float64
	// Least is the lowest grade that counts as relevant. At zero, every grade above zero does.
	Least float64
}

// Relevant reports whether an id's grade is high enough.
func (j Judgements) Relevant(id string) bool { return j.Grades[id] > 0 && j.Grades[id] >= j.Least }

// Count is the number of relevant ids.
func (j Judgements) Count() (count int) {
	for id := range j.Grades {
		if j.Relevant(id) {
			count++
		}
	}
	return count
}

// Needed lists the relevant ids that have the highest grade, sorted.
func (j Judgements) Needed() (ids []string) {
	best := 0.0
	for _, grade := range j.Grades {
		best = max(best, grade)
	}
	for id, grade := range j.Grades {
		if grade == best && j.Relevant(id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Only keeps the judgements of the ids that keep accepts.
func (j Judgements) Only(keep func(id string) bool) Judgements {
	j.Grades = maps.Clone(j.Grades)
	maps.DeleteFunc(j.Grades, func(id string, _ float64) bool { return !keep(id) })
	return j
}

// FirstRank names the metric that is the place of the first relevant item, from 1. It is left out when there is none.
const FirstRank = "first_relevant_rank"

// AtCutoff lists the metrics that are given for each k, as NAME@k.
var AtCutoff = []string{"recall", "precision", "ndcg", "map", "success"}

// standing is the running totals down to one rank.
type standing struct {
	hits, gain, precisions float64
}

// Measure scores a ranking as trec_eval does. An id that is repeated keeps its later places, and earns nothing in them.
func (j Judgements) Measure(ranking []string, cutoffs []int) map[string]float64 {
	m := map[string]float64{"mrr": 0}
	found, seen := make([]standing, len(ranking)+1), map[string]bool{}
	for i, id := range ranking {
		now, rank := found[i], float64(i+1)
		if j.Grades[id] > 0 && !seen[id] {
			seen[id], now.gain = true, now.gain+j.Grades[id]/math.Log2(rank+1)
			if j.Relevant(id) {
				now.hits++
				now.precisions += now.hits / rank
			}
		}
		if found[i+1] = now; now.hits == 1 && found[i].hits == 0 {
			m["mrr"], m[FirstRank] = 1/rank, rank
		}
	}
	ideal, relevant := j.idealGains(), float64(j.Count())
	for _, k := range cutoffs {
		at, suffix := found[min(k, len(ranking))], "@"+strconv.Itoa(k)
		m["recall"+suffix], m["precision"+suffix] = ratio(at.hits, relevant), at.hits/float64(k)
		m["ndcg"+suffix] = ratio(at.gain, ideal[min(k, len(ideal)-1)])
		m["map"+suffix], m["success"+suffix] = ratio(at.precisions, relevant), min(at.hits, 1)
	}
	all := found[len(ranking)]
	m["map"], m["ndcg"] = ratio(all.precisions, relevant), ratio(all.gain, ideal[len(ideal)-1])
	return m
}

// idealGains is the discounted gain of the best possible ranking, down to each rank from 0.
func (j Judgements) idealGains() []float64 {
	gains := []float64{0}
	for i, grade := range slices.SortedFunc(maps.Values(j.Grades), func(a, b float64) int { return cmp.Compare(b, a) }) {
		gains = append(gains, gains[i]+max(grade, 0)/math.Log2(float64(i+2)))
	}
	return gains
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return min(1, part/whole)
}
