package report

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/record"
)

// GitHub refuses a comment of more than 65,536 characters. Lists stop at markdownBudget bytes, which leaves room for the
// headings and closing lines, since each of those is clipped.
const (
	markdownBudget = 48_000
	markdownListed = 50
	phraseLimit    = 300  // code points of one piece of text
	fenceLimit     = 3000 // bytes of one code block
)

func init() {
	RegisterFormat(Format{Name: "markdown", Ending: ".md", Write: Markdown, Quote: quoteMarkdown})
}

// Markdown writes a result as a comment for a pull request.
func Markdown(w io.Writer, result any) (err error) {
	m := &markdown{}
	switch result := result.(type) {
	case *gate.Result:
		m.gate(result)
	case *engine.Acceptance:
		m.acceptance(result)
	case *engine.Comparison:
		m.comparison(result)
	case runLister:
		err = m.runs(result.RunList())
	default:
		err = ErrNoRendering
	}
	if err != nil {
		return err
	}
	_, err = w.Write(append(bytes.TrimSpace(m.Bytes()), '\n'))
	return err
}

// runLister is a result that consists of graded runs.
type runLister interface{ RunList() []Run }

// RunList is the run alone.
func (r Run) RunList() []Run { return []Run{r} }

// RunList is the runs.
func (r Runs) RunList() []Run { return r.Runs }

func quoteMarkdown(w io.Writer, text string) error {
	_, err := io.WriteString(w, fenced("text", text))
	return err
}

// markdown builds a page. Every string that it is handed is shown as text.
type markdown struct{ bytes.Buffer }

// markup is Markdown that is written as it is.
type markup string

// linkable finds what GitHub turns into a link, a notification or a picture even when it is escaped: addresses,
// mentions, issue numbers and emoji. Only a code span stops that.
var linkable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(?:[a-z]+://|www\.)[^\s<>&|\\` + "`" + `]*|[\w.+-]*@[\w./+-]+|(?:#|\bgh-)\d+|:[a-z_+][\w+-]*:)+`)
})

// inline makes text into one line of Markdown that reads as that text.
func inline(text string) markup {
	text = Clean(record.Clip(text, phraseLimit))
	var out strings.Builder
	at := 0
	for _, span := range linkable().FindAllStringIndex(text, -1) {
		out.WriteString(escaped(text[at:span[0]]) + "`" + text[span[0]:span[1]] + "`")
		at = span[1]
	}
	out.WriteString(escaped(text[at:]))
	return markup(unlisted(out.String()))
}

