package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/compare"
	"holdfast/internal/gate"
	"holdfast/internal/metric"
	"holdfast/internal/record"
)

// CompareOptions says what to compare, and by what.
type CompareOptions struct {
	Filter
	Metric string // the primary one; empty for pass_rate
	Rule   compare.Rule

	firstSamples int // of each case that count; 0 for all
}

// Comparison is the result of compare.
type Comparison struct {
	*compare.Result
	Sampling *Sampling `json:"until_settled,omitzero"`

	Graded [2][]*Graded   `json:"-"` // each side's runs, oldest first
	Shared []*record.Case `json:"-"`
}

// runSet is the runs that one name stands for, oldest first. They all ran one version of the system.
type runSet struct {
	name string
	runs []*record.Run
}

func (s runSet) newest() *record.Run { return s.runs[len(s.runs)-1] }

func (s runSet) has(run *record.Run) bool {
	return slices.ContainsFunc(s.runs, func(own *record.Run) bool { return own.ID == run.ID })
}

func (s runSet) ids() []string {
	ids := make([]string, len(s.runs))
	for i, run := range s.runs {
		ids[i] = run.ID
	}
	return ids
}

// Compare says whether the runs named b differ from those named a beyond noise, under today's rubric.
func (e *Engine) Compare(ctx context.Context, a, b string, options CompareOptions) (*Comparison, error) {
	sets, err := e.runSets(a, b)
	if err != nil {
		return nil, err
	}
	return e.compare(ctx, sets, options)
}

// runSets resolves two names. A run that is in both counts only for the side that has nothing else.
func (e *Engine) runSets(a, b string) (sets [2]runSet, err error) {
	for side, name := range []string{a, b} {
		if sets[side], err = e.runSet(name); err != nil {
			return sets, err
		}
	}
	for side := range sets {
		if own := slices.DeleteFunc(slices.Clone(sets[side].runs), sets[1-side].has); len(own) > 0 {
			sets[side].runs = own
		}
	}
	return sets, nil
}

// runSet is Pool, and also takes names joined by commas.
func (e *Engine) runSet(name string) (set runSet, err error) {
	set.name = name
	if set.runs, err = e.Pool(name); err == nil || !strings.Contains(name, ",") {
		return set, err
	}
	for part := range strings.SplitSeq(name, ",") {
		runs, err := e.Pool(part)
		if err != nil {
			return set, err
		}
		if set.runs = append(set.runs, slices.DeleteFunc(runs, set.has)...); !sameSystem(set.runs[0], set.newest()) {
			return set, fmt.Errorf("%s cannot be pooled, because the runs differ in code or settings: see `holdfast compare %s %s`", name, set.runs[0].ID, set.newest().ID)
		}
	}
	slices.SortStableFunc(set.runs, func(a, b *record.Run) int { return a.Started.Compare(b.Started) })
	return set, nil
}

func (e *Engine) compare(ctx context.Context, sets [2]runSet, options CompareOptions) (*Comparison, error) {
	p, err := e.Project()
	if err != nil {
		return nil, err
	}
	return e.compareUnder(sets, options, grounds{p.Grader.Rubric.Version, p.Suite.HasCases, p.Recorder.Steady, func(run *record.Run) (*Graded, error) {
		return e.onTodaysPrices(ctx, p, run)
	}})
}

// grounds is what both sides of a comparison are held to.
type grounds struct {
	rubric   string
	hasCases bool
	steady   func(*record.Call) record.Value
	graded   func(*record.Run) (*Graded, error)
}

func (e *Engine) compareUnder(sets [2]runSet, options CompareOptions, on grounds) (c *Comparison, err error) {
	c = &Comparison{}
	var sides [2]compare.Side
	for side, set := range sets {
		var frames []*metric.Frame
		for _, run := range set.runs {
			graded, err := on.graded(run)
			if err != nil {
				return nil, err
			}
			c.Graded[side], frames = append(c.Graded[side], graded), append(frames, metric.NewFrame(graded.Set))
		}
		sides[side] = compare.Side{Name: set.name, Runs: set.ids(), Frame: metric.Join(frames), Run: set.newest()}
	}
	unlike := c.unlike(on, sides)
	if err := c.narrow(&sides, unlike, options); err != nil {
		return nil, err
	}
	if sides[1].Given, err = c.given(on); err != nil {
		return nil, err
	}
	if c.Result, err = compare.Compare(sides[0], sides[1], options.Metric, options.Rule); err != nil {
		return nil, err
	}
	if c.Rubric, c.LeftOut = on.rubric, slices.Sorted(maps.Keys(unlike)); len(unlike) > 0 {
		c.Warnf("%s changed since a side ran, and left out: %s", record.Count(len(unlike), "case"), compare.ListOf(c.LeftOut, 5))
	}
	return c, e.reviewHistory(c, sets)
}

