package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"
)

// merge is a cell that spans several rows of one column. Only its first row holds its text.
type merge struct {
	column, first, last int
	text                string
}

var mergePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`mergeCell ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)`) })

// readMerges lists a sheet's merges by their first row. They stand after its rows, so this skims it without parsing.
func readMerges(sheet io.Reader) (merges []merge, err error) {
	for reader := bufio.NewReaderSize(sheet, 64<<10); ; {
		element, err := reader.ReadSlice('<')
		if bytes.Contains(element[:min(len(element), 20)], []byte("mergeCell ")) {
			if ref := mergePattern().FindStringSubmatch(string(element)); ref != nil && ref[1] == ref[3] {
				merges = append(merges, merge{column: columnIndex(ref[1]), first: atoi(ref[2]), last: atoi(ref[4])})
			}
		}
		if errors.Is(err, io.EOF) {
			slices.SortFunc(merges, func(a, b merge) int { return a.first - b.first })
			return merges, nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
}

// unmerged gives each row that a merged cell spans its text. A row with nothing of its own stays empty.
func unmerged(next func() (line, error), waiting []merge) func() (line, error) {
	open := map[int]merge{}
	return func() (line, error) {
		row, err := next()
		for ; len(waiting) > 0 && waiting[0].first <= row.number; waiting = waiting[1:] {
			if m := waiting[0]; m.first == row.number && m.column < len(row.cells) {
				m.text = row.cells[m.column]
				open[m.column] = m
			}
		}
		if len(open) == 0 || row.filled() == 0 {
			return row, err
		}
		for column, m := range open {
			if row.number > m.last {
				delete(open, column)
			} else if row.cell(column) == "" {
				row.cells = append(row.cells, make([]string, max(0, column+1-len(row.cells)))...)
				row.cells[column] = m.text
			}
		}
		return row, err
	}
}
