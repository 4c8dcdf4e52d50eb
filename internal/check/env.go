package check

import (
	"context"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Files gives checks the suite's files. Paths are relative to the suite.
type Files interface {
	// Read returns a file and makes it part of the rubric. Call it while the check is being built, never later.
	Read(path string) ([]byte, error)
	// Path is Read for a program that needs the file on disk.
	Path(path string) (string, error)
}

// Models makes model calls on behalf of judges, through the recorder.
type Models interface {
	// Send posts a request body in the provider's own format, with retries, and returns the call, priced.
	Send(ctx context.Context, model, endpoint string, body record.Value) (record.Call, error)
}

// Env is what checks are built in. There is one for each rubric.
type Env struct {
	Dir      string // the suite's folder, for running scripts and reading what is not rubric, such as labels
	Files    Files
	Sections map[string]spec.Node // the suite's top-level keys that belong to the rubric
	Blobs    record.Blobs
	Cache    record.Cache
	Scrub    func(text string) string // replaces credentials with placeholders

	Models Models // nil when offline: a judge can then use only Recorded and Cache
	// Recorded finds a judge's call in the baseline by its Hash. It is nil outside the gate.
	Recorded func(hash string) (record.Call, bool)

	shared sync.Map
}

// Shared builds something that several checks of one rubric use, such as a judge, once for each key.
func Shared[T any](env *Env, key string, build func() (T, error)) (T, error) {
	return once(&env.shared, key, build)
}

func once[T any](built *sync.Map, key string, build func() (T, error)) (T, error) {
	get, found := built.Load(key)
	if !found {
		get, _ = built.LoadOrStore(key, sync.OnceValues(build))
	}
	return get.(func() (T, error))()
}
