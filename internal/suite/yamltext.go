package suite

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// blockText writes a value as it follows "key:" or "-", down to its last line break. indent is that of its own lines.
func blockText(value record.Value, indent string, afterDash bool) string {
	var lines []string
	node := spec.Node{Value: value}
	switch {
	case value.IsObject():
		for _, member := range node.Members() {
			lines = append(lines, lineText(record.String(member.Key))+":"+blockText(member.Value, indent+"  ", false))
		}
	case value.IsList():
		for _, item := range node.Items() {
			lines = append(lines, "-"+blockText(item.Value, indent+"  ", true))
		}
	case value.IsString() && suitsLiteral(value.Text()):
		return literalText(value.Text(), indent)
	}
	switch {
	case lines == nil:
		return " " + lineText(value) + "\n"
	case afterDash:
		return " " + strings.Join(lines, indent)
	}
	return "\n" + indent + strings.Join(lines, indent)
}

// lineText writes a value on one line, outside any brackets.
func lineText(value record.Value) string {
	if !value.IsString() {
		return string(value)
	}
	text := value.Text()
	if _, err := time.Parse(time.DateOnly, text); err == nil || isPlain(text) {
		return text
	}
	return strconv.Quote(text) // each of Go's escapes means the same in YAML
}

func isPlain(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first) && !strings.ContainsFunc(text, isUnprintable) &&
		!strings.Contains(text+" ", ": ") && !strings.Contains(text, " #") && !strings.HasSuffix(text, " ") &&
		!slices.Contains([]string{"true", "false", "null", "yes", "no", "y", "n", "on", "off"}, strings.ToLower(text))
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

// suitsLiteral leaves out text whose white space an editor would trim unseen.
func suitsLiteral(text string) bool {
	return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") && !strings.ContainsAny(text[:1], " \n") && !strings.HasSuffix(text, "\n\n") &&
		!strings.Contains(text+"\n", " \n") && !strings.ContainsFunc(strings.ReplaceAll(text, "\n", ""), isUnprintable)
}

func literalText(text, indent string) string {
	var out strings.Builder
	text, ends := strings.CutSuffix(text, "\n")
	out.WriteString(map[bool]string{true: " |\n", false: " |-\n"}[ends])
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			out.WriteString(indent)
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
