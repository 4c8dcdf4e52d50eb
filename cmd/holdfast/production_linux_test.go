package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// BenchmarkProduction times whole commands on a million rows with random ids, which is the worst order for the index.
func BenchmarkProduction(b *testing.B) {
	dir := b.TempDir()
	if err := (supportExport{rows: 1_000_000, weeks: 52}).save(filepath.Join(dir, "export.csv")); err != nil {
		b.Fatal(err)
	}
	timed := func(name string, before func(), args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				before()
				command := exec.Command("holdfast", args...)
				command.Dir = dir
				if output, err := command.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, output)
				}
				state := command.ProcessState
				b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), "cpu-s")
				b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			}
		})
	}
	timed("add", func() { _ = os.RemoveAll(filepath.Join(dir, ".holdfast")) }, "production", "add", "export.csv")
	timed("add-again", func() {}, "production", "add", "export.csv")
	timed("report", func() {}, "production")
	timed("pick", func() {}, "cases", "pick", "--dry-run")
}
