package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"holdfast/internal/baseline"
	"holdfast/internal/gate"
	"holdfast/internal/grade"
	"holdfast/internal/judge"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/target"
)

const volatileKey = "volatile"

// reviewer holds today's samples to one baseline.
type reviewer struct {
	*Project
	accepted *baseline.Baseline
	theirs   *grade.Grader // the baseline's own rubric

	changed      []string // suite-wide revisions
	reason       string
	fields, were *target.Fields // set when `fields` has been revised
}

// terms is the suite-wide part of what accepting the project would store.
func (p *Project) terms() baseline.Terms {
	return baseline.Terms{Rubric: *p.Grader.Rubric, Fields: p.Suite.Fields.Value, Volatile: p.Suite.Volatile, Revised: p.Suite.Revised}
}

func (e *Engine) reviewer(p *Project, accepted *baseline.Baseline, with services) (r *reviewer, err error) {
	with.blobs = layers{with.blobs, accepted}
	r = &reviewer{
		Project: p, accepted: accepted, theirs: grade.Restore(&accepted.Rubric, p.checkEnv(with)),
		changed: gate.RubricChanges(&accepted.Rubric, p.Grader.Rubric), reason: gate.NewReason(accepted.Revised, p.Suite.Revised),
	}
	theirs := r.theirs // so that the closer does not keep the whole project in memory
	e.onClose(func() error { theirs.Close(); return nil })
	if !slices.Equal(accepted.Volatile, p.Suite.Volatile) {
		r.changed = append(r.changed, volatileKey)
	}
	if cmp.Or(accepted.Fields, "null").Canonical() == cmp.Or(p.Suite.Fields.Value, "null").Canonical() {
		return r, nil
	}
	r.changed = append(r.changed, "fields")
	if r.fields, err = target.NewFields(p.Suite.Fields); err != nil {
		return nil, err
	}
	r.were, err = target.NewFields(spec.Node{Value: accepted.Fields})
	return r, err
}

// entry reads an accepted case, on today's prices. It is nil for a case that was not accepted.
func (r *reviewer) entry(id string) (*baseline.Entry, error) {
	entry, err := r.accepted.Entry(id)
	if entry == nil {
		return nil, err
	}
	for _, graded := range entry.Samples {
		r.reprice(graded.Sample)
		r.Prices.Apply(graded.Grade.Calls)
	}
	return entry, nil
}

// knowingVerdicts offers judges the calls that some accepted cases hold.
func knowingVerdicts(ctx context.Context, entries ...*baseline.Entry) context.Context {
	var known record.Grade
	for _, entry := range entries {
		for _, graded := range samplesOf(entry) {
			known.Calls = append(known.Calls, graded.Grade.Calls...)
		}
		if entry != nil && entry.Rejects != nil {
			known.Calls = append(known.Calls, entry.Rejects.Calls...)
		}
	}
	return judge.Knowing(ctx, &known)
}

// hold decides a case. When the samples are replays of the entry's own, each is held to its counterpart.
func (r *reviewer) hold(ctx context.Context, c *record.Case, entry *baseline.Entry, samples []record.Graded, replays bool) (*gate.Outcome, error) {
	own := gate.CaseChanges(entry.Case, c)
	review := gate.Review{
		Case: c, Was: entry.Samples, Changed: slices.Concat(own, r.changed), Own: len(own) > 0, WasCritical: entry.Case.IsCritical(),
		Reason: cmp.Or(gate.NewReason(entry.Case.Revised, c.Revised), r.reason), Deterministic: r.Suite.Deterministic, Stored: r.System.Stored(),
	}
	if len(review.Changed) == 0 {
		review.Changed = gate.LabelChanges(entry.Case, c)
	}
	merged := sync.OnceValue(func() record.Graded { return gate.Merge(entry.Samples) })
	for _, graded := range samples {
		trial := gate.Trial{Graded: graded}
		at := slices.IndexFunc(entry.Samples, func(old record.Graded) bool { return old.Sample.Index == graded.Sample.Index })
		if replays && at >= 0 {
			trial.Standard = entry.Samples[at]
		} else {
			trial.Standard = merged()
		}
		if len(review.Changed) > 0 {
			if err := r.crossGrade(ctx, c, entry.Case, &trial); err != nil {
				return nil, err
			}
		}
		review.Trials = append(review.Trials, trial)
	}
	return gate.Hold(review), nil
}

// crossGrade grades each side's output by the other side's rubric.
func (r *reviewer) crossGrade(ctx context.Context, today, accepted *record.Case, trial *gate.Trial) (err error) {
	now, was := trial.Sample, trial.Standard.Sample
	if r.fields != nil {
		now, was = r.were.Reapply(now), r.fields.Reapply(was)
	}
	if trial.Held, err = gradeTimed(ctx, r.theirs, accepted, now, trial.Standard); err != nil {
		return fmt.Errorf("applying the baseline's own checks to case %q: %w", today.ID, err)
	}
	if today.SameStimulus(accepted) {
		trial.Own, err = gradeTimed(ctx, r.Grader, today, was, trial.Standard)
	}
	return err
}

// gone lists the outcomes of accepted cases that are no longer in use.
func (r *reviewer) gone() (outcomes []*gate.Outcome, err error) {
	retired := map[string]string{}
	for _, c := range r.Retired {
		retired[c.ID] = c.Retired
	}
	for _, id := range r.accepted.Cases() {
		if r.Case(id) != nil {
			continue
		}
		entry, err := r.accepted.Entry(id)
		if err != nil {
			return nil, err
		}
		outcome := gate.Gone(id, entry.Samples, retired[id], r.reason)
		if revision := outcome.Revision; !revision.HidesRegression && entry.Case.IsCritical() {
			revision.HidesRegression, revision.Hidden = true, "it is critical, did not pass in the baseline, and is gone"
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// suiteRevision reports a suite-wide revision once, unless the cases in which it hides something already do.
func (r *reviewer) suiteRevision(listed []*gate.Revision) []*gate.Revision {
	if len(r.changed) == 0 || slices.ContainsFunc(listed, func(revision *gate.Revision) bool {
		return revision.HidesRegression && slices.Equal(revision.Changed, r.changed)
	}) {
		return nil
	}
	return []*gate.Revision{{Case: gate.WholeSuite, Changed: r.changed, Reason: r.reason}}
}

// judgeCalls collects the judges' calls of accepted cases, for what is graded apart from any of them.
type judgeCalls struct{ byHash sync.Map }

func (j *judgeCalls) add(p *Project, grade *record.Grade) {
	p.Prices.Apply(grade.Calls)
	for _, call := range grade.Calls {
		j.byHash.Store(call.Hash, call)
	}
}

func (j *judgeCalls) find(hash string) (record.Call, bool) {
	call, _ := j.byHash.Load(hash)
	found, ok := call.(record.Call)
	return found, ok
}

// layers keeps content in one place, and also finds what a baseline holds.
type layers struct {
	record.Blobs
	accepted *baseline.Baseline
}

func (l layers) Get(hash string) ([]byte, error) {
	content, err := l.Blobs.Get(hash)
	if err != nil && l.accepted != nil {
		return l.accepted.Get(hash)
	}
	return content, err
}
