// Package repo asks git, or the folder itself, which code is there.
package repo

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
)

func git(dir string, args ...string) (string, error) {
	command := exec.Command("git", append([]string{"-C", dir}, args...)...)
	command.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0")
	out, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(failed.Stderr)), "fatal: "))
	}
	return string(out), err
}

// FolderAt returns a folder inside dir as a commit has it. The error is fs.ErrNotExist when that commit has none.
func FolderAt(dir, ref, folder string) (fs.FS, error) {
	found, err := git(dir, "rev-parse", "--show-toplevel", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git has no commit %q (%w): check the name, and fetch it if the clone is shallow", ref, err)
	}
	top, commit, _ := strings.Cut(strings.TrimSpace(found), "\n")
	tree, err := git(dir, "rev-parse", "--verify", commit+":./"+folder)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	archive, err := git(top, "archive", "--format=zip", "-0", strings.TrimSpace(tree))
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader([]byte(archive)), int64(len(archive)))
}

// FileAt returns a file in dir as a commit has it, or nil.
func FileAt(dir, ref, name string) []byte {
	content, _ := git(dir, "cat-file", "blob", "--end-of-options", ref+":./"+name)
	return []byte(content)
}

// Author is the name that git would put on a commit made in dir. It is empty when git has none.
func Author(dir string) string {
	name, _ := git(dir, "config", "user.name")
	return strings.TrimSpace(name)
}
