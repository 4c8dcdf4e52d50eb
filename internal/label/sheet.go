package label

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/table"
)

// cellLength keeps text within what a spreadsheet's cell holds, 32,767 UTF-16 units, whatever its script.
const cellLength = 16_000

// WriteSheet writes items for a person to fill in, as CSV, TSV or xlsx by the name's ending.
func WriteSheet(w io.Writer, name string, items []*Item) error {
	var shown []string
	for _, item := range items {
		for _, text := range item.Texts {
			if !slices.Contains(shown, text.Name) {
				shown = append(shown, text.Name)
			}
		}
	}
	withFindings := slices.ContainsFunc(items, func(item *Item) bool { return item.Finding != nil })
	header := slices.Concat([]string{"id"}, shown, []string{"statement"})
	if withFindings {
		header = append(header, "quote", "finding")
	}
	rows := [][]string{append(header, "choices", "human", "note", "by")}
	for _, item := range items {
		row := make([]string, 1+len(shown))
		row[0] = item.ID
		for _, text := range item.Texts {
			at := 1 + slices.Index(shown, text.Name)
			row[at] = fitted(strings.TrimPrefix(row[at]+"\n\n"+text.Body, "\n\n"))
		}
		if row = append(row, item.Statement); withFindings {
			row = append(row, fitted(item.Finding.Quote), item.Finding.Reason)
		}
		rows = append(rows, append(row, strings.Join(item.Choices, " / "), "", "", ""))
	}
	return table.Write(w, name, slices.Values(rows))
}

func fitted(text string) string {
	if letters := []rune(text); len(letters) > cellLength {
		return fmt.Sprintf("%s\n[%d more characters: label this one in the terminal]", string(letters[:cellLength]), len(letters)-cellLength)
	}
	return text
}

// Filled is one row of a spreadsheet that a person has answered.
type Filled struct {
	ID, Word, Note, By string
	Origin             record.Origin
}

// ReadSheet returns the rows that have an answer, and counts those that have none.
func ReadSheet(path string, options table.Options) (filled []Filled, blank int, err error) {
	options.Known = []string{"id", "human", "label", "verdict", "note", "by"}
	for row, err := range table.Rows(path, options) {
		if err != nil {
			return nil, 0, err
		}
		id, word := Cell(row, "id"), cmp.Or(Cell(row, "human"), Cell(row, "label"), Cell(row, "verdict"))
		switch {
		case word == "":
			blank++
		case id == "":
			return nil, 0, row.Errorf("this row has no id: keep the id column that `holdfast label --export` wrote")
		default:
			filled = append(filled, Filled{strings.ToLower(id), word, Cell(row, "note"), Cell(row, "by"), row.Origin})
		}
	}
	if len(filled) == 0 {
		return nil, 0, fmt.Errorf("%s has no answers: fill in its `human` column", path)
	}
	return filled, blank, nil
}
