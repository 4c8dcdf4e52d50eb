// Package table streams rows from CSV, TSV, xlsx, JSON Lines and JSON files, as people really save them. A file gives
// the rows that its clean form would, or an error that names the cause.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// maxRowBytes limits one row, so that a quote left open cannot pull a whole file into memory.
const maxRowBytes = 64 << 20

// Options settle what a file cannot say about itself. The zero value suits most files.
type Options struct {
	Encoding  string   // such as windows-1252; UTF-8, or UTF-16 with a byte-order mark, needs none
	Sheet     string   // of a workbook; a path may also end in #Sheet
	Separator string   // found from the header by default
	Decimal   string   // "." or ","; found from the cells by default
	Dates     string   // DayFirst or MonthFirst; found from the cells by default
	Known     []string // column names to match whatever their case and spacing, and to find the header by
	Flags     bool     // the command has flags for these options, so messages name those and not holdfast.yaml
}

// setting says how to give an option one of some values.
func (o Options) setting(key string, values ...string) string {
	form, place := "`%s: %s`", " to holdfast.yaml"
	if o.Flags {
		form, place = "`--%s %s`", ""
	}
	for i, value := range values {
		values[i] = fmt.Sprintf(form, key, value)
	}
	return "add " + strings.Join(values, " or ") + place
}

// explain says which option would settle a value that can be read in two ways.
func (o Options) explain(err error) string {
	switch {
	case errors.Is(err, errUnclearOrder):
		return err.Error() + ", or " + o.setting("dates", DayFirst, MonthFirst)
	case errors.Is(err, errUnclearMark):
		return err.Error() + ": " + o.setting("decimal", `","`, `"."`)
	}
	return err.Error()
}

// Row is one record of a file.
type Row struct {
	Cells  []spec.Member // in the file's order; unless Typed, every cell is a string, and an empty cell is ""
	Origin record.Origin
	Typed  bool // from JSON, so a string is really a string

	source *source
}

// source is what all the rows of one file share.
type source struct {
	path    string
	options Options
	inList  bool              // the rows stand in a JSON list
	columns []column          // of a file with a header
	orders  map[string]string // each column's order of day and month, once a date has needed it
}

// Get returns a column's value, which is absent when the row has no such column.
func (r Row) Get(column string) record.Value {
	for i := range r.Cells {
		if r.Cells[i].Key == column {
			return r.Cells[i].Value
		}
	}
	return ""
}

// Node returns the row as one mapping.
func (r Row) Node() spec.Node { return spec.Node{Value: spec.Object(r.Cells), Origin: r.Origin} }

// InList reports whether the row is an item of a JSON list.
func (r Row) InList() bool { return r.source != nil && r.source.inList }

// Errorf reports a fault at the row.
func (r Row) Errorf(format string, args ...any) error { return spec.Errorf(r.Origin, format, args...) }

// cellFault reports a cell that cannot be read.
func (r Row) cellFault(column string, err error) error {
	var options Options
	if r.source != nil {
		options = r.source.options
	}
	return r.Errorf("%s: %s", column, options.explain(err))
}

// Blank reports whether a cell holds nothing: it is absent, null or only white space.
func Blank(cell record.Value) bool {
	return cell.IsNull() || cell.IsString() && strings.TrimSpace(cell.Text()) == ""
}

// Structured returns the object or list that a cell's text spells in JSON or Python, and any other cell as it is.
func Structured(cell record.Value) record.Value {
	if !strings.HasPrefix(string(cell), `"{`) && !strings.HasPrefix(string(cell), `"[`) {
		return cell
	}
	if parsed := cell.Parsed(); parsed != cell || !strings.Contains(string(cell), "'") {
		return parsed
	}
	return cmp.Or(pythonLiteral(cell.Text()), cell)
}

// Extensions lists the endings of the files that Rows reads, apart from .txt.
var Extensions = []string{".csv", ".tsv", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json"}

// Rows yields each row of a file. An error ends the sequence.
func Rows(path string, o Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		from := &source{path: path, options: o, orders: map[string]string{}}
		if file, sheet := SplitSheet(path); sheet != "" {
			from.path, from.options.Sheet = file, sheet
		}
		err := from.read(func(row Row) bool { return yield(row, nil) })
		if err == nil {
			return
		}
		if _, placed := errors.AsType[*spec.Error](err); !placed {
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				err = failure.Err
			}
			err = fmt.Errorf("%s: %w", from.path, err)
		}
		yield(Row{}, err)
	}
}

// SplitSheet separates "book.xlsx#Sheet" into its file and sheet. Any other path has no sheet.
func SplitSheet(path string) (file, sheet string) {
	if i := strings.LastIndexByte(path, '#'); i >= 0 && isWorkbook(path[:i]) {
		return path[:i], path[i+1:]
	}
	return path, ""
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isWorkbook(path string) bool { return extension(path) == ".xlsx" || extension(path) == ".xlsm" }

func (s *source) read(emit func(Row) bool) error {
	if err := s.options.Validate(); err != nil {
		return err
	}
	if isWorkbook(s.path) {
		return s.readWorkbook(emit)
	}
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	text := s.decoded(file)
	switch extension(s.path) {
	case ".csv", ".tsv", ".txt":
		return s.readDelimited(text, emit)
	case ".jsonl", ".ndjson", ".json":
		return s.readJSON(text, emit)
	}
	return s.fault(0, "cannot read rows from this kind of file: save it as .csv, .tsv, .xlsx, .jsonl or .json")
}

func (s *source) decoded(file io.Reader) io.Reader {
	var unmarked transform.Transformer = transform.Nop
	if encoding, err := htmlindex.Get(s.options.Encoding); err == nil {
		unmarked = encoding.NewDecoder()
	}
	return transform.NewReader(file, textunicode.BOMOverride(unmarked))
}

// Validate reports an option that has no meaning.
func (o Options) Validate() error {
	if _, err := htmlindex.Get(o.Encoding); err != nil && o.Encoding != "" {
		return fmt.Errorf("unknown encoding %q: use a name such as utf-8, utf-16le, windows-1252 or shift_jis", o.Encoding)
	}
	switch {
	case len(o.Separator) > 1 && o.Separator != "tab":
		return fmt.Errorf(`separator needs one character or "tab", not %q`, o.Separator)
	case !slices.Contains([]string{"", ".", ","}, o.Decimal):
		return fmt.Errorf(`decimal needs "." or ",", not %q`, o.Decimal)
	case !slices.Contains([]string{"", DayFirst, MonthFirst}, o.Dates):
		return fmt.Errorf("dates needs %s or %s, not %q", DayFirst, MonthFirst, o.Dates)
	}
	return nil
}

func (s *source) fault(line int, format string, args ...any) error {
	return &spec.Error{File: s.path, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (s *source) notText(line int) error {
	return s.fault(line, "this is not UTF-8 text: save it as UTF-8, or name its encoding: %s", s.options.setting("encoding", "windows-1252"))
}

// known returns the caller's spelling of a column name.
func (s *source) known(name string) (string, bool) {
	if len(name) > 200 {
		return name, false
	}
	folded := Fold(name)
	for _, known := range s.options.Known {
		if Fold(known) == folded {
			return known, true
		}
	}
	return name, false
}

// Fold reduces a name to what matters in it, so that "Ticket ID" and "ticket_id" are equal.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
