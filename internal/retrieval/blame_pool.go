package retrieval

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/record"
)

// BlamePool totals the layers to blame for the samples that failed, on any check. It satisfies record.Pool.
type BlamePool struct {
	observations []record.Observation
	blames       []Blame
	layers       []int // by member: its place among the remedies, or -1 when there is nothing to blame
	cutoffs      []int
	listed       bool
}

// NewBlamePool reads observations whose Facts are a Blame. listed says whether there is a corpus.
func NewBlamePool(observations []record.Observation, cutoffs []int, listed bool) *BlamePool {
	p := &BlamePool{observations, make([]Blame, len(observations)), make([]int, len(observations)), cutoffs, listed}
	for i, o := range observations {
		if p.layers[i] = -1; o.Score.Status == record.Fail && o.Mark.Facts.Decode(&p.blames[i]) == nil {
			p.layers[i] = p.blames[i].Layer.place()
		}
	}
	return p
}

func (p *BlamePool) totals(members []int) []int {
	totals := make([]int, len(remedies))
	for _, member := range members {
		if layer := p.layers[member]; layer >= 0 {
			totals[layer]++
		}
	}
	return totals
}

// Metrics counts the failed samples that each layer is to blame for.
func (p *BlamePool) Metrics(members []int) map[string]float64 {
	m := map[string]float64{}
	for i, total := range p.totals(members) {
		m["blame_"+string(remedies[i].layer)] = float64(total)
	}
	if !p.listed {
		m["blame_"+string(Missing)] = math.NaN()
	}
	return m
}

// Blamed is one failed sample.
type Blamed struct {
	Case   string `json:"case"`
	Sample int    `json:"sample"`
	Blame
}

// Section gives the ranking's scores, and each layer's failures.
func (p *BlamePool) Section(members []int) record.Section {
	means, failed := p.means(members), 0
	var blamed []Blamed
	for _, member := range members {
		o := p.observations[member]
		if o.Score.Status == record.Fail {
			failed++
		}
		if p.layers[member] >= 0 {
			blamed = append(blamed, Blamed{o.Case.ID, o.Score.Index, p.blames[member]})
		}
	}
	section := record.Section{
		Title:  fmt.Sprintf("Retrieval: MRR %.4f, MAP %.4f", means["mrr"], means["map"]),
		Data:   record.ValueOf(map[string]any{"blame": blamed}),
		Tables: []record.Table{p.scoreTable(means)},
	}
	totals := p.totals(members)
	if len(blamed) > 0 {
		worst := slices.Index(totals, slices.Max(totals))
		section.Lines = append(section.Lines, fmt.Sprintf("Fix first: %s (%d of %s).", remedies[worst].fix, totals[worst], record.Count(failed, "failure")))
		section.Tables = append(section.Tables, blameTable(totals, blamed))
	}
	if !p.listed && totals[NotRetrieved.place()] > 0 {
		section.Lines = append(section.Lines, "Add `corpus:` to tell what was not retrieved from what is not there.")
	}
	if failed > len(blamed) {
		section.Lines = append(section.Lines, fmt.Sprintf("No layer is blamed for %s with no answer, evidence or relevant item.", record.Count(failed-len(blamed), "failure")))
	}
	if ranks := firstRanks(means); ranks != "" {
		section.Lines = append(section.Lines, "Mean rank of the first relevant item, where one was found: "+ranks+".")
	}
	return section
}

// means averages the samples' own metrics as a run does: each case weighs the same, and what was not measured earns 0.
func (p *BlamePool) means(members []int) map[string]float64 {
	type total struct{ sum, count float64 }
	samples, byCase := map[*record.Case]float64{}, map[*record.Case]map[string]total{}
	var cases []*record.Case
	for _, member := range members {
		o := p.observations[member]
		if samples[o.Case]++; byCase[o.Case] == nil {
			byCase[o.Case], cases = map[string]total{}, append(cases, o.Case)
		}
		for name, value := range o.Mark.Metrics {
			byCase[o.Case][name] = total{byCase[o.Case][name].sum + value, byCase[o.Case][name].count + 1}
		}
	}
	means, ranked := map[string]float64{}, map[string]float64{}
	for _, c := range cases {
		for name, t := range byCase[c] {
			if strings.HasSuffix(name, FirstRank) {
				means[name], ranked[name] = means[name]+t.sum/t.count, ranked[name]+1
			} else if !strings.Contains(name, ".") {
				means[name] += t.sum / samples[c] / float64(len(cases))
			}
		}
	}
	for name, count := range ranked {
		means[name] /= count
	}
	return means
}

func (p *BlamePool) scoreTable(means map[string]float64) record.Table {
	table := record.Table{Header: []string{"top", "recall", "precision", "ndcg"}}
	for _, k := range p.cutoffs {
		row := []string{strconv.Itoa(k)}
		for _, name := range table.Header[1:] {
			row = append(row, fmt.Sprintf("%.4f", means[name+"@"+row[0]]))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func firstRanks(means map[string]float64) string {
	const shownKinds = 4
	overall, found := means[FirstRank]
	if !found {
		return ""
	}
	parts := []string{fmt.Sprintf("%.1f", overall)}
	for _, name := range slices.Sorted(maps.Keys(means)) {
		if kind, byKind := strings.CutSuffix(name, "."+FirstRank); byKind && len(parts) <= shownKinds {
			parts = append(parts, fmt.Sprintf("%s %.1f", record.Clip(kind, 24), means[name]))
		}
	}
	return strings.Join(parts, ", ")
}

func blameTable(totals []int, blamed []Blamed) record.Table {
	const shownCases = 3
	table := record.Table{Header: []string{"the needed item was", "failures", "case (item)"}}
	for i, remedy := range remedies {
		var examples []string
		for _, b := range blamed {
			if b.Layer == remedy.layer && len(examples) <= shownCases {
				examples = slices.Compact(append(examples, fmt.Sprintf("%s (%s)", b.Case, record.Clip(b.Item, 32))))
			}
		}
		if len(examples) > shownCases {
			examples[shownCases] = "…"
		}
		if totals[i] > 0 {
			table.Rows = append(table.Rows, []string{remedy.what, strconv.Itoa(totals[i]), strings.Join(examples, ", ")})
		}
	}
	return table
}

// Moved says how each layer's failures changed.
func (p *BlamePool) Moved(a, b []int) record.Section {
	before, after := p.totals(a), p.totals(b)
	if slices.Equal(before, after) {
		return record.Section{}
	}
	table, data := record.Table{Header: []string{"the needed item was", "failures"}}, map[Layer]map[string]int{}
	for i, remedy := range remedies {
		if data[remedy.layer] = map[string]int{"a": before[i], "b": after[i]}; cmp.Or(before[i], after[i]) > 0 {
			table.Rows = append(table.Rows, []string{remedy.what, fmt.Sprintf("%d of %d → %d of %d", before[i], len(a), after[i], len(b))})
		}
	}
	return record.Section{Title: "Retrieval: failures by layer", Tables: []record.Table{table}, Data: record.ValueOf(data)}
}
