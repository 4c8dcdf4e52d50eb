package repo

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Top is the top folder of the repository that holds dir. Outside one it is otherwise, or dir if that is empty.
func Top(dir, otherwise string) string {
	top, _ := git(dir, "rev-parse", "--show-toplevel")
	return Resolved(cmp.Or(strings.TrimSuffix(top, "\n"), otherwise, dir))
}

// Folders lists a folder and its parents up to the top of its repository, or only the folder when it is in none.
func Folders(dir string) []string {
	dir, _ = filepath.Abs(dir)
	for folders := []string{dir}; ; folders = append(folders, dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return folders
		}
		if dir == filepath.Dir(dir) {
			return folders[:1]
		}
		dir = filepath.Dir(dir)
	}
}

// Resolved is a path from the root, with no links in the part of it that exists.
func Resolved(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolved(parent), filepath.Base(path))
	}
	return path
}

// Within is a path from top, with slashes. It is empty for a path outside top.
func Within(top, path string) string {
	relative, err := filepath.Rel(top, Resolved(path))
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

// Ignored is the set of files and folders under dir that git ignores. What is inside such a folder is not listed.
func Ignored(dir string) map[string]bool {
	listed, _ := git(dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	paths := map[string]bool{}
	for name := range strings.SplitSeq(listed, "\x00") {
		if name != "" {
			paths[filepath.Join(dir, name)] = true
		}
	}
	return paths
}
