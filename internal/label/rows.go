package label

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

// noVerdict is what other tools write where a judge gave none.
var noVerdict = []string{"unmeasured", "none", "error"}

// Cell returns a column of a row as trimmed text, which is empty for a blank.
func Cell(row table.Row, column string) string {
	if table.Blank(row.Get(column)) {
		return ""
	}
	return strings.TrimSpace(row.Get(column).Text())
}

// Word reads a verdict from a column of a row.
func Word(row table.Row, column string) (string, error) {
	word, err := ParseWord(Cell(row, column))
	if err != nil && !table.Unknown(Cell(row, column)) && !slices.Contains(noVerdict, strings.ToLower(Cell(row, column))) {
		return "", row.Errorf("%s: %v", column, err)
	}
	return word, nil
}

// MeasureFile measures a judge from rows of id, judge and human, with an optional defect. A row with no human verdict
// counts only toward the pass rate that is corrected.
func MeasureFile(path string, options table.Options, threshold Threshold) (m *Measure, warnings []string, err error) {
	options.Known = []string{"id", "judge", "human", "defect", "output"}
	m, met, repeats := &Measure{Name: path}, map[[2]string]bool{}, 0
	firstSaid := map[string]record.Origin{}
	for row, err := range table.Rows(path, options) {
		if err != nil {
			return nil, nil, err
		}
		given, err := fromRow(row)
		if err != nil {
			return nil, nil, err
		}
		if key := [2]string{given.Case, given.Part}; met[key] && given.Case != "" {
			repeats++
		} else {
			met[key] = true
		}
		m.addRow(given)
		firstSaid[given.Human] = cmp.Or(firstSaid[given.Human], row.Origin)
	}
	// Beside "correct", and with no other word for a finding, "wrong" is more likely said of the output than of the judge.
	if said := func(word string) bool { return firstSaid[word].Line > 0 }; said(Wrong) && said(Pass) && !said(Fail) && !said(Real) && !said(Overstated) {
		return nil, nil, spec.Errorf(firstSaid[Wrong], `human: "wrong" could be said of the output or of the judge's finding: write fail for an output that is wrong`)
	}
	if m.Labels == 0 {
		return nil, nil, fmt.Errorf("%s has no row with both verdicts: it needs the columns id, judge and human", path)
	}
	if repeats > 0 {
		warnings = append(warnings, fmt.Sprintf("the id of an earlier row is on %s, and each is counted", record.Count(repeats, "more row")))
	}
	m.Conclude(threshold)
	return m, warnings, nil
}

func fromRow(row table.Row) (given Label, err error) {
	given = Label{Case: Cell(row, "id"), Part: Cell(row, "defect"), Text: record.Clip(Cell(row, "output"), TextLength)}
	if given.Human, err = Word(row, "human"); err != nil || OfFinding(given.Human) {
		given.Judge = Fail // only a finding can be real or overstated, whatever the judge called it
		return given, err
	}
	if given.Judge, err = Word(row, "judge"); OfFinding(given.Judge) {
		err = row.Errorf("judge needs pass or fail (true or false), not %q", given.Judge)
	}
	return given, err
}

func (m *Measure) addRow(given Label) {
	for _, counted := range slices.Compact([]*Measure{m, m.Part(given.Part)}) {
		if given.Judge == "" {
			counted.NoVerdict++
		} else {
			counted.Judged.Add(given.Judge == Pass)
		}
	}
	if given.Judge != "" && given.Human != "" {
		m.Add(&Consensus{Label: given}, 1)
	}
}
