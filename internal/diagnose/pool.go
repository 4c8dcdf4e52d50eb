package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/record"
)

// Facts is one sample's way through a tree.
type Facts struct {
	Leaf  string   `json:"leaf,omitzero"` // empty when a step could not be decided
	Layer string   `json:"layer,omitzero"`
	Path  []string `json:"path"` // the steps that were taken, in order
}

// Report is the count at each leaf and step, for programs and pages.
type Report struct {
	Samples   int         `json:"samples"`
	Undecided int         `json:"undecided"`
	Leaves    []LeafCount `json:"leaves"`
	Steps     []StepCount `json:"steps"`
	Layers    []string    `json:"layers"` // those with failures, the most first
}

// LeafCount is how many samples ended at a leaf.
type LeafCount struct {
	Leaf   string        `json:"leaf"`
	Status record.Status `json:"status"`
	Count  int           `json:"count"`
	Layer  string        `json:"layer,omitzero"`
	Advice string        `json:"advice,omitzero"`
	Cases  []string      `json:"cases"`
}

// StepCount is how many samples reached a step, and where each result leads.
type StepCount struct {
	Step      string `json:"step"`
	Statement string `json:"statement,omitzero"` // empty when code decides
	Count     int    `json:"count"`
	Pass      string `json:"pass"`
	Fail      string `json:"fail"`
}

type pool struct {
	tree         *Tree
	observations []record.Observation
}

// Pool counts the leaves of a set of samples.
func (t *Tree) Pool(observations []record.Observation) record.Pool { return &pool{t, observations} }

// Metrics is empty, because each sample reports its own leaf as a metric.
func (p *pool) Metrics([]int) map[string]float64 { return nil }

func (p *pool) report(members []int) Report {
	report := Report{Samples: len(members), Undecided: len(members)}
	reached, cases := map[string]int{}, map[string][]string{}
	for _, member := range members {
		var facts Facts
		_ = p.observations[member].Mark.Facts.Decode(&facts) // a sample without any is undecided
		for _, name := range append(facts.Path, facts.Leaf) {
			reached[name]++
		}
		cases[facts.Leaf] = append(cases[facts.Leaf], p.observations[member].Case.ID)
	}
	blame := map[string]int{}
	for _, leaf := range p.tree.Leaves {
		count := reached[leaf.Name]
		report.Leaves = append(report.Leaves, LeafCount{leaf.Name, leaf.Status, count, leaf.Layer, leaf.Advice, slices.Compact(cases[leaf.Name])})
		if report.Undecided -= count; leaf.Status == record.Fail && leaf.Layer != "" && count > 0 {
			if blame[leaf.Layer] += count; !slices.Contains(report.Layers, leaf.Layer) {
				report.Layers = append(report.Layers, leaf.Layer)
			}
		}
	}
	slices.SortStableFunc(report.Layers, func(a, b string) int { return cmp.Compare(blame[b], blame[a]) })
	for _, step := range p.tree.Steps {
		report.Steps = append(report.Steps, StepCount{step.Name, p.tree.Test(step).Judge, reached[step.Name], step.Pass, step.Fail})
	}
	return report
}

func (p *pool) Section(members []int) record.Section {
	report := p.report(members)
	section := record.Section{
		Title: fmt.Sprintf("Diagnosis: %d of %s reached a leaf", report.Samples-report.Undecided, record.Count(report.Samples, "sample")),
		Data:  record.ValueOf(report),
	}
	if len(report.Layers) > 0 {
		section.Lines = []string{"Look at: " + strings.Join(report.Layers, ", then ")}
	}
	table := record.Table{Header: []string{"leaf", "samples", "layer", ""}}
	for _, leaf := range report.Leaves {
		row := []string{leaf.Leaf, strconv.Itoa(leaf.Count), "", ""}
		if leaf.Count > 0 {
			row[2], row[3] = leaf.Layer, leaf.Advice
		}
		table.Rows = append(table.Rows, row)
	}
	section.Tables = []record.Table{table}
	return section
}

func (p *pool) Moved(a, b []int) record.Section {
	before, after := p.report(a), p.report(b)
	table := record.Table{Header: []string{"leaf", "A", "B", "layer"}}
	for i, leaf := range after.Leaves {
		if was := before.Leaves[i].Count; was*after.Samples != leaf.Count*before.Samples {
			table.Rows = append(table.Rows, []string{leaf.Leaf, fmt.Sprintf("%d/%d", was, before.Samples), fmt.Sprintf("%d/%d", leaf.Count, after.Samples), leaf.Layer})
		}
	}
	if table.Rows == nil {
		return record.Section{}
	}
	return record.Section{Title: "Diagnoses that moved", Tables: []record.Table{table}, Data: record.ValueOf(map[string]Report{"a": before, "b": after})}
}
