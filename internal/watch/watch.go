package watch

import (
	"context"
	"os"
	"path/filepath"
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

// untilCalm does the work, and rechecks until whatever changed meanwhile can be put down to the work itself. The limit on
// rounds with the same answer brings to rest work that writes somewhere else each time.
func (w *watching) untilCalm(ctx context.Context, work Work) error {
	for recheck, again, same := false, true, 0; again && same < roundsEditing; recheck = true {
		editing := work(recheck) && recheck
		if same++; editing {
			same = 0
		}
		ended := time.Now()
		during, err := w.changes(ctx, false)
		if err != nil {
			return err
		}
		streaks := map[string]int{}
		again = false
		for _, path := range during {
			streaks[path] = w.streaks[path] + 1
			streak, limit := streaks[path], roundsUnknown
			if w.fresh[path] { // work may name a new file each time, so a folder's new files count as one
				anyNew := filepath.Join(filepath.Dir(path), "*")
				streaks[anyNew] = w.streaks[anyNew] + 1
				streak = streaks[anyNew]
			}
			if info, err := os.Stat(path); err == nil && info.ModTime().After(ended) && info.ModTime().Before(time.Now()) {
				w.saved[path], streaks[path], streak, same = true, 0, 0, 0
			}
			if editing || w.saved[path] {
				limit = roundsEditing
			}
			again = again || streak < limit
		}
		w.streaks = streaks
	}
	return nil
}
