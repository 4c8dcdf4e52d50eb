package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"holdfast/internal/check"
	"holdfast/internal/gate"
	"holdfast/internal/grade"
	"holdfast/internal/price"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
	"holdfast/internal/target"
)

// GateConfig is the suite's `gate:` key.
type GateConfig struct {
	MaxCostIncrease *spec.Share       `json:"max_cost_increase" doc:"Block when the cost of a case rises by more than this share."`
	Metrics         []gate.MetricRule `json:"metrics" doc:"Rules on whole-suite metrics, in place of blocking on each case."`
}

var sections = []spec.Key{{Name: "gate", Summary: "What else blocks a release.", Shapes: []any{GateConfig{}}}}

// registerSection declares a top-level key of the suite that is not part of the rubric.
func registerSection(key spec.Key) { sections = append(sections, key) }

// Sections lists the top-level keys that the suite package leaves to others.
func Sections() []spec.Key { return slices.Concat(sections, recorder.Keys(), check.Sections()) }

// Project is a suite that has been read and validated as a whole.
type Project struct {
	Suite    *suite.Suite
	Cases    []*record.Case // those in use, without credentials
	Retired  []*record.Case
	System   *target.System
	Recorder *recorder.Recorder
	Prices   *price.Table
	Grader   *grade.Grader
	Gate     GateConfig
	Blobs    record.Blobs

	variant   string
	overrides []string
	workers   *workers // nil unless samples are drawn on other machines
	byID      map[string]*record.Case
	secret    map[*record.Case]*record.Case // the case as written, where it holds a credential
}

// services is what a project keeps its files in and grades with.
type services struct {
	blobs    record.Blobs
	cache    record.Cache
	offline  bool
	recorded func(hash string) (record.Call, bool)
}

// Suite reads holdfast.yaml alone.
func (e *Engine) Suite() (*suite.Suite, error) {
	return suite.Load(e.Dir, suite.Options{Sections: Sections(), Overrides: e.Overrides})
}

// Variant reads the suite with a variant, which may be empty, and overrides applied.
func (e *Engine) Variant(name string, overrides []string) (*Project, error) {
	loaded, err := suite.Load(e.Dir, suite.Options{Sections: Sections(), Overrides: overrides, Variant: name})
	if err != nil {
		return nil, err
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	p, err := e.load(loaded, services{blobs: stored, cache: stored})
	if err == nil {
		p.variant, p.overrides = name, overrides
	}
	return p, err
}

// prepare builds the parts of a project that need neither a target nor cases.
func (e *Engine) prepare(loaded *suite.Suite, with services) (p *Project, err error) {
	p = &Project{Suite: loaded, Blobs: with.blobs}
	if err := loaded.Root.Get("gate").Decode(&p.Gate); err != nil {
		return nil, err
	}
	if p.Prices, err = price.New(loaded.Root.Get("prices")); err != nil {
		return nil, err
	}
	p.Recorder, err = recorder.New(recorder.Config{
		Dir: loaded.Dir, Env: loaded.Env, Volatile: loaded.Volatile, Prices: p.Prices, Suite: loaded.Root.Value,
		Tools: loaded.Root.Get("tools"), AllowHosts: loaded.Root.Get("allow_hosts"),
		AllowSideEffects: e.AllowSideEffects, LiveTools: e.LiveTools, OnPause: e.onPause,
	})
	if err != nil {
		return nil, loaded.Root.Get("volatile").Wrap(err)
	}
	e.onClose(p.Recorder.Close)
	return p, nil
}

func (e *Engine) load(loaded *suite.Suite, with services) (*Project, error) {
	p, err := e.prepare(loaded, with)
	if err != nil {
		return nil, err
	}
	if p.System, err = target.New(target.Env{Suite: loaded, Recorder: p.Recorder, Prices: p.Prices, Blobs: with.blobs, Log: e.Log}); err != nil {
		return nil, err
	}
	e.onClose(p.System.Close)
	if err := p.loadCases(); err != nil {
		return nil, err
	}
	p.Grader, err = grade.New(loaded.Checks, p.Cases, p.checkEnv(with))
	return p, errors.Join(err, p.System.Validate(p.Cases))
}

func (p *Project) checkEnv(with services) *check.Env {
	env := &check.Env{
		Dir: p.Suite.Dir, Sections: map[string]spec.Node{}, Blobs: with.blobs, Cache: with.cache, Scrub: p.Recorder.Scrub,
		Recorded: with.recorded,
	}
	if !with.offline {
		env.Models = p.Recorder
	}
	for _, key := range slices.Concat(check.Sections(), check.TableKeys) {
		if section := p.Suite.Root.Get(key.Name); section.Present() {
			env.Sections[key.Name] = section
		}
	}
	return env
}

func (p *Project) loadCases() (err error) {
	var written []*record.Case
	if p.Suite.HasCases || !p.System.Stored() {
		written, err = p.Suite.Cases(p.Blobs, target.Columns(p.Suite))
	} else {
		written, err = p.System.Cases()
	}
	if err != nil {
		return err
	}
	if err := p.keepCases(written); err != nil {
		return err
	}
	if len(p.Cases) == 0 {
		return p.Suite.Root.Get("cases").Errorf("the suite has no cases in use, so it could never fail: add one under `cases:`")
	}
	return nil
}

func (p *Project) keepCases(written []*record.Case) error {
	p.byID, p.secret = make(map[string]*record.Case, len(written)), map[*record.Case]*record.Case{}
	for _, c := range written {
		if c.Retired != "" {
			p.Retired = append(p.Retired, c)
			continue
		}
		if err := p.Recorder.Admit(c); err != nil {
			return err
		}
		kept := p.withoutCredentials(c)
		if kept != c {
			p.secret[kept] = c
		}
		p.Cases, p.byID[c.ID] = append(p.Cases, kept), kept
	}
	return nil
}

// withoutCredentials returns the case as it may be stored, which is nearly always the case itself.
func (p *Project) withoutCredentials(c *record.Case) *record.Case {
	text := string(record.ValueOf(c))
	scrubbed := p.Recorder.Scrub(text)
	kept := &record.Case{Origin: c.Origin}
	if scrubbed == text || record.Value(scrubbed).Decode(kept) != nil {
		return c
	}
	return kept
}

// Case returns the case in use with an id, or nil.
func (p *Project) Case(id string) *record.Case { return p.byID[id] }

// Draw runs the system once on one of the project's cases.
func (p *Project) Draw(ctx context.Context, job target.Job) (*record.Sample, error) {
	job.Case = cmp.Or(p.secret[job.Case], job.Case)
	return p.System.Sample(ctx, job)
}
