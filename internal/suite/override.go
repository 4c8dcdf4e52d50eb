package suite

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// customise applies the variant, and then each override.
func customise(root spec.Node, keys []string, o Options) (spec.Node, error) {
	variant, err := chooseVariant(root.Get("variants"), o.Variant)
	if err != nil {
		return root, err
	}
	for _, member := range variant.Members() {
		if root.Value, err = override(root.Value, keys, member.Key, member.Value); err != nil {
			return root, member.Errorf("%v", err)
		}
	}
	for _, assignment := range o.Overrides {
		path, text, found := strings.Cut(assignment, "=")
		if !found || path == "" {
			return root, fmt.Errorf("--set %s: expected key=value, such as --set samples=5", assignment)
		}
		if root.Value, err = override(root.Value, keys, path, FlagValue(text)); err != nil {
			return root, fmt.Errorf("--set %s: %w", path, err)
		}
	}
	return root, nil
}

// BlameOverrides moves each fault in a value that --set gave from the suite's file to the flag.
func BlameOverrides(err error, overrides []string) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			BlameOverrides(inner, overrides)
		}
		return
	}
	fault, placed := errors.AsType[*spec.Error](err)
	if !placed || filepath.Base(fault.File) != FileName {
		return
	}
	for _, assignment := range overrides {
		path, text, _ := strings.Cut(assignment, "=")
		pointer := "/" + strings.ReplaceAll(path, ".", "/")
		if gave(FlagValue(text), pointer, fault.Pointer) || gave(FlagValue(text), "/target"+pointer, fault.Pointer) {
			*fault = spec.Error{File: "--set " + path, Message: fault.Message}
		}
	}
}

// gave reports whether a value that was merged in at one pointer holds what is at another.
func gave(value record.Value, at, wanted string) bool {
	rest, within := strings.CutPrefix(wanted+"/", at+"/")
	key, _, _ := strings.Cut(rest, "/")
	return within && (rest == "" || !value.IsObject() || (spec.Node{Value: value}).Get(key).Present())
}

func chooseVariant(variants spec.Node, name string) (spec.Node, error) {
	if variants.Present() && !variants.Value.IsObject() {
		return variants, variants.Errorf("variants needs a name for each, as in `variants: {small: {model: openai:NAME}}`")
	}
	var names []string
	for _, variant := range variants.Members() {
		if variant.Present() && !variant.Value.IsObject() {
			return variants, variant.Errorf("variant %s needs the settings that it changes, as in `%s: {model: openai:NAME}`", variant.Key, variant.Key)
		}
		names = append(names, variant.Key)
	}
	if name == "" {
		return spec.Node{}, nil
	}
	if !slices.Contains(names, name) {
		return variants, variants.Errorf("there is no variant %q: %s", name, spec.Suggest(name, names))
	}
	return variants.Get(name), nil
}

// FlagValue reads a number, a boolean, a quoted string, a list or a mapping. Anything else is text, just as typed.
func FlagValue(text string) record.Value {
	if value, err := record.ParseValue([]byte(text)); err == nil {
		return value
	}
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		if node, err := spec.Parse("--set", []byte(text)); err == nil {
			return node.Value
		}
	}
	return record.String(text)
}

// override merges a value in at a dotted path. A path that starts with no top-level key is within the target.
func override(root record.Value, keys []string, dotted string, value record.Value) (record.Value, error) {
	path := strings.Split(dotted, ".")
	if first := path[0]; !slices.Contains(keys, first) {
		if meant := misspelling(first, keys); meant != "" && !(spec.Node{Value: root}).Get("target").Get(first).Present() {
			return root, fmt.Errorf("unknown key %q: did you mean %q?", first, meant)
		}
		path = slices.Insert(path, 0, "target")
	}
	return changeAt(root, path, func(base record.Value) record.Value { return merge(base, value) })
}

// misspelling returns the key that a word is one slip away from, if any.
func misspelling(word string, keys []string) string {
	for _, key := range keys {
		if distance := levenshtein.ComputeDistance(word, key); len(key) >= 5 && (distance == 1 || distance == 2 && sameLetters(word, key)) {
			return key
		}
	}
	return ""
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

func changeAt(base record.Value, path []string, change func(record.Value) record.Value) (record.Value, error) {
	if len(path) == 0 {
		return change(base), nil
	}
	node := spec.Node{Value: base}
	if !base.IsList() {
		inner, err := changeAt(node.Get(path[0]).Value, path[1:], change)
		return withMember(node, path[0], inner), err
	}
	var items []record.Value
	for _, item := range node.Items() {
		items = append(items, item.Value)
	}
	index, err := strconv.Atoi(path[0])
	if err != nil || index < 0 || index >= len(items) {
		return base, fmt.Errorf("%q is not a position in a list of %s, counted from 0", path[0], record.Count(len(items), "item"))
	}
	items[index], err = changeAt(items[index], path[1:], change)
	return record.ValueOf(items), err
}

// merge joins mappings key by key. Any other value replaces what was there.
func merge(base, over record.Value) record.Value {
	if !base.IsObject() || !over.IsObject() {
		return over
	}
	for _, member := range (spec.Node{Value: over}).Members() {
		node := spec.Node{Value: base}
		base = withMember(node, member.Key, merge(node.Get(member.Key).Value, member.Value))
	}
	return base
}

// withMember sets one key of a mapping, keeping its place. Null removes the key.
func withMember(mapping spec.Node, key string, value record.Value) record.Value {
	if value.IsNull() {
		return mapping.Without(key).Value
	}
	members := mapping.Members()
	at := slices.IndexFunc(members, func(member spec.Member) bool { return member.Key == key })
	if at < 0 {
		at, members = len(members), append(members, spec.Member{Key: key})
	}
	members[at].Value = value
	return spec.Object(members)
}
