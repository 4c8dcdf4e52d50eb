// Package starter writes a small working suite.
package starter

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"holdfast/internal/spec"
)

//go:embed kinds
var kinds embed.FS

//go:embed cases.yaml
var cases []byte

// Where a new suite's files tell editors to find their JSON Schemas.
const (
	SuiteSchema = ".holdfast/suite.schema.json"
	CasesSchema = ".holdfast/cases.schema.json"
)

// Kinds lists the suites that can be written, each named for its target or for what it grades.
func Kinds() (names []string) {
	entries, _ := kinds.ReadDir("kinds")
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// DefaultKind is one that works with no key and nothing installed.
func DefaultKind() string {
	if runtime.GOOS == "windows" {
		return "outputs"
	}
	return "command"
}

// Write puts a suite in dir and lists its files. It writes nothing if any of them is already there.
func Write(dir, kind string) ([]string, error) {
	if !slices.Contains(Kinds(), kind) {
		return nil, fmt.Errorf("there is no starter suite %q: %s", kind, spec.Suggest(kind, Kinds()))
	}
	files := map[string][]byte{}
	entries, _ := kinds.ReadDir(path.Join("kinds", kind))
	for _, entry := range entries {
		files[entry.Name()], _ = kinds.ReadFile(path.Join("kinds", kind, entry.Name()))
	}
	if bytes.Contains(files["holdfast.yaml"], []byte("\ncases: cases/")) {
		files["cases/triage.yaml"] = withSchema("../"+CasesSchema, cases)
	}
	files["holdfast.yaml"] = withSchema(SuiteSchema, files["holdfast.yaml"])
	return WriteNew(dir, files)
}

func withSchema(schema string, content []byte) []byte {
	return append([]byte("# yaml-language-server: $schema="+schema+"\n"), content...)
}

// WriteNew writes files by their slash-separated names, and lists them. It writes nothing if any is already there.
func WriteNew(dir string, files map[string][]byte) ([]string, error) {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range slices.Backward(names) {
		if _, err := os.Lstat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is already there, so nothing was written: choose another folder, as in `holdfast init -C evals`", filepath.Join(dir, name))
		}
	}
	for _, name := range names {
		target := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, files[name], 0o666)); err != nil {
			return nil, err
		}
	}
	return names, nil
}
