package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast/internal/compare"
	"holdfast/internal/record"
	"holdfast/internal/wave"
)

// waveReader finds the runs that may answer a wave.
type waveReader struct {
	*Engine
	project *Project
	wave    *wave.Wave
}

// read sets the wave's result. A wave is read once, since trying runs until some pass would undo the test; the
// comparison is nil when that has been done already.
func (r waveReader) read(ctx context.Context, names []string) (*Comparison, error) {
	answered := r.wave.Result != nil && r.wave.Result.Outcome != wave.Unmeasured
	if answered && len(names) == 0 {
		return nil, nil
	}
	if result := r.wave.Result; result != nil && len(names) == 0 {
		names = []string{strings.Join(result.Before, ","), strings.Join(result.After, ",")}
	}
	sets, err := r.sides(names)
	if err != nil {
		return nil, err
	}
	if answered {
		if result := r.wave.Result; sets[0].runs[0].ID != result.Before[0] || sets[1].runs[0].ID != result.After[0] {
			return nil, fmt.Errorf("wave %s has been answered by runs %s and %s, and other runs get no second try: "+
				"plan a follow-up with `holdfast wave plan`", r.wave.Name, result.Before[0], result.After[0])
		}
		return nil, nil
	}
	compared, err := r.compareAsPlanned(ctx, sets)
	if err != nil {
		return nil, err
	}
	for _, side := range []compare.Side{compared.A, compared.B} {
		if planned := r.wave.Plan.Samples; side.Samples < planned {
			return nil, fmt.Errorf("%s has %s of each case, and the plan says %d: draw the rest under the same label with `holdfast run --samples %d`",
				side.Name, record.Count(side.Samples, "sample"), planned, planned-side.Samples)
		}
	}
	r.wave.Result = r.wave.Plan.Read(compared.Result)
	return compared, nil
}

// compareAsPlanned counts only the planned samples, so that drawing until it looks good gains nothing.
func (r waveReader) compareAsPlanned(ctx context.Context, sets [2]runSet) (*Comparison, error) {
	plan := &r.wave.Plan
	options := CompareOptions{Filter: Filter{Cases: plan.Cases}, Metric: plan.Metric, Rule: plan.Rule(), firstSamples: plan.Samples}
	wanted, err := options.Apply(r.project.Cases)
	if err != nil {
		return nil, err
	}
	compared, err := r.compare(ctx, sets, options)
	if err != nil {
		return nil, err
	}
	shared := make(map[string]bool, len(compared.Shared))
	for _, c := range compared.Shared {
		shared[c.ID] = true
	}
	if i := slices.IndexFunc(wanted, func(c *record.Case) bool { return !shared[c.ID] }); i >= 0 {
		return nil, fmt.Errorf("the plan covers case %q, which %s and %s did not both run as it is now: record both whole with `holdfast run`",
			wanted[i].ID, sets[0].name, sets[1].name)
	}
	return compared, nil
}

// eligible reports whether a run was made after the plan, by drawing every sample afresh.
func (r waveReader) eligible(run *record.Run) bool {
	return run.Kind == KindRun && run.Started.After(r.wave.Plan.Made)
}

func (r waveReader) sides(names []string) (sets [2]runSet, err error) {
	if len(names) == 0 {
		sets, err = r.findSides()
	} else {
		sets, err = r.runSets(names[0], names[1])
	}
	if err != nil {
		return sets, err
	}
	for side := range sets {
		set := &sets[side]
		if set.runs = slices.DeleteFunc(set.runs, func(run *record.Run) bool { return !r.eligible(run) }); len(set.runs) == 0 {
			return sets, fmt.Errorf("%s is not a run made after the plan, so it cannot answer it: record it again with `holdfast run --samples %d`",
				set.name, r.wave.Plan.Samples)
		}
		if i := slices.IndexFunc(set.runs, func(run *record.Run) bool { return !run.Complete }); i >= 0 {
			return sets, fmt.Errorf("run %s is incomplete: finish it with `holdfast run --resume=%[1]s`", set.runs[i].ID)
		}
	}
	if sets[0].has(sets[1].newest()) {
		return sets, fmt.Errorf("%s and %s are the same run: name the run before the change, then the run after it", sets[0].name, sets[1].name)
	}
	return sets, nil
}

