package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const maxDepth = 200

var errTooDeep = fmt.Errorf("this row is nested more than %d deep", maxDepth)

// readJSON reads objects that follow one another, or that stand in a list.
func (s *source) readJSON(text io.Reader, emit func(Row) bool) error {
	lines := &lineCounter{reader: text}
	decoder := jsontext.NewDecoder(bufio.NewReaderSize(lines, 64<<10), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	objects := objectSplitter{source: s, names: map[string]*columnName{}}
	for {
		kind := decoder.PeekKind()
		if kind == ']' || kind == '[' && decoder.StackDepth() == 0 {
			if _, err := decoder.ReadToken(); err != nil {
				return s.jsonFault(err, decoder, lines)
			}
			s.inList = true
			continue
		}
		raw, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return s.jsonFault(err, decoder, lines)
		}
		row, err := objects.row(raw, lines.lineAt(decoder.InputOffset()-int64(len(raw))))
		if err != nil || !emit(row) {
			return err
		}
	}
}

// jsonFault blames the line where the broken row starts, since a row left open only fails on a later one.
func (s *source) jsonFault(err error, decoder *jsontext.Decoder, lines *lineCounter) error {
	unread := decoder.UnreadBuffer()
	line := lines.lineAt(decoder.InputOffset() + int64(len(unread)-len(bytes.TrimLeft(unread, ", \t\r\n"))))
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errRowTooLong):
		return s.fault(line, "%v", errRowTooLong)
	case bytes.IndexByte(unread, 0) >= 0:
		return s.notText(line)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return s.fault(line, "this is not valid JSON: the file ends in the middle of a row")
	case isSyntax && strings.Contains(syntax.Err.Error(), "max depth"):
		return s.fault(line, "%v", errTooDeep)
	case isSyntax && (bytes.Contains(firstRow(unread), []byte("NaN")) || bytes.Contains(firstRow(unread), []byte("Infinity"))):
		return s.fault(line, "this is not valid JSON (%v): write null in place of NaN or Infinity", syntax.Err)
	case isSyntax:
		return s.fault(line, "this is not valid JSON: %v", syntax.Err)
	}
	return err
}

func firstRow(unread []byte) []byte {
	row, _, _ := bytes.Cut(bytes.TrimSpace(unread), []byte("\n"))
	return row
}

// lineCounter turns offsets, asked for in rising order, into line numbers.
type lineCounter struct {
	reader      io.Reader
	read, asked int64
	breaks      []int64 // those after the last offset asked for
	passed      int
}

func (c *lineCounter) Read(buffer []byte) (int, error) {
	if c.read-c.asked > maxRowBytes {
		return 0, errRowTooLong
	}
	n, err := c.reader.Read(buffer)
	for at := 0; ; at++ {
		next := bytes.IndexByte(buffer[at:n], '\n')
		if next < 0 {
			break
		}
		at += next
		c.breaks = append(c.breaks, c.read+int64(at))
	}
	c.read += int64(n)
	return n, err
}

func (c *lineCounter) lineAt(offset int64) int {
	before, _ := slices.BinarySearch(c.breaks, offset)
	c.breaks, c.passed, c.asked = c.breaks[before:], c.passed+before, offset
	return c.passed + 1
}

// columnName is a column as the caller spells it.
type columnName struct{ key, pointer string }

func newColumnName(key string) *columnName {
	return &columnName{key, string(jsontext.Pointer("").AppendToken(key))}
}

type objectSplitter struct {
	source *source
	names  map[string]*columnName // by quoted key
	width  int                    // of the last row
}

func (o *objectSplitter) row(raw jsontext.Value, line int) (Row, error) {
	if !utf8.Valid(raw) {
		return Row{}, o.source.notText(line)
	}
	if raw.Kind() != '{' {
		return Row{}, o.source.fault(line, `each row must be a JSON object such as {"input": "…"}, not %s`, record.Clip(string(raw), 40))
	}
	object, err := record.ParseValue(raw)
	if err != nil {
		return Row{}, err
	}
	row := Row{Cells: make([]spec.Member, 0, o.width), Origin: record.Origin{File: o.source.path, Line: line}, Typed: true, source: o.source}
	for rest := string(object[1:]); len(rest) > 1; {
		keyEnd := valueEnd(rest)
		name := o.name(rest[:keyEnd])
		rest = rest[keyEnd+1:]
		end := valueEnd(rest)
		if end < 0 {
			return Row{}, row.Errorf("%v", errTooDeep)
		}
		if len(row.Cells) == maxColumns {
			return Row{}, row.Errorf("this row has more than %d keys", maxColumns)
		}
		if row.Get(name.key) != "" {
			return Row{}, row.Errorf("%q is given twice in this row: remove or rename one", name.key)
		}
		origin := record.Origin{File: o.source.path, Pointer: name.pointer, Line: line}
		row.Cells = append(row.Cells, spec.Member{Key: name.key, Node: spec.Node{Value: record.Value(rest[:end]), Origin: origin}})
		rest = rest[end+1:]
	}
	o.width = len(row.Cells)
	return row, nil
}

func (o *objectSplitter) name(quoted string) *columnName {
	if name := o.names[quoted]; name != nil {
		return name
	}
	quoted = strings.Clone(quoted)
	written := record.Value(quoted).Text()
	key := written
	// A leading underscore, as in _id, marks a different key.
	if !strings.HasPrefix(written, "_") {
		key, _ = o.source.known(written)
	}
	name := newColumnName(key)
	if len(o.names) < maxColumns {
		o.names[quoted] = name
	}
	return name
}

// valueEnd finds where the first value ends in valid, compact JSON that continues after it. It is -1 for
// one that is nested too deep.
func valueEnd(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth++; depth > maxDepth {
				return -1
			}
		case '}', ']':
			if depth == 0 {
				return i
			}
			depth--
		case ',', ':':
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}
