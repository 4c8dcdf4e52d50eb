package target

import (
	"runtime"
	"testing"
	"time"
)

// settle grows a pool for a simulated app, which finishes so many samples a second with a given number of workers.
func settle(rate func(workers int) float64, computes bool) int {
	const concurrency = 64
	g, size, now := growth{startup: time.Second}, 1, time.Now()
	for range 50 {
		period, computing := g.begin(now), 0
		if computes {
			computing = size
		}
		for range int(rate(size) * period.Seconds()) {
			g.count(time.Duration(float64(size) / rate(size) * float64(time.Second)))
		}
		now = now.Add(period)
		if size = g.next(now, size, computing); size >= concurrency {
			return concurrency
		}
	}
	return size
}

func TestPoolGrowsOnlyWhileThroughputRises(t *testing.T) {
	cores := runtime.GOMAXPROCS(0)
	for name, app := range map[string]struct {
		rate        func(workers int) float64
		computes    bool
		least, most int
	}{
		"instant":                 {func(int) float64 { return 9000 }, false, 1, 1},
		"waits for a model":       {func(n int) float64 { return 20 * float64(n) }, false, 64, 64},
		"waits for a slow model":  {func(n int) float64 { return 0.1 * float64(n) }, false, 64, 64},
		"shares four connections": {func(n int) float64 { return 50 * float64(min(n, 4)) }, false, 4, 8},
		"computes":                {func(n int) float64 { return 50 * float64(min(n, cores)) }, true, min(cores, 64), 2 * cores},
	} {
		if size := settle(app.rate, app.computes); size < app.least || size > app.most {
			t.Errorf("an app that %s got %d workers, not %d to %d", name, size, app.least, app.most)
		}
	}
}
