// Package run schedules samples: in what order, how many at once, and until what budget.
package run

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/record"
)

// Each calls do for every item, from at most workers goroutines, and stops at the first error or on cancellation.
func Each[T any](ctx context.Context, workers int, items iter.Seq[T], do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan T, workers)
	for range max(1, workers) {
		group.Go(func() error {
			for item := range queue {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(ctx, item); err != nil {
					return err
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer close(queue)
		for item := range items {
			select {
			case queue <- item:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return group.Wait()
}

// Job is one sample to draw.
type Job struct {
	Side  int // which of the plans it is from
	Case  *record.Case
	Index int
}

// Interleave orders the samples of several plans so that every case has its first before any has its second, and the
// plans take turns. A provider that drifts during the run then touches all alike, and a run cut short is still even.
func Interleave(plans ...[]record.Planned) iter.Seq[Job] {
	return func(yield func(Job) bool) {
		cases := 0
		for _, plan := range plans {
			cases = max(cases, len(plan))
		}
		for repeat, more := 0, true; more; repeat++ {
			more = false
			for i := range cases {
				for side, plan := range plans {
					if i >= len(plan) || repeat >= len(plan[i].Samples) {
						continue
					}
					if more = true; !yield(Job{side, plan[i].Case, plan[i].Samples[repeat]}) {
						return
					}
				}
			}
		}
	}
}

// EachRead is Each for items that may fail to be read.
func EachRead[T any](ctx context.Context, workers int, items iter.Seq2[T, error], do func(context.Context, T) error) error {
	var unread error
	err := Each(ctx, workers, func(yield func(T) bool) {
		for item, err := range items {
			if unread = err; err != nil || !yield(item) {
				return
			}
		}
	}, do)
	return cmp.Or(unread, err)
}
