package spec

import (
	"strings"

	"holdfast/internal/record"
)

// Rewriter changes the scalars of a JSON value, and keeps its shape and order.
type Rewriter struct {
	Leaf func(key string, leaf record.Value) record.Value // key is that of the nearest mapping around the leaf
	Key  func(key string) string                          // optional
}

// Apply also goes into JSON that a string holds, and leaves that string alone unless something in it changes.
func (r Rewriter) Apply(value record.Value) record.Value { return r.apply("", value, 0) }

func (r Rewriter) apply(key string, value record.Value, depth int) record.Value {
	switch node := (Node{Value: value}); {
	case value == "":
		return ""
	case depth > maxDepth:
		return r.Leaf(key, record.String(value.Text()))
	case value.IsObject():
		members := node.Members()
		for i, member := range members {
			if members[i].Value = r.apply(member.Key, member.Value, depth+1); r.Key != nil {
				members[i].Key = r.Key(member.Key)
			}
		}
		return Object(members)
	case value.IsList():
		var items []string
		for _, item := range node.Items() {
			items = append(items, string(r.apply(key, item.Value, depth+1)))
		}
		return record.Value("[" + strings.Join(items, ",") + "]")
	}
	if inner := value.Parsed(); inner.IsObject() || inner.IsList() {
		if changed := r.apply(key, inner, depth+1); changed != inner {
			return record.String(string(changed))
		}
		return value
	}
	return r.Leaf(key, value)
}
