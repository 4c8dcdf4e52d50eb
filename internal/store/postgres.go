package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"holdfast/internal/record"
)

const (
	maxConnections = 16
	maxTurns       = 4
	connectTimeout = 5 * time.Second
	outageLimit    = 2 * time.Minute
)

// IsPostgres reports whether an address names a PostgreSQL database and not a file.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// OpenPostgres opens or creates a suite's store in a database. Each suite has a schema of its own there.
func OpenPostgres(address, suite string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errors.New("the store's address is not valid: write it as postgres://USER@HOST:PORT/DATABASE")
	}
	schema := schemaOf(suite)
	config.RuntimeParams["search_path"], config.ConnectTimeout = schema, cmp.Or(config.ConnectTimeout, connectTimeout)
	s := &Store{db: stdlib.OpenDB(*config), schema: schema}
	s.db.SetMaxOpenConns(maxConnections)
	s.db.SetMaxIdleConns(maxConnections) // each new one costs the server a process
	s.db.SetConnMaxIdleTime(time.Minute)
	s.turns = make(chan struct{}, maxTurns)
	err = s.db.Ping()
	if err == nil && !s.upToDate() {
		err = s.migrate(`SELECT pg_advisory_xact_lock(hashtext('`+schema+`'))`, `CREATE SCHEMA IF NOT EXISTS `+schema)
	}
	if err != nil {
		_ = s.db.Close()
		return nil, fmt.Errorf("the store on %s: %s", config.Host, strings.Join(strings.Fields(err.Error()), " "))
	}
	return s, nil
}

// schemaOf makes a plain SQL name that no other suite has.
func schemaOf(suite string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(suite))
	return "holdfast_" + name[:min(len(name), 40)] + "_" + record.Hash([]byte(suite))[:8]
}

// Shared reports whether other machines can use the store.
func (s *Store) Shared() bool { return s.schema != "" }

// Interrupted reports whether an error came from losing the database, so that the same work may yet succeed.
func Interrupted(err error) bool {
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connection, shutdown, deadlock = "08", "57P", "40"
		return strings.HasPrefix(refused.Code, connection) || strings.HasPrefix(refused.Code, shutdown) || strings.HasPrefix(refused.Code, deadlock)
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || pgconn.SafeToRetry(err) ||
		slices.ContainsFunc([]error{io.ErrUnexpectedEOF, driver.ErrBadConn, pgconn.ErrConnClosed}, func(lost error) bool { return errors.Is(err, lost) })
}

// patiently waits out a restart of the database. do must be safe to repeat.
func (s *Store) patiently(do func() error) error {
	if !s.Shared() {
		return do()
	}
	// Thousands of samples may ask at once, and a database has few connections to give.
	s.turns <- struct{}{}
	defer func() { <-s.turns }()
	for began := time.Now(); ; time.Sleep(250 * time.Millisecond) {
		if err := do(); !Interrupted(err) || time.Since(began) > outageLimit {
			return err
		}
	}
}

// Locks are a shared store's named locks. They end with the process that holds them.
type Locks struct {
	connection *sql.Conn
	schema     string
}

// Locks returns a holder of locks. Close it after use.
func (s *Store) Locks() (*Locks, error) {
	connection, err := s.db.Conn(context.Background())
	return &Locks{connection, s.schema}, err
}

// Try takes a lock, and reports whether it was free. A holder's own locks are never in its way.
func (l *Locks) Try(name string) (taken bool, err error) {
	err = l.connection.QueryRowContext(context.Background(), `SELECT pg_try_advisory_lock(hashtextextended($1, 0))`, l.schema+name).Scan(&taken)
	return taken, err
}

// Share waits for a lock that others may share.
func (l *Locks) Share(name string) error { return l.call("pg_advisory_lock_shared", name) }

// Release gives up a lock that Try took.
func (l *Locks) Release(name string) { _ = l.call("pg_advisory_unlock", name) }

func (l *Locks) call(function, name string) error {
	_, err := l.connection.ExecContext(context.Background(), `SELECT `+function+`(hashtextextended($1, 0))`, l.schema+name)
	return err
}

// Close gives the holder's connection back. Its locks end when the store is closed.
func (l *Locks) Close() error {
	_ = l.connection.Close() // a restart of the database has already closed it
	return nil
}
