package target

import (
	_ "embed"
	"os"
	"path/filepath"

	"holdfast/internal/spec"
)

//go:embed adapters/worker.mjs
var nodeAdapter string

func init() {
	register(kind{
		name:     "node",
		summary:  "An exported JavaScript or TypeScript function that takes the input, as FILE:NAME. It runs in long-lived workers.",
		shapes:   []any{""},
		settings: []spec.Key{interpreterKey, tracesKey},
		open: func(system *System, value spec.Node) (runner, error) {
			f, err := parseFunction(system, value, "app.mjs:answer")
			if err == nil {
				err = f.needFile(system)
			}
			return newWorkers(system, value, func(folder string) (argv, env []string, err error) {
				// Unlike --eval, a file leaves no flags for the app's own threads and child processes to inherit.
				adapter := filepath.Join(folder, "holdfast-worker.mjs")
				return f.argv("node", adapter), nil, os.WriteFile(adapter, []byte(nodeAdapter), 0o600)
			}), err
		},
	})
}
