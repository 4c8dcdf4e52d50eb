package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"holdfast/internal/record"
)

// Limits on one YAML or JSON file.
const (
	maxDepth         = 200
	maxAliasedGrowth = 64 << 20
)

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`)

// ReadFile parses a YAML or JSON file.
func ReadFile(path string) (Node, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Node{}, err
	}
	return Parse(path, content)
}

// Parse converts YAML or JSON to a Node. A scalar that is not a JSON number, such as 007 or a date, stays text.
func Parse(file string, content []byte) (Node, error) {
	node := Node{Origin: record.Origin{File: file}}
	if strings.EqualFold(filepath.Ext(file), ".json") && isPlainJSON(content) {
		var err error
		node.Value, err = record.ParseValue(content)
		return node, err
	}
	root, err := parseTree(content)
	if err != nil {
		return node, syntaxError(file, err)
	}
	if root == nil {
		return node, nil
	}
	c := converter{file: file, limit: 8*len(content) + maxAliasedGrowth}
	if err := c.write(root, 0); err != nil {
		return node, err
	}
	node.Value = record.Value(c.out.String())
	return node, nil
}

// isPlainJSON reports whether text is JSON with no fault to place. YAML would misread some of it, such as a surrogate pair.
func isPlainJSON(content []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(content))
	for decoder.StackDepth() < maxDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
		if decoder.StackDepth() == 0 {
			return len(bytes.TrimSpace(content[decoder.InputOffset():])) == 0
		}
	}
	return false
}

func parseTree(content []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop)))
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) || err == nil && len(document.Content) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&next); err == nil && len(next.Content) > 0 && next.Content[0].Tag != "!!null" {
		return nil, &Error{Line: next.Line, Column: 1, Message: `a second document starts here: write several cases as a list, each starting with "- "`}
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return document.Content[0], nil
}

func syntaxError(file string, err error) error {
	if ours, ok := errors.AsType[*Error](err); ok {
		ours.File = file
		return ours
	}
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		return &Error{File: file, Line: load.Mark.Line, Column: load.Mark.Column, Message: load.Message}
	}
	return &Error{File: file, Message: err.Error()}
}

type converter struct {
	file  string
	limit int
	out   strings.Builder
}

func (c *converter) fault(node *yaml.Node, format string, args ...any) error {
	return &Error{File: c.file, Line: node.Line, Column: node.Column, Message: fmt.Sprintf(format, args...)}
}

func (c *converter) write(node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return c.fault(node, "nested more than %d deep", maxDepth)
	}
	if c.out.Len() > c.limit {
		return c.fault(node, "aliases expand to more than %d MiB", maxAliasedGrowth>>20)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.write(node.Alias, depth+1)
	case yaml.SequenceNode:
		c.out.WriteByte('[')
		for i, item := range node.Content {
			if i > 0 {
				c.out.WriteByte(',')
			}
			if err := c.write(item, depth+1); err != nil {
				return err
			}
		}
		c.out.WriteByte(']')
	case yaml.MappingNode:
		return c.writeMapping(node, depth)
	default:
		c.out.WriteString(string(scalar(node)))
	}
	return nil
}

func (c *converter) writeMapping(node *yaml.Node, depth int) error {
	pairs, err := c.pairs(node, depth)
	if err != nil {
		return err
	}
	c.out.WriteByte('{')
	for i := 0; i < len(pairs); i += 2 {
		if i > 0 {
			c.out.WriteByte(',')
		}
		c.out.WriteString(string(record.String(pairs[i].Value)))
		c.out.WriteByte(':')
		if err := c.write(pairs[i+1], depth+1); err != nil {
			return err
		}
	}
	c.out.WriteByte('}')
	return nil
}

// pairs lists a mapping's keys and values in turn, with what its merge keys (<<) bring in.
func (c *converter) pairs(node *yaml.Node, depth int) ([]*yaml.Node, error) {
	var own, merged []*yaml.Node
	lines := make(map[string]int, len(node.Content)/2)
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case key.Kind != yaml.ScalarNode:
			return nil, c.fault(key, `a key must be plain text: put quotes around a value that starts with "{{"`)
		case lines[key.Value] > 0:
			return nil, c.fault(key, "%q is already set on line %d", key.Value, lines[key.Value])
		default:
			lines[key.Value] = key.Line
			own = append(own, key, value)
		}
	}
	for _, source := range merged {
		if source.Kind == yaml.AliasNode {
			source = source.Alias
		}
		// Each merge spends from the limit, so that merges of merges cannot take for ever while adding nothing.
		c.limit -= 64 * (1 + len(source.Content))
		if source.Kind != yaml.MappingNode || depth > maxDepth || c.limit < 0 {
			return nil, c.fault(source, "<< must name a mapping that does not merge itself over and over")
		}
		inherited, err := c.pairs(source, depth+1)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(inherited); i += 2 {
			if key := inherited[i]; lines[key.Value] == 0 {
				lines[key.Value] = key.Line
				own = append(own, key, inherited[i+1])
			}
		}
	}
	return own, nil
}

func scalar(node *yaml.Node) record.Value {
	switch node.ShortTag() {
	case "!!null":
		return "null"
	case "!!bool":
		if lower := strings.ToLower(node.Value); lower == "true" || lower == "false" {
			return record.Value(lower)
		}
	case "!!int", "!!float":
		if jsonNumber.MatchString(node.Value) {
			return record.Value(node.Value)
		}
	}
	return record.String(node.Value)
}
