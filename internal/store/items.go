package store

import (
	"database/sql"
	"errors"
	"iter"
	"time"

	"holdfast/internal/record"
)

// Production is one suite's production items.
type Production struct {
	store *Store
	suite string
}

// Production returns the items that are kept under a suite's name.
func (s *Store) Production(suite string) *Production { return &Production{s, suite} }

const (
	selectItem = `SELECT id, happened, outcome, doc FROM items WHERE suite = $1 AND id = $2`
	// The || keeps the index out of it: following that jumps all over the file.
	scanItems = `SELECT id, happened, outcome, doc FROM items WHERE suite || '' = $1`
)

// scanItem gives nil when there is no row.
func scanItem(row interface{ Scan(...any) error }) (*record.Item, error) {
	item := &record.Item{}
	var happened int64
	if err := row.Scan(&item.ID, &happened, (*string)(&item.Outcome), doc{item}); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	item.Time = time.UnixMicro(happened).UTC()
	return item, nil
}

// Item returns the item with an id, or nil.
func (p *Production) Item(id string) (*record.Item, error) {
	return scanItem(p.store.db.QueryRow(selectItem, p.suite, id))
}

var errEnough = errors.New("the caller has read enough")

// Items reads every item, one at a time and in no order.
func (p *Production) Items() iter.Seq2[*record.Item, error] {
	return func(yield func(*record.Item, error) bool) {
		err := p.store.each(func(rows *sql.Rows) error {
			item, err := scanItem(rows)
			if err == nil && !yield(item, nil) {
				return errEnough
			}
			return err
		}, scanItems, p.suite)
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

// Counts says how many items there are of each kind.
func (p *Production) Counts() (map[record.ItemKind]int, error) {
	counts := map[record.ItemKind]int{}
	return counts, p.store.each(func(rows *sql.Rows) error {
		var kind record.ItemKind
		var items int
		err := rows.Scan(&kind.Week, &kind.Outcome, &kind.Route, &items)
		counts[kind] = items
		return err
	}, `SELECT week, outcome, route, items FROM item_counts WHERE suite = $1 AND items > 0`, p.suite)
}

// SaveGrades keeps what a rubric said of some items.
func (p *Production) SaveGrades(rubric string, grades []record.ItemGrade) error {
	batch, now := make([]row, len(grades)), time.Now().UnixNano()
	for i, grade := range grades {
		text, err := encode(grade)
		if err != nil {
			return err
		}
		batch[i] = row{`INSERT INTO item_grades (suite, item_id, rubric, graded, doc) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (suite, item_id, rubric) DO UPDATE SET graded = excluded.graded, doc = excluded.doc`,
			[]any{p.suite, grade.Item, rubric, now, text}}
	}
	return p.store.write(func(tx *sql.Tx) error { return execAll(tx, batch) })
}

// Grades lists the grades under a rubric or, when that is empty, under the one that was used last.
func (p *Production) Grades(rubric string) (grades []record.ItemGrade, err error) {
	err = p.store.each(func(rows *sql.Rows) error {
		grades = append(grades, record.ItemGrade{})
		return rows.Scan(doc{&grades[len(grades)-1]})
	}, `SELECT doc FROM item_grades WHERE suite = $1
		AND rubric = COALESCE(NULLIF($2, ''), (SELECT rubric FROM item_grades WHERE suite = $1 ORDER BY graded DESC LIMIT 1))`, p.suite, rubric)
	return grades, err
}
