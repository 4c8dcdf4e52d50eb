package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/baseline"
	"holdfast/internal/grade"
	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/spec"
	"holdfast/internal/store"
	"holdfast/internal/target"
)

// Upkeep is a suite as it is written, which need not be fit to run: its cases may be drafts, or lack checks.
type Upkeep struct {
	*Project
	common []grade.Step // the checks that every case gets
}

// Upkeep reads the suite's cases and builds its checks, with no model for its judges.
func (e *Engine) Upkeep() (*Upkeep, error) {
	p, err := e.prepared()
	if err != nil {
		return nil, err
	}
	u := &Upkeep{Project: p}
	var written []*record.Case
	if u.casesAreRows() {
		if p.System, err = target.New(target.Env{Suite: p.Suite, Recorder: p.Recorder, Blobs: p.Blobs, Log: e.Log}); err != nil {
			return nil, err
		}
		e.onClose(p.System.Close)
		written, err = p.System.Cases()
	} else {
		written, err = p.Suite.Written(p.Blobs, target.Columns(p.Suite))
	}
	if err != nil {
		return nil, err
	}
	if err := p.keepCases(written); err != nil {
		return nil, err
	}
	p.Grader, u.common, err = p.suiteGrader(p.Suite.Checks, services{blobs: p.Blobs, cache: &record.Memory{}, offline: true})
	return u, err
}

func (u *Upkeep) casesAreRows() bool {
	return !u.Suite.HasCases && u.Suite.Target.Get("outputs").Present()
}

// All lists the cases in use, and then the retired.
func (u *Upkeep) All() []*record.Case { return slices.Concat(u.Cases, u.Retired) }

func (u *Upkeep) find(id string) (*record.Case, error) {
	var ids []string
	for _, c := range u.All() {
		if ids = append(ids, c.ID); c.ID == id {
			return c, nil
		}
	}
	return nil, fmt.Errorf("there is no case %q (%s): see `holdfast cases`", id, spec.Suggest(id, ids[:min(len(ids), 5000)]))
}

// editing reads the suite, and keeps other commands from changing its cases until release is called.
func (e *Engine) editing() (u *Upkeep, release func(), err error) {
	if _, err := e.Store(); err != nil {
		return nil, nil, err
	}
	release, alone, err := e.exclusive("cases")
	if err != nil || !alone {
		return nil, nil, cmp.Or(err, errors.New("another `holdfast cases` is changing the cases: wait for it"))
	}
	if u, err = e.Upkeep(); err != nil {
		release()
	}
	return u, release, err
}

// edited is the kind of event for a case that a command revised or retired.
const edited = "edit"

// Edit is a change to one case.
type Edit struct {
	Case        string       `json:"case"`
	Retire      bool         `json:"retired"`
	Why         string       `json:"why"`
	By          string       `json:"by,omitzero"` // by default, git's user.name
	Expectation string       `json:"expectation,omitzero"`
	Expected    record.Value `json:"expected,omitzero"`
	File        string       `json:"file"`
	Warnings    []string     `json:"warnings"`
}

// EditCase retires a case, or records the reason for revising it.
func (e *Engine) EditCase(edit Edit) (*Edit, error) {
	if _, err := e.Suite(); err != nil {
		return nil, err
	}
	u, release, err := e.editing()
	if err != nil {
		return nil, err
	}
	defer release()
	c, err := u.find(edit.Case)
	if err != nil {
		return nil, err
	}
	edit.Why, edit.By, edit.File = u.Recorder.Scrub(strings.TrimSpace(edit.Why)), cmp.Or(edit.By, repo.Author(e.Dir)), c.Origin.File
	if err := e.vet(&edit, c); err != nil {
		return nil, err
	}
	changes := []spec.Member{member(map[bool]string{false: "revised", true: "retired"}[edit.Retire], record.String(edit.Why))}
	if edit.Expectation != "" {
		changes = slices.Insert(changes, 0, member("expectation", record.String(edit.Expectation)))
	}
	if edit.Expected != "" {
		changes = slices.Insert(changes, 0, member("expected", edit.Expected))
	}
	if err := u.Suite.Edit(c, changes); err != nil {
		return nil, err
	}
	return &edit, e.note(store.Event{Suite: u.Suite.Name, Kind: edited, OK: true}, edit)
}

func member(key string, value record.Value) spec.Member {
	return spec.Member{Key: key, Node: spec.Node{Value: value}}
}

func (e *Engine) vet(edit *Edit, c *record.Case) error {
	switch {
	case slices.Contains([]string{"", "yes", "no", "true", "false"}, strings.ToLower(edit.Why)):
		return errors.New(`say why in a few words, as in --why "The 2025 plan is no longer sold"`)
	case c.Retired != "":
		return spec.Errorf(c.Origin, "case %q is retired (%s): remove its `retired` to bring it back", c.ID, record.Clip(c.Retired, 80))
	case edit.Retire:
		if c.IsCritical() {
			edit.Warnings = append(edit.Warnings, "this case was critical: no release is held to it any longer")
		}
		return nil
	}
	accepted, err := e.Baseline()
	if errors.Is(err, baseline.ErrMissing) {
		return nil
	} else if err != nil {
		return err
	}
	entry, err := accepted.Entry(c.ID)
	if entry != nil && entry.Case.Revised == edit.Why {
		return fmt.Errorf("that was the reason for the last revision of %q, so the gate would not count it as new: say what has changed since", c.ID)
	}
	return err
}
