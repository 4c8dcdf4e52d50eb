package engine

import (
	"errors"
	"io"
	"slices"

	"holdfast/internal/record"
	"holdfast/internal/store"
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

// Copied is what a push or a pull did.
type Copied struct {
	Copied    []string `json:"copied"`
	Unchanged []string `json:"unchanged"`
	Labels    int      `json:"labels"`
}

// Push copies runs from this folder's store to a team's: the one at address, or else the suite's. With no names, it copies all.
func (e *Engine) Push(address string, names []string) (*Copied, error) {
	here, team, err := e.bothStores(address)
	if err != nil {
		return nil, err
	}
	return here.copyTo(team, names)
}

// Pull is Push the other way. It also brings into labels/ what people gave on the team's server.
func (e *Engine) Pull(address string, names []string) (*Copied, error) {
	here, team, err := e.bothStores(address)
	if err != nil {
		return nil, err
	}
	result, err := team.copyTo(here, names)
	if err == nil {
		result.Labels, err = team.TakeLabels()
	}
	return result, err
}

func (e *Engine) bothStores(address string) (here, team *Engine, err error) {
	at, err := e.location()
	if err != nil {
		return nil, nil, err
	}
	if address != "" {
		at.address = address
	}
	if !store.IsPostgres(at.address) {
		return nil, nil, errors.New("name the team's store: give its postgres://… address, or set HOLDFAST_STORE or `store:`")
	}
	here, team = engineAt(location{}, e.Options), engineAt(at, e.Options)
	e.onClose(here.Close)
	e.onClose(team.Close)
	return here, team, nil
}

func (e *Engine) copyTo(other *Engine, names []string) (*Copied, error) {
	runs, err := e.RunsNamed(names)
	if err != nil {
		return nil, err
	}
	from, unopened := e.Store()
	to, err := other.Store()
	if err := errors.Join(unopened, err); err != nil {
		return nil, err
	}
	result := &Copied{}
	for _, run := range runs {
		changed, err := from.CopyRun(to, run)
		if err != nil {
			return nil, err
		}
		if changed {
			result.Copied = append(result.Copied, run.ID)
		} else {
			result.Unchanged = append(result.Unchanged, run.ID)
		}
	}
	if len(names) == 0 {
		err = from.CopyEvents(to)
	}
	return result, err
}

// RunsNamed lists the runs that some names stand for or, with no names, all runs, oldest first.
func (e *Engine) RunsNamed(names []string) (runs []*record.Run, err error) {
	for _, name := range names {
		pool, err := e.Pool(name)
		if err != nil {
			return nil, err
		}
		runs = append(runs, pool...)
	}
	if len(names) > 0 {
		return runs, nil
	}
	listed, err := e.Runs()
	for _, l := range slices.Backward(listed) {
		runs = append(runs, l.Run)
	}
	return runs, err
}
