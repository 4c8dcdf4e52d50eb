package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"holdfast/internal/baseline"
	"holdfast/internal/gate"
	"holdfast/internal/grade"
	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/run"
	"holdfast/internal/store"
)

// AcceptOptions says what to accept.
type AcceptOptions struct {
	Run   string
	Cases []string // empty for all of the run's
	Why   string
}

// Acceptance is what accept did, or why it would not.
type Acceptance struct {
	Accepted bool   `json:"accepted"`
	Run      string `json:"run"`
	Commit   string `json:"commit,omitzero"`
	By       string `json:"by,omitzero"`
	Why      string `json:"why,omitzero"`
	Cases    int    `json:"cases"`
	Samples  int    `json:"samples"`

	Regressions []*gate.Regression `json:"regressions"`
	Revised     []*gate.Revision   `json:"revised"`
	Waived      []gate.Note        `json:"waived"`
	Failing     []string           `json:"failing"`
	Warnings    []string           `json:"warnings"`
	// Unproved is what the replay that follows could not reproduce.
	Unproved *gate.Result `json:"replay,omitzero"`
}

// needsReason reports whether accepting would let something through.
func (a *Acceptance) needsReason() bool {
	return len(a.Regressions)+len(a.Waived) > 0 || slices.ContainsFunc(a.Revised, (*gate.Revision).Blocks)
}

// accepting is one accept in progress.
type accepting struct {
	*Project
	graded   *Graded
	previous *reviewer // nil for the first baseline
	whole    bool      // the run replaces the baseline, and is not merged into it

	mu      sync.Mutex
	result  *Acceptance
	rejects map[string]*record.Grade
	taken   map[string]bool
	called  map[string]bool // tools, by name

	thinned     atomic.Int64 // cases with fewer samples than the old baseline had
	otherInputs atomic.Bool  // some case is given something else than in the old baseline
}

// Accept makes a run the baseline, then replays it once to prove that it can.
func (e *Engine) Accept(ctx context.Context, options AcceptOptions) (*Acceptance, error) {
	a, err := e.beginAccept(ctx, options)
	if err != nil {
		return nil, err
	}
	release, alone, err := e.exclusive("accept")
	if err != nil || !alone {
		return nil, cmp.Or(err, errors.New("another `holdfast accept` is writing the baseline: wait for it"))
	}
	defer release()
	if err := e.openPrevious(a); err != nil {
		return nil, err
	}
	if err := a.review(ctx); err != nil {
		return nil, err
	}
	if err := e.findHidden(ctx, a); err != nil {
		return nil, err
	}
	if a.result.needsReason() && a.result.Why == "" {
		return a.result, nil
	}
	if err := baseline.Write(e.Dir, e.workPath(""), a.draft()); err != nil {
		return nil, err
	}
	a.result.Accepted = true
	if err := e.note(store.Event{Suite: a.Suite.Name, Kind: store.Accepted, Run: a.result.Run, OK: true}, a.result); err != nil {
		return nil, err
	}
	return e.prove(ctx, a.result, a.taken, a.System.Stored())
}

func (e *Engine) beginAccept(ctx context.Context, options AcceptOptions) (*accepting, error) {
	p, err := e.Variant("", e.Overrides) // not the engine's own, which would stay in memory beside the replay's
	if err != nil {
		return nil, err
	}
	chosen, err := e.Resolve(options.Run)
	if err != nil {
		return nil, err
	}
	if chosen.Shard != nil || chosen.Merged != nil && !chosen.Complete {
		return nil, fmt.Errorf("run %s is incomplete without its other shards: merge them with `holdfast import`", chosen.ID)
	}
	if !chosen.Complete {
		return nil, fmt.Errorf("run %s is incomplete, so it cannot be accepted: finish it with `holdfast run --resume=%[1]s`", chosen.ID)
	}
	graded, err := e.regrade(ctx, p, chosen, false)
	if err != nil {
		return nil, err
	}
	if graded, err = graded.Only(Filter{Cases: options.Cases}); err != nil {
		return nil, err
	}
	for _, id := range graded.Changed {
		if slices.ContainsFunc(graded.Cases, func(c *record.Case) bool { return c.ID == id }) {
			return nil, fmt.Errorf("the input of case %q has changed since run %s: record it again with `holdfast run`", id, chosen.ID)
		}
	}
	a := &accepting{
		Project: p, graded: graded, whole: !chosen.Partial && len(options.Cases) == 0,
		rejects: map[string]*record.Grade{}, taken: map[string]bool{}, called: map[string]bool{},
		result: &Acceptance{Run: chosen.ID, Commit: chosen.Code.Commit, By: repo.Author(e.Dir), Why: p.Recorder.Scrub(strings.TrimSpace(options.Why))},
	}
	if chosen.Settings != p.Settings() {
		a.result.Warnings = append(a.result.Warnings, "the run's target settings are not those in holdfast.yaml, which the gate uses")
	}
	return a, nil
}

