package engine

import (
	"errors"
	"slices"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/store"
)

// PruneOptions says which runs to delete. With no names, those are all but the newest Keep that are older than OlderThan,
// have no label and were never accepted.
type PruneOptions struct {
	Names     []string
	Keep      int
	OlderThan time.Duration
	DryRun    bool
}

// Prune deletes runs and the files that only they refer to, and returns those runs.
func (e *Engine) Prune(options PruneOptions) ([]*record.Run, error) {
	doomed, err := e.prunable(options)
	if err != nil || len(doomed) == 0 || options.DryRun {
		return doomed, err
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	if err := e.using.Unlock(); err != nil {
		return nil, err
	}
	if alone, err := e.using.TryLock(); err != nil || !alone {
		return nil, errors.Join(err, errors.New("another holdfast is using the store: prune when it has ended"))
	}
	ids := make([]string, len(doomed))
	for i, run := range doomed {
		ids[i] = run.ID
	}
	return doomed, stored.Delete(ids)
}

func (e *Engine) prunable(options PruneOptions) (doomed []*record.Run, err error) {
	for _, name := range options.Names {
		runs, err := e.Pool(name)
		if err != nil {
			return nil, err
		}
		doomed = append(doomed, runs...)
	}
	listed, err := e.Runs()
	if err != nil || len(listed) == 0 || len(options.Names) > 0 {
		return doomed, err
	}
	accepted, err := e.AcceptedRuns()
	for _, l := range listed[min(options.Keep, len(listed)):] {
		if l.Run.Label == "" && !slices.Contains(accepted, l.Run.ID) && time.Since(l.Run.Started) >= options.OlderThan {
			doomed = append(doomed, l.Run)
		}
	}
	return doomed, err
}

// AcceptedRuns lists the runs that are or have been the baseline.
func (e *Engine) AcceptedRuns() (ids []string, err error) {
	if !e.HasStore() {
		return nil, nil
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	events, err := stored.Events(store.Accepted)
	for _, event := range events {
		ids = append(ids, event.Run)
	}
	if accepted, _ := e.Baseline(); accepted != nil {
		for _, recording := range accepted.Recordings {
			ids = append(ids, recording.Run)
		}
	}
	return ids, err
}
