//go:build unix

package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func holds(t *testing.T, path, wanted string) {
	t.Helper()
	if content, err := os.ReadFile(path); string(content) != wanted {
		t.Fatalf("it holds %q, not %q: %v", content, wanted, err)
	}
}

func TestAFailedWriteLeavesOnlyTheOldFile(t *testing.T) {
	path, full := filepath.Join(t.TempDir(), "new", "report.md"), errors.New("no space left")
	if err := Write(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Replace(path, func(w io.Writer) error { _, _ = io.WriteString(w, "half"); return full })
	if left, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, full) || len(left) != 1 {
		t.Fatal(err, left)
	}
	holds(t, path, "old")
}

func TestReplacingKeepsPermissionsAndLinks(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "cases.yaml"), filepath.Join(t.TempDir(), "link.yaml")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Symlink(path, link), Write(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	holds(t, path, "new")
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Fatal(info.Mode())
	}
}

func TestAppendingClosesAnOpenLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "labels.jsonl")
	if err := errors.Join(AppendLines(path, []byte("a")), AppendLines(path, []byte("b\n")), AppendLines(path, []byte("c\n"))); err != nil {
		t.Fatal(err)
	}
	holds(t, path, "a\nb\nc\n")
}
