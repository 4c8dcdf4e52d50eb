package engine

import (
	"os"
	"path/filepath"

	"holdfast/internal/disk"
	"holdfast/internal/document"
	"holdfast/internal/record"
)

// ReadDocument reads a file as the checks would. It needs no suite.
func (e *Engine) ReadDocument(path string) (*document.Document, error) {
	content, err := document.Load(path)
	if err != nil {
		return nil, err
	}
	return document.Read(path, content, document.Options{Cache: userCache{}})
}

// userCache keeps the text of PDFs and judges' replies in the user's cache folder, for commands that have no store.
type userCache struct{}

func (userCache) path(key string) (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "holdfast", "documents", record.Hash([]byte(key))), err
}

func (c userCache) Load(key string) ([]byte, bool) {
	path, err := c.path(key)
	if err != nil {
		return nil, false
	}
	value, err := os.ReadFile(path)
	return value, err == nil
}

// Save gives up silently: what cannot be kept is only derived again.
func (c userCache) Save(key string, value []byte) {
	path, err := c.path(key)
	if err != nil || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	_ = disk.Write(path, value)
}
