package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"holdfast/internal/baseline"
	"holdfast/internal/price"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

// baselineRun returns the baseline as a stored run, so that it can be shown and compared like any other. That is the
// run that was accepted when the store still has it; otherwise the baseline's files are copied in.
func (e *Engine) baselineRun() (*record.Run, error) {
	accepted, err := e.Baseline()
	if err != nil {
		return nil, err
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	listed, err := stored.Runs()
	if err != nil {
		return nil, err
	}
	copied, plan, err := describeBaseline(accepted)
	if err != nil {
		return nil, err
	}
	for _, l := range listed {
		original := l.Run.ID == accepted.Recordings[0].Run && len(accepted.Recordings) == 1 && l.Run.Planned == copied.Planned
		if original || l.Run.ID == copied.ID && l.Summary != "" {
			return l.Run, nil
		}
	}
	return copied, e.copyBaseline(stored, accepted, copied, plan)
}

// describeBaseline makes a run of the baseline, which is named by its content.
func describeBaseline(accepted *baseline.Baseline) (*record.Run, []record.Planned, error) {
	var plan []record.Planned
	name := record.Hash([]byte(record.ValueOf(accepted.Terms)))
	for _, id := range accepted.Cases() {
		entry, err := accepted.Entry(id)
		if err != nil {
			return nil, nil, err
		}
		planned := record.Planned{Case: entry.Case}
		for _, graded := range entry.Samples {
			planned.Samples = append(planned.Samples, graded.Sample.Index)
		}
		name, plan = record.Hash([]byte(name+string(record.ValueOf(entry)))), append(plan, planned)
	}
	newest := slices.MaxFunc(accepted.Recordings, func(a, b baseline.Recording) int { return cmp.Compare(a.Now, b.Now) })
	run := &record.Run{ID: name[:12], Kind: KindBaseline, Label: BaselineName, Code: newest.Code, Settings: newest.Settings, Complete: true}
	run.Started, _ = time.Parse(time.RFC3339, newest.Now)
	count(run, plan)
	return run, plan, nil
}

func (e *Engine) copyBaseline(stored *store.Store, accepted *baseline.Baseline, copied *record.Run, plan []record.Planned) error {
	loaded, err := e.Suite()
	if err != nil {
		return err
	}
	prices, err := price.New(loaded.Root.Get("prices"))
	if err != nil {
		return err
	}
	rubric := accepted.Rubric
	rubric.Version, copied.Suite = copied.ID, loaded.Name
	if err := errors.Join(stored.SaveRun(copied, plan), stored.BeginGrading(copied.ID, &rubric, nil)); err != nil {
		return err
	}
	writer, hashes := stored.NewWriter(), slices.Collect(maps.Values(rubric.Files))
	for _, id := range accepted.Cases() {
		entry, err := accepted.Entry(id)
		if err != nil {
			return err
		}
		for _, file := range entry.Blobs() {
			hashes = append(hashes, file.Hash)
		}
		for _, graded := range entry.Samples {
			prices.Apply(graded.Sample.Calls)
			if err := errors.Join(writer.Sample(copied.ID, graded.Sample), writer.Grade(copied.ID, rubric.Version, graded.Sample, graded.Grade)); err != nil {
				return err
			}
		}
	}
	slices.Sort(hashes)
	for _, hash := range slices.Compact(hashes) {
		content, err := accepted.Get(hash)
		if err != nil {
			return err
		}
		if _, err := stored.Put(content); err != nil {
			return err
		}
	}
	if err := writer.Sync(); err != nil {
		return err
	}
	graded, err := e.LoadUnder(copied, rubric.Version)
	if err != nil {
		return err
	}
	return graded.keepSummary()
}
