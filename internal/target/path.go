package target

import (
	"github.com/theory/jsonpath"
	pathspec "github.com/theory/jsonpath/spec"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// path is a JSONPath that also leads into JSON held in a string, as a command's output or a CSV cell is.
type path struct {
	source string
	steps  []pathspec.Selector // the leading names and indexes
	rest   *pathspec.PathQuery // whatever follows them, which may match many values
}

func parsePath(node spec.Node) (*path, error) {
	parsed, err := jsonpath.Parse(node.Value.Text())
	if err != nil {
		return nil, node.Errorf("expected a JSONPath such as $.answer: %v", err)
	}
	p := &path{source: node.Value.Text()}
	segments := parsed.Query().Segments()
	for i, segment := range segments {
		if pathspec.Query(true, segment).Singular() == nil {
			p.rest = pathspec.Query(true, segments[i:]...)
			break
		}
		p.steps = append(p.steps, segment.Selectors()[0])
	}
	return p, nil
}

// parseOptionalPath returns nil for a path that was not given.
func parseOptionalPath(node spec.Node) (*path, error) {
	if !node.Present() {
		return nil, nil
	}
	return parsePath(node)
}

func member(key string, value record.Value) spec.Member {
	return spec.Member{Key: key, Node: spec.Node{Value: value}}
}

func keyPath(key string) *path {
	return &path{source: "$." + key, steps: []pathspec.Selector{pathspec.Name(key)}}
}

// column is the key that the path starts with, if any.
func (p *path) column() string {
	if len(p.steps) == 0 {
		return ""
	}
	name, _ := p.steps[0].(pathspec.Name)
	return string(name)
}

// pick returns what the path leads to: absent when there is nothing, and a list when it could match many values.
func (p *path) pick(root *document) record.Value {
	value := root.value
	for i, step := range p.steps {
		switch step := step.(type) {
		case pathspec.Name:
			if i == 0 {
				value = root.get(string(step))
			} else {
				value = spec.Node{Value: value.Parsed()}.Get(string(step)).Value
			}
		case pathspec.Index:
			value = itemAt(value.Parsed(), int(step))
		}
	}
	if p.rest == nil || value == "" {
		return value
	}
	return record.ValueOf(p.rest.Select(nil, value.Parsed().Any()))
}

func itemAt(list record.Value, index int) record.Value {
	items := spec.Node{Value: list}.Items()
	if index < 0 {
		index += len(items)
	}
	if !list.IsList() || index < 0 || index >= len(items) {
		return ""
	}
	return items[index].Value
}

// document is a value whose keys are read at most once, however many paths go into it.
type document struct {
	value   record.Value
	members []spec.Member
}

func (d *document) keys() []spec.Member {
	if d.members == nil {
		d.members = spec.Node{Value: d.value.Parsed()}.Members()
	}
	return d.members
}

func (d *document) get(key string) record.Value {
	for _, member := range d.keys() {
		if member.Key == key {
			return member.Value
		}
	}
	return ""
}
