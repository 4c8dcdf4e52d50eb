package check

import (
	"reflect"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// decodeEither reads a mapping into a check's options, and anything else into its main option.
func decodeEither(value spec.Node, options, main any) error {
	if value.Value.IsObject() {
		return value.Decode(options)
	}
	return value.Decode(main)
}

// decodeSwitch reads the options of a kind that is usually bare, and may be written `kind: true`.
func decodeSwitch(value spec.Node, options any) error {
	if value.Value == "true" {
		return nil
	}
	return value.Decode(options)
}

// respell accepts other words for a check's keys, given as pairs of the other word and the key. A key may be followed
// by a unit that the other word implies, as in "within days". A word whose key is taken is left to be refused.
func respell(value spec.Node, pairs ...string) spec.Node {
	members, changed := value.Members(), false
	for i, member := range members {
		for pair := range slices.Chunk(pairs, 2) {
			key, unit, hasUnit := strings.Cut(pair[1], " ")
			if member.Key != pair[0] || slices.ContainsFunc(members, func(other spec.Member) bool { return other.Key == key }) {
				continue
			}
			if members[i].Key, changed = key, true; hasUnit {
				members[i].Value = record.String(strings.TrimSuffix(member.Value.Text(), unit) + " " + unit)
			}
		}
	}
	if changed {
		value.Value = spec.Object(members)
	}
	return value
}

// takes reports whether a key is one of the kind's options.
func (k Kind) takes(key string) bool {
	return slices.ContainsFunc(k.Shapes, func(shape any) bool {
		empty := spec.Node{Value: spec.Object([]spec.Member{{Key: key, Node: spec.Node{Value: "null"}}})}
		return reflect.TypeOf(shape).Kind() == reflect.Struct && empty.Decode(reflect.New(reflect.TypeOf(shape)).Interface()) == nil
	})
}

// takesAnyMapping is true of a kind such as equals, whose value may have keys of the user's own.
func (k Kind) takesAnyMapping() bool {
	return slices.ContainsFunc(k.Shapes, func(shape any) bool {
		_, isValue := shape.(record.Value)
		return isValue || reflect.TypeOf(shape).Kind() == reflect.Map
	})
}

// levelled moves each key of a check to the level that reads it: `at` from inside `routing: {at: $.intent}`, and `within`
// from beside `near: 100`.
func levelled(check spec.Node) spec.Node {
	members := check.Members()
	at := slices.IndexFunc(members, func(m spec.Member) bool { return kinds[m.Key].New != nil })
	if at < 0 {
		return check
	}
	kind, value := kinds[members[at].Key], members[at].Node
	var beside, inside []spec.Member
	if value.Present() && !value.Value.IsObject() {
		inside = []spec.Member{{Key: "value", Node: value}}
	}
	moved := false
	for _, member := range value.Members() {
		if slices.Contains(commonKeys, member.Key) && !kind.takes(member.Key) && !kind.takesAnyMapping() && !check.Get(member.Key).Present() {
			beside, moved = append(beside, member), true
		} else {
			inside = append(inside, member)
		}
	}
	hasRoom := !value.Present() || value.Value.IsObject() || kind.takes("value")
	for _, member := range slices.Delete(members, at, at+1) {
		if !slices.Contains(commonKeys, member.Key) && hasRoom && kind.takes(member.Key) && !value.Get(member.Key).Present() {
			inside, moved = append(inside, member), true
		} else {
			beside = append(beside, member)
		}
	}
	if value.Value = "null"; len(inside) > 0 {
		value.Value = spec.Object(inside)
	}
	if moved {
		check.Value = spec.Object(slices.Insert(beside, 0, spec.Member{Key: kind.Name, Node: value}))
	}
	return check
}
