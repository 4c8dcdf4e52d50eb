package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"

	"holdfast/internal/gate"
	"holdfast/internal/record"
)

// annotationsShown is how many annotations of each level GitHub keeps from one step.
const annotationsShown = 10

// Annotations writes the GitHub Actions commands that mark what blocks a gate, and what it could not measure, on each
// case's file. inRepository turns a path into one from the top of the repository, or is empty when it has none.
func Annotations(w io.Writer, result *gate.Result, inRepository func(path string) string) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	written := map[string]int{}
	for _, t := range gateTests(result) {
		level := map[record.Status]string{record.Fail: "error", record.Unmeasured: "warning"}[t.status]
		if written[level]++; level == "" || written[level] > annotationsShown {
			continue
		}
		fmt.Fprintf(&out, "::%s ", level)
		if t.place.File != "" {
			if file := inRepository(t.place.File); file != "" {
				fmt.Fprintf(&out, "file=%s,line=%d,", property.Replace(file), max(1, t.place.Line))
			}
		}
		name, outcome := Clean(record.Clip(t.name, 100)), "not measured"
		if t.status == record.Fail {
			outcome = "blocks the release (" + t.kind + ")"
		}
		t.detail = append([]string{name + ": " + outcome}, t.detail...)
		fmt.Fprintf(&out, "title=%s::%s\n", property.Replace("holdfast: "+name), data.Replace(strings.TrimSpace(t.details())))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// ActionsLog writes to a GitHub Actions log, whose runner obeys a line that starts with "::" or holds "##[". It spells
// those in a way that the runner ignores and, in JSON, XML and HTML, that still means the same. Flush it after use.
type ActionsLog struct {
	out             io.Writer
	colons, bracket []byte
	pending         []byte // the line that is not yet ended
}

// NewActionsLog guards w, which is to be written in the named format.
func NewActionsLog(w io.Writer, format string) *ActionsLog {
	colons, bracket := `:\:`, `##\[`
	switch format {
	case "json":
		bracket = `##\u005b`
	case "junit", "html":
		colons, bracket = "&#58;:", "##&#91;"
	}
	return &ActionsLog{out: w, colons: []byte(colons), bracket: []byte(bracket)}
}

func (l *ActionsLog) Write(text []byte) (n int, err error) {
	end := bytes.LastIndexByte(text, '\n') + 1
	if l.pending = append(l.pending, text[:end]...); end > 0 {
		err = l.Flush()
	}
	l.pending = append(l.pending, text[end:]...)
	return len(text), err
}

// Flush writes the last line.
func (l *ActionsLog) Flush() error {
	safe := make([]byte, 0, len(l.pending))
	for line := range bytes.Lines(l.pending) {
		if rest := bytes.TrimLeftFunc(line, isUnseen); bytes.HasPrefix(rest, []byte("::")) {
			safe = append(append(safe, line[:len(line)-len(rest)]...), l.colons...)
			line = rest[2:]
		}
		safe = append(safe, line...)
	}
	l.pending = l.pending[:0]
	_, err := l.out.Write(bytes.ReplaceAll(safe, []byte("##["), l.bracket))
	return err
}

func isUnseen(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
