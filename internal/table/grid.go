package table

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const (
	maxColumns       = 16384 // as in Excel
	headerSearchRows = 40
	lookAheadRows    = 1000 // the rows that show what each column holds
	lookAheadBytes   = 4 << 20
)

// line is one row of a text file or a sheet, before it has a header.
type line struct {
	number int
	cells  []string
}

func isEmpty(cell string) bool { return strings.TrimSpace(cell) == "" }

func (l line) filled() int {
	count := 0
	for _, cell := range l.cells {
		if !isEmpty(cell) {
			count++
		}
	}
	return count
}

// readAhead returns up to limit lines that hold something, and the error that stopped it early.
func readAhead(next func() (line, error), limit int) ([]line, error) {
	var lines []line
	for size := 0; len(lines) < limit && size < lookAheadBytes; {
		l, err := next()
		if err != nil {
			return lines, err
		}
		if l.filled() > 0 {
			lines = append(lines, l)
			for _, cell := range l.cells {
				size += len(cell) + 16
			}
		}
	}
	return lines, nil
}

// readGrid turns lines into rows. A sheet has no separator.
func (s *source) readGrid(next func() (line, error), separator byte, emit func(Row) bool) error {
	ahead, err := readAhead(next, lookAheadRows)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if len(ahead) == 0 {
		return nil
	}
	at := s.findHeader(ahead)
	g := grid{source: s, header: ahead[at], separator: separator}
	ahead = ahead[at+1:]
	if err := g.nameColumns(ahead); err != nil {
		return err
	}
	g.studyColumns(ahead)
	for {
		var l line
		if len(ahead) > 0 {
			l, ahead = ahead[0], ahead[1:]
		} else if l, err = next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if g.skips(l) {
			continue
		}
		if isTotal, err := g.total(l); isTotal && err == nil {
			continue
		} else if err != nil {
			return err
		}
		if row, err := g.row(l); err != nil || !emit(row) {
			return err
		}
	}
}

func (s *source) knownIn(cells []string) int {
	var found []string
	for _, cell := range cells {
		if name, known := s.known(cell); known && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return len(found)
}

// findHeader passes over a title and notes above the table. When in doubt it takes the first line, where a mistake
// ends in an error about the width of a row, and never in a lost row.
func (s *source) findHeader(lines []line) int {
	lines = lines[:min(len(lines), headerSearchRows)]
	widest := 0
	for i, l := range lines {
		known, filled := s.knownIn(l.cells), l.filled()
		if i == 0 && known > 0 {
			return 0
		}
		if i > 0 && !slices.ContainsFunc(l.cells, isNumber) {
			above := lines[i-1]
			apart := l.number > above.number+1
			padded := len(above.cells) > above.filled()
			wider := filled > widest
			switch {
			case known >= 2 && (wider || apart),
				known == 1 && widest == 1 && (wider || apart),
				known == 0 && widest == 1 && wider && (apart || padded || strings.Contains(above.cells[0], " ")) && sameWidth(lines[i:]) == len(lines)-i:
				return i
			}
		}
		if known > 0 {
			return 0
		}
		widest = max(widest, filled)
	}
	return 0
}

// sameWidth counts the lines that have as many cells as the first.
func sameWidth(lines []line) int {
	count := 0
	for _, l := range lines {
		if len(l.cells) == len(lines[0].cells) {
			count++
		}
	}
	return count
}

// grid is a table with a header.
type grid struct {
	*source
	header    line
	separator byte
	marks     decimalMarks // seen anywhere in the file
	rows      int          // so far
}

type column struct {
	*columnName
	index int // among the line's cells
	kind  columnKind
	marks decimalMarks

	filled int     // cells so far
	sum    float64 // of those, if they are numbers
}

func (g *grid) nameColumns(ahead []line) error {
	seen := map[string]bool{}
	for i, cell := range g.header.cells {
		name, _ := g.known(strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }))
		switch {
		case name == "":
			continue
		case seen[name]:
			return g.fault(g.header.number, "two columns are named %q: rename or remove one", name)
		}
		seen[name] = true
		g.columns = append(g.columns, column{columnName: newColumnName(name), index: i})
	}
	if len(ahead) > 0 && g.knownIn(g.header.cells) == 0 && isNumber(g.columns[0].key) {
		return g.fault(g.header.number, "this row holds data where the names of the columns should be: add a header above it")
	}
	return nil
}

// skips reports an empty line, or the header again where two files were joined.
func (g *grid) skips(l line) bool {
	return !slices.ContainsFunc(l.cells, func(cell string) bool { return !isEmpty(cell) }) ||
		len(g.columns) > 1 && slices.Equal(l.cells, g.header.cells)
}

func (g *grid) row(l line) (Row, error) {
	if err := g.checkWidth(l); err != nil {
		return Row{}, err
	}
	g.rows++
	row := Row{Cells: make([]spec.Member, len(g.columns)), Origin: record.Origin{File: g.path, Line: l.number}, source: g.source}
	for i := range g.columns {
		c := &g.columns[i]
		text, err := g.withDecimalPoint(c, l.cell(c.index))
		if err != nil {
			return Row{}, row.cellFault(c.key, err)
		}
		c.count(text)
		origin := record.Origin{File: g.path, Pointer: c.pointer, Line: l.number}
		row.Cells[i] = spec.Member{Key: c.key, Node: spec.Node{Value: record.String(text), Origin: origin}}
	}
	return row, nil
}

func (l line) cell(index int) string {
	if index < len(l.cells) {
		return l.cells[index]
	}
	return ""
}

func (g *grid) checkWidth(l line) error {
	named := g.columns[len(g.columns)-1].index + 1
	if g.separator != 0 && len(l.cells) < named {
		return g.fault(l.number, "this row has %s, but the header on line %d has %d: add the missing cells, or put quotes around a cell that spans lines",
			record.Count(len(l.cells), "cell"), g.header.number, named)
	}
	if len(l.cells) <= len(g.columns) {
		return nil
	}
	// An unnamed first column is the row number that pandas and R write.
	for i := 1; i < len(l.cells); i++ {
		switch {
		case !isEmpty(g.header.cell(i)) || isEmpty(l.cells[i]):
		case g.separator != 0 && i >= named:
			return g.fault(l.number, "this row has %d cells, but the header on line %d has %d: put quotes around a cell that holds %q",
				len(l.cells), g.header.number, named, string(g.separator))
		default:
			return g.fault(l.number, "%q is in column %d, which has no name on line %d: name the column, or clear it", record.Clip(l.cells[i], 30), i+1, g.header.number)
		}
	}
	if first := strings.TrimSpace(l.cells[0]); isEmpty(g.header.cell(0)) && strings.Trim(first, "0123456789") != "" {
		return g.fault(l.number, "%q is in column 1, which has no name on line %d: name the column, or clear it", record.Clip(first, 30), g.header.number)
	}
	return nil
}
