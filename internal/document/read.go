package document

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Format is a kind of file.
type Format string

// The formats. Plain text is read as Markdown.
const (
	Markdown Format = "markdown"
	JSON     Format = "json"
	Word     Format = "docx"
	PDF      Format = "pdf"
	Workbook Format = "xlsx"
	CSV      Format = "csv"
	HTML     Format = "html"
)

// FromText reads a string as JSON when it holds an object or a list, and otherwise as Markdown, in which rows parted by
// pipes, tabs, commas or semicolons are tables. The document's Text is the string itself.
func FromText(text string) *Document {
	if opening := strings.TrimLeft(text, " \t\r\n"); strings.HasPrefix(opening, "{") || strings.HasPrefix(opening, "[") {
		if doc, err := readJSON(text); err == nil {
			return doc
		}
	}
	return readMarkdown(text)
}

// Options are what reading a file may draw on. The zero value works.
type Options struct {
	Cache record.Cache // keeps the text of PDFs by content
}

// MaxFileBytes is the size of the largest file that Read takes.
const MaxFileBytes = 256 << 20

var formats = map[string]Format{
	".docx": Word, ".docm": Word, ".dotx": Word, ".pdf": PDF, ".xlsx": Workbook, ".xlsm": Workbook, ".csv": CSV, ".tsv": CSV,
	".html": HTML, ".htm": HTML, ".xhtml": HTML, ".json": JSON, ".jsonl": JSON, ".ndjson": JSON,
}

// convertible names the format to save in, for files that hold documents but are not read.
var convertible = map[string]Format{
	".doc": Word, ".rtf": Word, ".odt": Word, ".pages": Word, ".xls": Workbook, ".xlsb": Workbook, ".ods": Workbook,
	".numbers": Workbook, ".ppt": PDF, ".pptx": PDF, ".odp": PDF, ".msg": PDF,
}

var pictures = []string{".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp", ".heic"}

// Read reads a file, whose name gives its format. One with any other ending is read as text.
func Read(name string, content []byte, options Options) (*Document, error) {
	doc, err := read(name, content, options)
	if located := (*spec.Error)(nil); err != nil && !errors.As(err, &located) {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return doc, err
}

func read(name string, content []byte, options Options) (*Document, error) {
	extension := strings.ToLower(path.Ext(name))
	switch format := formats[extension]; {
	case len(content) > MaxFileBytes:
		return nil, ErrTooLarge
	case convertible[extension] != "":
		return nil, fmt.Errorf("%s files are not read: save it as .%s", extension, convertible[extension])
	case slices.Contains(pictures, extension):
		return &Document{Sections: []Section{{}}, Unread: []Unread{{What: "picture", Place: "the whole file", Unseen: true}}}, nil
	case format == Word:
		return readWord(content)
	case format == Workbook:
		return readWorkbook(content)
	case format == PDF:
		return readPDF(content, options.Cache)
	default:
		return readText(name, content, format)
	}
}

// Load returns the content of a file on disk, and refuses one that is too large without reading it.
func Load(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s", path)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name one file", path)
	case info.Size() > MaxFileBytes:
		return nil, fmt.Errorf("cannot read %s: %w", path, ErrTooLarge)
	}
	return os.ReadFile(path)
}

// ErrTooLarge refuses a file of more than MaxFileBytes.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB: split it", MaxFileBytes>>20)

func readText(name string, content []byte, format Format) (*Document, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(decoded) || bytes.IndexByte(decoded, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text: save it as UTF-8, or give it the ending of its format (.docx, .pdf or .xlsx)")
	}
	switch text := string(decoded); format {
	case CSV:
		return readCSV(name, text)
	case HTML:
		return readHTML(text)
	case JSON:
		doc, err := readJSON(text)
		if syntax := (*jsontext.SyntacticError)(nil); errors.As(err, &syntax) {
			line := strings.Count(text[:min(int(syntax.ByteOffset), len(text))], "\n") + 1
			return nil, &spec.Error{File: name, Line: line, Message: "this is not JSON: " + syntax.Err.Error()}
		} else if err != nil {
			return nil, errors.New("it holds no whole JSON value")
		}
		return doc, nil
	default:
		return FromText(text), nil
	}
}
