package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// maxFileBytes limits one attachment or evidence file.
const maxFileBytes = 256 << 20

func within(dir, written string) string {
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(dir, filepath.FromSlash(written))
}

// expand lists the files that a path, folder or glob names, sorted. literal reports a path to one file.
func expand(dir, written string) (paths []string, literal bool, err error) {
	full := within(dir, written)
	info, err := os.Stat(full)
	switch {
	case err == nil && !info.IsDir():
		return []string{full}, true, nil
	case err == nil:
		paths, err = filesIn(full)
		return paths, false, err
	case !isGlob(written):
		return nil, false, missing(dir, written, err)
	}
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(written))
	if paths, err = glob(within(dir, base), pattern); err == nil && len(paths) == 0 {
		err = fmt.Errorf("no file matches %s: %w", written, fs.ErrNotExist)
	}
	return paths, false, err
}

// filesIn also opens the folders that a folder links to, but not their links in turn, which may lead back.
func filesIn(folder string) (paths []string, err error) {
	entries, err := glob(folder, "**")
	for _, entry := range entries {
		linked := []string{entry}
		if info, _ := os.Stat(entry); err == nil && info != nil && info.IsDir() {
			linked, err = glob(entry, "**")
		}
		paths = append(paths, linked...)
	}
	return paths, err
}

func isGlob(written string) bool { return strings.ContainsAny(written, "*?[{") }

func missing(dir, written string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	neighbours, _ := os.ReadDir(filepath.Dir(within(dir, written)))
	var names []string
	for _, entry := range neighbours {
		names = append(names, entry.Name())
	}
	if hint := spec.Suggest(filepath.Base(written), names); strings.HasSuffix(hint, "?") {
		return fmt.Errorf("%s: %w: %s", written, fs.ErrNotExist, hint)
	}
	return fmt.Errorf("%s: %w in %s", written, fs.ErrNotExist, describeFolder(dir))
}

func describeFolder(dir string) string {
	if dir == "." {
		return "this folder"
	}
	return dir
}

// glob leaves out hidden files and folders, and the lock files of Office.
func glob(dir, pattern string) ([]string, error) {
	var paths []string
	err := doublestar.GlobWalk(os.DirFS(dir), pattern, func(name string, _ fs.DirEntry) error {
		if !strings.Contains("/"+name, "/.") && !strings.HasPrefix(path.Base(name), "~$") {
			paths = append(paths, name)
		}
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	slices.Sort(paths)
	for i, name := range paths {
		paths[i] = within(dir, name)
	}
	return paths, err
}

// keptFiles remembers each stored file, since many cases attach the same one.
type keptFiles struct {
	mutex sync.Mutex
	blobs record.Blobs
	files map[string]record.File
}

func (k *keptFiles) keep(blobs record.Blobs, path, name string) (record.File, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	file, known := k.files[path]
	if !known || !sameBlobs(k.blobs, blobs) {
		content, err := readRegularFile(path)
		if err != nil {
			return file, err
		}
		if file.Hash, err = blobs.Put(content); err != nil {
			return file, err
		}
		file.Size = int64(len(content))
		if k.files == nil || !sameBlobs(k.blobs, blobs) {
			k.blobs, k.files = blobs, map[string]record.File{}
		}
		k.files[path] = file
	}
	file.Name = name
	return file, nil
}

func sameBlobs(a, b record.Blobs) bool { return a != nil && reflect.ValueOf(a).Comparable() && a == b }

func readRegularFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFileBytes>>20)
	}
	return os.ReadFile(path)
}

// locate expands a path written in a case: beside the case's own file, or else from the suite's folder.
func (r *caseReader) locate(written string) (paths []string, dir string, err error) {
	for _, dir = range []string{filepath.Dir(r.file), r.suite.Dir} {
		if paths, _, err = expand(dir, written); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	r.used = append(r.used, paths...)
	return paths, dir, err
}

// readFiles names each attachment as `cp -r` would in HOLDFAST_IN, unless a mapping gives its name.
func (r *caseReader) readFiles(node spec.Node) ([]record.File, error) {
	var files []record.File
	for _, item := range node.Items() {
		entries := item.Members()
		if !item.Value.IsObject() {
			entries = []spec.Member{{Node: item}}
		}
		for _, entry := range entries {
			var err error
			if files, err = r.attach(files, entry); err != nil {
				return nil, entry.Errorf("files: %v", err)
			}
		}
	}
	return files, nil
}

func (r *caseReader) attach(files []record.File, entry spec.Member) ([]record.File, error) {
	if !entry.Value.IsString() || entry.Value == `""` {
		return nil, fmt.Errorf("expected a path, not %s", record.Clip(string(entry.Value), 40))
	}
	paths, dir, err := r.locate(entry.Value.Text())
	if err != nil {
		return nil, err
	}
	for _, found := range paths {
		name := attachmentName(within(dir, entry.Value.Text()), found, entry.Key)
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("the name %q must stay inside HOLDFAST_IN", name)
		}
		if slices.ContainsFunc(files, func(file record.File) bool { return file.Name == name }) {
			return nil, fmt.Errorf("two files would be named %s: name each, as in `files: {NAME: PATH}`", name)
		}
		file, err := r.suite.kept.keep(r.blobs, found, name)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func attachmentName(written, found, given string) string {
	inner, inFolder := strings.CutPrefix(found, written+string(filepath.Separator))
	switch {
	case inFolder && given == "":
		return path.Join(filepath.Base(written), filepath.ToSlash(inner))
	case inFolder:
		return path.Join(given, filepath.ToSlash(inner))
	case written == found && given != "":
		return path.Clean(given)
	}
	return path.Join(given, filepath.Base(found))
}

func (r *caseReader) keepEvidence(written string) (*record.File, error) {
	paths, _, err := r.locate(written)
	if err != nil {
		return nil, err
	}
	if len(paths) != 1 {
		return nil, fmt.Errorf("%s names %s: give each its own evidence item", written, record.Count(len(paths), "file"))
	}
	file, err := r.suite.kept.keep(r.blobs, paths[0], r.suite.storedName(paths[0]))
	return &file, err
}

// storedName is a file's path from the suite's folder, without any steps up from it.
func (s *Suite) storedName(file string) string {
	from, _ := filepath.Abs(s.Dir)
	to, _ := filepath.Abs(file)
	relative, err := filepath.Rel(from, to)
	if err != nil {
		return filepath.Base(file)
	}
	return path.Clean("/" + filepath.ToSlash(relative))[1:]
}

// SearchableFiles stores the files under the top-level `evidence:` key.
func (s *Suite) SearchableFiles(blobs record.Blobs) ([]record.File, error) {
	var files []record.File
	var found faults
	seen := map[string]bool{}
	for _, item := range s.Root.Get("evidence").Items() {
		paths, _, err := expand(s.Dir, item.Value.Text())
		for _, path := range paths {
			if err == nil && !seen[path] && !s.isOwnOutput(path) {
				var file record.File
				file, err = s.kept.keep(blobs, path, s.storedName(path))
				files, seen[path] = append(files, file), true
			}
		}
		if err != nil {
			found.add(item.Errorf("evidence: %v", err))
		}
	}
	return files, found.err()
}
