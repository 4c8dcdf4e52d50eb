package watch

import (
	"context"
	"os"
	"time"
)

// A file that changes while the work runs may have been written by the work or saved by a person, and nothing says which.
// So the work is done again, and a file that changes during this many rounds in a row is taken to be the work's own.
// More rounds are allowed when there are signs of a person, whose editor may be saving as they type.
const (
	roundsUnknown = 2
	roundsEditing = 8
)

// Work is done once for each save. A recheck may have had no save behind it. Work reports whether its answer changed.
type Work func(recheck bool) (changed bool)

// Each does the work once, and again after each save in the repository that holds dir, until ctx ends. Saves to the
// skipped paths do not count.
func Each(ctx context.Context, dir string, skipped []string, work Work) error {
	t, err := newTree(dir, skipped)
	if err != nil {
		return err
	}
	defer func() { _ = t.Close() }()
	w := watching{tree: t, saved: map[string]bool{}}
	for {
		if err := w.untilCalm(ctx, work); err != nil {
			return err
		}
		var saves []string
		for len(saves) == 0 {
			if saves, err = t.changes(ctx, true); err != nil {
				return err
			}
		}
		for _, path := range saves {
			w.saved[path] = true
		}
	}
}

type watching struct {
	*tree
	saved   map[string]bool // while no work was running
	streaks map[string]int  // rounds in a row during which each path changed
}

// untilCalm does the work, and rechecks until whatever changed meanwhile can be put down to the work itself.
func (w *watching) untilCalm(ctx context.Context, work Work) error {
	for round, again := 1, true; again; round++ {
		editing := work(round > 1) && round > 1 && round <= roundsEditing
		ended := time.Now()
		during, err := w.changes(ctx, false)
		if err != nil {
			return err
		}
		streaks := map[string]int{}
		again = false
		for _, path := range during {
			streaks[path] = w.streaks[path] + 1
			if info, err := os.Stat(path); err == nil && info.ModTime().After(ended) && info.ModTime().Before(time.Now()) {
				w.saved[path], streaks[path] = true, 0
			}
			// The limit on rounds brings to rest work that names a new file each time.
			unexplained := streaks[path] < roundsUnknown && round <= roundsUnknown
			again = again || editing || unexplained || w.saved[path] && streaks[path] < roundsEditing
		}
		w.streaks = streaks
	}
	return nil
}
