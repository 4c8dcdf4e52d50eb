package store

import (
	"bytes"
	"database/sql"
	"slices"
	"strconv"
	"time"

	"holdfast/internal/record"
)

// Intake adds items within one transaction.
type Intake struct {
	New, Updated, Unchanged int // reports

	tx       *sql.Tx
	prepared statements
	counts   map[record.ItemKind]int // what to add to the stored ones

	lastWasNew bool
}

// TakeItems lets feed add items. They are all stored when it returns nil, and otherwise none is.
func (s *Store) TakeItems(feed func(*Intake) error) error {
	return s.write(func(tx *sql.Tx) error {
		in := &Intake{tx: tx, prepared: statements{}, counts: map[record.ItemKind]int{}}
		if s.schema == "" {
			// With the usual 2 MB, SQLite writes each page of the index out again for every batch.
			_, _ = tx.Exec(`PRAGMA cache_size = -36000`)
			defer func() { _, _ = tx.Exec(`PRAGMA cache_size = -2000`) }()
		}
		err := in.exec(`UPDATE item_intake SET latest = $1`, time.Now().UnixNano())
		if err != nil {
			return err
		}
		if err := feed(in); err != nil {
			return err
		}
		return in.saveCounts()
	})
}

// Add stores reports of items, of which later ones update earlier ones. It returns the ids that it could not use,
// because they are new and have no time.
func (in *Intake) Add(reports []*record.Item) (undated map[string]bool, err error) {
	byID, ids := make(map[string][]*record.Item, len(reports)), make([]string, 0, len(reports))
	for i, report := range reports {
		if earlier := byID[report.ID]; earlier != nil {
			byID[report.ID] = append(earlier, report)
		} else {
			byID[report.ID], ids = reports[i:i+1:i+1], append(ids, report.ID)
		}
	}
	// In the order of the index, a large batch reads each of its pages once.
	slices.Sort(ids)
	undated = map[string]bool{}
	for _, id := range ids {
		if used, err := in.add(id, byID[id]); err != nil {
			return nil, err
		} else if !used {
			undated[id] = true
		}
	}
	return undated, nil
}

// add starts with what the last item needed, since an export is mostly new or mostly known.
func (in *Intake) add(id string, reports []*record.Item) (used bool, err error) {
	if in.lastWasNew {
		if inserted, err := in.insert(reports); inserted || err != nil {
			return true, err
		}
	}
	was, err := in.read(id)
	if in.lastWasNew = was == nil; err != nil {
		return false, err
	} else if was == nil {
		return in.insert(reports)
	}
	now, changes := record.Merged(was, reports)
	in.Updated, in.Unchanged = in.Updated+changes, in.Unchanged+len(reports)-changes
	if changes == 0 && slices.Equal(now.Heard, was.Heard) {
		return true, nil
	}
	in.counts[was.Kind()]--
	if !was.GradesLike(now) {
		if err := in.dropGrades(id); err != nil {
			return false, err
		}
	}
	return in.save(`UPDATE items SET happened = $2, outcome = $3, doc = $4 WHERE id = $1`, now)
}

func (in *Intake) insert(reports []*record.Item) (inserted bool, err error) {
	item, changes := record.Merged(nil, reports)
	if item == nil {
		return false, nil
	}
	inserted, err = in.save(`INSERT INTO items (id, happened, outcome, doc) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, item)
	if inserted {
		in.New, in.Updated, in.Unchanged = in.New+1, in.Updated+changes, in.Unchanged+len(reports)-1-changes
	}
	return inserted, err
}

func (in *Intake) save(query string, item *record.Item) (saved bool, err error) {
	text, err := encodeItem(item)
	if err != nil {
		return false, err
	}
	statement, err := in.prepared.get(in.tx, query)
	if err != nil {
		return false, err
	}
	result, err := statement.Exec(item.ID, item.Time.UnixMicro(), string(item.Outcome), text)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	in.counts[item.Kind()] += int(rows)
	return rows > 0, err
}

// encodeItem joins the values of a plain item, which are JSON already. Checking them again takes a tenth of an intake.
func encodeItem(item *record.Item) (string, error) {
	if item.Evidence != nil || item.Candidates != nil || item.Heard != nil {
		return encode(item)
	}
	text := append(make([]byte, 0, item.Size()+128), '{')
	add := func(key string, value record.Value) {
		if value != "" {
			text = append(append(append(text, key...), value...), ',')
		}
	}
	add(`"input":`, item.Input)
	add(`"output":`, item.Output)
	add(`"corrected":`, item.Corrected)
	add(`"other":`, item.Other)
	if item.Route != "" {
		add(`"route":`, record.String(item.Route))
	}
	if item.Value != nil {
		text = strconv.AppendFloat(append(text, `"value":`...), *item.Value, 'g', -1, 64)
	}
	return string(append(bytes.TrimSuffix(text, []byte(",")), '}')), nil
}

func (in *Intake) dropGrades(id string) error {
	return in.exec(`DELETE FROM item_grades WHERE item_id = $1`, id)
}

// Remove deletes an item and returns it, or nil when there was none.
func (in *Intake) Remove(id string) (*record.Item, error) {
	item, err := in.read(id)
	if item == nil {
		return nil, err
	}
	in.counts[item.Kind()]--
	if err := in.dropGrades(id); err != nil {
		return nil, err
	}
	return item, in.exec(`DELETE FROM items WHERE id = $1`, id)
}

func (in *Intake) read(id string) (*record.Item, error) {
	statement, err := in.prepared.get(in.tx, selectItem)
	if err != nil {
		return nil, err
	}
	return scanItem(statement.QueryRow(id))
}

func (in *Intake) saveCounts() error {
	for kind, items := range in.counts {
		err := in.exec(`INSERT INTO item_counts (week, outcome, route, items) VALUES ($1, $2, $3, $4)
			ON CONFLICT (week, outcome, route) DO UPDATE SET items = item_counts.items + excluded.items`,
			int(kind.Week), string(kind.Outcome), kind.Route, items)
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *Intake) exec(query string, args ...any) error {
	return in.prepared.exec(in.tx, []row{{query, args}})
}
