// The scenarios under testdata/<area>/ drive the whole command. Beside testscript's own commands, they have:
//
//	mock [RULES.json]     start a loopback provider and point the environment at it, or replace its rules
//	mock stop             stop it, and take its keys out of the environment
//	calls N               the provider got N requests since the last `calls`
//	exits N PROGRAM …     run a program that must exit with N
//	json PATH VALUE       the last stdout is JSON that holds VALUE at a JSONPath; ~0.42 allows for rounding
//	capture NAME PATH     set a variable to what the last stdout holds at a JSONPath
//	replace FILE OLD NEW  edit a file that must hold OLD; \n is a line break
//	example NAME          copy examples/NAME here
//	data NAME [FILE]      copy a public data file here, or skip
//	needs PROGRAM         skip without it, or fail when CI is set
//	nowhere TEXT PATH…    no file under the paths holds TEXT
//	await FILE            wait until a background program has made a file
//
// The program `app` is a small system under test: see app_test.go.
package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"holdfast/internal/testkit"
)

// Other test files add to these from init.
var (
	programs = map[string]func(){"holdfast": main}
	commands = map[string]func(ts *testscript.TestScript, negated bool, args []string){}
)

func TestMain(m *testing.M) { testscript.Main(m, programs) }

func TestScenarios(t *testing.T) {
	areas, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		if scripts, _ := filepath.Glob(filepath.Join("testdata", area.Name(), "*.txtar")); scripts != nil {
			t.Run(area.Name(), func(t *testing.T) {
				t.Parallel()
				testscript.Run(t, testscript.Params{Files: scripts, Cmds: commands, Setup: setUp(t), UpdateScripts: os.Getenv("UPDATE") != ""})
			})
		}
	}
}

// toolchain is what a scenario needs to build Go programs from this machine's caches.
var toolchain = sync.OnceValue(func() (env []string) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "CGO_ENABLED"}
	values, _ := exec.Command("go", append([]string{"env"}, names...)...).Output()
	for i, value := range strings.Split(strings.TrimSuffix(string(values), "\n"), "\n") {
		env = append(env, names[i]+"="+value)
	}
	return env
})

// sealed sends every provider to a closed loopback port, so that no scenario can reach a real one.
func sealed() (env []string) {
	for _, name := range []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"} {
		env = append(env, name+"=http://127.0.0.1:1")
	}
	return env
}

func environment(t *testing.T, home string) []string {
	env := append(sealed(), "HOME="+home, "TZ=UTC", "REPO="+testkit.Root(t), "GOTELEMETRY=off", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=3", "GIT_CONFIG_KEY_0=user.name", "GIT_CONFIG_VALUE_0=Tester",
		"GIT_CONFIG_KEY_1=user.email", "GIT_CONFIG_VALUE_1=tester@example.com",
		"GIT_CONFIG_KEY_2=init.defaultBranch", "GIT_CONFIG_VALUE_2=main")
	for _, entry := range os.Environ() {
		// Version managers find their interpreters through these.
		if strings.HasPrefix(entry, "HOLDFAST_TEST_") || strings.HasPrefix(entry, "PYENV_") || strings.HasPrefix(entry, "NVM_") {
			env = append(env, entry)
		}
	}
	return append(env, toolchain()...)
}

func setUp(t *testing.T) func(*testscript.Env) error {
	return func(env *testscript.Env) error {
		env.Vars = append(env.Vars, environment(t, filepath.Join(env.WorkDir, ".home"))...)
		env.Values[testKey{}] = env.T()
		return nil
	}
}

type testKey struct{}

// testOf returns the test that runs a scenario, for skipping it.
func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }
