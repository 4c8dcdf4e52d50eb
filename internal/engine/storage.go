package engine

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/store"
	"holdfast/internal/suite"
)

const (
	workFolder = ".holdfast"
	storeFile  = "store.db"
	// inUse is a lock that all who have the store open share, so that prune can tell when it is alone.
	inUse = "store"
)

func init() {
	registerSection(spec.Key{
		Name: "store", Shapes: []any{""},
		Summary: "A team's store, as postgres://…, in place of .holdfast/. HOLDFAST_STORE overrides it.",
	})
}

// location is where a suite's runs are kept.
type location struct {
	address string // of a PostgreSQL database, or empty for the file in .holdfast/
	suite   string // its name there
}

// locate reads only two keys of the suite, since runs can be shown while it has a fault or is not there.
func (e *Engine) locate() (location, error) {
	root, unread := spec.ReadFile(filepath.Join(e.Dir, suite.FileName))
	if _, faulty := errors.AsType[*spec.Error](unread); faulty && os.Getenv("HOLDFAST_STORE") != "" {
		return location{}, unread
	}
	given := root.Get("store")
	if address := os.Getenv("HOLDFAST_STORE"); address != "" {
		given = spec.Node{Value: record.String(address), Origin: record.Origin{File: "HOLDFAST_STORE"}}
	}
	found := location{suite: cmp.Or(root.Get("name").Value.Text(), filepath.Base(absolute(e.Dir)))}
	if given.Present() && given.Value.Text() != localStore {
		if found.address = given.Value.Text(); !store.IsPostgres(found.address) {
			return found, given.Errorf("the store must be postgres://USER@HOST/DATABASE, or %s for the file in %s/", localStore, workFolder)
		}
	}
	return found, nil
}

const localStore = "local"

func absolute(path string) string {
	path, _ = filepath.Abs(path)
	return path
}

// HasStore reports whether anything may have been stored for the suite.
func (e *Engine) HasStore() bool {
	if at, err := e.location(); at.address != "" || err != nil {
		return true
	}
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

func (e *Engine) openStore() (opened *store.Store, err error) {
	at, err := e.location()
	if err == nil {
		err = e.makeWorkFolder()
	}
	if err != nil {
		return nil, err
	}
	if at.address == "" {
		e.using = flock.New(e.workPath(inUse + ".lock"))
		if err := e.using.RLock(); err != nil {
			return nil, err
		}
		e.onClose(e.using.Close)
		if opened, err = store.Open(e.workPath(storeFile)); err == nil {
			e.onClose(opened.Close)
		}
		return opened, err
	}
	if opened, err = store.OpenPostgres(at.address, at.suite); err != nil {
		return nil, err
	}
	e.onClose(opened.Close)
	if e.locks, err = opened.Locks(); err != nil {
		return nil, err
	}
	e.onClose(e.locks.Close)
	return opened, e.locks.Share(inUse)
}

// alone reports whether no other process has the store open, and if so keeps it that way.
func (e *Engine) alone() (bool, error) {
	if e.locks != nil {
		return e.locks.Try(inUse)
	}
	if err := e.using.Unlock(); err != nil {
		return false, err
	}
	return e.using.TryLock()
}

// exclusive takes a lock on something in this folder. It dies with the process. ok is false when another has it.
func (e *Engine) exclusive(name string) (release func(), ok bool, err error) {
	lock := flock.New(e.workPath(name + ".lock"))
	ok, err = lock.TryLock()
	return func() { _ = lock.Close() }, ok, err
}

// claim keeps any other process, on any machine, from drawing or deleting a run.
func (e *Engine) claim(runID string) (release func(), err error) {
	name, free := "run-"+runID, false
	if e.locks != nil {
		release = func() { e.locks.Release(name) }
		free, err = e.locks.Try(name)
	} else {
		var unlock func()
		unlock, free, err = e.exclusive(name)
		release = func() {
			unlock()
			_ = os.Remove(e.workPath(name + ".lock"))
		}
	}
	if err != nil || !free {
		return nil, cmp.Or(err, errors.New("run "+runID+" is still going in another process"))
	}
	return release, nil
}

// engineAt returns an engine that keeps its runs in a given place. Close it after use.
func engineAt(where location, options Options) *Engine {
	other := New(options)
	other.location = func() (location, error) { return where, nil }
	return other
}
