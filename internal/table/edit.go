package table

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

var errNoRow = errors.New("its row cannot be told apart from the others")

// EditObject changes the text of the JSON row that starts on a line.
func EditObject(origin record.Origin, text string, change func(object string) (string, error)) (string, error) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	var spans [][2]int
	for line, counted := 1, 0; line <= origin.Line; {
		if kind := decoder.PeekKind(); kind == '[' || kind == ']' {
			_, _ = decoder.ReadToken()
			continue
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			break
		}
		end := int(decoder.InputOffset())
		start := end - len(raw)
		if line, counted = line+strings.Count(text[counted:start], "\n"), start; line == origin.Line {
			spans = append(spans, [2]int{start, end})
		}
	}
	if len(spans) != 1 {
		return "", errNoRow
	}
	changed, err := change(text[spans[0][0]:spans[0][1]])
	return text[:spans[0][0]] + changed + text[spans[0][1]:], err
}

// SetCell changes one cell of CSV or TSV text, adding its column if need be. Every other cell stays as it was written.
func SetCell(origin record.Origin, text string, o Options, column, value string) (string, error) {
	s := &source{path: origin.File, options: o}
	form := s.sniff([]byte(text[:min(len(text), sniffBytes)]))
	rows, err := s.rawRows(text, form)
	if err != nil {
		return "", err
	}
	var filled []line
	for _, row := range rows {
		if row.filled() > 0 {
			filled = append(filled, row.line)
		}
	}
	if !slices.ContainsFunc(filled, func(l line) bool { return l.number == origin.Line }) {
		return "", errNoRow
	}
	header := filled[s.findHeader(filled)]
	index := slices.IndexFunc(header.cells, func(name string) bool { return Fold(name) == Fold(column) })
	isNew := index < 0
	if isNew {
		index = len(header.cells)
	}
	var out strings.Builder
	for _, row := range rows {
		switch {
		case row.number == origin.Line:
			row.set(index, form.quote(guard(value)), form)
		case isNew && slices.Equal(row.cells, header.cells):
			row.set(index, column, form)
		case isNew && row.number > header.number && row.filled() > 0:
			row.set(index, "", form)
		}
		out.WriteString(strings.Join(row.raw, string(form.separator)) + row.end)
	}
	if before := otherCells(text, s, column); before == "" || before != otherCells(out.String(), s, column) {
		return "", errors.New("its row cannot be edited without changing how the others are read")
	}
	return out.String(), nil
}

// otherCells gives all that some text is read as, apart from one column. It is empty when the text cannot be read.
func otherCells(text string, like *source, column string) string {
	var cells strings.Builder
	err := (&source{path: like.path, options: like.options}).readDelimited(strings.NewReader(text), func(row Row) bool {
		cells.WriteString(string(row.Node().Without(column).Value))
		return true
	})
	if err != nil {
		return ""
	}
	return cells.String()
}

// rawRow is a row with its cells and its line break as they were written.
type rawRow struct {
	line
	raw []string
	end string
}

func (r *rawRow) set(index int, cell string, form dialect) {
	if form.spaced && index > 0 {
		cell = " " + cell
	}
	r.raw = append(r.raw, make([]string, max(0, index+1-len(r.raw)))...)
	r.raw[index] = cell
}

func (d dialect) quote(cell string) string {
	if strings.ContainsAny(cell, "\"\r\n"+string(d.separator)) {
		return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return cell
}

func (s *source) rawRows(text string, form dialect) (rows []rawRow, err error) {
	splitter, rest := s.newSplitter(strings.NewReader(text), form), []byte(text)
	for {
		read, start := splitter.number, len(text)-len(rest)
		cut, err := splitter.next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		for ; read < splitter.number; read++ {
			advance, _, _ := splitLines(rest, true)
			rest = rest[advance:]
		}
		whole := text[start : len(text)-len(rest)]
		row := rawRow{line: cut, end: whole[len(strings.TrimRight(whole, "\r\n")):]}
		// A cell was written with as many separators as it holds.
		pieces := strings.Split(strings.TrimSuffix(whole, row.end), string(form.separator))
		for _, cell := range cut.cells {
			count := 1 + strings.Count(cell, string(form.separator))
			row.raw, pieces = append(row.raw, strings.Join(pieces[:count], string(form.separator))), pieces[count:]
		}
		row.raw = append(row.raw, pieces...)
		rows = append(rows, row)
	}
}