// findSides takes the two versions that have run since the plan, in the order that they first ran.
func (r waveReader) findSides() (sets [2]runSet, err error) {
	listed, err := r.Runs()
	if err != nil {
		return sets, err
	}
	var found []runSet
	for _, l := range slices.Backward(listed) {
		if !r.eligible(l.Run) {
			continue
		}
		i := slices.IndexFunc(found, func(set runSet) bool { return set.newest().Label == l.Run.Label && sameSystem(set.newest(), l.Run) })
		if i < 0 {
			i, found = len(found), append(found, runSet{name: cmp.Or(l.Run.Label, l.Run.ID)})
		}
		found[i].runs = append(found[i].runs, l.Run)
	}
	name, samples := r.wave.Name, r.wave.Plan.Samples
	if len(found) < 2 {
		return sets, fmt.Errorf("wave %s needs a run without the change and one with it, both made after the plan: "+
			"`holdfast run --samples %d --label before`, make the change, then the same with `--label after`", name, samples)
	}
	first, second := found[0].runs[0], found[1].runs[0]
	together := first.Started.Equal(second.Started)
	if len(found) > 2 || together && first.Variant != "" && second.Variant != "" {
		return sets, fmt.Errorf("say which of the runs since the plan is without the change, and which with it: `holdfast wave decide %s BEFORE AFTER`", name)
	}
	if together && first.Variant != "" {
		slices.Reverse(found)
	}
	return [2]runSet(found), nil
}

// confirm checks that a run shows the change at work in the suite's defaults, and returns its id.
func (r waveReader) confirm(ctx context.Context, name string) (string, error) {
	result := r.wave.Result
	tested, err := r.runSets(strings.Join(result.Before, ","), strings.Join(result.After, ","))
	if err != nil {
		return "", fmt.Errorf("kept needs the wave's own runs, to hold the confirming run to them: %w", err)
	}
	run, err := r.Resolve(name)
	if err != nil {
		return "", err
	}
	fault, err := r.unfit(run, tested)
	if fault == "" && err == nil {
		fault, err = r.unconvincing(ctx, run, tested)
	}
	if fault != "" {
		err = errors.Join(err, fmt.Errorf("kept needs a confirming run, and run %s %s: put the change in the defaults, "+
			"then `holdfast run` with no --set or --variant", run.ID, fault))
	}
	return run.ID, err
}

// unfit says why a run's own record rules it out.
func (r waveReader) unfit(run *record.Run, tested [2]runSet) (string, error) {
	today, err := r.describe(r.project, KindRun, time.Now())
	if err != nil {
		return "", err
	}
	before, after := tested[0].newest(), tested[1].newest()
	switch {
	case tested[0].has(run) || tested[1].has(run):
		return "is part of the experiment", nil
	case !r.eligible(run) || run.Started.Before(after.Started):
		return "is not a run made after the experiment", nil
	case len(run.Overrides) > 0 || run.Variant != "":
		return "has overrides", nil
	case !run.Complete:
		return "is incomplete", nil
	case !sameSystem(run, today):
		return "is not of today's code and settings", nil
	case sameSystem(run, before) && !sameSystem(before, after) && !r.project.System.Stored():
		return "has the code and settings from before the change", nil
	}
	return "", nil
}

// unconvincing says how a run looks like the system before the change, or worse than the one after it.
func (r waveReader) unconvincing(ctx context.Context, run *record.Run, tested [2]runSet) (string, error) {
	confirming := runSet{run.ID, []*record.Run{run}}
	var results []*Comparison
	for _, sets := range [][2]runSet{tested, {tested[0], confirming}, {tested[1], confirming}} {
		compared, err := r.compareAsPlanned(ctx, sets)
		if err != nil {
			return "", err
		}
		results = append(results, compared)
	}
	experiment, fromBefore, fromAfter := results[0], results[1], results[2]
	switch {
	case experiment.GivenDiffers && !fromBefore.GivenDiffers:
		return "gives the model just what it was given before the change", nil
	case fromAfter.Verdict == compare.Regressed:
		return "is worse than the experiment, beyond noise", nil
	case experiment.Verdict == compare.Improved && fromBefore.Direction != compare.Better:
		return "is no better than before the change", nil
	case fromBefore.Verdict == compare.Unmeasured:
		return "has too many unmeasured samples", nil
	}
	return "", nil
}
