package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	smallHeapRoom  = 24 << 20
	largeHeapShare = 25 // percent
	runtimeMinimum = 4 << 20
)

// paceCollector lets the heap grow by a fixed amount while it is small, which saves most collections of a short command,
// and by less than Go's doubling once it is large. It sets the pace again after each collection.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(largeHeapShare, int(100*smallHeapRoom/max(live[0].Value.Uint64(), runtimeMinimum))))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
