package run

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"holdfast/internal/record"
)

// Budget admits samples while those in flight are expected to fit in what is left. A nil Budget admits all.
type Budget struct {
	limit float64

	mu       sync.Mutex
	settled  sync.Cond
	spent    float64
	dearest  float64 // the most that one sample has cost
	paid     int     // samples that made a model call
	free     int     // samples that made none
	inFlight int
	unpriced string
	stopped  string
}

// NewBudget returns a budget of so many US dollars, or nil for none.
func NewBudget(limit *float64) *Budget {
	if limit == nil {
		return nil
	}
	b := &Budget{limit: *limit}
	b.settled.L = &b.mu
	return b
}

// Admit waits until one more sample fits, and returns false when none will. Follow true with Spend.
func (b *Budget) Admit() bool {
	if b == nil {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.stopped == "" {
		switch {
		case b.unpriced != "":
			b.stopped = fmt.Sprintf("--max-cost cannot be kept, because the cost of %s is unknown: add it under `prices:`", b.unpriced)
		case b.fits():
			b.inFlight++
			return true
		case b.inFlight == 0:
			b.stopped = fmt.Sprintf("another sample would pass --max-cost (%s of %s spent)", record.Money(b.spent), record.Money(b.limit))
		default:
			b.settled.Wait()
		}
	}
	return false
}

// fits expects the next sample to cost the mean, and keeps back the highest cost so far for each in flight. A few samples
// say little about the rest, so no more may join the one in flight than have ended.
func (b *Budget) fits() bool {
	const rounding = 1e-12
	expected := b.spent + float64(b.inFlight)*b.dearest + b.spent/float64(max(b.paid, 1))
	return b.inFlight <= b.paid+b.free && b.limit > 0 && expected <= b.limit+rounding
}

// Spend ends an admitted sample, with the calls made for it by any party.
func (b *Budget) Spend(calls ...[]record.Call) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.settled.Broadcast()
	b.inFlight--
	paid, called, before := false, false, b.spent
	for _, call := range slices.Concat(calls...) {
		if call.Kind != record.ModelCall || call.Replayed {
			continue
		}
		switch called = true; {
		case call.Transient:
		case call.Cost != nil:
			b.spent, paid = b.spent+*call.Cost, true
		case call.Error == "":
			b.unpriced = cmp.Or(call.Model, "a model")
		}
	}
	if b.dearest = max(b.dearest, b.spent-before); paid {
		b.paid++
	} else if !called {
		b.free++
	}
}

// Stopped says why a sample was turned away. It is empty when none was.
func (b *Budget) Stopped() string {
	if b == nil {
		return ""
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stopped
}
