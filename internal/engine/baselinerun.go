package engine

import (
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
	entries, err := entriesOf(accepted)
	if err != nil {
		return nil, err
	}
	newest := accepted.Recordings[len(accepted.Recordings)-1]
	copied := &record.Run{
		ID: record.Hash([]byte(record.ValueOf([]any{accepted.Terms, entries})))[:12], Kind: KindBaseline, Label: BaselineName,
		Code: newest.Code, Settings: newest.Settings, Complete: true,
	}
	copied.Started, _ = time.Parse(time.RFC3339, newest.Now)
	plan := make([]record.Planned, len(entries))
	for i, entry := range entries {
		plan[i].Case = entry.Case
		for _, graded := range entry.Samples {
			plan[i].Samples = append(plan[i].Samples, graded.Sample.Index)
		}
	}
	count(copied, plan)
	for _, l := range listed {
		original := l.Run.ID == newest.Run && len(accepted.Recordings) == 1 && l.Run.Planned == copied.Planned
		if original || l.Run.ID == copied.ID && l.Summary != "" {
			return l.Run, nil
		}
	}
	return copied, e.copyBaseline(stored, accepted, entries, copied, plan)
}

func entriesOf(accepted *baseline.Baseline) ([]*baseline.Entry, error) {
	var entries []*baseline.Entry
	for _, id := range accepted.Cases() {
		entry, err := accepted.Entry(id)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (e *Engine) copyBaseline(stored *store.Store, accepted *baseline.Baseline, entries []*baseline.Entry, copied *record.Run, plan []record.Planned) error {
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
	for _, entry := range entries {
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
