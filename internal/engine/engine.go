// Package engine validates a suite and drives run, grade, accept and gate.
package engine

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"holdfast/internal/baseline"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

const (
	workFolder = ".holdfast"
	storeFile  = "store.db"
)

// Options says which suite to work on, and how.
type Options struct {
	Dir       string
	Overrides []string // each --set
	Version   string   // of holdfast

	AllowSideEffects, LiveTools bool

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

	mu      sync.Mutex
	closers []func() error
	using   *flock.Flock // shared by all who have the store open, so that prune can tell that it is alone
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
	e.Store = sync.OnceValues(e.openStore)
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

// HasStore reports whether anything has been stored for the suite.
func (e *Engine) HasStore() bool {
	_, err := os.Stat(e.workPath(storeFile))
	return err == nil
}

func (e *Engine) workPath(name string) string { return filepath.Join(e.Dir, workFolder, name) }

func (e *Engine) makeWorkFolder() error {
	if _, err := os.Stat(e.Dir); err != nil {
		return err
	}
	if err := os.MkdirAll(e.workPath(""), 0o700); err != nil {
		return err
	}
	if ignore, _ := os.Stat(e.workPath(".gitignore")); ignore == nil || ignore.Size() == 0 {
		return os.WriteFile(e.workPath(".gitignore"), []byte("*\n"), 0o666)
	}
	return nil
}

func (e *Engine) openStore() (*store.Store, error) {
	if err := e.makeWorkFolder(); err != nil {
		return nil, err
	}
	e.using = flock.New(e.workPath("store.lock"))
	if err := e.using.RLock(); err != nil {
		return nil, err
	}
	e.onClose(e.using.Close)
	opened, err := store.Open(e.workPath(storeFile))
	if err == nil {
		e.onClose(opened.Close)
	}
	return opened, err
}

// exclusive takes a lock that dies with the process. ok is false when another process has it.
func (e *Engine) exclusive(name string) (release func(), ok bool, err error) {
	lock := flock.New(e.workPath(name + ".lock"))
	ok, err = lock.TryLock()
	return func() { _ = lock.Close() }, ok, err
}

// Baseline opens the accepted release. The error is baseline.ErrMissing when there is none.
func (e *Engine) Baseline() (*baseline.Baseline, error) {
	if err := baseline.Recover(e.Dir, e.workPath("")); err != nil {
		return nil, err
	}
	dir := filepath.Join(e.Dir, baseline.Folder)
	return baseline.Open(os.DirFS(dir), filepath.ToSlash(dir))
}
