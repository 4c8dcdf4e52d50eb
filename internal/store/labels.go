package store

import (
	"database/sql"
	"time"

	"holdfast/internal/record"
)

// LabelLine is one label or award, as a line of a file under labels/.
type LabelLine struct{ Path, Line string }

// AddLabelLines keeps the lines that it does not have yet.
func (s *Store) AddLabelLines(lines []LabelLine) error {
	batch, now := make([]row, len(lines)), time.Now().UnixNano()
	for i, line := range lines {
		batch[i] = row{`INSERT INTO label_lines (hash, added, path, line) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			[]any{record.Hash([]byte(line.Path + "\n" + line.Line)), now + int64(i), line.Path, line.Line}}
	}
	return s.commit(batch)
}

// LabelLines lists the lines, oldest first.
func (s *Store) LabelLines() (lines []LabelLine, err error) {
	err = s.each(func(rows *sql.Rows) error {
		var line LabelLine
		err := rows.Scan(&line.Path, &line.Line)
		lines = append(lines, line)
		return err
	}, `SELECT path, line FROM label_lines ORDER BY added`)
	return lines, err
}
