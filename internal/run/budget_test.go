package run

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func TestEqualSamplesFillABudgetAndNeverPassIt(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		limit, workers := rapid.IntRange(1, 50).Draw(t, "limit"), rapid.IntRange(1, 64).Draw(t, "workers")
		budget := NewBudget(new(float64(limit) + 0.5))
		var drawn atomic.Int64
		_ = Each(t.Context(), workers, slices.Values(make([]int, 100)), func(context.Context, int) error {
			if budget.Admit() {
				drawn.Add(1)
				budget.Spend([]record.Call{{Kind: record.ModelCall, Cost: new(1.0)}})
			}
			return nil
		})
		if int(drawn.Load()) != limit || budget.Stopped() == "" {
			t.Fatalf("%d were drawn: %q", drawn.Load(), budget.Stopped())
		}
	})
}

func TestUnequalSamplesHoldOthersBack(t *testing.T) {
	for _, test := range []struct {
		ended []float64
		room  int
	}{{[]float64{0.001}, 2}, {append(slices.Repeat([]float64{0.001}, 99), 3), 3}} {
		budget := NewBudget(new(10.0))
		for _, cost := range test.ended {
			budget.Admit()
			budget.Spend([]record.Call{{Kind: record.ModelCall, Cost: &cost}})
		}
		for budget.fits() {
			budget.Admit()
		}
		if budget.inFlight != test.room {
			t.Errorf("after %d samples, %d are in flight and not %d", len(test.ended), budget.inFlight, test.room)
		}
	}
}
