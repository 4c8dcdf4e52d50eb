package check

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

// TableKeys are the suite's own keys that say how its files of rows are read. A stored rubric needs them to read a listing.
var TableKeys = []spec.Key{{Name: "encoding"}, {Name: "separator"}}

// listing reads a section that lists things, in place or in files. A mapping's keys, and bare words, fill the first column.
func listing(env *Env, section spec.Node, columns []string) (entries []spec.Node, err error) {
	if !section.Value.IsString() && !section.Value.IsList() {
		return entriesOf(section, columns[0]), nil
	}
	for _, item := range section.Items() {
		name := item.Value.Text()
		file, _ := table.SplitSheet(name)
		ending := strings.ToLower(path.Ext(file))
		var more []spec.Node
		switch {
		case item.Value.IsObject():
			more = []spec.Node{item}
		case ending == ".yaml" || ending == ".yml" || ending == ".json":
			more, err = entriesInDocument(env, name, columns[0])
		case slices.Contains(table.Extensions, ending):
			more, err = entriesInTable(env, name, columns)
		case section.Value.IsString():
			return nil, item.Errorf("expected a list, or a YAML, JSON, JSON Lines, CSV or xlsx file, not %q", name)
		default:
			more = entriesOf(item, columns[0])
		}
		if _, placed := errors.AsType[*spec.Error](err); placed {
			return nil, err
		} else if err != nil {
			return nil, item.Errorf("%v", err)
		}
		entries = append(entries, more...)
	}
	return entries, nil
}

func entriesOf(node spec.Node, first string) (entries []spec.Node) {
	entry := func(name record.Value, rest spec.Node) spec.Node {
		members := append(rest.Members(), spec.Member{Key: first, Node: spec.Node{Value: name}})
		if rest.Present() && !rest.Value.IsObject() {
			members = append(members, spec.Member{Key: "description", Node: rest})
		}
		return spec.Node{Value: spec.Object(members), Origin: rest.Origin}
	}
	for _, member := range node.Members() {
		entries = append(entries, entry(record.String(member.Key), member.Node))
	}
	if node.Value.IsObject() {
		return entries
	}
	for _, item := range node.Items() {
		if !item.Value.IsObject() {
			item = entry(item.Value, spec.Node{Origin: item.Origin})
		}
		entries = append(entries, item)
	}
	return entries
}

func entriesInDocument(env *Env, name, first string) ([]spec.Node, error) {
	content, err := env.Files.Read(name)
	if err != nil {
		return nil, err
	}
	document, err := spec.Parse(filepath.Join(env.Dir, name), content)
	members := document.Members()
	for _, list := range members {
		// An export often holds its list under one key, such as "items", beside a count or a date.
		isOther := func(m spec.Member) bool { return m.Key != list.Key && m.Value.IsList() }
		switch {
		case !list.Value.IsList():
		case len(members) == 1 || strings.HasPrefix(string(list.Value), "[{") && !slices.ContainsFunc(members, isOther):
			return entriesOf(list.Node, first), nil
		default:
			return nil, list.Errorf("%q is one list among other keys: give the file a single list, in which each item has its %s", list.Key, first)
		}
	}
	return entriesOf(document, first), err
}

// entriesInTable keeps only the known columns, since an export has others.
func entriesInTable(env *Env, name string, columns []string) (entries []spec.Node, err error) {
	name, sheet := table.SplitSheet(name)
	file, err := env.Files.Path(name)
	if err != nil {
		return nil, err
	}
	options := table.Options{
		Sheet: sheet, Known: columns, Encoding: env.Sections["encoding"].Value.Text(), Separator: env.Sections["separator"].Value.Text(),
	}
	for row, err := range table.Rows(file, options) {
		if err != nil {
			return nil, err
		}
		cells := slices.DeleteFunc(slices.Clone(row.Cells), func(cell spec.Member) bool {
			return !slices.Contains(columns, cell.Key) || table.Blank(cell.Value)
		})
		entries = append(entries, spec.Node{Value: spec.Object(cells), Origin: row.Origin})
	}
	return entries, nil
}
