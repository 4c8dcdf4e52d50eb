package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

// Text is the format for people at a terminal. Each command draws its own, with a Printer.
const Text = "text"

// Format is a way of writing a result to a file.
type Format struct {
	Name   string
	Ending string // of a file in this format, such as ".md"
	Write  func(w io.Writer, result any) error

	Commands []string                             // those whose results it can write; nil for all
	Quote    func(w io.Writer, text string) error // sets down the text format, when Write returns ErrNoRendering
}

// ErrNoRendering is what Write returns, having written nothing, for a result that it has no layout for.
var ErrNoRendering = errors.New("this result cannot be written in that format: use --format json")

var formats = map[string]Format{"json": {Name: "json", Ending: ".json", Write: JSON}}

// RegisterFormat adds a format that --format and --out can name.
func RegisterFormat(format Format) { formats[format.Name] = format }

// FormatNames lists the formats.
func FormatNames() []string { return append([]string{Text}, slices.Sorted(maps.Keys(formats))...) }

// FormatNamed finds a format other than text.
func FormatNamed(name string) (Format, bool) {
	format, found := formats[name]
	return format, found
}

// FormatOfFile names the format that a file's ending stands for. It is empty when there is none.
func FormatOfFile(path string) string {
	for _, format := range formats {
		if strings.HasSuffix(strings.ToLower(path), format.Ending) {
			return format.Name
		}
	}
	if strings.HasSuffix(strings.ToLower(path), ".txt") {
		return Text
	}
	return ""
}

// JSON writes a result as it is encoded, so that a large one is never held whole.
func JSON(w io.Writer, result any) error {
	out := bufio.NewWriterSize(w, 64<<10)
	err := json.MarshalWrite(out, result, record.Encoding, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}

// Cost writes US dollars, or that they are not known.
func Cost(dollars *float64) string {
	if dollars == nil {
		return "unknown"
	}
	return record.Money(*dollars)
}

// Milliseconds writes a time to three figures.
func Milliseconds(ms float64) string {
	if ms < 1000 {
		return Number(ms) + " ms"
	}
	return Number(ms/1000) + " s"
}

// Number writes a value to three significant figures, or whole if it is larger, and never with an exponent.
func Number(value float64) string {
	if value >= 100 || value <= -100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// When writes a moment in the reader's time zone.
func When(moment time.Time) string { return moment.Local().Format("2006-01-02 15:04") }

// Some joins the first few of a list, and counts the rest.
func Some(items []string, shown int) string {
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// ShellWord quotes text so that a suggested command can be pasted into a shell.
func ShellWord(text string) string {
	if text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789-_./:") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
