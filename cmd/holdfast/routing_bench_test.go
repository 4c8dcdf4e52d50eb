package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"holdfast/internal/testkit"
)

// repeatRun times `holdfast run` on stored rows, some of which fail, each time with a new store.
func repeatRun(b *testing.B, checks, rows string) {
	b.Helper()
	dir := b.TempDir()
	must(b, os.WriteFile(filepath.Join(dir, "holdfast.yaml"), []byte("target: {outputs: rows.jsonl}\nchecks: "+checks), 0o666))
	must(b, os.WriteFile(filepath.Join(dir, "rows.jsonl"), []byte(rows), 0o666))
	repeatCommand(b, func(name string) time.Duration {
		must(b, os.RemoveAll(filepath.Join(dir, ".holdfast")))
		command := exec.Command("holdfast", name, "-C", dir)
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 1 {
			b.Fatalf("%s", output)
		}
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}, "run")
}

func BenchmarkRouting(b *testing.B) {
	content, err := os.ReadFile(testkit.Data(b, "routing/clinc150.jsonl"))
	must(b, err)
	for _, copies := range []int{1, 10} {
		var rows strings.Builder
		for i := range copies {
			rows.WriteString(strings.ReplaceAll(string(content), `"id":"`, fmt.Sprintf(`"id":"%d-`, i)))
		}
		b.Run(fmt.Sprint(5500*copies), func(b *testing.B) { repeatRun(b, "[routing]", rows.String()) })
	}
}

func BenchmarkRetrieval(b *testing.B) {
	passage := func(n int) string {
		return strings.Repeat(fmt.Sprintf("Plan p%d covers fault f%d for m%d months under the service level agreement (SLA). ", n, n, n), 5)
	}
	for _, cases := range []int{1_000, 10_000} {
		var rows strings.Builder
		for i := range cases {
			var evidence []string
			for rank := range 10 {
				evidence = append(evidence, fmt.Sprintf(`{"id":"d-%d","kind":"policy","text":%q}`, i+rank, passage(i+rank)))
			}
			fmt.Fprintf(&rows, `{"id":"q%d","input":"What is covered?","relevant":["d-%d"],"evidence":[%s],"output":%q}`+"\n",
				i, i+i%12, strings.Join(evidence, ","), passage(i))
		}
		b.Run(fmt.Sprint(cases), func(b *testing.B) { repeatRun(b, "[retrieval, uses, acronyms, next_step]", rows.String()) })
	}
}
