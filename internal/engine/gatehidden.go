package engine

import (
	"context"
	"slices"

	"holdfast/internal/baseline"
	"holdfast/internal/gate"
	"holdfast/internal/record"
)

// A revision of what the system is given, or of how its requests are matched, can hide a break from every check.

// tryOldInput replays a case as the baseline has it, when its input has been revised with no reason given. If that now
// fails, the revision hides a regression.
func (r *reviewer) tryOldInput(ctx context.Context, c *record.Case, entry *baseline.Entry, revision *gate.Revision) error {
	if revision == nil || revision.HidesRegression || revision.Reason != "" || r.System.Stored() || c.SameStimulus(entry.Case) {
		return nil
	}
	for _, file := range entry.Case.Blobs() {
		content, err := r.accepted.Get(file.Hash)
		if err == nil {
			_, err = r.Blobs.Put(content)
		}
		if err != nil && file.Hash != "" {
			return err
		}
	}
	review := gate.Review{Case: entry.Case, Was: entry.Samples}
	for _, recorded := range entry.Samples {
		sample, err := r.Draw(ctx, replayJob(entry.Case, recorded.Sample))
		if err != nil {
			return err
		}
		if r.were != nil {
			sample = r.were.Reapply(sample)
		}
		grade, err := gradeTimed(ctx, r.theirs, entry.Case, sample, recorded)
		if err != nil {
			return err
		}
		review.Trials = append(review.Trials, gate.Trial{Graded: record.Graded{Sample: sample, Grade: grade}, Standard: recorded})
	}
	if broke := gate.Hold(review).Regression; broke != nil {
		revision.HidesRegression, revision.Hidden = true, "on the baseline's input, "+broke.Reason
	}
	return nil
}

// distrustNewVolatile makes a replayed sample stale if a `volatile:` rule that the baseline lacks, and that came with no
// reason, hides more than times and ids. Otherwise one wide rule would let any new prompt through unmeasured.
func (r *reviewer) distrustNewVolatile(sample, recorded *record.Sample) {
	if r.reason != "" || !slices.Contains(r.changed, volatileKey) {
		return
	}
	if reworded := r.Recorder.Reworded(sample.Calls, recorded.Calls, r.accepted.Volatile); reworded != nil {
		reworded.Summary += ", which only a new `volatile:` rule hides (if that is meant, say why under `revised:` in holdfast.yaml)"
		sample.Mismatches = append(sample.Mismatches, *reworded)
	}
}
