// Package store keeps runs, samples and grades in SQLite or PostgreSQL, with one set of SQL.
package store

import (
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the database/sql driver

	"holdfast/internal/record"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database. It is safe for concurrent use, also by several processes.
type Store struct {
	db      *sql.DB
	writing sync.Mutex // SQLite has one writer; queueing here is quicker than its busy handler

	schema string        // empty for SQLite
	turns  chan struct{} // bounds the work that waits on PostgreSQL
}

// Open opens or creates the store in a file, and brings its format up to date.
func Open(path string) (*Store, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(normal)&_pragma=wal_autocheckpoint(8000)",
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	s := &Store{db: db}
	if err := s.migrateFile(path + ".migrating"); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Close releases the database.
func (s *Store) Close() error { return s.db.Close() }

const askVersion = `SELECT COUNT(*) FROM migrations`

func migrationFiles() []string {
	files, _ := fs.Glob(migrations, "migrations/*.sql")
	return files
}

func (s *Store) upToDate() bool {
	var version int
	return s.db.QueryRow(askVersion).Scan(&version) == nil && version == len(migrationFiles())
}

func (s *Store) migrateFile(lockPath string) error {
	if s.upToDate() {
		return nil
	}
	// Changing the journal mode does not wait for other processes, so they take turns here.
	lock := flock.New(lockPath)
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if _, err := s.db.Exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return s.migrate()
}

// migrate applies every missing migration in one transaction, after some statements that prepare for it.
func (s *Store) migrate(first ...string) error {
	var version int
	steps := migrationFiles()
	return s.write(func(tx *sql.Tx) error {
		for _, statement := range first {
			if _, err := tx.Exec(statement); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)`); err != nil {
			return err
		}
		if err := tx.QueryRow(askVersion).Scan(&version); err != nil {
			return err
		}
		if version > len(steps) {
			return fmt.Errorf("the store has format %d, and this holdfast reads up to %d: upgrade holdfast", version, len(steps))
		}
		for ; version < len(steps); version++ {
			if err := applyMigration(tx, steps[version], version+1); err != nil {
				return fmt.Errorf("migration %d: %w", version+1, err)
			}
		}
		return nil
	})
}

func applyMigration(tx *sql.Tx, file string, version int) error {
	script, err := migrations.ReadFile(file)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(string(script)); err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO migrations (version) VALUES ($1)`, version)
	return err
}

// write runs change in one transaction.
func (s *Store) write(change func(tx *sql.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

func (s *Store) exec(query string, args ...any) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	})
}

// each calls visit for every row of a query.
func (s *Store) each(visit func(rows *sql.Rows) error, query string, args ...any) error {
	rows, err := s.db.Query(query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// doc scans a JSON column into target, which a null leaves alone.
type doc struct{ target any }

func (d doc) Scan(column any) error {
	text, _ := column.(string)
	return record.Value(text).Decode(d.target)
}

func encode(v any) (string, error) {
	data, err := record.Marshal(v)
	return string(data), err
}
