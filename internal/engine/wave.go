package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"holdfast/internal/compare"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/spec"
	"holdfast/internal/wave"
)

// WaveState is the result of planning or deciding a wave, and one entry of the log.
type WaveState struct {
	*wave.Wave
	Status   wave.Status `json:"status"`
	File     string      `json:"file"`
	Edited   bool        `json:"edited"` // the plan is not the one that was sealed
	Warnings []string    `json:"warnings"`

	Comparison *Comparison `json:"comparison,omitzero"` // set when this command read the runs
}

// WaveLog is the result of wave log.
type WaveLog struct {
	Waves []*WaveState `json:"waves"`
}

func (e *Engine) stateOf(w *wave.Wave) *WaveState {
	return &WaveState{Wave: w, Status: w.Status(), File: wave.Path(e.Dir, w.Name), Edited: w.Edited()}
}

// Waves lists the suite's waves, oldest first. It needs neither the suite nor the store.
func (e *Engine) Waves() (*WaveLog, error) {
	waves, err := wave.All(e.Dir)
	log := &WaveLog{}
	for _, w := range waves {
		log.Waves = append(log.Waves, e.stateOf(w))
	}
	return log, err
}

// PlanWave writes a plan down. With no Samples, it takes the suite's, or the fewest that could be significant.
func (e *Engine) PlanWave(name string, plan wave.Plan) (*WaveState, error) {
	p, err := e.Project()
	if err != nil {
		return nil, err
	}
	cases, err := Filter{Cases: plan.Cases}.Apply(p.Cases)
	if err != nil {
		return nil, err
	}
	plan.Metric, plan.Change = metric.Canonical(plan.Metric), p.Recorder.Scrub(strings.TrimSpace(plan.Change))
	plan.Better, plan.Rubric, plan.Made = cmp.Or(plan.Better, metric.Better(plan.Metric)), p.Grader.Rubric.Version, time.Now().UTC()
	if err := p.checkMetric(plan.Metric, cases); err != nil {
		return nil, err
	}
	fewest, err := smallestGroup(plan.Groups, cases)
	if err != nil {
		return nil, err
	}
	needed := compare.SamplesToReach(fewest, plan.Rule())
	plan.Samples = cmp.Or(plan.Samples, max(needed, p.Suite.Samples))
	w, err := wave.New(name, plan)
	if err != nil {
		return nil, err
	}
	state := e.stateOf(w)
	if _, missing := os.Stat(state.File); missing == nil {
		return nil, fmt.Errorf("%s exists, and a plan is never rewritten: give the new wave another name", state.File)
	}
	if plan.Samples < needed {
		return nil, fmt.Errorf("%s a side on %s cannot reach significance, whatever they show: plan --samples %d or more",
			record.Count(plan.Samples, "sample"), record.Count(fewest, "case"), needed)
	}
	return state, w.Save(e.Dir)
}

// checkMetric refuses a name that no run could report. A check names its own metrics only once it has run.
func (p *Project) checkMetric(name string, cases []*record.Case) error {
	known := []string{metric.PassRate, metric.CostPerCase, metric.Latency, metric.Level}
	if slices.Contains(known, name) {
		return nil
	}
	for _, c := range cases {
		steps, err := p.Grader.Steps(c)
		if err != nil {
			return err
		}
		for _, step := range steps {
			if strings.HasPrefix(name, step.Name+".") {
				return nil
			}
			if own := step.Name + "." + metric.Findings; !slices.Contains(known, own) {
				known = append(known, own, step.Name+"."+metric.PassRate)
			}
		}
	}
	return fmt.Errorf("there is no metric %q (a plan names a check's own in full, as CHECK.METRIC): %s", name, spec.Suggest(name, known))
}

// smallestGroup is the number of cases in the smallest group, or in all when there are no groups.
func smallestGroup(groups []string, cases []*record.Case) (int, error) {
	sizes := map[string]int{}
	for _, c := range cases {
		for _, group := range slices.Compact(slices.Sorted(slices.Values(append([]string{c.Bucket}, c.Tags...)))) {
			sizes[group]++
		}
	}
	delete(sizes, "")
	fewest := len(cases)
	for _, group := range groups {
		if fewest = min(fewest, sizes[group]); fewest == 0 {
			return 0, fmt.Errorf("no case has the bucket or tag %q: %s", group, spec.Suggest(group, slices.Sorted(maps.Keys(sizes))))
		}
	}
	return fewest, nil
}

// DecideOptions says which runs answer a wave, and what is decided.
type DecideOptions struct {
	Runs     []string      // before and after the change; empty to find them among the runs since the plan
	Decision wave.Decision // with no Status, the answer is only read
	Confirm  string        // the confirming run; empty for the last
}

// DecideWave reads a wave's answer, unless it has one, and records a decision, if there is one.
func (e *Engine) DecideWave(ctx context.Context, name string, options DecideOptions) (*WaveState, error) {
	w, err := wave.Load(e.Dir, name)
	if err != nil {
		return nil, err
	}
	decision := options.Decision
	switch err := decision.Check(); {
	case w.Edited():
		return nil, fmt.Errorf("%s: the plan has been edited since it was made, so it predicts nothing: "+
			"restore it from git, or start again with `holdfast wave plan`", wave.Path(e.Dir, name))
	case err != nil:
		return nil, err
	case w.Status().Final() && decision.Status != "":
		return nil, fmt.Errorf("wave %s is already %s: start another with `holdfast wave plan`", name, w.Status())
	case w.Status().Final():
		return e.stateOf(w), nil
	}
	p, err := e.Project()
	if err != nil {
		return nil, err
	}
	reader := waveReader{e, p, w}
	var compared *Comparison
	if decision.Status != wave.DroppedOnDesign || len(options.Runs) > 0 {
		if compared, err = reader.read(ctx, options.Runs); err != nil {
			return nil, err
		}
		if err := w.Save(e.Dir); err != nil { // the answer stands even if the decision is refused
			return nil, err
		}
	}
	if decision.Status == wave.Kept {
		if decision.Confirmed, err = reader.confirm(ctx, cmp.Or(options.Confirm, Last)); err != nil {
			return nil, err
		}
	}
	if decision.Status != "" {
		decision.Why, decision.FollowUp = p.Recorder.Scrub(decision.Why), p.Recorder.Scrub(decision.FollowUp)
		decision.By, decision.Made = repo.Author(e.Dir), time.Now().UTC().Truncate(time.Second)
		w.Decisions = append(w.Decisions, decision)
	}
	state := e.stateOf(w)
	if state.Comparison = compared; w.Result != nil && w.Result.Rubric != w.Plan.Rubric {
		state.Warnings = append(state.Warnings, "the rubric changed after the plan was made, so the metric may not mean what it did")
	}
	return state, w.Save(e.Dir)
}
