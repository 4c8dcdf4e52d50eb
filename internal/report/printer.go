// Package report renders results for people and programs.
package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"holdfast/internal/record"
)

// Printer writes text for a terminal or a log. Every string that it is handed is shown as text, never obeyed.
type Printer struct {
	out    *bufio.Writer
	colour bool
	Width  int    // columns to fit tables and charts in
	Dir    string // the -C that a suggested command needs, if any
	blank  bool
}

// Styled is text that has been cleaned and coloured, and is printed as it is.
type Styled string

// NewPrinter returns a printer. Flush it after use.
func NewPrinter(w io.Writer, colour bool, width int) *Printer {
	return &Printer{out: bufio.NewWriter(w), colour: colour, Width: width, blank: true}
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *Printer) Flush() error { return p.out.Flush() }

// Clean makes text safe for one line of a terminal: no escape sequence, line break or change of direction survives.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func cleaned(args []any) []any {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case Styled, int, int64, float64, bool:
			safe[i] = arg
		default:
			safe[i] = Clean(fmt.Sprint(arg))
		}
	}
	return safe
}

// Sprintf formats with every argument cleaned.
func Sprintf(format string, args ...any) Styled { return Styled(fmt.Sprintf(format, cleaned(args)...)) }

// Linef prints one line with every argument cleaned.
func (p *Printer) Linef(format string, args ...any) {
	_, _ = p.out.WriteString(strings.TrimRight(string(Sprintf(format, args...)), " ") + "\n")
	p.blank = false
}

// Gap prints an empty line, unless there already is one.
func (p *Printer) Gap() {
	if !p.blank {
		_ = p.out.WriteByte('\n')
	}
	p.blank = true
}

// Heading starts a part of the report.
func (p *Printer) Heading(format string, args ...any) {
	p.Gap()
	p.Linef("%s", p.Bold(Sprintf(format, args...)))
}

// Block prints text of several lines behind an indent, up to a limit of lines; 0 is no limit.
func (p *Printer) Block(indent, text string, limit int) {
	p.lines(indent, text, limit, func(line string) any { return line })
}

// Diff is Block for a diff, with its added and removed lines coloured.
func (p *Printer) Diff(indent, diff string, limit int) {
	p.lines(indent, diff, limit, func(line string) any {
		switch {
		case strings.HasPrefix(line, "+"):
			return p.Good(line)
		case strings.HasPrefix(line, "-"):
			return p.Bad(line)
		}
		return p.Dim(line)
	})
}

func (p *Printer) lines(indent, text string, limit int, style func(string) any) {
	if text == "" {
		return
	}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		if limit > 0 && i == limit {
			p.Linef("%s%s", indent, p.Dim("… "+record.Count(len(lines)-i, "more line")))
			return
		}
		if limit > 0 && len(line) > 4*p.Width {
			line = strings.ToValidUTF8(line[:4*p.Width], "") + "…"
		}
		p.Linef("%s%s", indent, style(line))
	}
}

func (p *Printer) paint(code string, text any) Styled {
	if !p.colour {
		return Sprintf("%v", text)
	}
	return Sprintf("\x1b["+code+"m%v\x1b[0m", text)
}

// Bold marks what matters most.
func (p *Printer) Bold(text any) Styled { return p.paint("1", text) }

// Dim marks what matters least.
func (p *Printer) Dim(text any) Styled { return p.paint("2", text) }

// Good marks what held.
func (p *Printer) Good(text any) Styled { return p.paint("32", text) }

// Bad marks what failed.
func (p *Printer) Bad(text any) Styled { return p.paint("31", text) }

// Doubtful marks what could not be measured.
func (p *Printer) Doubtful(text any) Styled { return p.paint("33", text) }

// As colours text by a status.
func (p *Printer) As(status record.Status, text any) Styled {
	switch status {
	case record.Pass:
		return p.Good(text)
	case record.Fail:
		return p.Bad(text)
	case record.Unmeasured:
		return p.Doubtful(text)
	}
	return p.Dim(text)
}

