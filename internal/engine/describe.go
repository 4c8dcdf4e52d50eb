package engine

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"holdfast/internal/baseline"
	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/spec"
)

// Kinds of run.
const (
	KindRun      = "run"
	KindGate     = "gate"
	KindBaseline = "baseline" // the baseline's files, copied into the store to be shown or compared
)

// describe starts the record of a run of the project as it stands.
func (e *Engine) describe(p *Project, kind string, started time.Time) (*record.Run, error) {
	evidence, err := p.Suite.SearchableFiles(p.Blobs)
	return &record.Run{
		ID: record.NewID(), Suite: p.Suite.Name, Kind: kind, Variant: p.variant, Started: started.UTC(), Holdfast: e.Version,
		Code: p.Code(), Config: p.scrubbed(p.Suite.Root.Value), Overrides: p.scrubbedOverrides(), Settings: p.Settings(),
		Evidence: evidence,
	}, err
}

func (p *Project) scrubbed(value record.Value) record.Value {
	return record.Value(p.Recorder.Scrub(string(value)))
}

func (p *Project) scrubbedOverrides() (overrides []string) {
	for _, override := range p.overrides {
		overrides = append(overrides, p.Recorder.Scrub(override))
	}
	return overrides
}

// Settings hashes the parts of the suite that shape outputs.
func (p *Project) Settings() string {
	shaping := []spec.Member{{Key: "target", Node: p.Suite.Target}, {Key: "fields", Node: p.Suite.Fields}}
	for _, key := range []string{"env", "tools"} {
		shaping = append(shaping, spec.Member{Key: key, Node: p.Suite.Root.Get(key)})
	}
	return record.Hash([]byte(p.scrubbed(spec.Object(shaping)).Canonical()))[:12]
}

// Code identifies the system's source as it stands, leaving out the suite's own files.
func (p *Project) Code() record.Code {
	dir := resolved(p.Suite.Dir)
	own := map[string]bool{filepath.Join(dir, "holdfast.yaml"): true}
	caseFiles := map[string]bool{}
	for _, c := range slices.AppendSeq(slices.Clone(p.Retired), maps.Values(p.byID)) {
		caseFiles[c.Origin.File] = true
	}
	for file := range caseFiles {
		own[resolved(file)] = true
	}
	for file := range p.Grader.Rubric.Files {
		own[filepath.Join(dir, file)] = true
	}
	return repo.Code(dir, func(path string) bool {
		inside, _ := strings.CutPrefix(path, dir+string(filepath.Separator))
		folder, _, _ := strings.Cut(filepath.ToSlash(inside), "/")
		return own[path] || folder == baseline.Folder || folder == "waves" || folder == "labels"
	})
}

// resolved spells a path as git does.
func resolved(path string) string {
	path = absolute(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

func nowOf(run *record.Run) string { return run.Started.Format(time.RFC3339) }
