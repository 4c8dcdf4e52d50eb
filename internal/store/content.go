package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"holdfast/internal/record"
)

// Put keeps content under its hash.
func (s *Store) Put(content []byte) (string, error) {
	hash := record.Hash(content)
	if s.db.QueryRow(`SELECT 1 FROM blobs WHERE hash = $1`, hash).Scan(new(int)) == nil {
		return hash, nil
	}
	return hash, s.commit([]row{blobRow(hash, content)})
}

func blobRow(hash string, content []byte) row {
	if content == nil {
		content = []byte{}
	}
	return row{`INSERT INTO blobs (hash, content) VALUES ($1, $2) ON CONFLICT DO NOTHING`, []any{hash, content}}
}

// Get returns content that was put.
func (s *Store) Get(hash string) (content []byte, err error) {
	err = s.patiently(func() error { return s.db.QueryRow(`SELECT content FROM blobs WHERE hash = $1`, hash).Scan(&content) })
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("stored file %s: %w", hash, fs.ErrNotExist)
	}
	return content, err
}

// RunKey names a cached result that is deleted with its run.
func RunKey(runID, name string) string { return "run/" + runID + "/" + name }

// Load returns a cached result.
func (s *Store) Load(key string) (value []byte, found bool) {
	err := s.patiently(func() error { return s.db.QueryRow(`SELECT content FROM cache WHERE name = $1`, key).Scan(&value) })
	return value, err == nil
}

// Save caches a result. One that cannot be saved is only derived again.
func (s *Store) Save(key string, value []byte) {
	_ = s.exec(`INSERT INTO cache (name, content) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET content = excluded.content`, key, value)
}
