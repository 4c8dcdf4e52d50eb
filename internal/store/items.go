package store

import (
	"database/sql"
	"errors"
	"iter"
	"time"

	"holdfast/internal/record"
)

const (
	selectItems = `SELECT id, happened, outcome, doc FROM items`
	selectItem  = selectItems + ` WHERE id = $1`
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
func (s *Store) Item(id string) (*record.Item, error) {
	return scanItem(s.db.QueryRow(selectItem, id))
}

var errEnough = errors.New("the caller has read enough")

// Items reads every item, one at a time and in no order.
func (s *Store) Items() iter.Seq2[*record.Item, error] {
	return func(yield func(*record.Item, error) bool) {
		err := s.each(func(rows *sql.Rows) error {
			item, err := scanItem(rows)
			if err == nil && !yield(item, nil) {
				return errEnough
			}
			return err
		}, selectItems)
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

// ItemCounts says how many items there are of each kind.
func (s *Store) ItemCounts() (map[record.ItemKind]int, error) {
	counts := map[record.ItemKind]int{}
	return counts, s.each(func(rows *sql.Rows) error {
		var kind record.ItemKind
		var items int
		err := rows.Scan(&kind.Week, &kind.Outcome, &kind.Route, &items)
		counts[kind] = items
		return err
	}, `SELECT week, outcome, route, items FROM item_counts WHERE items > 0`)
}

// SaveItemGrades keeps what a rubric said of some items.
func (s *Store) SaveItemGrades(rubric string, grades []record.ItemGrade) error {
	batch, now := make([]row, len(grades)), time.Now().UnixNano()
	for i, grade := range grades {
		text, err := encode(grade)
		if err != nil {
			return err
		}
		batch[i] = row{`INSERT INTO item_grades (item_id, rubric, graded, doc) VALUES ($1, $2, $3, $4)
			ON CONFLICT (item_id, rubric) DO UPDATE SET graded = excluded.graded, doc = excluded.doc`,
			[]any{grade.Item, rubric, now, text}}
	}
	return s.write(func(tx *sql.Tx) error { return execAll(tx, batch) })
}

// ItemGrades lists the grades under a rubric or, when that is empty, under the one that was used last.
func (s *Store) ItemGrades(rubric string) (grades []record.ItemGrade, err error) {
	err = s.each(func(rows *sql.Rows) error {
		grades = append(grades, record.ItemGrade{})
		return rows.Scan(doc{&grades[len(grades)-1]})
	}, `SELECT doc FROM item_grades
		WHERE rubric = COALESCE(NULLIF($1, ''), (SELECT rubric FROM item_grades ORDER BY graded DESC LIMIT 1))`, rubric)
	return grades, err
}