func escaped(text string) string {
	var out strings.Builder
	runes := []rune(text)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case strings.ContainsRune("&`|\\", r):
			fmt.Fprintf(&out, "&#%d;", r)
		case strings.ContainsRune("*[]~#$", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// unlisted keeps text at the start of a line from opening a list, or underlining the line above.
func unlisted(text string) string {
	rest := strings.TrimLeft(text, "0123456789")
	word, _, _ := strings.Cut(rest, " ")
	numbered := rest != text && (word == "." || word == ")")
	if numbered || rest == text && word != "" && strings.Trim(word, "-+=:") == "" {
		return text[:len(text)-len(rest)] + `\` + rest
	}
	return text
}

// fenced makes a code block that nothing in the text can close.
func fenced(language, text string) string {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}

func markupf(format string, args ...any) markup {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case markup, int:
			safe[i] = arg
		default:
			safe[i] = inline(fmt.Sprint(arg))
		}
	}
	return markup(fmt.Sprintf(format, safe...))
}

func (m *markdown) linef(format string, args ...any) {
	m.WriteString(strings.TrimRight(string(markupf(format, args...)), " ") + "\n")
}

func (m *markdown) gap() {
	if !bytes.HasSuffix(m.Bytes(), []byte("\n\n")) {
		m.WriteByte('\n')
	}
}

// blockf writes a paragraph or a heading.
func (m *markdown) blockf(format string, args ...any) {
	m.gap()
	m.linef(format, args...)
	m.gap()
}

// fact writes a line under a list item, unless its text is empty.
func (m *markdown) fact(label markup, text string) {
	if strings.TrimSpace(text) != "" {
		m.linef("  - %s%s", label, text)
	}
}

// diff writes a code block under a list item.
func (m *markdown) diff(text string) {
	var shown strings.Builder
	p := NewPrinter(&shown, false, fenceLimit/diffLines)
	p.Block("", text, diffLines)
	_ = p.Flush()
	if text = shown.String(); len(text) > fenceLimit {
		text = strings.ToValidUTF8(text[:fenceLimit], "") + "…"
	}
	m.gap()
	for line := range strings.Lines(fenced("diff", text)) {
		m.WriteString("  " + line)
	}
	m.gap()
}

// list writes as many of the items as fit, and counts the rest of total.
func list[T any](m *markdown, items []T, total int, write func(T)) {
	shown := 0
	for _, item := range items[:min(len(items), markdownListed)] {
		before := m.Len()
		if write(item); m.Len() > markdownBudget {
			m.Truncate(before)
			break
		}
		shown++
	}
	if shown < total {
		m.blockf("… and %d more: use `--format json`.", total-shown)
	}
}

// part is a list under a heading that counts it. An empty one is left out.
func part[T any](m *markdown, title markup, items []T, write func(T)) {
	if len(items) > 0 {
		m.blockf("### %s (%d)", title, len(items))
		list(m, items, len(items), write)
	}
}

func (m *markdown) row(cells ...any) {
	for _, cell := range cells {
		if _, isCount := cell.(int); isCount {
			cell = fmt.Sprint(cell)
		}
		m.WriteString(string(markupf("| %s ", cell)))
	}
	m.WriteString("|\n")
}

func (m *markdown) header(titles ...any) {
	m.gap()
	m.row(titles...)
	m.WriteString("|" + strings.Repeat(" --- |", len(titles)) + "\n")
}

func cellsOf(texts []string) (cells []any) {
	for _, text := range texts {
		cells = append(cells, text)
	}
	return cells
}

func (m *markdown) sections(all []record.Section) {
	all = slices.DeleteFunc(slices.Clone(all), func(section record.Section) bool { return section.Title == "" })
	list(m, all, len(all), func(section record.Section) {
		m.blockf("### %s", section.Title)
		list(m, section.Lines, len(section.Lines), func(line string) { m.blockf("%s", line) })
		for _, table := range section.Tables {
			if len(table.Rows) == 0 {
				continue
			}
			if table.Title != "" {
				m.blockf("%s", table.Title)
			}
			header := make([]string, max(len(table.Header), len(table.Rows[0])))
			copy(header, table.Header)
			m.header(cellsOf(header)...)
			list(m, table.Rows, len(table.Rows), func(row []string) { m.row(cellsOf(row)...) })
		}
	})
}

func (m *markdown) warnings(all []string) {
	part(m, "Warnings", all, func(warning string) { m.linef("- %s", warning) })
}

// sign goes with a word for the status, and never in place of one.
func sign(status record.Status) markup {
	return map[record.Status]markup{record.Pass: "✅", record.Fail: "❌", record.Unmeasured: "⚠️"}[status]
}

// next names the command to type. Advice has its commands between backticks, and may name a case inside them.
func (m *markdown) next(advice string) {
	if advice == "" {
		return
	}
	if strings.HasPrefix(advice, "holdfast ") {
		advice = "`" + advice + "`"
	}
	pieces := strings.Split(Clean(record.Clip(advice, phraseLimit)), "`")
	var line markup
	for i, piece := range pieces {
		if i%2 == 1 && piece != "" && !strings.Contains(piece, "<") {
			line += markup(" `" + piece + "` ")
		} else {
			line += inline(piece)
		}
	}
	m.blockf("**Next:** %s", markup(strings.ReplaceAll(strings.TrimSpace(string(line)), "` ,", "`,")))
}
