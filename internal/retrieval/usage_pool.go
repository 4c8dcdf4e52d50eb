package retrieval

import (
	"fmt"
	"maps"
	"slices"

	"holdfast/internal/record"
)

// AnyKind stands for all items together, whatever their kind.
const AnyKind = ""

// Usage is, for each kind, how many items one sample was offered and how many it drew on.
type Usage map[string]Drawn

// Drawn counts items, or samples.
type Drawn struct {
	Offered int `json:"offered"`
	Used    int `json:"used"`
}

// UsageOf counts the items that Used judged.
func UsageOf(offered []Item, used []bool) Usage {
	usage := Usage{}
	for i, item := range offered {
		for _, kind := range slices.Compact([]string{AnyKind, item.Kind}) {
			drawn := usage[kind]
			if drawn.Offered++; used[i] {
				drawn.Used++
			}
			usage[kind] = drawn
		}
	}
	return usage
}

// UsagePool counts the samples that were offered each kind, and those that used it. It satisfies record.Pool.
type UsagePool struct {
	usages []Usage
	kinds  []string
}

// NewUsagePool reads observations whose Facts are a Usage. The kinds that are given are reported even if never offered.
func NewUsagePool(observations []record.Observation, kinds []string) *UsagePool {
	p, known := &UsagePool{usages: make([]Usage, len(observations))}, Usage{AnyKind: {}}
	for _, kind := range kinds {
		known[kind] = Drawn{}
	}
	for i, o := range observations {
		if o.Mark.Facts.Decode(&p.usages[i]) == nil {
			maps.Copy(known, p.usages[i])
		}
	}
	p.kinds = slices.Sorted(maps.Keys(known))
	return p
}

func (p *UsagePool) samples(members []int) Usage {
	samples := make(Usage, len(p.kinds))
	for _, member := range members {
		for kind, items := range p.usages[member] {
			samples[kind] = Drawn{samples[kind].Offered + min(items.Offered, 1), samples[kind].Used + min(items.Used, 1)}
		}
	}
	return samples
}

// Metrics gives the share of samples that were offered each kind, and the share that used it.
func (p *UsagePool) Metrics(members []int) map[string]float64 {
	m, samples := map[string]float64{}, p.samples(members)
	for _, kind := range p.kinds {
		prefix := kind + "."
		if kind == AnyKind {
			prefix = ""
		}
		m[prefix+"offered"] = float64(samples[kind].Offered) / float64(len(members))
		m[prefix+"used"] = float64(samples[kind].Used) / float64(len(members))
	}
	return m
}

func (p *UsagePool) section(title string, data any, cells func(kind string) (offered, used string)) record.Section {
	const shownKinds = 8
	section, table := record.Section{Title: title, Data: record.ValueOf(data)}, record.Table{Header: []string{"kind", "offered in", "used in"}}
	for _, kind := range p.kinds[1:min(len(p.kinds), shownKinds+1)] {
		offered, used := cells(kind)
		table.Rows = append(table.Rows, []string{kind, offered, used})
	}
	if more := len(p.kinds) - 1 - shownKinds; more > 0 {
		section.Lines = []string{record.Count(more, "more kind") + ": use --format json"}
	}
	if len(table.Rows) > 0 {
		section.Tables = []record.Table{table}
	}
	return section
}

// Section sets what was offered beside what was used.
func (p *UsagePool) Section(members []int) record.Section {
	samples := p.samples(members)
	title := fmt.Sprintf("Evidence: offered in %d of %s, used in %d", samples[AnyKind].Offered, record.Count(len(members), "sample"), samples[AnyKind].Used)
	return p.section(title, samples, func(kind string) (string, string) {
		return fmt.Sprint(samples[kind].Offered), fmt.Sprint(samples[kind].Used)
	})
}

// Moved sets the two sides' counts beside each other.
func (p *UsagePool) Moved(a, b []int) record.Section {
	before, after := p.samples(a), p.samples(b)
	if maps.Equal(before, after) {
		return record.Section{}
	}
	change := func(x, y int) string { return fmt.Sprintf("%d of %d → %d of %d", x, len(a), y, len(b)) }
	title := "Evidence: used in " + change(before[AnyKind].Used, after[AnyKind].Used)
	return p.section(title, map[string]Usage{"a": before, "b": after}, func(kind string) (string, string) {
		return change(before[kind].Offered, after[kind].Offered), change(before[kind].Used, after[kind].Used)
	})
}
