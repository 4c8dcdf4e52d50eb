package check

import (
	"cmp"
	"context"
	"errors"

	"holdfast/internal/judge"
	"holdfast/internal/record"
)

// Prefer says which of two samples of a case better meets a criterion.
type Prefer func(ctx context.Context, criterion string, c *record.Case, a, b *record.Sample) (judge.Preference, error)

// Preferrer compares samples with the suite's judge. A target that failed loses to one that did not.
func Preferrer(env *Env) (Prefer, error) {
	bench, err := BenchOf(env)
	if err != nil {
		return nil, err
	}
	chosen, err := bench.judge(judgeChoice{})
	return func(ctx context.Context, criterion string, c *record.Case, a, b *record.Sample) (judge.Preference, error) {
		for _, sample := range []*record.Sample{a, b} {
			if sample.State == record.Outage || sample.State == record.Refused {
				return judge.Preference{}, errors.New(cmp.Or(sample.Error, string(sample.State)))
			}
		}
		switch {
		case a.State != record.Done && b.State != record.Done:
			return judge.Preference{Prefers: judge.Tie}, nil
		case a.State != record.Done:
			return judge.Preference{Prefers: judge.PrefersB, Reason: "the other side failed: " + a.Error}, nil
		case b.State != record.Done:
			return judge.Preference{Prefers: judge.PrefersA, Reason: "the other side failed: " + b.Error}, nil
		}
		// The case's own input is shown, because a conversation's turns would be one side's.
		about, err := exhibitsOf(env, NewSubject(c, &record.Sample{}), sees{"evidence", "input", "expected"})
		first, errA := documentOf(env, NewSubject(c, a))
		second, errB := documentOf(env, NewSubject(c, b))
		if err := cmp.Or(err, errA, errB); err != nil {
			return judge.Preference{}, err
		}
		return chosen.Prefer(ctx, criterion, about.texts, transcript(c, a, first.Text), transcript(c, b, second.Text))
	}, err
}

func transcript(c *record.Case, sample *record.Sample, output string) string {
	if len(sample.Turns) == 0 {
		return output
	}
	return AskedIn(c, sample) + "\nAssistant: " + output
}
