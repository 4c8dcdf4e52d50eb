package target

import (
	"encoding/binary"

	"holdfast/internal/disk"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const spoolMemory = 2 << 20

// spool holds rows: the latest in memory and the rest in a temporary file, so that memory stays flat.
// Once filled, it is safe for concurrent reading.
type spool struct {
	file    *disk.Scratch
	written int64
	latest  []byte
}

// spooled is where a row is: its keys and values, each after its length.
type spooled struct{ start, end int64 }

func (s *spool) put(cells []spec.Member) (row spooled, err error) {
	if len(s.latest) > spoolMemory {
		if err := s.spill(); err != nil {
			return row, err
		}
	}
	row.start = s.written + int64(len(s.latest))
	for _, cell := range cells {
		for _, text := range [...]string{cell.Key, string(cell.Value)} {
			s.latest = append(binary.AppendUvarint(s.latest, uint64(len(text))), text...)
		}
	}
	row.end = s.written + int64(len(s.latest))
	return row, nil
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = disk.NewScratch("", "holdfast-outputs-"); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.latest)
	s.written, s.latest = s.written+int64(len(s.latest)), s.latest[:0]
	return err
}

func (s *spool) get(row spooled) (cells []spec.Member, err error) {
	var content []byte
	if row.start >= s.written {
		content = s.latest[row.start-s.written : row.end-s.written]
	} else {
		content = make([]byte, row.end-row.start)
		if _, err := s.file.ReadAt(content, row.start); err != nil {
			return nil, err
		}
	}
	next := func() (text string) {
		length, size := binary.Uvarint(content)
		text, content = string(content[size:size+int(length)]), content[size+int(length):]
		return text
	}
	for len(content) > 0 {
		cells = append(cells, spec.Member{Key: next(), Node: spec.Node{Value: record.Value(next())}})
	}
	return cells, nil
}

func (s *spool) close() { s.file.Discard() }
