package target

import (
	_ "embed"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"holdfast/internal/repo"
	"holdfast/internal/spec"
)

//go:embed adapters/worker.py
var pythonAdapter string

func init() {
	register(kind{
		name:     "python",
		summary:  "A Python function that takes the input, as FILE:NAME or MODULE:NAME. It runs in long-lived workers.",
		shapes:   []any{""},
		settings: []spec.Key{interpreterKey, tracesKey},
		open: func(system *System, value spec.Node) (runner, error) {
			f, err := parseFunction(system, value, "app.py:answer")
			if err == nil && strings.HasSuffix(f.source, ".py") {
				err = f.needFile(system)
			}
			return newWorkers(system, value, func(string) (argv, env []string, err error) {
				python, env := findPython(system)
				if f.interpreter != nil {
					env = nil
				}
				return f.argv(python, "-c", pythonAdapter), append(env, "PYTHONUNBUFFERED=1"), nil
			}), err
		},
	})
}

// findPython picks the active virtual environment, else the project's, else the Python on PATH. It also returns the
// variables that activate the environment, so that the programs which the app starts use it too.
func findPython(system *System) (python string, env []string) {
	variable := func(name string) string { return system.variable(nil, name) }
	programs, fallback := "bin", "python3"
	if runtime.GOOS == "windows" {
		programs, fallback = "Scripts", "python"
	}
	var candidates []string
	if active := variable("VIRTUAL_ENV"); active != "" {
		candidates = append(candidates, system.resolve(active))
	}
	for _, dir := range repo.Folders(system.dir) {
		candidates = append(candidates, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
	}
	for _, venv := range candidates {
		if python, err := exec.LookPath(filepath.Join(venv, programs, "python")); err == nil {
			return python, []string{"VIRTUAL_ENV=" + venv, "PATH=" + filepath.Dir(python) + string(filepath.ListSeparator) + variable("PATH")}
		}
	}
	return fallback, nil
}
