package spec

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"holdfast/internal/record"
)

// Error is a fault in something that the user wrote.
type Error struct {
	File         string
	Line, Column int
	Pointer      string // to the value at fault, when that is known
	Message      string
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place += ":" + strconv.Itoa(e.Line)
	}
	if e.Column > 0 {
		place += ":" + strconv.Itoa(e.Column)
	}
	if place == "" {
		return e.Message
	}
	return place + ": " + e.Message
}

// Errorf reports a fault at the node.
func (n Node) Errorf(format string, args ...any) error { return Errorf(n.Origin, format, args...) }

// Errorf reports a fault at an origin.
func Errorf(origin record.Origin, format string, args ...any) error {
	line, column := Locate(origin)
	return &Error{File: origin.File, Line: line, Column: column, Pointer: origin.Pointer, Message: fmt.Sprintf(format, args...)}
}

// Locate finds an origin's line and column, or those of the nearest value around it. It reads the file again.
func Locate(origin record.Origin) (line, column int) {
	if origin.Line > 0 {
		return origin.Line, 0
	}
	content, err := os.ReadFile(origin.File)
	if err != nil {
		return 0, 0
	}
	node := treeOf(content)
	if node == nil {
		return 0, 0
	}
	place := node
	for token := range jsontext.Pointer(origin.Pointer).Tokens() {
		key, value := descend(node, token)
		if value == nil {
			break
		}
		place, node = key, value
	}
	return place.Line, place.Column
}

// lastTree spares a long file from being parsed again for each of its faults.
var lastTree struct {
	sync.Mutex
	hash string
	root *yaml.Node
}

func treeOf(content []byte) *yaml.Node {
	lastTree.Lock()
	defer lastTree.Unlock()
	if hash := record.Hash(content); hash != lastTree.hash {
		lastTree.root, _ = parseTree(content)
		lastTree.hash = hash
	}
	return lastTree.root
}

func descend(node *yaml.Node, token string) (place, value *yaml.Node) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if index, err := strconv.Atoi(token); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
		return node.Content[index], node.Content[index]
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == token {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

// Suggest ends a message about an unknown word: with the closest choice, or else with all of them.
func Suggest(word string, choices []string) string {
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(choices) == 0:
		return "there are none to choose from"
	case len(choices) > 40:
		return "choose from " + strings.Join(choices[:40], ", ") + ", …"
	}
	return "choose from " + strings.Join(choices, ", ")
}

// Wrap places an error at the node, unless it already has a place.
func (n Node) Wrap(err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	return n.Errorf("%v", err)
}
