package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/store"
)

// Names that stand for runs.
const (
	Last         = "last"
	BaselineName = "baseline"
)

// ErrNoRuns means that the suite has not been run here.
var ErrNoRuns = errors.New("there are no runs yet: start one with `holdfast run`")

// Runs lists the stored runs, newest first.
func (e *Engine) Runs() ([]store.Listed, error) {
	if !e.HasStore() {
		return nil, nil
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	runs, err := stored.Runs()
	return slices.DeleteFunc(runs, func(listed store.Listed) bool { return listed.Run.Kind == KindBaseline }), err
}

// Resolve finds the run that a name stands for: an id prefix, last, last~N, baseline, or a label's newest run.
func (e *Engine) Resolve(name string) (*record.Run, error) {
	runs, err := e.Pool(name)
	if err != nil {
		return nil, err
	}
	return runs[len(runs)-1], nil
}

// Pool is Resolve, except that a label stands for all its runs with the code and settings of its newest, oldest first.
func (e *Engine) Pool(name string) ([]*record.Run, error) {
	if name == BaselineName {
		run, err := e.baselineRun()
		return []*record.Run{run}, err
	}
	listed, err := e.Runs()
	if err != nil || len(listed) == 0 {
		return nil, cmp.Or(err, ErrNoRuns)
	}
	if back, isLast := stepsBack(name); isLast {
		if back >= len(listed) {
			return nil, fmt.Errorf("there is no %s, only %s: see `holdfast runs`", name, record.Count(len(listed), "run"))
		}
		return []*record.Run{listed[back].Run}, nil
	}
	var labelled, prefixed []*record.Run
	known := []string{Last, BaselineName}
	for _, l := range listed {
		if l.Run.Label == name && name != "" && (labelled == nil || sameSystem(l.Run, labelled[0]) && l.Run.Shard == nil) {
			labelled = append(labelled, l.Run)
		}
		if name != "" && strings.HasPrefix(l.Run.ID, name) {
			prefixed = append(prefixed, l.Run)
		}
		if l.Run.Label != "" && !slices.Contains(known, l.Run.Label) {
			known = append(known, l.Run.Label)
		}
	}
	switch {
	case labelled != nil:
		slices.Reverse(labelled)
		return labelled, nil
	case len(prefixed) == 1:
		return prefixed, nil
	case len(prefixed) > 1:
		return nil, fmt.Errorf("%q starts the ids of %d runs: type more of one from `holdfast runs`", name, len(prefixed))
	}
	return nil, fmt.Errorf("no run is named %q (%s): see `holdfast runs`", name, spec.Suggest(name, known))
}

func sameSystem(a, b *record.Run) bool {
	return a.Code.Hash == b.Code.Hash && a.Settings == b.Settings && slices.Equal(a.Evidence, b.Evidence)
}

func stepsBack(name string) (int, bool) {
	if name == Last {
		return 0, true
	}
	steps, found := strings.CutPrefix(name, Last+"~")
	back, err := strconv.Atoi(steps)
	return back, found && err == nil && back >= 0
}

func checkLabel(label string) error {
	if _, isLast := stepsBack(label); isLast || label == BaselineName {
		return fmt.Errorf("%q already names a run: choose another --label", label)
	}
	return nil
}
