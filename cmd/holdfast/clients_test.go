package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"holdfast/internal/testkit"
)

func init() { commands["clients"] = taking(0, clientsCommand) }

// installedClients is the folder that .ci/clients made.
func installedClients(tb testing.TB) string {
	tb.Helper()
	folder := os.Getenv("HOLDFAST_CLIENTS")
	if folder == "" {
		testkit.Missing(tb, "the providers' SDKs: export HOLDFAST_CLIENTS=$(.ci/clients)")
	}
	return folder
}

// clientsCommand gives a scenario a Python and a Node that have the SDKs, with their own reporting off.
func clientsCommand(ts *testscript.TestScript, _ []string) {
	folder := installedClients(testOf(ts))
	ts.Check(os.Symlink(filepath.Join(folder, "node_modules"), ts.MkAbs("node_modules")))
	setAll(ts, []string{
		"PATH=" + filepath.Join(folder, "bin") + string(filepath.ListSeparator) + ts.Getenv("PATH"),
		"HOLDFAST_CLIENTS=" + folder, "AWS_EC2_METADATA_DISABLED=true", "LANGSMITH_TRACING=false", "NO_GCE_CHECK=true",
	})
}

func TestClients(t *testing.T) {
	t.Parallel()
	sdks := filepath.Join(testkit.Root(t), "cmd", "holdfast", "testdata", "clients", "sdks")
	script := []string{filepath.Join(sdks, "round_trip.txtar")}
	apps, _ := filepath.Glob(filepath.Join(sdks, "*", "*_*.*"))
	if apps == nil {
		t.Fatal("no programs in", sdks)
	}
	for _, app := range apps {
		kind, file := filepath.Base(filepath.Dir(app)), filepath.Base(app)
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Files: script, Cmds: commands, Setup: func(env *testscript.Env) error {
				env.Vars = append(env.Vars, "APP="+app, fmt.Sprintf("TARGET={%s: '%s:answer'}", kind, file))
				return setUp(t)(env)
			}})
		})
	}
}
