package routing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/record"
)

// Names lists the classes.
func (r *Report) Names() []string {
	names := make([]string, len(r.Classes))
	for i, class := range r.Classes {
		names[i] = class.Name
	}
	return names
}

// Detail lays out the report, or the part about one class, with at most top rows in each list.
func (r *Report) Detail(class string, top int) []record.Section {
	if class != "" {
		pairs := slices.DeleteFunc(slices.Clone(r.Mistakes()), func(c Cell) bool { return c.Expected != class && c.Route != class })
		return []record.Section{classSection(class, []Class{r.Class(class)}, top), r.pairSection("Confused with", pairs, top)}
	}
	operations, others := r.splitMistakes()
	weakest := slices.DeleteFunc(slices.Clone(r.Classes), func(c Class) bool { return c.Support == 0 })
	slices.SortStableFunc(weakest, func(a, b Class) int { return cmp.Compare(a.F1, b.F1) })
	sections := []record.Section{
		r.pairSection("Operations taken for one another", operations, top), r.pairSection("Other mistakes", others, top),
		listed("Operations that overlap", []string{"errors", "operations"}, r.Groups, top, func(g Group) []string {
			return []string{strconv.Itoa(g.Errors), strings.Join(g.Labels, ", ")}
		}),
		classSection("Classes, the weakest first", weakest, top),
		listed("Domains", []string{"domain", "classes", "right", "of", "errors within it"}, r.Domains, top, func(d Domain) []string {
			return []string{d.Name, strconv.Itoa(d.Classes), strconv.Itoa(d.Correct), strconv.Itoa(d.Support), strconv.Itoa(d.Within)}
		}),
	}
	if len(r.Shortlist) > 0 {
		var recalls []string
		for i, recall := range r.Shortlist {
			recalls = append(recalls, fmt.Sprintf("%d: %.3f", i+1, recall))
		}
		sections = append(sections, record.Section{Title: "Recall at each shortlist size", Lines: []string{firstFew(recalls, max(top, 10), "  ", short)}})
	}
	if len(r.Untested) > 0 {
		sections = append(sections, record.Section{Title: "Classes with no cases", Lines: []string{firstFew(r.Untested, top, ", ", short)}})
	}
	return sections
}

func listed[T any](title string, header []string, items []T, top int, row func(T) []string) record.Section {
	if len(items) == 0 {
		return record.Section{}
	}
	table := record.Table{Header: header}
	for _, item := range items[:min(len(items), top)] {
		table.Rows = append(table.Rows, row(item))
	}
	return record.Section{Title: cutShort(title, len(items), top), Tables: []record.Table{table}}
}

func cutShort(title string, items, top int) string {
	if items <= top {
		return title
	}
	return fmt.Sprintf("%s (%d of %d; more with --top)", title, top, items)
}

func classSection(title string, classes []Class, top int) record.Section {
	header := []string{"class", "precision", "recall", "F1", "cases", "chosen", "filter misses"}
	return listed(title, header, classes, top, func(c Class) []string {
		return []string{
			short(c.Name), fmt.Sprintf("%.3f", c.Precision), fmt.Sprintf("%.3f", c.Recall), fmt.Sprintf("%.3f", c.F1),
			strconv.Itoa(c.Support), strconv.Itoa(c.Predicted), strconv.Itoa(c.FilterMisses),
		}
	})
}

// pairSection gives each pair its messages, and both descriptions in full, since rewording them is the usual fix.
func (r *Report) pairSection(title string, pairs []Cell, top int) (section record.Section) {
	for _, cell := range pairs[:min(len(pairs), top)] {
		heading := fmt.Sprintf("%s → %s: %d of %d", short(cell.Expected), short(cell.Route), cell.Count, r.Class(cell.Expected).Support)
		if cell.FilterMisses > 0 {
			heading += fmt.Sprintf(", %d never shortlisted", cell.FilterMisses)
		}
		section.Title, section.Lines = cutShort(title, len(pairs), top), append(section.Lines, heading)
		for _, name := range []string{cell.Expected, cell.Route} {
			if description := r.Class(name).Description; description != "" {
				section.Lines = append(section.Lines, "    "+short(name)+": "+description)
			}
		}
		for _, example := range cell.Examples {
			section.Lines = append(section.Lines, `    "`+record.Clip(example, 72)+`"`)
		}
	}
	return section
}

func (r *Report) splitMistakes() (operations, others []Cell) {
	for _, cell := range r.Mistakes() {
		if r.Class(cell.Expected).Role == Operation && r.Class(cell.Route).Role == Operation {
			operations = append(operations, cell)
		} else {
			others = append(others, cell)
		}
	}
	return operations, others
}
