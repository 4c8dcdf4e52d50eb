package table

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// What a number format means for a cell's text. Any other simplified format is a row of zeros to pad to.
const (
	dateFormat  = "date"
	clockFormat = "clock"
)

var (
	formatLiterals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`) })
	escapedChar    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })
)

// simplifyFormat keeps only what changes a number's meaning. Rounding, grouping and currency are for display.
func simplifyFormat(id int, code string) string {
	bare := strings.ToLower(formatLiterals().ReplaceAllString(code, ""))
	switch {
	case code == "" && (id >= 18 && id <= 21 || id >= 45 && id <= 47):
		return clockFormat
	case code == "" && (id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58), strings.ContainsAny(bare, "yd"):
		return dateFormat
	case strings.ContainsAny(bare, "hs"):
		return clockFormat
	case len(code) > 1 && strings.Trim(code, "0") == "":
		return code
	}
	return ""
}

type sheetReader struct {
	*workbook
	decoder *xml.Decoder
	number  int // of the last row
	closed  bool
}

func (r *sheetReader) next() (line, error) {
	var row line
	for {
		token, err := r.decoder.RawToken()
		if errors.Is(err, io.EOF) && (r.closed || r.number == 0) {
			return line{}, io.EOF
		} else if err != nil {
			return line{}, r.damaged(err)
		}
		switch element := token.(type) {
		case xml.StartElement:
			switch element.Name.Local {
			case "row":
				r.number = max(r.number+1, atoi(attribute(element, "r")))
				row.number = r.number
			case "c":
				if err := r.addCell(&row, element); err != nil {
					return line{}, err
				}
			}
		case xml.EndElement:
			if element.Name.Local == "row" {
				return row, nil
			}
			r.closed = r.closed || element.Name.Local == "sheetData"
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

func (r *sheetReader) addCell(row *line, element xml.StartElement) error {
	reference, kind := attribute(element, "r"), attribute(element, "t")
	content, err := readContent(r.decoder, "c")
	if err != nil {
		return r.damaged(err)
	}
	text := content.text
	switch {
	case content.formula && text == "" && (kind != "str" || !content.valued):
		return r.fault(row.number, "the formula in %s has no saved value: open the workbook in a spreadsheet and save it", reference)
	case kind == "e":
		return r.fault(row.number, "%s holds the error %s: mend or clear the cell", reference, text)
	case text == "":
	case kind == "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(r.strings) {
			return r.damaged(errors.New("the text of " + reference + " is missing"))
		}
		text = r.strings[index]
	case kind == "b":
		text = strconv.FormatBool(text == "1")
	case kind == "" || kind == "n":
		text = r.numberText(text, atoi(attribute(element, "s")))
	}
	index := max(columnIndex(reference), len(row.cells))
	if index >= maxColumns {
		return r.fault(row.number, "this row has more than %d cells", maxColumns)
	}
	if text != "" || reference == "" {
		row.cells = append(append(row.cells, make([]string, index-len(row.cells))...), text)
	}
	return nil
}

// columnIndex reads the letters of a reference such as AB12, counting from 0.
func columnIndex(reference string) int {
	number := 0
	for i := 0; i < min(len(reference), 4) && reference[i] >= 'A' && reference[i] <= 'Z'; i++ {
		number = number*26 + int(reference[i]-'A') + 1
	}
	return number - 1
}

func (r *sheetReader) numberText(stored string, style int) string {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	var format string
	if style >= 0 && style < len(r.formats) {
		format = r.formats[style]
	}
	if (format == dateFormat || format == clockFormat) && number >= 0 && number < 3e6 {
		return r.timeText(number, format)
	}
	if !isDigits(stored) {
		// Spreadsheets show 15 digits, which hides the binary noise in 0.30000000000000004.
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
		stored = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if strings.HasPrefix(format, "0") && isDigits(stored) && len(stored) < len(format) {
		return format[len(stored):] + stored
	}
	return stored
}

func (r *sheetReader) timeText(days float64, format string) string {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if r.epoch1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	seconds := int64(math.Round(days * 86400))
	moment := time.Unix(epoch.Unix()+seconds, 0).UTC()
	switch {
	case format == clockFormat && days < 366:
		return strconv.FormatInt(seconds/36000, 10) + strconv.FormatInt(seconds/3600%10, 10) + moment.Format(":04:05")
	case seconds%86400 == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format("2006-01-02T15:04:05")
}

type content struct {
	text    string
	formula bool
	valued  bool
}

// readContent joins the value or the runs of text in a cell or a shared string, without phonetic guides.
func readContent(decoder *xml.Decoder, until string) (content, error) {
	var found content
	var text []byte
	for inText, inGuide := false, false; len(text) <= maxRowBytes; {
		token, err := decoder.RawToken()
		if err != nil {
			return found, err
		}
		switch element := token.(type) {
		case xml.StartElement:
			name := element.Name.Local
			inText, inGuide = name == "t" || name == "v", inGuide || name == "rPh"
			found.formula, found.valued = found.formula || name == "f", found.valued || inText
		case xml.CharData:
			if inText && !inGuide {
				text = append(text, element...)
			}
		case xml.EndElement:
			inText, inGuide = false, inGuide && element.Name.Local != "rPh"
			if element.Name.Local == until {
				found.text = unescapeCell(string(text))
				return found, nil
			}
		}
	}
	return found, errRowTooLong
}

// unescapeCell undoes the _x000D_ form that xlsx gives control characters, and ends lines as text files do.
func unescapeCell(text string) string {
	if strings.Contains(text, "_x") {
		text = escapedChar().ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16)
			return string(rune(code))
		})
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}
