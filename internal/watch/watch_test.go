package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Each file is saved after the work has read it, while the work also writes files of its own.
func TestNoSaveIsLostWhileTheWorkRuns(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	const files = 2 * roundsEditing
	for i := range files {
		write(fmt.Sprint("source", i), "old")
	}
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()
	round := 0
	err := Each(ctx, dir, nil, func(bool) bool {
		if round == files {
			stop()
			return false
		}
		write("app.log", fmt.Sprint(round))
		write(fmt.Sprint("scratch", round), "")
		write(fmt.Sprint("source", round), "new")
		round++
		return round%3 == 0
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the work ran %d times for %d saves: %v", round, files, err)
	}
}
