package store

import (
	"database/sql"
	"time"
)

// Kinds of event.
const (
	Accepted = "accept"
	Gated    = "gate"
)

// Event is one accept or one gate.
type Event struct {
	ID       string
	Suite    string
	Kind     string
	Happened time.Time
	Run      string // the run accepted, or the gate's live run
	OK       bool   // the gate said to ship
}

const insertEvent = `INSERT INTO events (id, suite, kind, happened, run_id, ok, doc) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`

// AddEvent notes an event and its result.
func (s *Store) AddEvent(event Event, result any) error {
	text, err := encode(result)
	if err != nil {
		return err
	}
	return s.exec(insertEvent,
		event.ID, event.Suite, event.Kind, event.Happened.UnixNano(), event.Run, event.OK, text)
}

// Events lists the events of one kind, oldest first.
func (s *Store) Events(kind string) (events []Event, err error) {
	err = s.each(func(rows *sql.Rows) error {
		event := Event{Kind: kind}
		var happened int64
		err := rows.Scan(&event.ID, &event.Suite, &happened, &event.Run, &event.OK)
		event.Happened = time.Unix(0, happened).UTC()
		events = append(events, event)
		return err
	}, `SELECT id, suite, happened, run_id, ok FROM events WHERE kind = $1 ORDER BY happened`, kind)
	return events, err
}

// EventResult reads an event's result into target.
func (s *Store) EventResult(id string, target any) error {
	return s.db.QueryRow(`SELECT doc FROM events WHERE id = $1`, id).Scan(doc{target})
}
