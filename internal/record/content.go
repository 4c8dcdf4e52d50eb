package record

import (
	"crypto/sha256"
	"encoding/hex"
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
