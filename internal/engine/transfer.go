package engine

import (
	"io"

	"holdfast/internal/record"
)

// Export writes a run and all that it refers to as one JSON object.
func (e *Engine) Export(w io.Writer, run *record.Run) error {
	stored, err := e.Store()
	if err != nil {
		return err
	}
	return stored.Export(w, run)
}

// Import adds an exported run. added is false when the store already had it.
func (e *Engine) Import(r io.Reader) (run *record.Run, added bool, err error) {
	stored, err := e.Store()
	if err != nil {
		return nil, false, err
	}
	return stored.Import(r)
}
