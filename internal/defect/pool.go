package defect

import (
	"fmt"
	"strconv"
	"strings"

	"holdfast/internal/record"
)

// Count is a run's findings of one defect.
type Count struct {
	Defect   string `json:"defect"`
	Severity string `json:"severity"`
	FoundBy  string `json:"found_by"` // judge or code
	Findings int    `json:"findings"`
	Samples  int    `json:"samples"` // that have any
	Seen     int    `json:"seen"`    // samples in which it was looked for
}

type pool struct {
	key          Key
	observations []record.Observation
}

// Pool counts the findings of a set of samples.
func (k Key) Pool(observations []record.Observation) record.Pool { return &pool{k, observations} }

// Metrics is empty, because each sample reports its own counts as metrics.
func (p *pool) Metrics([]int) map[string]float64 { return nil }

func (p *pool) counts(members []int) (counts []Count) {
	for _, severity := range p.key.Severities() {
		for _, d := range p.key {
			if d.Severity == severity {
				counts = append(counts, p.count(&d, members))
			}
		}
	}
	return counts
}

func (p *pool) count(d *Defect, members []int) Count {
	count := Count{Defect: d.Name, Severity: d.Severity, FoundBy: "code"}
	if d.Judged() {
		count.FoundBy = "judge"
	}
	for _, member := range members {
		if found, seen := p.observations[member].Mark.Metrics[d.Name]; seen {
			count.Seen, count.Findings, count.Samples = count.Seen+1, count.Findings+int(found), count.Samples+min(int(found), 1)
		}
	}
	return count
}

func (p *pool) Section(members []int) record.Section {
	counts, bySeverity := p.counts(members), map[string]int{}
	table := record.Table{Header: []string{"defect", "severity", "findings", "in samples", "seen", "found by"}}
	for _, c := range counts {
		bySeverity[c.Severity] += c.Findings
		seen := fmt.Sprintf("%d/%d", c.Seen, len(members))
		table.Rows = append(table.Rows, []string{c.Defect, c.Severity, strconv.Itoa(c.Findings), strconv.Itoa(c.Samples), seen, c.FoundBy})
	}
	var totals []string
	for _, severity := range p.key.Severities() {
		totals = append(totals, fmt.Sprintf("%d %s", bySeverity[severity], severity))
	}
	return record.Section{
		Title: "Defects: " + strings.Join(totals, ", "), Tables: []record.Table{table},
		Data: record.ValueOf(map[string]any{"defects": counts, "severities": bySeverity}),
	}
}

// Moved is empty, because a comparison already tests each defect's metric.
func (p *pool) Moved(_, _ []int) record.Section { return record.Section{} }
