// Package spec reads what users write in YAML and JSON, strictly, and reports faults with their line and column.
package spec

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

// Node is a value and the place where the user wrote it. As a field of a struct that Decode fills, it keeps its place.
type Node struct {
	Value  record.Value
	Origin record.Origin
}

// Member is one key of a mapping and its value.
type Member struct {
	Key string
	Node
}

// Present reports whether the user gave a value.
func (n Node) Present() bool { return !n.Value.IsNull() }

// Members lists a mapping's keys in the order written. It is empty for anything else.
func (n Node) Members() []Member {
	if !n.Value.IsObject() {
		return nil
	}
	var members []Member
	decoder := n.open()
	for decoder.PeekKind() == '"' {
		name, _ := decoder.ReadToken()
		key := name.String()
		value, _ := decoder.ReadValue()
		members = append(members, Member{key, n.child(key, record.Value(value))})
	}
	return members
}

// Get returns the value under a key, which is absent when there is none.
func (n Node) Get(key string) Node {
	for _, member := range n.Members() {
		if member.Key == key {
			return member.Node
		}
	}
	return n.child(key, "")
}

// Items lists a list's items. Any other value that is present is a list of one.
func (n Node) Items() []Node {
	if !n.Present() {
		return nil
	}
	if !n.Value.IsList() {
		return []Node{n}
	}
	var items []Node
	for decoder := n.open(); decoder.PeekKind() != ']'; {
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		items = append(items, n.child(fmt.Sprint(len(items)), record.Value(value)))
	}
	return items
}

// Without returns a mapping with some keys left out.
func (n Node) Without(keys ...string) Node {
	var kept []Member
	for _, member := range n.Members() {
		if !slices.Contains(keys, member.Key) {
			kept = append(kept, member)
		}
	}
	return Node{Object(kept), n.Origin}
}

// Object joins members into a mapping, in their order.
func Object(members []Member) record.Value {
	parts := make([]string, len(members))
	for i, member := range members {
		parts[i] = string(record.String(member.Key)) + ":" + string(cmp.Or(member.Value, "null"))
	}
	return record.Value("{" + strings.Join(parts, ",") + "}")
}

// open returns a decoder just inside the node's opening bracket.
func (n Node) open() *jsontext.Decoder {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(string(n.Value)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, _ = decoder.ReadToken()
	return decoder
}

func (n Node) child(key string, value record.Value) Node {
	origin := n.Origin
	origin.Pointer = string(jsontext.Pointer(origin.Pointer).AppendToken(key))
	return Node{value, origin}
}