// Mark is a status as a sign, so that it never depends on colour.
func (p *Printer) Mark(status record.Status) Styled {
	return p.As(status, map[record.Status]string{record.Pass: "✓", record.Fail: "✗", record.Unmeasured: "?", record.Skipped: "–"}[status])
}

// Warnings prints each warning on a line.
func (p *Printer) Warnings(warnings []string) {
	if len(warnings) > 0 {
		p.Gap()
	}
	for i, warning := range warnings {
		if i == listed {
			p.More(len(warnings), listed, "use --format json")
			return
		}
		p.Linef("%s %s", p.Doubtful("warning:"), warning)
	}
}

// listed is how many items a list shows before it says how many more there are.
const listed = 20

// More ends a list that was cut short, with the way to see the rest.
func (p *Printer) More(total, shown int, how string) {
	if total > shown {
		p.Linef("  %s", p.Dim(fmt.Sprintf("… and %d more: %s", total-shown, how)))
	}
}

// Next names the command to type next.
func (p *Printer) Next(format string, args ...any) {
	p.Gap()
	advice := string(Sprintf(format, args...))
	if p.Dir != "" {
		inDir := "holdfast -C " + Clean(ShellWord(p.Dir)) + " "
		advice = strings.ReplaceAll(advice, "`holdfast ", "`"+inDir)
		if rest, bare := strings.CutPrefix(advice, "holdfast "); bare {
			advice = inDir + rest
		}
	}
	const indent = "\n      "
	if p.colour && !strings.HasPrefix(advice, "holdfast ") { // a bare command stays whole, to be copied
		advice = strings.ReplaceAll(ansi.Wrap(advice, p.Width-len(indent), ""), "\n", indent)
	}
	p.Linef("%s %s", p.Dim("Next:"), Styled(advice))
}

// Table prints aligned columns behind an indent. A nil header is left out, and columns of numbers align right.
func (p *Printer) Table(indent string, header []string, rows [][]any) {
	var cells [][]string
	if header != nil {
		row := make([]string, len(header))
		for i, title := range header {
			row[i] = string(p.Dim(title))
		}
		cells = append(cells, row)
	}
	var wordy []bool
	for _, row := range rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			if texts[i] = string(Sprintf("%v", cell)); i == len(wordy) {
				wordy = append(wordy, false)
			}
			wordy[i] = wordy[i] || strings.Trim(ansi.Strip(texts[i]), "0123456789.,%$+-–/ ") != ""
		}
		cells = append(cells, texts)
	}
	widths := p.fit(cells, len(indent))
	for _, row := range cells {
		for i, cell := range row {
			cell = ansi.Truncate(cell, widths[i], "…")
			padding := strings.Repeat(" ", widths[i]-ansi.StringWidth(cell))
			if row[i] = cell + padding; i > 0 && i < len(wordy) && !wordy[i] {
				row[i] = padding + cell
			}
		}
		p.Linef("%s%s", indent, Styled(strings.Join(row, "  ")))
	}
}

// fit measures the columns, and narrows the widest until the table fits.
func (p *Printer) fit(cells [][]string, used int) []int {
	const narrowest = 24
	var widths []int
	for _, row := range cells {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(p.Width, ansi.StringWidth(cell)))
		}
	}
	for _, width := range widths {
		used += width + 2
	}
	for ; len(widths) > 0 && used-2 > p.Width && slices.Max(widths) > narrowest; used-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// Section prints what a check says of a whole run.
func (p *Printer) Section(section record.Section) {
	if section.Title == "" {
		return
	}
	p.Heading("%s", section.Title)
	for _, line := range section.Lines {
		p.Linef("  %s", line)
	}
	for _, table := range section.Tables {
		if p.Gap(); table.Title != "" {
			p.Linef("  %s", table.Title)
		}
		rows := make([][]any, len(table.Rows))
		for i, row := range table.Rows {
			for _, cell := range row {
				rows[i] = append(rows[i], cell)
			}
		}
		p.Table("  ", table.Header, rows)
	}
}
