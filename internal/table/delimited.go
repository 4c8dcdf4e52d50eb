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
)

const sniffBytes = 64 << 10

var errRowTooLong = fmt.Errorf("this row is longer than %d MiB: look for a quote or bracket that is never closed", maxRowBytes>>20)

// dialect is how a text file separates its cells.
type dialect struct {
	separator byte
	spaced    bool // a space follows each separator
}

func (s *source) readDelimited(text io.Reader, emit func(Row) bool) error {
	buffered := bufio.NewReaderSize(text, sniffBytes)
	start, err := buffered.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.HasPrefix(start, []byte("PK\x03\x04")) {
		return s.fault(0, "this is a workbook, not text: end its name in .xlsx")
	}
	found := s.sniff(start)
	return s.readGrid(s.newSplitter(buffered, found).next, found.separator, emit)
}

// sniff takes the separator that finds the most known columns, and then the widest consistent table.
func (s *source) sniff(start []byte) dialect {
	separators := ",;\t|"
	switch given := s.options.Separator; {
	case given == "tab":
		separators = "\t"
	case given != "":
		separators = given
	case isSeparatorHint(firstLine(start)):
		separators = string(start[4])
	case extension(s.path) == ".tsv":
		separators = "\t,;|"
	}
	var best dialect
	var bestScore []int
	for _, separator := range []byte(separators) {
		candidate := dialect{separator: separator}
		lines, _ := readAhead(s.newSplitter(bytes.NewReader(start), candidate).next, headerSearchRows)
		var score []int
		if len(lines) > 0 {
			table := lines[s.findHeader(lines):]
			header := table[0].cells
			score = []int{s.knownIn(header), min(len(header), 2), sameWidth(table), len(header)}
			candidate.spaced = len(header) > 1 && !slices.ContainsFunc(header[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
		}
		if best.separator == 0 || slices.Compare(score, bestScore) > 0 {
			best, bestScore = candidate, score
		}
	}
	return best
}

func firstLine(start []byte) string {
	_, line, _ := splitLines(start, true)
	return string(line)
}

// isSeparatorHint recognises the "sep=;" line that tells Excel how to open a file.
func isSeparatorHint(line string) bool { return len(line) == 5 && strings.EqualFold(line[:4], "sep=") }

// splitter cuts text into cells. Unlike encoding/csv, it can take a quote inside a cell (5" disk) as text and still
// refuse a quote that is never closed, which would otherwise swallow the rows after it.
type splitter struct {
	dialect
	source  *source
	scanner *bufio.Scanner
	number  int // of the last line read
	width   int // of the last row
}

func (s *source) newSplitter(text io.Reader, d dialect) *splitter {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 16<<10), maxRowBytes)
	scanner.Split(splitLines)
	return &splitter{dialect: d, source: s, scanner: scanner}
}

// splitLines ends a line at LF, CRLF or a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	carriage := bytes.IndexByte(data[:end], '\r')
	switch {
	case carriage >= 0 && carriage < end-1:
		return carriage + 1, data[:carriage], nil
	case end < len(data) || atEOF && end > 0:
		return min(end+1, len(data)), bytes.TrimSuffix(data[:end], []byte("\r")), nil
	}
	return 0, nil, nil
}

func (p *splitter) nextLine() (string, error) {
	if !p.scanner.Scan() {
		if err := p.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			return "", p.source.fault(p.number+1, "%v", errRowTooLong)
		} else if err != nil {
			return "", err
		}
		return "", io.EOF
	}
	p.number++
	text := p.scanner.Text()
	if strings.Count(text, "\x00") == 1 && len(text) > 3 {
		return "", p.source.fault(p.number, "this line holds a NUL byte, which is not text: remove it")
	} else if !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0 {
		return "", p.source.notText(p.number)
	}
	return text, nil
}

func (p *splitter) next() (line, error) {
	rest, err := p.nextLine()
	if err != nil || p.number == 1 && isSeparatorHint(rest) {
		return line{}, err
	}
	// Files that were joined end to end carry a byte-order mark at each join.
	rest = strings.TrimPrefix(rest, "\ufeff")
	row := line{number: p.number, cells: make([]string, 0, p.width)}
	for {
		var cell string
		if cell, rest, err = p.cell(rest); err != nil {
			return line{}, err
		}
		if row.cells = append(row.cells, cell); len(row.cells) > maxColumns {
			return line{}, p.source.fault(row.number, "this row has more than %d cells", maxColumns)
		}
		if rest == "" {
			p.width = len(row.cells)
			return row, nil
		}
		if rest = rest[1:]; p.spaced {
			rest = strings.TrimPrefix(rest, " ")
		}
	}
}

// cell reads one cell. What is left starts at the next separator, or is empty.
func (p *splitter) cell(text string) (cell, rest string, err error) {
	if strings.HasPrefix(text, `"`) {
		opened := p.number
		if cell, rest, err = p.quoted(text[1:]); err != nil {
			return "", "", err
		}
		if rest = strings.TrimLeft(rest, " "); rest == "" || rest[0] == p.separator {
			return cell, rest, nil
		}
		// The quotes were part of the text, as in: "Hello" she said. That cannot be so across cells or lines.
		if p.number > opened || strings.IndexByte(cell, p.separator) >= 0 {
			return "", "", p.source.fault(opened, `a quoted cell that starts here has more text after its closing quote: write each " inside it as ""`)
		}
	}
	if end := strings.IndexByte(text, p.separator); end >= 0 {
		return text[:end], text[end:], nil
	}
	return text, "", nil
}

// quoted reads up to the closing quote, over as many lines as it takes.
func (p *splitter) quoted(text string) (cell, rest string, err error) {
	var built strings.Builder
	for opened := p.number; built.Len() <= maxRowBytes; {
		before, after, found := strings.Cut(text, `"`)
		switch {
		case found && strings.HasPrefix(after, `"`):
			built.WriteString(text[:len(before)+1])
			text = after[1:]
		case found && built.Len() == 0:
			return before, after, nil
		case found:
			built.WriteString(before)
			return built.String(), after, nil
		default:
			built.WriteString(text)
			built.WriteByte('\n')
			if text, err = p.nextLine(); errors.Is(err, io.EOF) {
				return "", "", p.source.fault(opened, `a quote opens here and is never closed: put the cell in quotes, and write each " inside it as ""`)
			} else if err != nil {
				return "", "", err
			}
		}
	}
	return "", "", p.source.fault(p.number, "%v", errRowTooLong)
}
