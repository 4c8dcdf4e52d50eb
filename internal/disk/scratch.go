package disk

import "os"

// Scratch is a temporary file. Where an open file can be removed, not even kill -9 leaves it behind.
type Scratch struct{ *os.File }

// NewScratch makes one as os.CreateTemp does.
func NewScratch(dir, pattern string) (*Scratch, error) {
	file, err := os.CreateTemp(dir, pattern)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	return &Scratch{file}, nil
}

// Discard closes and removes the file, if there is one.
func (s *Scratch) Discard() {
	if s != nil {
		_ = s.Close()
		_ = os.Remove(s.Name())
	}
}
