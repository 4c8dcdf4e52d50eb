package repo

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"holdfast/internal/record"
)

// Files that git does not track count as code only when they look like it: the rest are mostly logs and results.
var (
	sourceEndings = strings.Fields(`.go .py .js .mjs .cjs .ts .mts .tsx .jsx .sh .bash .rb .rs .java .kt .cs .c .cc .cpp .h
		.php .pl .swift .scala .ex .sql .j2 .jinja .tmpl .toml .yaml .yml`)
	skippedFolders = []string{"node_modules", "venv", "vendor", "target", "dist", "__pycache__"}
)

// Code identifies the source in the repository around dir, or in dir when there is none. Files for which own returns
// true, given an absolute path, are the suite's and not the system's.
func Code(dir string, own func(path string) bool) record.Code {
	top, err := git(dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return record.Code{Hash: hashNames(walk(dir, own))}
	}
	top = strings.TrimSpace(top)
	names := map[string]string{}
	staged, _ := git(top, "ls-files", "--stage", "-z")
	for line := range strings.SplitSeq(staged, "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && !own(filepath.Join(top, path)) {
			names[path] = fields[1]
		}
	}
	var code record.Code
	status, _ := git(top, "status", "--porcelain=v2", "--branch", "--no-renames", "--untracked-files=all", "-z")
	for line := range strings.SplitSeq(status, "\x00") {
		if commit, found := strings.CutPrefix(line, "# branch.oid "); found && commit != "(initial)" {
			code.Commit = commit
		} else if path := changedPath(line); path != "" {
			code.Dirty = true
			if !own(filepath.Join(top, path)) {
				nameFile(names, top, path)
			}
		}
	}
	code.Hash = hashNames(names)
	return code
}

// changedPath reads a line of `git status --porcelain=v2`.
func changedPath(line string) string {
	kind, rest, _ := strings.Cut(line, " ")
	if kind == "?" && looksLikeSource(rest) {
		return rest
	}
	if before := map[string]int{"1": 7, "u": 9}[kind]; before > 0 {
		fields := strings.SplitN(rest, " ", before+1)
		return fields[len(fields)-1]
	}
	return ""
}

func looksLikeSource(path string) bool {
	return slices.Contains(sourceEndings, filepath.Ext(path)) || strings.Contains(strings.ToLower(path), "prompt")
}

func walk(dir string, own func(path string) bool) map[string]string {
	names := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(skippedFolders, entry.Name()) || own(filepath.Join(dir, path))):
			return fs.SkipDir
		case entry.Type().IsRegular() && looksLikeSource(path) && !own(filepath.Join(dir, path)):
			nameFile(names, dir, path)
		}
		return nil
	})
	return names
}

// nameFile hashes as git does, so that committing a change does not make it other code.
func nameFile(names map[string]string, top, path string) {
	content, err := os.ReadFile(filepath.Join(top, path))
	if err != nil {
		delete(names, path)
		return
	}
	names[path] = fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...)))
}

func hashNames(names map[string]string) string {
	return record.Hash([]byte(record.ValueOf(names)))[:12]
}
