package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"holdfast/internal/record"
)

// columnKind is what every filled cell of a column holds.
type columnKind uint8

const (
	emptyColumn columnKind = iota
	numberColumn
	flagColumn
	textColumn
)

const maxNumberBytes = 40

// listColumns hold names or lists, in which 1,2 is no number.
var listColumns = []string{"id", "tags", "relevant", "candidates", "evidence", "files"}

// decimalMarks says which characters can be, or have been seen to be, the decimal mark.
type decimalMarks uint8

const (
	pointMark decimalMarks = 1 << iota
	commaMark
	eitherMark = pointMark | commaMark
)

// readNumber rewrites a number that uses the given decimal mark with a point and without grouping.
func readNumber(text string, mark decimalMarks) (string, bool) {
	decimal, grouping := ".", ", '’\u00a0\u202f"
	if mark == commaMark {
		decimal, grouping = ",", ". '’\u00a0\u202f"
	}
	unsigned := strings.TrimPrefix(text, "-")
	whole, fraction, hasFraction := strings.Cut(unsigned, decimal)
	if hasFraction && !isDigits(fraction) {
		return "", false
	}
	if !isDigits(whole) {
		if len(whole) < 5 || !isDigits(whole[len(whole)-3:]) || isDigits(whole[len(whole)-4:]) {
			return "", false
		}
		groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(grouping, r) })
		if len(groups) < 2 || len(groups[0]) > 3 || whole[0] < '1' || whole[0] > '9' ||
			slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 }) {
			return "", false
		}
		if whole = strings.Join(groups, ""); !isDigits(whole) {
			return "", false
		}
	} else if !hasFraction || mark == pointMark {
		return text, true
	}
	plain := text[:len(text)-len(unsigned)] + whole
	if hasFraction {
		plain += "." + fraction
	}
	return plain, true
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// possibleMarks says under which decimal marks the text is a number: both for 12 and for 1,234, neither for words.
func possibleMarks(text string) decimalMarks {
	if text == "" || len(text) > maxNumberBytes || !isDigits(text[len(text)-1:]) || text[0] != '-' && !isDigits(text[:1]) {
		return 0
	}
	var marks decimalMarks
	for _, mark := range [...]decimalMarks{pointMark, commaMark} {
		if _, ok := readNumber(text, mark); ok {
			marks |= mark
		}
	}
	return marks
}

func isNumber(text string) bool { return possibleMarks(strings.TrimSpace(text)) != 0 }

func (g *grid) studyColumns(lines []line) {
	for i := range g.columns {
		c := &g.columns[i]
		for _, l := range lines {
			if text := l.cell(c.index); !Unknown(text) && !g.skips(l) && g.totalLabel(l) < 0 {
				c.study(text)
			}
		}
		if slices.Contains(listColumns, c.key) {
			c.kind, c.marks = textColumn, pointMark
		} else if c.kind == numberColumn {
			g.marks |= c.marks
		}
	}
}

func (c *column) study(text string) {
	kind := textColumn
	if marks := possibleMarks(text); marks != 0 {
		if marks != eitherMark {
			c.marks |= marks
		}
		if !isCode(text) {
			kind = numberColumn
		}
	} else if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		kind = flagColumn
	}
	if c.kind != emptyColumn && c.kind != kind {
		kind = textColumn
	}
	c.kind = kind
}

// isCode recognises digits that would not survive as a number: 007, or more than a float can hold.
func isCode(text string) bool {
	text = strings.TrimPrefix(text, "-")
	return len(text) > 1 && text[0] == '0' && isDigits(text[1:2]) || len(text) > 15 && isDigits(text)
}

// decimalMark gives what the options, the column or else the whole file say the decimal mark is; 0 when they cannot.
func (g *grid) decimalMark(c *column) decimalMarks {
	switch {
	case slices.Contains(listColumns, c.key) || g.separator == 0:
		return pointMark
	case g.options.Decimal != "":
		return markNamed(g.options.Decimal)
	case c.kind == textColumn && (g.separator != ';' || g.marks == pointMark):
		return pointMark
	case c.marks == pointMark || c.marks == commaMark:
		return c.marks
	case c.marks == 0 && g.marks != eitherMark:
		return g.marks
	}
	return 0
}

func markNamed(decimal string) decimalMarks {
	switch decimal {
	case ".":
		return pointMark
	case ",":
		return commaMark
	}
	return 0
}

