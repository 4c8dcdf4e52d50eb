package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const (
	lineWidth    = 160
	maxDiffLines = 40
	diffContext  = 2
	maxDepth     = 32 // deeper values are shown as JSON
)

// line is a line of a request as a person reads it, and the field that it belongs to.
type line struct{ field, text string }

func requestLines(key matchable) []line {
	return append([]line{{"its address", key.address}}, valueLines("", "", "", key.body)...)
}

// valueLines lays a value out like YAML, with text decoded.
func valueLines(field, indent, label string, value record.Value) (lines []line) {
	node, inner := spec.Node{Value: value}, indent
	heading := func() {
		if label != "" {
			lines, inner = append(lines, line{field, indent + label}), indent+"  "
		}
	}
	switch nested := len(value) > len("{}") && len(indent) < 2*maxDepth; {
	case value == "":
	case value.IsObject() && nested:
		members := node.Members()
		if at := slices.IndexFunc(members, func(m spec.Member) bool { return m.Key == "role" }); at >= 0 && label == "-" {
			label, members = "- role: "+members[at].Value.Text(), slices.Delete(members, at, at+1)
		}
		heading()
		for _, member := range members {
			lines = append(lines, valueLines(strings.TrimPrefix(field+"."+member.Key, "."), inner, member.Key+":", member.Value)...)
		}
	case value.IsList() && nested:
		heading()
		for i, item := range node.Items() {
			lines = append(lines, valueLines(fmt.Sprintf("%s[%d]", field, i), inner, "-", item.Value)...)
		}
	default:
		pieces := textLines(value.Text())
		if len(pieces) == 1 && len(pieces[0]) < lineWidth/2 && !strings.HasSuffix(label, "content:") {
			return []line{{field, indent + strings.TrimPrefix(label+" ", " ") + pieces[0]}}
		}
		heading()
		for _, piece := range pieces {
			lines = append(lines, line{field, inner + piece})
		}
	}
	return lines
}

// textLines splits text into its lines, and a long line into sentences, so that one edit changes one line.
func textLines(text string) (lines []string) {
	for piece := range strings.SplitSeq(strings.ReplaceAll(text, "\r", "␍"), "\n") {
		if len(piece) <= lineWidth {
			lines = append(lines, piece)
		} else {
			lines = append(lines, strings.Split(strings.ReplaceAll(piece, ". ", ".\n"), "\n")...)
		}
	}
	return lines
}

func firstDifference(before, after []line) string {
	i := 0
	for i < len(before) && i < len(after) && before[i] == after[i] {
		i++
	}
	fieldAt := func(lines []line, i int) string {
		if i >= len(lines) {
			return ""
		}
		return lines[i].field
	}
	was, is := fieldAt(before, i), fieldAt(after, i)
	if was != is && was != "" && (was == fieldAt(before, max(i-1, 0)) || !slices.ContainsFunc(after, func(l line) bool { return l.field == was })) {
		return was // it was shortened or removed
	}
	return cmp.Or(is, was, "its body")
}

// diff compares two layouts line by line, and shortens the result for a terminal.
func diff(before, after []line) string {
	join := func(lines []line) string {
		var text strings.Builder
		for _, l := range lines {
			text.WriteString(l.text + "\n")
		}
		return text.String()
	}
	was := join(before)
	unified, _ := udiff.ToUnified("", "", was, udiff.Lines(was, join(after)), diffContext) // the edits were made for this text
	lines := strings.Split(strings.TrimSuffix(unified, "\n"), "\n")
	if lines = lines[min(len(lines), 2):]; len(lines) > maxDiffLines {
		lines = append(lines[:maxDiffLines], "@@ and "+record.Count(len(lines)-maxDiffLines, "more line"))
	}
	for i := range lines {
		if i+1 < len(lines) && strings.HasPrefix(lines[i], "-") && strings.HasPrefix(lines[i+1], "+") {
			lines[i], lines[i+1] = skipCommonStart(lines[i], lines[i+1])
		}
		if runes := []rune(lines[i]); len(runes) > lineWidth+20 {
			lines[i] = string(runes[:lineWidth]) + "…"
		}
	}
	return strings.Join(lines, "\n")
}

// skipCommonStart brings into view the place where a removed line and its replacement first differ.
func skipCommonStart(removed, added string) (string, string) {
	same := 1
	for same < len(removed) && same < len(added) && removed[same] == added[same] {
		same++
	}
	if same < lineWidth-20 {
		return removed, added
	}
	from := same - 40
	for !utf8.RuneStart(removed[from]) {
		from++
	}
	return "-…" + removed[from:], "+…" + added[from:]
}
