package grade

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"holdfast/internal/record"
)

// suiteFiles serves checks from the suite's folder, and keeps a copy of each file that they read.
type suiteFiles struct {
	dir   string
	blobs record.Blobs
	scrub func(string) string

	mu   sync.Mutex
	read map[string]string
}

func (f *suiteFiles) Read(path string) ([]byte, error) {
	content, err := os.ReadFile(f.locate(path))
	if err != nil {
		return nil, err
	}
	hash, err := f.blobs.Put([]byte(f.scrub(string(content))))
	f.mu.Lock()
	defer f.mu.Unlock()
	f.read[rubricPath(path)] = hash
	return content, err
}

func (f *suiteFiles) Path(path string) (string, error) {
	if _, err := f.Read(path); err != nil {
		return "", err
	}
	return filepath.Abs(f.locate(path))
}

func (f *suiteFiles) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.dir, path)
}

func (f *suiteFiles) hashes() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.read)
}

// storedFiles serves checks from the copies that a stored rubric kept.
type storedFiles struct {
	hashes map[string]string
	blobs  record.Blobs

	mu      sync.Mutex
	scratch string
}

func (f *storedFiles) Read(path string) ([]byte, error) {
	hash, kept := f.hashes[rubricPath(path)]
	if !kept {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return f.blobs.Get(hash)
}

func (f *storedFiles) Path(path string) (string, error) {
	content, err := f.Read(path)
	if err != nil {
		return "", err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.scratch == "" {
		if f.scratch, err = os.MkdirTemp("", "holdfast-rubric-"); err != nil {
			return "", err
		}
	}
	// Named by content, so that no stored path decides where a file lands.
	copied := filepath.Join(f.scratch, record.Hash(content)+"-"+filepath.Base(path))
	if _, err := os.Stat(copied); err == nil {
		return copied, nil
	}
	return copied, os.WriteFile(copied, content, 0o700)
}

func rubricPath(path string) string { return filepath.ToSlash(filepath.Clean(path)) }
