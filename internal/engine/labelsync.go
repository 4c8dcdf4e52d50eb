package engine

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"holdfast/internal/label"
	"holdfast/internal/store"
)

const labelFiles = "labels/**/*.jsonl"

// labelLines reads every label and award in the suite's folder.
func (e *Engine) labelLines() (lines []store.LabelLine, known map[store.LabelLine]bool, err error) {
	folder, known := os.DirFS(e.Dir), map[store.LabelLine]bool{}
	err = doublestar.GlobWalk(folder, labelFiles, func(file string, _ fs.DirEntry) error {
		content, err := fs.ReadFile(folder, file)
		for text := range strings.Lines(string(content)) {
			if line := (store.LabelLine{Path: file, Line: strings.TrimSpace(text)}); line.Line != "" {
				lines, known[line] = append(lines, line), true
			}
		}
		return err
	})
	return lines, known, err
}

// SharingLabels runs something that may label or award, and copies what it added to the store.
func (e *Engine) SharingLabels(act func()) error {
	stored, err := e.Store()
	if err != nil {
		return err
	}
	e.labelling.Lock()
	defer e.labelling.Unlock()
	_, before, err := e.labelLines()
	if err != nil {
		return err
	}
	act()
	after, _, err := e.labelLines()
	if err != nil {
		return err
	}
	return stored.AddLabelLines(slices.DeleteFunc(after, func(line store.LabelLine) bool { return before[line] }))
}

// TakeLabels adds to labels/ whatever was given on the team's server and is not there yet, and counts it.
func (e *Engine) TakeLabels() (added int, err error) {
	stored, err := e.Store()
	if err != nil {
		return 0, err
	}
	given, err := stored.LabelLines()
	if err != nil {
		return 0, err
	}
	_, known, err := e.labelLines()
	missing := map[string][]byte{}
	for _, line := range given {
		if fits, _ := doublestar.Match(labelFiles, line.Path); !fits || !filepath.IsLocal(line.Path) || path.Clean(line.Path) != line.Path || strings.Contains(line.Path, `\`) {
			return 0, fmt.Errorf("the store holds a label for %q, which is not a file under labels/", line.Path)
		}
		if !known[line] {
			missing[line.Path], added = append(missing[line.Path], line.Line+"\n"...), added+1
		}
	}
	for file, lines := range missing {
		if err == nil {
			err = label.AppendLines(filepath.Join(e.Dir, file), lines)
		}
	}
	return added, err
}
