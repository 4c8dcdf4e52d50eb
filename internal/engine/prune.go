package engine

import (
	"cmp"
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
	ids := make([]string, len(doomed))
	for i, run := range doomed {
		release, err := e.claim(run.ID)
		if err != nil {
			return nil, err
		}
		defer release()
		ids[i] = run.ID
	}
	if err := stored.Delete(ids); err != nil {
		return nil, err
	}
	// Another process may have stored a file for a run that it has not begun yet. A later prune will sweep.
	if alone, err := e.alone(); err != nil || !alone {
		return doomed, err
	}
	return doomed, stored.Sweep()
}

func (e *Engine) prunable(options PruneOptions) (doomed []*record.Run, err error) {
	if len(options.Names) > 0 {
		doomed, err = e.RunsNamed(options.Names)
		slices.SortFunc(doomed, func(a, b *record.Run) int { return cmp.Compare(a.ID, b.ID) })
		return slices.CompactFunc(doomed, func(a, b *record.Run) bool { return a.ID == b.ID }), err
	}
	listed, err := e.Runs()
	if err != nil || len(listed) == 0 {
		return nil, err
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
