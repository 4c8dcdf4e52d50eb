package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastRoom      = 24 << 20
	usualLimit     = 150 << 20 // with the program itself and SQLite, this is under 200 MiB
	runtimeMinimum = 4 << 20
)

// paceCollector lets a small heap grow by a fixed amount, which saves most collections of a short command, and keeps a
// large one under usualLimit for as long as that leaves it room to work. It sets the pace again after each collection.
func paceCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), runtimeMinimum)
	debug.SetGCPercent(max(100, int(100*leastRoom/live)))
	debug.SetMemoryLimit(max(usualLimit, live*4/3))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
