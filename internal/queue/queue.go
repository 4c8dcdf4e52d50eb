// Package queue carries tasks to workers on other machines, on a River queue in PostgreSQL.
package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"holdfast/internal/record"
)

// schema holds River's tables, which all the suites in a database share.
const schema = "holdfast_queue"

// Task is one piece of work.
type Task struct {
	Suite string        `json:"suite"`
	Run   string        `json:"run"`
	Limit time.Duration `json:"limit"` // after which a worker that is still connected is taken to be stuck
	Body  []byte        `json:"body"`
}

// Kind names the task for River. A new version of the format gets a new name.
func (Task) Kind() string { return "holdfast_task_v1" }

// Queue is a connection to the queue.
type Queue struct {
	pool *pgxpool.Pool
	name string // of this process, in River and in PostgreSQL's list of sessions
}

// Open connects, and creates or upgrades River's tables.
func Open(ctx context.Context, address string) (*Queue, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, errors.New("the store's address is not valid")
	}
	q := &Queue{name: "holdfast-" + record.NewID()}
	config.MaxConns, config.ConnConfig.RuntimeParams["application_name"] = 4, q.name
	if q.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if err := pgx.BeginFunc(ctx, q.pool, func(tx pgx.Tx) error { return q.migrate(ctx, tx) }); err != nil {
		q.Close()
		return nil, fmt.Errorf("setting up the queue: %w", err)
	}
	return q, nil
}

// migrate keeps other processes waiting with turn, while River works in transactions of its own.
func (q *Queue) migrate(ctx context.Context, turn pgx.Tx) error {
	if _, err := turn.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext($1))`, schema); err != nil {
		return err
	}
	if _, err := q.pool.Exec(ctx, `CREATE SCHEMA IF NOT EXISTS `+schema); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(q.pool), &rivermigrate.Config{Schema: schema, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// Close disconnects.
func (q *Queue) Close() { q.pool.Close() }

func (q *Queue) client(config river.Config) (*river.Client[pgx.Tx], error) {
	config.ID, config.Schema, config.Logger = q.name, schema, slog.New(slog.DiscardHandler)
	return river.NewClient(riverpgxv5.New(q.pool), &config)
}

// Waiting is a run whose tasks no worker has taken.
type Waiting struct {
	Lane, Suite, Run string
}

// Elsewhere lists the runs that wait in lanes other than one.
func (q *Queue) Elsewhere(ctx context.Context, lane string) ([]Waiting, error) {
	rows, _ := q.pool.Query(ctx, `SELECT DISTINCT queue, args->>'suite', args->>'run' FROM `+schema+`.river_job
		WHERE state = 'available' AND queue <> $1`, lane)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Waiting])
}
