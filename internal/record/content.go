package record

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"sync"
)

// Hash names content: the first 128 bits of its SHA-256, in hex.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}

// File is a file kept by content.
type File struct {
	Name string `json:"name"` // slash-separated and relative; it gives the format
	Hash string `json:"hash,omitzero"`
	Size int64  `json:"size,omitzero"`
}

// Blobs keeps content under its Hash. It is safe for concurrent use.
type Blobs interface {
	Put(content []byte) (hash string, err error)
	Get(hash string) ([]byte, error)
}

// Cache keeps results that are slow or costly to derive again. It is safe for concurrent use.
type Cache interface {
	Load(key string) (value []byte, found bool)
	Save(key string, value []byte)
}

// NewID returns a fresh name for a run or an event.
func NewID() string {
	var id [6]byte
	_, _ = rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Memory is Blobs and a Cache that last as long as the process.
type Memory struct{ items sync.Map }

// Put keeps content.
func (m *Memory) Put(content []byte) (string, error) {
	hash := Hash(content)
	m.Save(hash, content)
	return hash, nil
}

// Get returns content that was put.
func (m *Memory) Get(hash string) ([]byte, error) {
	if content, found := m.Load(hash); found {
		return content, nil
	}
	return nil, fmt.Errorf("stored file %s: %w", hash, fs.ErrNotExist)
}

// Load returns what was saved under key.
func (m *Memory) Load(key string) ([]byte, bool) {
	value, found := m.items.Load(key)
	content, _ := value.([]byte)
	return content, found
}

// Save keeps value under key.
func (m *Memory) Save(key string, value []byte) { m.items.Store(key, bytes.Clone(value)) }
