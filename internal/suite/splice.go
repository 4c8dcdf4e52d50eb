package suite

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

var errUnsafeEdit = errors.New("it cannot be edited without changing something else in the file")

// source is YAML or JSON text to edit in place. Writing a parsed tree out again would lose its layout.
type source struct {
	text, newline string
	value         record.Value
	root          *yaml.Node
}

func parseSource(text string) (*source, error) {
	parsed, err := spec.Parse("", []byte(text))
	var document yaml.Node
	if err != nil || yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return nil, errUnsafeEdit
	}
	return &source{text: text, newline: newlineOf(text), value: parsed.Value, root: document.Content[0]}, nil
}

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// setKey gives a key of the mapping at a pointer a value, and leaves every other byte alone.
func setKey(text, pointer, key string, value record.Value) (string, error) {
	s, err := parseSource(text)
	if err != nil {
		return "", err
	}
	path := slices.Collect(jsontext.Pointer(pointer).Tokens())
	mapping := s.find(path)
	if mapping == nil || mapping.Kind != yaml.MappingNode || len(mapping.Content) == 0 {
		return "", errUnsafeEdit
	}
	at := keyIndex(mapping, key)
	if mapping.Style&yaml.FlowStyle != 0 {
		return s.verified(append(path, key), value, s.setInFlow(mapping, at, key, value))
	}
	entry := key + ": " + lineText(value)
	if at >= 0 {
		return s.verified(append(path, key), value, s.replaceInBlock(mapping, at, entry))
	}
	first, indent := s.offset(mapping.Content[0]), s.newline+strings.Repeat(" ", mapping.Content[0].Column-1)
	end := s.blockEnd(mapping.Content[len(mapping.Content)-2])
	// After a block of text that keeps its trailing blank lines, only the front is safe.
	return s.verified(append(path, key), value, text[:end]+indent+entry+text[end:], text[:first]+entry+indent+text[first:])
}

// addPath puts a path among those under a top-level key, which may be absent, one path or a list.
func addPath(text, key, path string) (string, error) {
	s, err := parseSource(text)
	if err != nil {
		return "", err
	}
	items := []record.Value{record.String(path)}
	for _, item := range (spec.Node{Value: s.value}).Get(key).Items() {
		items = append(items, item.Value)
	}
	switch list := s.find([]string{key}); {
	case len(items) == 1:
		return setKey(text, "", key, items[0])
	case list == nil || list.Kind == yaml.MappingNode:
		return "", errUnsafeEdit
	case list.Kind != yaml.SequenceNode:
		return setKey(text, "", key, record.ValueOf(items))
	case list.Style&yaml.FlowStyle != 0:
		at := s.offset(list) + 1
		return s.verified([]string{key}, record.ValueOf(items), text[:at]+string(items[0])+", "+text[at:])
	default:
		at := s.offset(list)
		return s.verified([]string{key}, record.ValueOf(items), text[:at]+"- "+lineText(items[0])+s.newline+strings.Repeat(" ", list.Column-1)+text[at:])
	}
}

// verified returns the first edit that changes the value at a path, and nothing else.
func (s *source) verified(path []string, value record.Value, edits ...string) (string, error) {
	want := replacedAt(s.value, path, value).Canonical()
	for _, edit := range edits {
		if got, err := spec.Parse("", []byte(edit)); err == nil && got.Value.Canonical() == want {
			return edit, nil
		}
	}
	return "", errUnsafeEdit
}

func replacedAt(base record.Value, path []string, value record.Value) record.Value {
	replaced, _ := changeAt(base, path, func(record.Value) record.Value { return value })
	return replaced
}

func (s *source) find(path []string) *yaml.Node {
	node := s.root
	for _, token := range path {
		index, err := strconv.Atoi(token)
		if node.Kind == yaml.MappingNode {
			index, err = keyIndex(node, token)+1, nil
		}
		if err != nil || index < 0 || index >= len(node.Content) || node.Kind == yaml.MappingNode && index == 0 {
			return nil
		}
		node = node.Content[index]
	}
	return node
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// offset finds where a node starts. Its column counts code points.
func (s *source) offset(node *yaml.Node) int {
	line, column := 1, 1
	for at, r := range s.text {
		if line == node.Line && column == node.Column {
			return at
		}
		if column++; r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			line, column = line+1, 1
		}
	}
	return len(s.text)
}

// blockEnd finds the end of the last line that belongs to a key of a block mapping, before its line break.
func (s *source) blockEnd(key *yaml.Node) int {
	at := s.offset(key)
	end := at
	for line := range strings.Lines(s.text[at:]) {
		content := strings.TrimLeft(line, " ")
		depth := len(line) - len(content) - (key.Column - 1)
		switch bare := strings.TrimSpace(content); {
		case end == at, bare != "" && depth > 0, depth == 0 && (bare == "-" || strings.HasPrefix(bare, "- ")):
			end = at + len(strings.TrimRight(line, "\r\n"))
		case bare != "" && bare[0] != '#':
			return end
		}
		at += len(line)
	}
	return end
}

func (s *source) replaceInBlock(mapping *yaml.Node, at int, entry string) string {
	key, value := mapping.Content[at], mapping.Content[at+1]
	start, end := s.offset(key), s.blockEnd(key)
	first, _, _ := strings.Cut(s.text[start:end], s.newline)
	for _, comment := range []string{value.LineComment, key.LineComment} {
		if before, found := strings.CutSuffix(strings.TrimRight(first, " "), comment); found && comment != "" {
			entry += before[len(strings.TrimRight(before, " \t")):] + comment
			break
		}
	}
	// Comments that follow the value are not part of it, however far they are indented.
	for value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		cut := strings.LastIndex(s.text[start:end], s.newline)
		if last := strings.TrimSpace(s.text[start+max(cut, 0) : end]); cut < 0 || last != "" && last[0] != '#' {
			break
		}
		end = start + cut
	}
	return s.text[:start] + entry + s.text[end:]
}

func (s *source) setInFlow(mapping *yaml.Node, at int, key string, value record.Value) string {
	last := mapping.Content[len(mapping.Content)-2]
	if last.Style&yaml.DoubleQuotedStyle != 0 {
		key = string(record.String(key))
	}
	entry := key + ": " + string(value)
	if at >= 0 {
		start := s.offset(mapping.Content[at])
		return s.text[:start] + entry + s.text[flowEnd(s.text, start):]
	}
	start, between := s.offset(last), ", "
	if indent := s.text[strings.LastIndexByte(s.text[:start], '\n')+1 : start]; strings.TrimSpace(indent) == "" {
		between = "," + s.newline + indent
	}
	end := flowEnd(s.text, start)
	return s.text[:end] + between + entry + s.text[end:]
}

// flowEnd finds the end of the entry of a flow mapping that starts at an offset, before any space or comment.
func flowEnd(text string, start int) int {
	depth, end := 0, start
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case c == '#' && i > end:
			i += strings.IndexByte(text[i:]+"\n", '\n')
			continue
		case (c == '"' || c == '\'') && (i == start || strings.IndexByte(":,[{'", text[end-1]) >= 0):
			for i++; i < len(text)-1 && text[i] != c; i++ {
				if text[i] == '\\' && c == '"' {
					i++
				}
			}
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ',' || c == '}'):
			return end
		case c == ']' || c == '}':
			depth--
		}
		end = min(i+1, len(text))
	}
	return end
}
