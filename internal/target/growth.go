package target

import (
	"runtime"
	"time"
)

const (
	worthwhileGain = 1.15
	// Past this many samples a second from each worker, it is holdfast that sets the pace.
	instantRate = 1000
)

// growth decides how many workers a pool may have. A worker costs an interpreter's start-up and memory, so the pool
// grows in steps, and only while the last step raised throughput.
type growth struct {
	startup  time.Duration // of the latest worker
	began    time.Time
	finished int     // samples since began
	before   float64 // samples a second before the last step; 0 if too few to tell
	capped   bool
}

// begin starts a period of measuring, and returns its length.
func (g *growth) begin(now time.Time) time.Duration {
	g.began, g.finished = now, 0
	return min(max(g.startup/2, 50*time.Millisecond), 500*time.Millisecond)
}

// next ends the period and returns the pool's new size, given how many of its workers want a processor right now.
func (g *growth) next(now time.Time, size, computing int) int {
	rate, cores := float64(g.finished)/now.Sub(g.began).Seconds(), runtime.GOMAXPROCS(0)
	switch {
	case g.capped || computing >= cores || rate > instantRate*float64(size):
		return size
	case g.finished < 2*size && computing == 0:
		// Slow samples that leave the processors idle are waiting for something, and many can wait at once.
		g.before = 0
		return size * 4
	case g.finished < 2*size:
		g.before = 0
		return size + 1
	case rate < g.before*worthwhileGain:
		return size
	}
	g.before = rate
	return size * 2
}
