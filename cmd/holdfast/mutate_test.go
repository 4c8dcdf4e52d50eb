package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"holdfast/internal/mock"
	"holdfast/internal/record"
	"holdfast/internal/testkit"
	"holdfast/internal/upkeep"
)

// TestExamplesNoticeDamage gives any judge a provider that never rules, so only real checks can clear a case.
func TestExamplesNoticeDamage(t *testing.T) {
	baselines, _ := filepath.Glob(filepath.Join(testkit.Root(t), "examples", "*", "baseline"))
	if len(baselines) == 0 {
		t.Fatal("no example has a baseline")
	}
	for _, baseline := range baselines {
		t.Run(filepath.Base(filepath.Dir(baseline)), func(t *testing.T) {
			t.Parallel()
			dir, provider := t.TempDir(), mock.New()
			defer provider.Close()
			must(t, copyExample(filepath.Dir(baseline), dir))
			command := exec.Command("holdfast", "cases", "lint", "--mutate", "--format", "json")
			command.Dir, command.Stderr = dir, t.Output()
			command.Env = append(append(environment(t, t.TempDir()), provider.Env()...), "PATH="+os.Getenv("PATH"))
			output, _ := command.Output()
			var result upkeep.Mutation
			must(t, record.Unmarshal(output, &result))
			t.Logf("%d cases, %+v, unmeasured: %d", result.Cases, result.Damage, len(result.Unmeasured))
			if result.Cases == 0 || len(result.Blind) > 0 {
				t.Errorf("blind: %+v", result.Blind)
			}
		})
	}
}
