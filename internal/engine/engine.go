// Package engine validates a suite and drives run, grade, accept and gate.
package engine

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"holdfast/internal/baseline"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

// Options says which suite to work on, and how.
type Options struct {
	Dir       string
	Overrides []string // each --set
	Version   string   // of holdfast

	AllowSideEffects, LiveTools, Distributed bool

	Log      io.Writer // for a build's output
	Progress Progress
}

// Progress hears of long work. Step is called concurrently.
type Progress interface {
	Start(doing string, total int)
	Step(status record.Status)
	Stop()
}

type silent struct{}

func (silent) Start(string, int)  {}
func (silent) Step(record.Status) {}
func (silent) Stop()              {}

// Engine works on one suite's folder. It opens the store and reads the suite only when they are needed.
type Engine struct {
	Options
	// Store opens the suite's store, which it creates if need be.
	Store func() (*store.Store, error)
	// Project reads and validates today's suite, with live models for its judges.
	Project func() (*Project, error)

	location func() (location, error)
	using    *flock.Flock // of a store in a file
	locks    *store.Locks // of a shared store
	onPause  func(upstream string, length time.Duration)

	labelling sync.Mutex

	mu      sync.Mutex
	closers []func() error
}

// New returns an engine. Close it after use.
func New(options Options) *Engine {
	if options.Progress == nil {
		options.Progress = silent{}
	}
	if options.Log == nil {
		options.Log = io.Discard
	}
	e := &Engine{Options: options}
	e.Store, e.location = sync.OnceValues(e.openStore), sync.OnceValues(e.locate)
	e.Project = sync.OnceValues(func() (*Project, error) { return e.Variant("", e.Overrides) })
	return e
}

// Close stops whatever the engine started.
func (e *Engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	var faults []error
	for _, closer := range slices.Backward(e.closers) {
		faults = append(faults, closer())
	}
	e.closers = nil
	return errors.Join(faults...)
}

func (e *Engine) onClose(closer func() error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closers = append(e.closers, closer)
}

// Baseline opens the accepted release. The error is baseline.ErrMissing when there is none.
func (e *Engine) Baseline() (*baseline.Baseline, error) {
	if err := baseline.Recover(e.Dir, e.workPath("")); err != nil {
		return nil, err
	}
	dir := filepath.Join(e.Dir, baseline.Folder)
	return baseline.Open(os.DirFS(dir), filepath.ToSlash(dir))
}
