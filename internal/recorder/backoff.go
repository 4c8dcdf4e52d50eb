package recorder

import (
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"holdfast/internal/record"
)

const (
	longestStep  = 160 // times the first delay
	longestAsked = 2 * time.Minute

	// Failures of one call in a row while nothing succeeds. At the usual first delay they take about 3 s, 30 s and 75 s.
	triesUnproven    = 7
	triesProven      = 11
	triesRateLimited = 16
	triesWhenDown    = 2
	// A rate limit is waited out for as long as other calls get through, up to this many tries.
	triesAtMost = 100
)

// health is what all calls to one upstream share: when it may next be called, and whether it is answering.
type health struct {
	name    string
	onPause func(upstream string, length time.Duration)

	mu        sync.Mutex
	notBefore time.Time
	successes int
	down      bool
}

func (r *Recorder) healthOf(address string) *health {
	return r.healthNamed(record.Hash([]byte(address)))
}

// healthNamed takes the hash of an address, which can be shared without any credential that the address holds.
func (r *Recorder) healthNamed(upstream string) *health {
	known, found := r.upstreams.Load(upstream)
	if !found {
		known, _ = r.upstreams.LoadOrStore(upstream, &health{name: upstream, onPause: r.config.OnPause})
	}
	return known.(*health)
}

// Pause holds back calls to an upstream, as another process's OnPause asked.
func (r *Recorder) Pause(upstream string, length time.Duration) {
	h := r.healthNamed(upstream)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.extend(min(length, longestAsked))
}

// extend reports whether the pause grew.
func (h *health) extend(length time.Duration) bool {
	until := time.Now().Add(length)
	longer := until.After(h.notBefore)
	if longer {
		h.notBefore = until
	}
	return longer
}

func (h *health) succeeded() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.successes++
	h.down = false
}

// pause is how long the upstream has asked everyone to stay away.
func (h *health) pause() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.down {
		return 0
	}
	return time.Until(h.notBefore)
}

// retries is one call's run of failures.
type retries struct {
	*health
	firstDelay time.Duration
	tries      int
	stalled    int // tries since any call last succeeded
	seen       int // the successes at the last try
}

// failed says how long to wait before another try, or that there should be none.
func (r *retries) failed(status int, asked time.Duration) (delay time.Duration, again bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.successes != r.seen {
		r.seen, r.stalled = r.successes, 0
	}
	r.tries++
	r.stalled++
	limited := status == http.StatusTooManyRequests
	failures, allowed := r.tries, triesProven
	switch {
	case r.down:
		return 0, r.tries < triesWhenDown
	case limited: // even from the first call: the last run may have spent this minute's allowance
		failures, allowed = r.stalled, triesRateLimited
	case r.successes == 0:
		allowed = triesUnproven
	}
	if failures >= allowed || r.tries >= triesAtMost || asked > longestAsked {
		r.down = r.stalled >= triesUnproven || asked > longestAsked
		return 0, false
	}
	delay = r.firstDelay * time.Duration(min(1<<(failures-1), longestStep))
	if asked > 0 && failures <= 2 {
		delay = 0
	}
	delay = max(delay+rand.N(delay/4+1), asked)
	if (limited || asked > 0) && r.extend(delay) && r.onPause != nil {
		r.onPause(r.name, delay)
	}
	return delay, true
}
