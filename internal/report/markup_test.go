package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	mdhtml "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"holdfast/internal/gate"
	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

var pieces = []string{
	"<script>", "</details>", "<!--", "<img src=x>", "]]>", "&amp;", "&#60;", "*", "**", "_", "__", "~~", "`", "```", "|", `\`, "[a](b)", "![a](b)", "[ ]", "[^1]", "[a]: b",
	"# ", "#12", "- ", "+", "---", "===", ":-:", "1. ", "2)", "> ", "@team", "a@example.com", "https://example.com/", "www.example.com", ":smile:", "$x$",
	"::error::", "##[error]", "%0A", "\n", "\n\n", "\r", "\t", "    ", " ", "\x1b[2J", "\x00", "\u202e", `"`, "word", "é", "7", ".", "!", "(", ":",
}

func markupText() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), func(parts []string) string { return strings.Join(parts, "") }).
		Filter(func(text string) bool { return strings.TrimSpace(text) != "" })
}

// parsed reads Markdown as GitHub does, and returns its elements other than code spans, and its text.
func parsed(t rapid.TB, source string) (elements []string, text string) {
	var page bytes.Buffer
	tree := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse([]byte(source))
	if err := mdhtml.New(mdhtml.WithUnsafe(), mdhtml.WithExtensions(extension.NewGFMHTMLRenderer())).Render(&page, []byte(source), tree); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(&page)
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text += node.Data
		} else if node.Data != "code" {
			elements = append(elements, node.Data)
		}
	}
	return elements, strings.TrimSpace(text)
}

func gateSaying(text string) *gate.Result {
	return &gate.Result{
		Suite: text, Cases: 3,
		Regressions: []*gate.Regression{{Case: text, Expectation: text, Reason: text, Output: text, Diff: text, Cause: gate.Code, Place: gate.Place{File: text}}},
		Unmeasured:  []*gate.Doubt{{Case: text + "2", Reason: text, Diff: text, Volatile: text}},
		Revised:     []*gate.Revision{{Case: text, Changed: []string{text}, Reason: text}},
		Blocks:      []string{text}, Fixed: []string{text + "3"}, Warnings: []string{text}, Run: "0a1b",
	}
}

func written(t rapid.TB, write func(io.Writer, any) error, result any) string {
	var out strings.Builder
	if err := write(&out, result); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	plain, _ := parsed(t, written(t, Markdown, gateSaying("word")))
	testkit.Property(t, func(t *rapid.T) {
		text := markupText().Draw(t, "text")
		if elements, got := parsed(t, string(inline(text))); got != Clean(record.Clip(text, phraseLimit)) || strings.Join(elements, " ") != "html head body p" {
			t.Fatalf("%q reads as %q, in %v", inline(text), got, elements)
		}
		page := written(t, Markdown, gateSaying(text))
		if elements, _ := parsed(t, page); !slices.Equal(elements, plain) {
			t.Fatalf("the text changed the page's structure to %v:\n%s", elements, page)
		}
	})
}

func TestMentionsAndAddressesAreCode(t *testing.T) {
	if got := inline("ask @team about #12 :smile: at https://example.com/a"); got != "ask `@team` about `#12` `:smile:` at `https://example.com/a`" {
		t.Fatal(got)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, text := range []string{"short", strings.Repeat("&😀`\n", 5000)} {
		one, result := gateSaying(text), gateSaying(text)
		for i := range 2000 {
			result.Regressions, result.Revised = append(result.Regressions, one.Regressions[0]), append(result.Revised, one.Revised[0])
			result.Unmeasured = append(result.Unmeasured, &gate.Doubt{Case: text, Reason: fmt.Sprint(i, text[:5])})
			result.Failing, result.Warnings = append(result.Failing, "&"), append(result.Warnings, text)
		}
		page := written(t, Markdown, result)
		if len(page) > 65_000 || !strings.Contains(page, "Regressions (2001)") || !strings.HasSuffix(page, "| 2001 | unknown | 2001 |\n") {
			t.Fatalf("%d bytes, ending %s", len(page), page[len(page)-200:])
		}
	}
}

// guarded writes a byte at a time through an ActionsLog, and fails on a line that the runner would obey.
func guarded(t rapid.TB, format, text string) string {
	var out strings.Builder
	log := NewActionsLog(&out, format)
	for i := range len(text) {
		_, _ = log.Write([]byte{text[i]})
	}
	_ = log.Flush()
	for _, line := range strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Fatalf("%s has a command: %q", format, line)
		}
	}
	return out.String()
}

func TestTextStaysTextInJUnitAndLogs(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := markupText().Draw(t, "text")
		result := gateSaying(text)
		var report struct {
			Failures int       `xml:"failures,attr"`
			Errors   int       `xml:"errors,attr"`
			Tests    []testXML `xml:"testsuite>testcase"`
		}
		if err := xml.Unmarshal([]byte(guarded(t, "junit", written(t, JUnit, result))), &report); err != nil {
			t.Fatal(err)
		}
		if len(report.Tests) != 4 || report.Failures != 2 || report.Errors != 1 || report.Tests[0].Name != Clean(text) || report.Tests[1].Error == nil {
			t.Fatalf("%+v", report)
		}
		var decoded gate.Result
		if err := json.Unmarshal([]byte(guarded(t, "json", written(t, JSON, result))), &decoded); err != nil || decoded.Suite != text {
			t.Fatal(decoded.Suite, err)
		}
		var screen, commands strings.Builder
		p := NewPrinter(&screen, false, 80)
		Gate(p, result)
		_ = p.Flush()
		guarded(t, Text, screen.String())
		guarded(t, "markdown", written(t, Markdown, result))

		_ = Annotations(&commands, result, func(path string) string { return path })
		lines := strings.FieldsFunc(commands.String(), func(r rune) bool { return r == '\n' || r == '\r' })
		properties := strings.Split(strings.Split(lines[0], "::")[1], ",")
		file := strings.NewReplacer("%0D", "\r", "%0A", "\n", "%3A", ":", "%2C", ",", "%25", "%").Replace(properties[0])
		if len(lines) != 3 || len(properties) != 3 || file != "error file="+text {
			t.Fatalf("%q", lines)
		}
	})
}
