// Package disk changes users' files so that a crash or a full disk leaves what was there before.
package disk

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Replace writes a file, which need not exist, whole or not at all. It keeps the file's permissions and any link to it.
func Replace(path string, write func(io.Writer) error) error {
	info, missing := os.Stat(path)
	if missing == nil && !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
		return writeThrough(path, write)
	}
	real, _ := filepath.EvalSymlinks(path)
	path = cmp.Or(real, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8]+".partial")
	file, err := os.Create(partial)
	if err != nil {
		return err
	}
	if missing == nil {
		err = file.Chmod(info.Mode().Perm())
	}
	if err = errors.Join(err, write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return nil
}

// writeThrough is for a pipe or a device, such as /dev/stdout, which cannot be replaced.
func writeThrough(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// Write is Replace for content that is already at hand.
func Write(path string, content []byte) error {
	return Replace(path, func(w io.Writer) error { _, err := w.Write(content); return err })
}

// AppendLines adds to a file, which need not exist. It starts on a new line, since an editor may have left the last one open.
func AppendLines(path string, lines []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		lines = append([]byte{'\n'}, lines...)
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Sync(), file.Close())
}