func (e *Engine) openPrevious(a *accepting) error {
	previous, err := e.Baseline()
	if errors.Is(err, baseline.ErrMissing) || a.overwrites(err) {
		return nil
	} else if err != nil {
		return err
	}
	stored, err := e.Store()
	if err != nil {
		return err
	}
	if a.previous, err = e.reviewer(a.Project, previous, services{blobs: stored, cache: stored}); err != nil {
		return err
	}
	if !a.whole && len(a.previous.changed) > 0 {
		return fmt.Errorf("%s changed for every case, so some cannot be accepted alone: accept a whole run", strings.Join(a.previous.changed, " and "))
	}
	return nil
}

// overwrites reports whether an error is damage that this accept may write over, which takes a whole run and a reason.
func (a *accepting) overwrites(err error) bool {
	_, damaged := errors.AsType[*baseline.DamagedError](err)
	return damaged && a.whole && a.result.Why != ""
}

// review finds what accepting would let through.
func (a *accepting) review(ctx context.Context) error {
	if err := run.EachRead(ctx, a.Suite.Concurrency, a.graded.Walk(), a.reviewCase); err != nil {
		return err
	}
	if len(a.taken) == 0 {
		return fmt.Errorf("run %s measured none of the suite's cases, so there is nothing to accept: see `holdfast show %[1]s`", a.result.Run)
	}
	result := a.result
	if thinned := int(a.thinned.Load()); thinned > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the run has fewer samples than the old baseline for %s, so the live gate "+
			"will tell a break from noise less well: next time add --samples", record.Count(thinned, "case")))
	}
	a.warnOfUnseenTools()
	if a.previous != nil && a.whole {
		gone, err := a.previous.gone()
		if err != nil && !a.overwrites(err) {
			return err
		}
		for _, outcome := range gone {
			result.Revised = append(result.Revised, outcome.Revision)
		}
		result.Revised = append(result.Revised, a.previous.suiteRevision(result.Revised)...)
	}
	slices.SortFunc(result.Regressions, func(x, y *gate.Regression) int { return cmp.Compare(x.Case, y.Case) })
	slices.SortFunc(result.Revised, func(x, y *gate.Revision) int { return cmp.Compare(x.Case, y.Case) })
	slices.SortFunc(result.Waived, func(x, y gate.Note) int { return cmp.Compare(x.Case, y.Case) })
	slices.Sort(result.Failing)
	return nil
}

