package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"holdfast/internal/record"
	"holdfast/internal/report"
)

var (
	//go:embed pages/*.html
	pages embed.FS
	//go:embed assets
	assets embed.FS
)

// The same templates make the viewer's pages and the reports that stand alone, which have no links or controls.
var (
	served     = sync.OnceValue(func() renderer { return parse(true) })
	standalone = sync.OnceValue(func() renderer { return parse(false) })
)

type renderer struct{ *template.Template }

func parse(isServed bool) renderer {
	functions := template.FuncMap{
		"served": func() bool { return isServed }, "href": href, "address": address, "runLink": runLink,
		"mark": mark, "prose": prose, "sentence": sentence, "capital": capital, "grouped": grouped, "count": count, "list": func(items ...any) []any { return items },
		"clip": record.Clip, "join": strings.Join, "some": report.Some, "when": report.When, "cost": report.Cost, "number": report.Number,
		"ms": report.Milliseconds, "add": func(a, b int) int { return a + b }, "percent": percent, "sheet": sheet,
	}
	if !isServed {
		functions["href"] = func(link) template.HTMLAttr { return "" }
	}
	return renderer{template.Must(template.New("").Funcs(functions).ParseFS(pages, "pages/*.html"))}
}

func (t renderer) render(w io.Writer, p *page, suite string) error {
	var body bytes.Buffer
	if err := t.ExecuteTemplate(&body, p.template, p.data); err != nil {
		return err
	}
	return t.ExecuteTemplate(w, "layout", struct {
		*page
		Suite  string
		Body   template.HTML
		Judged bool
	}{p, suite, template.HTML(body.String()), bytes.Contains(body.Bytes(), []byte("judge"))})
}

func (d *download) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(d.name)}))
	_, _ = w.Write(d.content)
}

// verdict is the answer that a page leads with.
type verdict struct {
	Status record.Status // empty when it is neither good nor bad
	Title  string
	Lines  []string
}

// fact is a number with its name.
type fact struct{ Name, Value, Note string }

// mark draws a status as a shape of its own, with a word for those who cannot see it.
func mark(status record.Status) template.HTML {
	word, shape := "neutral", "M4 8h8"
	switch status {
	case record.Pass:
		word, shape = "pass", "M4.2 8.4l2.6 2.6 5-5.6"
	case record.Fail:
		word, shape = "fail", "M5 5l6 6M11 5l-6 6"
	case record.Unmeasured:
		word, shape = "unmeasured", "M5.9 6.2a2.1 2.1 0 1 1 3.2 1.8Q8 8.6 8 9.4M8 11.8v.1"
	case record.Skipped:
		word, shape = "skipped", "M5 8h6"
	}
	return template.HTML(`<svg class="mark ` + word + `" viewBox="0 0 16 16" role="img" aria-label="` + word + `"><path d="` + shape + `"/></svg>`)
}

// prose sets the `commands` in one of our own sentences as code.
func prose(text string) template.HTML {
	var out strings.Builder
	parts := strings.Split(text, "`")
	for i, part := range parts {
		switch part = template.HTMLEscapeString(part); {
		case i%2 == 0:
			out.WriteString(part)
		case i == len(parts)-1:
			out.WriteString("`" + part)
		default:
			out.WriteString("<code>" + part + "</code>")
		}
	}
	return template.HTML(out.String())
}

// sentence starts a phrase with a capital, unless it starts with a name such as pass_rate.
func sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if strings.IndexFunc(strings.TrimRight(word, ","), func(r rune) bool { return !unicode.IsLetter(r) }) >= 0 || word == "holdfast" {
		return text
	}
	return capital(text)
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// grouped writes a count with its thousands apart.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func count(n int, noun string) string {
	_, nouns, _ := strings.Cut(record.Count(n, noun), " ")
	return grouped(n) + " " + nouns
}

// percent writes a share as a length in a drawing.
func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }
