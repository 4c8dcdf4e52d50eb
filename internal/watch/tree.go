// Package watch repeats some work each time that a person saves a file.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"holdfast/internal/repo"
)

// settle is how long files must be left alone before a save counts as finished.
const settle = 100 * time.Millisecond

// longestBurst ends a save even while something goes on writing.
const longestBurst = 2 * time.Second

// generated names the folders that tools fill, for a project that has not told git so.
var generated = []string{
	".git", ".holdfast", ".hg", ".jj", ".idea", "node_modules", "__pycache__", ".venv", "venv", ".mypy_cache", ".pytest_cache", ".ruff_cache",
}

// tree hears of changes to the files under a folder.
type tree struct {
	*fsnotify.Watcher
	root    string
	skipped map[string]bool // by the caller
	ignored map[string]bool // by git
	seen    map[string]bool // every path so far
	fresh   map[string]bool // those of the latest changes that had not been seen
}

// newTree watches the repository that holds dir, since a suite's app is often outside the suite's folder.
func newTree(dir string, skipped []string) (*tree, error) {
	watcher, err := fsnotify.NewBufferedWatcher(1 << 14)
	if err != nil {
		return nil, err
	}
	t := &tree{Watcher: watcher, root: repo.Top(dir, ""), skipped: map[string]bool{}, seen: map[string]bool{}}
	for _, path := range skipped {
		t.skipped[repo.Resolved(path)] = true
	}
	if t.ignored = repo.Ignored(t.root); t.leavesOut(repo.Resolved(dir)) {
		t.root, t.ignored = repo.Resolved(dir), nil
	}
	if err := t.add(t.root); err != nil {
		return nil, errors.Join(err, watcher.Close())
	}
	return t, nil
}

func (t *tree) leavesOut(path string) bool {
	for ; len(path) > len(t.root); path = filepath.Dir(path) {
		if name := filepath.Base(path); t.skipped[path] || t.ignored[path] || slices.Contains(generated, name) || isScratch(name) {
			return true
		}
	}
	return false
}

// isScratch knows the files that editors, and holdfast, write on the way to saving one.
func isScratch(name string) bool {
	const vimProbe = "4913"
	return name == vimProbe || name == ".DS_Store" || strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{".swp", ".swx", ".tmp", ".partial"}, filepath.Ext(name))
}

func (t *tree) add(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch t.seen[path] = true; {
		case err != nil && path == t.root:
			return err
		case err != nil || !entry.IsDir():
			return nil
		case t.leavesOut(path):
			return fs.SkipDir
		}
		if err := t.Add(path); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("cannot watch %s: %w: list large folders in .gitignore, or raise the system's limit on watches", path, err)
		}
		return nil
	})
}

// changes returns the paths that have changed, once they have settled. With wait, it first waits for an event.
func (t *tree) changes(ctx context.Context, wait bool) ([]string, error) {
	var quiet, overdue <-chan time.Time
	if !wait {
		quiet = time.After(settle)
	}
	paths := map[string]bool{}
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-quiet:
			return t.sift(paths)
		case <-overdue:
			return t.sift(paths)
		case err := <-t.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return nil, err
			}
			paths[t.root] = true
		case event := <-t.Events:
			if event.Op == fsnotify.Chmod || t.leavesOut(event.Name) {
				continue
			}
			paths[event.Name] = true
		}
		if quiet = time.After(settle); overdue == nil {
			overdue = time.After(longestBurst)
		}
	}
}

// sift drops the new paths that git ignores, and starts watching new folders.
func (t *tree) sift(paths map[string]bool) (kept []string, err error) {
	if len(paths) > 0 && t.ignored != nil {
		t.ignored = repo.Ignored(t.root)
	}
	t.fresh = map[string]bool{}
	for path := range paths {
		if t.leavesOut(path) {
			continue
		}
		t.fresh[path], t.seen[path] = !t.seen[path], true
		if info, gone := os.Lstat(path); gone == nil && info.IsDir() {
			err = errors.Join(err, t.add(path))
		}
		kept = append(kept, path)
	}
	return kept, err
}
