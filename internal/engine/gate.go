package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"time"

	"holdfast/internal/baseline"
	"holdfast/internal/gate"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/run"
	"holdfast/internal/spec"
	"holdfast/internal/store"
)

// Which cases the gate runs live.
const (
	LiveChanged = "changed"
	LiveAll     = "all"
)

// placesShown bounds the cases whose line is looked up, since each look-up reads a file.
const placesShown = 50

// GateOptions says how to gate.
type GateOptions struct {
	Live    string // empty, LiveChanged or LiveAll
	Base    string // a git commit whose baseline regressions and revisions are counted from
	Samples int    // live samples that each case draws first
	MaxCost *float64
	Shard   Shard
}

// gating is one pass through the gate.
type gating struct {
	*Engine
	GateOptions
	project *Project
	all     []*record.Case // the project has only those of the shard
	current *reviewer
	base    *reviewer // nil without --base, or when that commit has no baseline
	aside   *spill    // the replayed samples, in a live gate
	cases   []gated
	firsts  []gate.LiveCase // each live case's first draws
	result  *gate.Result
}

// gated is what is kept of a case once its samples have been let go.
type gated struct {
	Outcome     *gate.Outcome     `json:"outcome"`
	Costs       [2]gate.CaseCost  `json:"costs"`
	Scores      [2][]record.Score `json:"scores,omitzero"` // only for gate.metrics
	ReplayCount int               `json:"replayed"`
	replayed    spilled
}

// Gate replays the baseline against today's code, and runs live what the options ask for.
func (e *Engine) Gate(ctx context.Context, options GateOptions) (*gate.Result, error) {
	result, err := e.gate(ctx, options)
	if err != nil || !e.HasStore() || options.Shard.Of > 0 {
		return result, err
	}
	// The gate needs no store, so one that cannot be written does not change its answer.
	if err := e.note(store.Event{Suite: result.Suite, Kind: store.Gated, Run: result.Run, OK: result.Ship}, result); err != nil {
		result.Warnings = append(result.Warnings, "this result is not in the history: "+err.Error())
	}
	return result, nil
}

func (e *Engine) note(event store.Event, result any) error {
	stored, err := e.Store()
	if err != nil {
		return err
	}
	event.ID, event.Happened = record.NewID(), time.Now()
	return stored.AddEvent(event, result)
}

func (e *Engine) gate(ctx context.Context, options GateOptions) (*gate.Result, error) {
	g := &gating{Engine: e, GateOptions: options}
	if err := g.open(); err != nil {
		return nil, err
	}
	if err := e.ready(ctx, g.project); err != nil {
		return nil, err
	}
	if err := g.project.announce(ctx, g.current.accepted); err != nil {
		return nil, err
	}
	if g.Live != "" {
		var err error
		if g.aside, err = newSpill(e.workPath("")); err != nil {
			return nil, err
		}
		defer g.aside.close()
	}
	g.cases = make([]gated, len(g.project.Cases))
	e.Progress.Start("Replaying", len(g.cases))
	err := run.Each(ctx, g.project.concurrency(), slices.Values(metric.Span(0, len(g.cases))), g.replayCase)
	e.Progress.Stop()
	if err == nil && g.Live != "" {
		err = g.livePass(ctx)
	}
	if err != nil {
		return nil, err
	}
	return g.result, g.conclude()
}

