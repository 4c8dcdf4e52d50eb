package engine

import (
	"sync/atomic"

	"holdfast/internal/disk"
	"holdfast/internal/record"
)

// spill keeps samples in a scratch file until they are wanted again. It is safe for concurrent use.
type spill struct {
	file *disk.Scratch
	end  atomic.Int64
}

// spilled is a place in the file.
type spilled struct{ start, size int64 }

func newSpill(dir string) (*spill, error) {
	file, err := disk.NewScratch(dir, "replayed-")
	if err != nil {
		return nil, err
	}
	return &spill{file: file}, nil
}

func (s *spill) put(samples []record.Graded) (spilled, error) {
	text, err := record.Marshal(samples)
	size := int64(len(text))
	at := spilled{s.end.Add(size) - size, size}
	if err == nil {
		_, err = s.file.WriteAt(text, at.start)
	}
	return at, err
}

func (s *spill) get(at spilled) (samples []record.Graded, err error) {
	text := make([]byte, at.size)
	if _, err = s.file.ReadAt(text, at.start); err == nil {
		err = record.Unmarshal(text, &samples)
	}
	return samples, err
}

func (s *spill) close() { s.file.Discard() }
