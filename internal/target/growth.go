package target

import (
	"runtime"
	"time"
)

const (
	worthwhileGain = 1.15
	// When most samples take less than this, it is holdfast that sets the pace.
	instant = time.Millisecond
)

// growth decides how many workers a pool may have. A worker costs an interpreter's start-up and memory, so the pool
// grows in steps, and only while the last step raised throughput.
type growth struct {
	startup  time.Duration // of the latest worker
	began    time.Time
	finished int     // samples since began
	instants int     // among them
	before   float64 // samples a second before the last step; 0 if too few to tell
	capped   bool
}

// begin starts a period of measuring, and returns its length.
func (g *growth) begin(now time.Time) time.Duration {
	g.began, g.finished, g.instants = now, 0, 0
	return min(max(g.startup/2, 50*time.Millisecond), 500*time.Millisecond)
}

// count notes a sample that took so long.
func (g *growth) count(took time.Duration) {
	if g.finished++; took < instant {
		g.instants++
	}
}

// next ends the period and returns the pool's new size, given how many of its workers want a processor right now.
func (g *growth) next(now time.Time, size, computing int) int {
	rate, cores := float64(g.finished)/now.Sub(g.began).Seconds(), runtime.GOMAXPROCS(0)
	switch {
	case g.capped || computing >= cores || g.instants > g.finished/2:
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
