package table

import (
	"errors"
	"io"
	"strings"
)

// Cells cuts CSV or TSV text into rows as they stand, titles and blank rows included.
func Cells(name, text string) ([][]string, error) {
	s := &source{path: name}
	next := s.newSplitter(strings.NewReader(text), s.sniff([]byte(text[:min(len(text), sniffBytes)]))).next
	var rows [][]string
	for {
		row, err := next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, row.cells)
	}
}
