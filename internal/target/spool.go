package target

import (
	"os"
	"slices"
	"unique"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const spoolMemory = 8 << 20

// spool holds rows: the first few megabytes in memory and the rest in a temporary file, so that memory stays flat.
// Once filled, it is safe for concurrent reading.
type spool struct {
	held   int
	file   *os.File
	size   int64
	buffer []byte
}

// spooled is a row's cells. Their values are in the file, one after another, when ends is set.
type spooled struct {
	cells  []spec.Member
	offset int64
	ends   []int
}

func (s *spool) put(cells []spec.Member) (row spooled, err error) {
	row = spooled{cells: slices.Clone(cells), offset: s.size}
	if s.held < spoolMemory {
		for _, cell := range cells {
			s.held += len(cell.Value)
		}
		return row, nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "holdfast-outputs-"); err != nil {
			return row, err
		}
		// Where an open file can be removed, not even kill -9 leaves it behind.
		_ = os.Remove(s.file.Name())
	}
	s.buffer = s.buffer[:0]
	for i, cell := range cells {
		s.buffer = append(s.buffer, cell.Value...)
		row.cells[i], row.ends = spec.Member{Key: unique.Make(cell.Key).Value()}, append(row.ends, len(s.buffer))
	}
	s.size += int64(len(s.buffer))
	_, err = s.file.Write(s.buffer)
	return row, err
}

func (s *spool) get(row spooled) ([]spec.Member, error) {
	cells := slices.Clone(row.cells)
	if row.ends == nil {
		return cells, nil
	}
	content := make([]byte, row.ends[len(row.ends)-1])
	_, err := s.file.ReadAt(content, row.offset)
	start := 0
	for i, end := range row.ends {
		cells[i].Value, start = record.Value(content[start:end]), end
	}
	return cells, err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
