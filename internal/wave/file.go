package wave

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"holdfast/internal/disk"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Folder holds a suite's waves, one file each.
const Folder = "waves"

const (
	format      = 1
	ending      = ".yaml"
	longestName = 80
)

func checkName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	if name == "" || len(name) > longestName || name[0] == '.' || name[0] == '-' || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%q cannot name a wave: use up to %d letters, digits and hyphens, such as shorter-prompt", name, longestName)
	}
	return nil
}

// Path is the file of a wave in a suite's folder.
func Path(dir, name string) string { return filepath.Join(dir, Folder, name+ending) }

// Names lists a suite's waves.
func Names(dir string) (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, Folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), ending); found && checkName(name) == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// Load reads one wave.
func Load(dir, name string) (*Wave, error) {
	names, err := Names(dir)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("there are no waves yet: start one with `holdfast wave plan`")
	}
	if !slices.Contains(names, name) {
		return nil, fmt.Errorf("there is no wave %q (%s): see `holdfast wave log`", name, spec.Suggest(name, names))
	}
	node, err := spec.ReadFile(Path(dir, name))
	if err != nil {
		return nil, err
	}
	switch version, _ := node.Get("format").Value.Float(); {
	case version > format:
		return nil, node.Get("format").Errorf("this wave is from a newer holdfast: upgrade to read it")
	case version != format:
		return nil, node.Errorf("this is not a wave, since it has no `format: %d`: write one with `holdfast wave plan`", format)
	}
	w := &Wave{}
	if err := node.Decode(w); err != nil {
		return nil, err
	}
	w.Name = name // so that a renamed file breaks the seal, and is saved where it was found
	w.Plan.Made = w.Plan.Made.UTC()
	return w, nil
}

// All reads every wave, oldest first.
func All(dir string) ([]*Wave, error) {
	names, err := Names(dir)
	waves := make([]*Wave, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		waves[i], err = Load(dir, names[i])
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(waves, func(a, b *Wave) int { return a.Plan.Made.Compare(b.Plan.Made) })
	return waves, nil
}

// Save replaces the wave's file, whole or not at all.
func (w *Wave) Save(dir string) error {
	text, err := yaml.Dump(asYAML(spec.Node{Value: record.ValueOf(w)}))
	if err != nil {
		return err
	}
	return disk.Write(Path(dir, w.Name), text)
}

// asYAML keeps the order of keys, and leaves it to the encoder to quote text that would read as something else.
func asYAML(node spec.Node) *yaml.Node {
	out := &yaml.Node{Kind: yaml.ScalarNode, Value: string(node.Value)}
	switch {
	case node.Value.IsString():
		out.SetString(node.Value.Text())
	case node.Value.IsObject():
		out = &yaml.Node{Kind: yaml.MappingNode}
		for _, member := range node.Members() {
			out.Content = append(out.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: member.Key}, asYAML(member.Node))
		}
	case node.Value.IsList():
		out = &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range node.Items() {
			out.Content = append(out.Content, asYAML(item))
		}
	}
	return out
}