// withDecimalPoint rewrites a cell that a spreadsheet saved with a decimal comma. Every other cell stays as written.
func (g *grid) withDecimalPoint(c *column, text string) (string, error) {
	if len(text) > maxNumberBytes || strings.IndexByte(text, ',') < 0 && strings.IndexByte(text, '.') < 0 {
		return text, nil
	}
	possible := possibleMarks(text)
	if possible&commaMark == 0 {
		return text, nil
	}
	mark := g.decimalMark(c)
	switch {
	case mark == commaMark, mark == 0 && possible == commaMark && c.marks == 0:
		plain, _ := readNumber(text, commaMark)
		return plain, nil
	case mark == 0 && c.kind != textColumn && g.separator == ';':
		return "", ambiguousNumber(text)
	}
	return text, nil
}

var errUnclearMark = errors.New("is unclear")

func ambiguousNumber(text string) error {
	return fmt.Errorf("the decimal mark of %s %w", text, errUnclearMark)
}

// Unknown recognises a blank cell, and what databases, spreadsheets, R and pandas write for one.
func Unknown(text string) bool {
	switch strings.TrimSpace(text) {
	case "", "-", "NULL", "null", `\N`, "NaN", "nan", "NaT", "N/A", "n/a", "#N/A", "<NA>", "NA":
		return true
	}
	return false
}

// Scalar returns the cell at an index as a number or a boolean when its whole column holds those, and null when it is
// empty in such a column. Any other cell is returned as it is.
func (r Row) Scalar(index int) record.Value {
	cell := r.Cells[index].Value
	if r.Typed || r.source == nil || len(r.source.columns) != len(r.Cells) {
		return cell
	}
	text, kind := cell.Text(), r.source.columns[index].kind
	switch {
	case kind != numberColumn && kind != flagColumn:
		return cell
	case isEmpty(text):
		return "null"
	case kind == flagColumn && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return record.Value(strings.ToLower(text))
	}
	if plain, ok := readNumber(text, pointMark); ok && kind == numberColumn && !isCode(plain) {
		return record.Value(plain)
	}
	return cell
}

// Number reads a column as an amount, which may carry a currency and grouping. It is nil for an unknown one.
func (r Row) Number(column string) (*float64, error) {
	cell := r.Get(column)
	if cell.IsNull() || Unknown(cell.Text()) {
		return nil, nil
	}
	number, err := ParseNumber(cell.Text(), r.decimalOf(column))
	if err != nil {
		return nil, r.cellFault(column, err)
	}
	return &number, nil
}

// decimalOf gives the decimal mark that a cell has by now: in a column of bare numbers it has already become a point.
func (r Row) decimalOf(column string) string {
	if r.source == nil || r.Typed && !r.Get(column).IsString() || !r.Typed && possibleMarks(r.Get(column).Text())&pointMark != 0 {
		return "."
	}
	return r.source.options.Decimal
}

// ParseNumber reads an amount such as 1234.5, £1,234.50, 1.234,50 EUR or (12). decimal is ".", "," or empty for unknown.
func ParseNumber(text, decimal string) (float64, error) {
	bare, negative := withoutCurrency(text)
	marks := possibleMarks(bare)
	if mark := markNamed(decimal); mark != 0 && marks == eitherMark {
		marks = mark
	}
	if marks == eitherMark {
		// Three decimal places are as good as unknown in money, so beside a currency a lone mark groups thousands.
		if marks = pointMark; bare != strings.TrimLeft(strings.TrimSpace(text), "-") && strings.Contains(bare, ".") {
			return 0, ambiguousNumber(text)
		}
	}
	if marks != 0 {
		bare, _ = readNumber(bare, marks)
	}
	number, err := strconv.ParseFloat(bare, 64)
	if err != nil || strings.Trim(bare, "0123456789.eE+-") != "" {
		return 0, fmt.Errorf("expected a number, not %q", record.Clip(text, 40))
	}
	if negative {
		number = -number
	}
	return number, nil
}

func withoutCurrency(text string) (bare string, negative bool) {
	bare = strings.TrimSpace(text)
	if inner, opens := strings.CutPrefix(bare, "("); opens && strings.HasSuffix(inner, ")") {
		bare, negative = inner[:len(inner)-1], true
	}
	if len(bare) > 3 && isCurrencyCode(bare[:3]) {
		bare = bare[3:]
	} else if len(bare) > 3 && isCurrencyCode(bare[len(bare)-3:]) {
		bare = bare[:len(bare)-3]
	}
	bare = strings.TrimFunc(bare, func(r rune) bool {
		negative = negative || r == '-' || r == '−'
		return r == '-' || r == '−' || r == '+' || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r)
	})
	return bare, negative
}

func isCurrencyCode(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < 'A' || r > 'Z' })
}
