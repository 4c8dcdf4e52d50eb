package document

import (
	"fmt"
	"strings"

	"holdfast/internal/record"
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

// Read reads a file, whose name gives its format.
func Read(name string, content []byte, _ Options) (*Document, error) {
	if strings.ContainsRune(string(content), 0) {
		return nil, fmt.Errorf("%s is not text", name)
	}
	return FromText(string(content)), nil
}
