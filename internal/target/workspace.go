package target

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"holdfast/internal/record"
)

const (
	stagesFile  = "stages.jsonl"
	maxFileSize = 256 << 20
)

// workspace is the pair of folders that a sample has to itself.
type workspace struct {
	root, in, out string
	names         *strings.Replacer // from each path to its variable
}

// workspaces lends out workspaces, as making and removing folders costs more than a quick sample does.
type workspaces struct {
	mu   sync.Mutex
	all  []*workspace
	idle []*workspace
}

func (p *workspaces) get() (*workspace, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	root, err := os.MkdirTemp("", "holdfast-")
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fault(err)
	}
	w := &workspace{root: root, in: filepath.Join(root, "in"), out: filepath.Join(root, "out")}
	var pairs []string
	for name, path := range map[string]string{"$HOLDFAST_IN": w.in, "$HOLDFAST_OUT": w.out} {
		// Windows paths arrive with their backslashes doubled by JSON, once or twice.
		pairs = append(pairs, path, name, strings.ReplaceAll(path, `\`, `\\`), name, strings.ReplaceAll(path, `\`, `\\\\`), name)
	}
	w.names = strings.NewReplacer(pairs...)
	p.all = append(p.all, w)
	return w, nil
}

func (p *workspaces) put(w *workspace) {
	if w == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

func (p *workspaces) remove() error {
	var faults []error
	for _, w := range p.all {
		faults = append(faults, removeAll(w.root))
	}
	p.all, p.idle = nil, nil
	return errors.Join(faults...)
}

// furnish leaves the case's files in HOLDFAST_IN and nothing else in either folder.
func (a *attempt) furnish() error {
	w, err := a.system.workspaces.get()
	if a.workspace = w; err != nil {
		return err
	}
	if err := errors.Join(empty(w.in), empty(w.out)); err != nil {
		return fault(err)
	}
	for _, file := range a.Case.Files {
		name, err := filepath.Localize(file.Name)
		if err != nil {
			return fault(fmt.Errorf("case %s: the file name %q leaves HOLDFAST_IN", a.Case.ID, file.Name))
		}
		content, err := a.system.env.Blobs.Get(file.Hash)
		if err != nil {
			return fault(fmt.Errorf("case %s: %s: %w", a.Case.ID, file.Name, err))
		}
		path := filepath.Join(w.in, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			return fault(err)
		}
	}
	return nil
}

func empty(dir string) error {
	if left, err := os.ReadDir(dir); err == nil && len(left) == 0 {
		return nil
	}
	return errors.Join(removeAll(dir), os.Mkdir(dir, 0o700))
}

// removeAll also removes the folders that the system made read-only.
func removeAll(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// collect stores what the system left in HOLDFAST_OUT.
func (a *attempt) collect() error {
	if a.workspace == nil {
		return nil
	}
	return filepath.WalkDir(a.workspace.out, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || entry.IsDir():
			return err
		case path == filepath.Join(a.workspace.out, stagesFile):
			return a.readStages(path)
		}
		file, err := a.keep(path)
		if err == nil {
			a.sample.Files = append(a.sample.Files, *file)
		}
		return err
	})
}

func (a *attempt) readStages(path string) error {
	_, content, err := a.read(path)
	if err != nil {
		return err
	}
	for i, line := range bytes.Split(content, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		value, err := record.ParseValue(line)
		var stages []record.Stage
		if err == nil {
			stages, err = stagesOf(a.cleanValue(value))
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", stagesFile, i+1, err)
		}
		a.sample.Stages = append(a.sample.Stages, stages...)
	}
	return nil
}

// keep stores a file that the system named.
func (a *attempt) keep(path string) (*record.File, error) {
	name, content, err := a.read(path)
	if err != nil {
		return nil, err
	}
	content = []byte(a.system.env.Recorder.Scrub(string(content)))
	hash, err := a.system.env.Blobs.Put(content)
	return &record.File{Name: name, Hash: hash, Size: int64(len(content))}, fault(err)
}

// read finds a file in the sample's folders or the suite's. A model may have chosen the path, so it reaches no further,
// not even through a link.
func (a *attempt) read(path string) (name string, content []byte, err error) {
	folders, full, home := []string{a.system.dir}, path, "the suite's folder"
	if w := a.workspace; w != nil {
		folders, home = []string{w.out, a.system.dir, w.in}, "HOLDFAST_OUT or the suite's folder"
		full = strings.NewReplacer("$HOLDFAST_IN", w.in, "$HOLDFAST_OUT", w.out).Replace(path)
	}
	for _, folder := range folders {
		candidate := full
		if !filepath.IsAbs(full) {
			candidate = filepath.Join(folder, full)
		}
		actual, err := filepath.EvalSymlinks(candidate)
		if err != nil {
			continue
		}
		name, inside := within(folders, actual)
		if !inside {
			return "", nil, fmt.Errorf("the file %q is outside the folders that holdfast reads: put it in %s", path, home)
		}
		if written, ok := within(folders, filepath.Clean(candidate)); ok {
			name = written
		}
		content, err = readRegular(actual, path)
		return name, content, err
	}
	return "", nil, fmt.Errorf("the file %q does not exist in %s", path, home)
}

func within(folders []string, path string) (name string, inside bool) {
	for _, folder := range folders {
		if actual, err := filepath.EvalSymlinks(folder); err == nil {
			if name, err = filepath.Rel(actual, path); err == nil && filepath.IsLocal(name) {
				return filepath.ToSlash(name), true
			}
		}
	}
	return "", false
}

func readRegular(path, shown string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%q is not a regular file", shown)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("the file %q is over the limit of %d MiB", shown, maxFileSize>>20)
	}
	return os.ReadFile(path)
}