// open reads the suite and its baselines. Replay grades offline and without the store's cache, so that it gives the
// same answer on every machine.
func (g *gating) open() error {
	loaded, err := g.Suite()
	if err != nil {
		return err
	}
	accepted, err := g.Baseline()
	if err != nil {
		return err
	}
	offline := services{blobs: layers{&record.Memory{}, accepted}, cache: &record.Memory{}, offline: true}
	if g.Live != "" || g.Distributed {
		stored, err := g.Store()
		if err != nil {
			return err
		}
		offline.blobs = layers{stored, accepted}
	}
	if g.project, err = g.load(loaded, offline); err != nil {
		return err
	}
	g.project.overrides, g.all = g.Overrides, g.project.Cases
	if g.project.Cases, err = shardOf(g.Shard, g.project.Cases); err != nil {
		return err
	}
	g.result = &gate.Result{Suite: loaded.Name, Live: g.Live, Base: g.Base, Cases: len(g.project.Cases)}
	if g.current, err = g.reviewer(g.project, accepted, offline); err != nil || g.Base == "" {
		return err
	}
	files, err := repo.FolderAt(g.Dir, g.Base, baseline.Folder)
	if err == nil {
		accepted, err = baseline.Open(files, g.Base+":"+baseline.Folder)
	}
	if errors.Is(err, fs.ErrNotExist) && files == nil || errors.Is(err, baseline.ErrMissing) {
		g.result.Warnings = append(g.result.Warnings, g.Base+" has no baseline, so changes are counted from the one in this folder")
		return nil
	} else if err != nil {
		return fmt.Errorf("--base: %w", err)
	}
	g.base, err = g.reviewer(g.project, accepted, offline)
	return err
}

// announce tells the recorder of every recording before a process starts that will serve many cases, since it may need
// the keys and start-up calls of any of them.
func (p *Project) announce(ctx context.Context, accepted *baseline.Baseline) error {
	if target := p.Suite.Target; p.System.Stored() || target.Get("prompt").Present() || target.Get("command").Present() {
		return nil
	}
	return run.Each(ctx, runtime.GOMAXPROCS(0), slices.Values(p.Cases), func(_ context.Context, c *record.Case) error {
		entry, err := accepted.Entry(c.ID)
		for _, graded := range samplesOf(entry) {
			p.Recorder.Expect(graded.Sample.Calls)
		}
		return err
	})
}

func (g *gating) conclude() error {
	result, costs := g.result, make([][2]gate.CaseCost, 0, len(g.cases))
	for _, kept := range g.cases {
		result.Add(kept.Outcome, g.project.Gate.byMetrics())
		result.Samples += kept.ReplayCount
		costs = append(costs, kept.Costs)
	}
	result.CostPerCase = gate.CompareCosts(costs)
	if g.Shard.Of > 0 {
		result.Shard = record.ValueOf(gateShard{gateShardVersion, g.Shard, g.whole(), g.cases, g.firsts})
	} else if err := g.judgeWhole(); err != nil {
		return err
	}
	g.project.place(result)
	result.Ship = result.Status() == record.Pass && g.Shard.Of == 0
	return nil
}

// judgeWhole applies the rules that need every case.
func (g *gating) judgeWhole() error {
	result, from := g.result, cmp.Or(g.base, g.current)
	gone, err := from.gone()
	if err != nil {
		return err
	}
	for _, outcome := range gone {
		result.Add(outcome, false)
	}
	result.Revised = slices.Concat(result.Revised, from.suiteRevision(result.Revised), g.rulesRevision())
	if result.Decline = gate.PooledDecline(g.firsts); result.Decline != nil && result.Decline.Blocks && !g.project.Gate.byMetrics() {
		result.Blocks = append(result.Blocks, result.Decline.String())
	}
	if g.project.Gate.MaxCostIncrease != nil {
		result.LimitCost(float64(*g.project.Gate.MaxCostIncrease))
	}
	return g.applyMetricRules()
}

// place says where the first of the cases that need attention are written.
func (p *Project) place(result *gate.Result) {
	left := placesShown
	find := func(id string) (place gate.Place) {
		if c := p.Case(id); c != nil {
			if place.File = c.Origin.File; left > 0 {
				place.Line, _ = spec.Locate(c.Origin)
				left--
			}
		}
		return place
	}
	for _, regression := range result.Regressions {
		regression.Place = find(regression.Case)
	}
	for _, revision := range result.Revised {
		if revision.HidesRegression {
			revision.Place = find(revision.Case)
		}
	}
	left = min(left, 10)
	for _, doubt := range result.Unmeasured {
		doubt.Place = find(doubt.Case)
	}
}