// unlike names the cases that the sides answered, or would be graded on, in different versions.
func (c *Comparison) unlike(on grounds, sides [2]compare.Side) map[string]bool {
	unlike, inA := map[string]bool{}, map[string]*record.Case{}
	for _, graded := range slices.Concat(c.Graded[:]...) {
		for _, id := range graded.Changed {
			unlike[id] = true
		}
	}
	for _, own := range sides[0].Frame.Cases {
		inA[own.ID] = own
	}
	// A row that is its own case has every other column as its input, such as the name of the model.
	matters := func(key string) bool { return on.hasCases || key != "input" && key != "evidence" }
	for _, own := range sides[1].Frame.Cases {
		if other := inA[own.ID]; other != nil && other != own && slices.ContainsFunc(gate.CaseChanges(other, own), matters) {
			unlike[own.ID] = true
		}
	}
	return unlike
}

// narrow leaves the sides with the cases and samples that count.
func (c *Comparison) narrow(sides *[2]compare.Side, unlike map[string]bool, options CompareOptions) error {
	picked, err := options.Apply(slices.Concat(sides[0].Frame.Cases, sides[1].Frame.Cases))
	if err != nil {
		return err
	}
	times := make(map[string]int, len(picked))
	for _, own := range picked {
		if !unlike[own.ID] {
			times[own.ID]++
		}
	}
	if len(times) == 0 {
		return fmt.Errorf("every case has changed since %s or %s ran: record both again with `holdfast run`", sides[0].Name, sides[1].Name)
	}
	for side := range sides {
		frame := sides[side].Frame.Where(func(own *record.Case) bool { return times[own.ID] > 0 })
		if options.firstSamples > 0 {
			frame = frame.First(options.firstSamples)
		}
		sides[side].Frame = frame
	}
	c.Shared = slices.DeleteFunc(slices.Clone(sides[1].Frame.Cases), func(own *record.Case) bool { return times[own.ID] < 2 })
	return nil
}

// given compares what the model was given in one sample of each shared case, a few cases at a time.
func (c *Comparison) given(on grounds) (changes compare.GivenChanges, err error) {
	const together = 128
	for cases := range slices.Chunk(c.Shared, together) {
		var samples [2]map[string]*record.Sample
		var reading errgroup.Group
		for side := range samples {
			reading.Go(func() (err error) {
				samples[side], err = firstDone(c.Graded[side], cases)
				return err
			})
		}
		if err := reading.Wait(); err != nil {
			return changes, err
		}
		for _, own := range cases {
			if a, b := samples[0][own.ID], samples[1][own.ID]; a != nil && b != nil {
				changes.Add(a, b, on.steady)
			}
		}
	}
	return changes, nil
}

// firstDone reads each case's first sample that ran to its end.
func firstDone(runs []*Graded, cases []*record.Case) (map[string]*record.Sample, error) {
	found := make(map[string]*record.Sample, len(cases))
	for _, graded := range runs {
		byNumber := map[int][]string{}
		for _, own := range cases {
			scores := graded.scoresOf(own.ID)
			if at := slices.IndexFunc(scores, func(s record.Score) bool { return s.State == record.Done }); at >= 0 && found[own.ID] == nil {
				byNumber[scores[at].Index] = append(byNumber[scores[at].Index], own.ID)
			}
		}
		for number, ids := range byNumber {
			if err := graded.store.EachNumbered(graded.Run.ID, number, ids, func(sample *record.Sample) { found[sample.Case] = sample }); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

// reviewHistory warns of what the list of runs says about a comparison.
func (e *Engine) reviewHistory(c *Comparison, sets [2]runSet) error {
	listed, err := e.Runs()
	if err != nil {
		return err
	}
	if sets[0].has(sets[1].newest()) {
		c.Warnf("%s and %s are the same run, so nothing can differ", sets[0].name, sets[1].name)
	}
	for _, set := range sets {
		others := 0
		for _, l := range listed {
			if l.Run.Label == set.name && !sameSystem(l.Run, set.newest()) {
				others++
			}
		}
		if others > 0 {
			c.Warnf("the label %s is also on %s of other code or settings, left out", set.name, record.Count(others, "run"))
		}
		for _, run := range set.runs {
			if !run.Complete {
				c.Warnf("run %s is incomplete, and its missing samples are unmeasured: holdfast run --resume=%[1]s", run.ID)
			} else if run.Kind == KindGate {
				c.Warnf("run %s came from a gate, which replays some cases and redraws failures, so its rates are biased: compare a `holdfast run`", run.ID)
			}
		}
	}
	var versions []*record.Run
	var metrics []map[string]*float64
	for _, l := range listed {
		var totals Totals
		known := slices.ContainsFunc(versions, func(version *record.Run) bool { return sameSystem(version, l.Run) })
		if !known && len(versions) < compare.StillVersions && l.Run.Complete && !l.Run.Partial && cmp.Or(l.Summary, "{}").Decode(&totals) == nil {
			versions, metrics = append(versions, l.Run), append(metrics, totals.Metrics)
		}
	}
	c.FlagUnmoved(metrics)
	return nil
}