func (a *accepting) reviewCase(ctx context.Context, c store.CaseSamples) error {
	if a.Case(c.Case.ID) == nil {
		return nil
	}
	samples, outcome := recordable(c.Graded), &gate.Outcome{}
	if a.previous != nil {
		entry, err := a.previous.entry(c.Case.ID)
		if entry != nil {
			if len(samples) > 0 && len(samples) < len(entry.Samples) {
				a.thinned.Add(1)
			}
			if !c.Case.SameStimulus(entry.Case) {
				a.otherInputs.Store(true)
			}
			knowing := knowingVerdicts(ctx, entry)
			outcome, err = a.previous.hold(knowing, c.Case, entry, samples, sameRecordings(entry, &baseline.Entry{Samples: samples}))
		}
		if err != nil && !a.overwrites(err) {
			return err
		}
	}
	rejects, err := gradeRejects(ctx, a.Grader, c.Case)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.noteTools(c.Graded)
	if outcome.Regression != nil {
		a.result.Regressions = append(a.result.Regressions, outcome.Regression)
	}
	if outcome.Revision != nil {
		a.result.Revised = append(a.result.Revised, outcome.Revision)
	}
	if reason := unmeasuredIn(c.Graded); reason != "" {
		a.result.Waived = append(a.result.Waived, gate.Note{Case: c.Case.ID, Reason: reason})
	}
	if slices.ContainsFunc(samples, func(graded record.Graded) bool { return graded.Grade.Status == record.Fail }) {
		a.result.Failing = append(a.result.Failing, c.Case.ID)
	}
	if len(samples) > 0 {
		if a.taken[strings.Clone(c.Case.ID)] = true; rejects != nil { // an id can be part of a long row, which it would keep in memory
			a.rejects[c.Case.ID] = rejects
		}
		a.result.Cases, a.result.Samples = a.result.Cases+1, a.result.Samples+len(samples)
	}
	return err
}

// recordable leaves out samples that replay could learn nothing from: those that were stopped, or were stale.
func recordable(samples []record.Graded) []record.Graded {
	return slices.DeleteFunc(slices.Clone(samples), func(graded record.Graded) bool {
		sample := graded.Sample
		return sample.State == record.Outage || sample.State == record.Refused ||
			slices.ContainsFunc(sample.Calls, func(call record.Call) bool { return call.Stale })
	})
}

func unmeasuredIn(samples []record.Graded) string {
	for _, graded := range samples {
		if graded.Grade.Status == record.Unmeasured {
			return graded.Grade.Reason
		}
		for _, verdict := range graded.Grade.Checks {
			if verdict.Status == record.Unmeasured && !verdict.Advisory && graded.Sample.State == record.Done {
				return verdict.Explain()
			}
		}
	}
	return ""
}

// gradeRejects grades the bad output that an incident keeps. It is nil for any other case.
func gradeRejects(ctx context.Context, grader *grade.Grader, c *record.Case) (*record.Grade, error) {
	if c.Rejects == "" {
		return nil, nil
	}
	return grader.Grade(ctx, c, &record.Sample{Case: c.ID, State: record.Done, Output: c.Rejects})
}

func (a *accepting) draft() baseline.Draft {
	accepted := a.graded.Run
	draft := baseline.Draft{
		Terms: a.terms(), Entries: a.entries,
		Recording: baseline.Recording{Run: accepted.ID, Code: accepted.Code, Settings: accepted.Settings, Now: nowOf(accepted), Why: a.result.Why},
	}
	if a.previous != nil {
		draft.Previous = a.previous.accepted
	}
	if draft.Files = (layers{a.Blobs, draft.Previous}); a.previous != nil && !a.whole {
		draft.Terms.Rubric.Files = map[string]string{}
		maps.Copy(draft.Terms.Rubric.Files, draft.Previous.Rubric.Files)
		maps.Copy(draft.Terms.Rubric.Files, a.Grader.Rubric.Files)
		draft.Terms.Revised = draft.Previous.Revised
	}
	return draft
}

// entries yields the run's cases, then those of the old baseline that it does not replace.
func (a *accepting) entries(yield func(*baseline.Entry, error) bool) {
	for c, err := range a.graded.Walk() {
		if err != nil {
			yield(nil, err)
			return
		}
		if a.taken[c.Case.ID] && !yield(&baseline.Entry{Case: c.Case, Samples: recordable(c.Graded), Rejects: a.rejects[c.Case.ID]}, nil) {
			return
		}
	}
	if a.previous == nil {
		return
	}
	for _, id := range a.previous.accepted.Cases() {
		if !a.taken[id] && (!a.whole || a.Case(id) != nil) && !yield(a.previous.accepted.Entry(id)) {
			return
		}
	}
}
