// Package suite reads holdfast.yaml and the cases that it names. It knows no kind of check or target.
package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"holdfast/internal/spec"
	"holdfast/internal/table"
)

// FileName is the file that makes a folder a suite.
const FileName = "holdfast.yaml"

// Options say how to read a suite.
type Options struct {
	Sections  []spec.Key // top-level keys that other packages own
	Overrides []string   // each is path=value; a path that starts with no top-level key is within the target
	Variant   string
}

// Suite is a holdfast.yaml, after its variant and overrides.
type Suite struct {
	Dir, Name string
	Root      spec.Node

	Target, Fields, Checks spec.Node // Target is without `fields`, wherever they were written

	Samples, Concurrency int
	Timeout              time.Duration
	Volatile             []string
	Deterministic        bool
	Revised, Encoding    string
	Env                  map[string]string
	Variants             []string // their names, in the order written
	HasCases             bool

	tables table.Options
	kept   keptFiles
}

// settings is the keys of holdfast.yaml that this package owns.
type settings struct {
	Name          string            `json:"name" doc:"The suite's name in reports. Default: its folder's name."`
	Target        spec.Node         `json:"target" doc:"The system under test."`
	Fields        spec.Node         `json:"fields" doc:"Where the output, evidence, candidates, stages and file are in what the target returns, as JSONPaths."`
	Cases         spec.Node         `json:"cases" doc:"Files, folders or globs of cases, or the cases themselves."`
	Checks        spec.Node         `json:"checks" doc:"Checks for every case, before its own."`
	Samples       int               `json:"samples" doc:"How many times to run each case. Default: 1."`
	Concurrency   int               `json:"concurrency" doc:"How many samples run at once. Default: 8."`
	Timeout       time.Duration     `json:"timeout" doc:"The time allowed for one sample. Default: 2m."`
	Volatile      []string          `json:"volatile" doc:"Patterns for the parts of a request that may differ in replay, such as timestamps."`
	Deterministic bool              `json:"deterministic" doc:"The target calls no model, so the gate may trust a sample with no recording."`
	Revised       string            `json:"revised" doc:"The reason for the latest change to the suite's own checks."`
	Env           map[string]string `json:"env" doc:"Environment variables for the target, in every case."`
	Evidence      []string          `json:"evidence" doc:"Files, folders or globs that the system can search. Each run keeps a copy."`
	Variants      spec.Node         `json:"variants" doc:"Named overrides of the model, prompt, environment or any other setting."`
	Encoding      string            `json:"encoding" doc:"The encoding of row files that are not Unicode, such as windows-1252."`
	Separator     string            `json:"separator" doc:"The character between cells in CSV files, or tab. Default: found from the header."`
	Decimal       string            `json:"decimal" doc:"The decimal mark in CSV files, . or , when their numbers leave it unclear."`
	Dates         string            `json:"dates" doc:"day-first or month-first, when the dates in a file leave it unclear."`
}

// Load reads and validates the holdfast.yaml in a folder.
func Load(dir string, o Options) (*Suite, error) {
	dir = filepath.Clean(dir)
	root, err := readRoot(dir)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, section := range o.Sections {
		others = append(others, section.Name)
	}
	keys := slices.Concat(keyNames[settings](), others)
	if err := rejectUnknownKeys(root, keys); err != nil {
		return nil, err
	}
	if root, err = customise(root, keys, o); err != nil {
		return nil, err
	}
	given := defaults()
	foreign := slices.DeleteFunc(others, func(key string) bool { return slices.Contains(keyNames[settings](), key) })
	if err := root.Without(append(foreign, schemaKey)...).Decode(given); err != nil {
		return nil, err
	}
	s := newSuite(dir, root, given)
	if err := s.validate(); err != nil {
		return nil, err
	}
	return s, nil
}

// ErrNoSuite matches the error of Load for a folder with no holdfast.yaml.
var ErrNoSuite = errors.New("there is no suite")

type noSuite string

func (path noSuite) Is(target error) bool { return target == ErrNoSuite }

func (path noSuite) Error() string {
	return fmt.Sprintf("there is no %s: run `holdfast init` to write one, or name the suite's folder with -C", string(path))
}

// Empty stands for the suite of a folder that has no holdfast.yaml yet.
func Empty(dir string) *Suite { return newSuite(filepath.Clean(dir), spec.Node{}, defaults()) }

func defaults() *settings { return &settings{Samples: 1, Concurrency: 8, Timeout: 2 * time.Minute} }

func readRoot(dir string) (spec.Node, error) {
	path := filepath.Join(dir, FileName)
	root, err := spec.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(dir, "holdfast.yml")); err == nil {
			return root, fmt.Errorf("there is no %s: rename holdfast.yml to %s", path, FileName)
		}
		return root, noSuite(path)
	}
	if err == nil && !root.Value.IsObject() {
		err = root.Errorf("expected keys such as target and cases: `holdfast init` writes an example")
	}
	return root, err
}

func rejectUnknownKeys(mapping spec.Node, keys []string) error {
	var found faults
	for _, member := range mapping.Members() {
		if !slices.Contains(keys, member.Key) && member.Key != schemaKey {
			found.add(member.Errorf("unknown key %q: %s", member.Key, spec.Suggest(member.Key, keys)))
		}
	}
	return found.err()
}

func newSuite(dir string, root spec.Node, given *settings) *Suite {
	s := &Suite{
		Dir: dir, Name: given.Name, Root: root,
		Target: root.Get("target"), Fields: root.Get("fields"), Checks: root.Get("checks"),
		Samples: given.Samples, Concurrency: given.Concurrency, Timeout: given.Timeout,
		Volatile: given.Volatile, Deterministic: given.Deterministic, Revised: given.Revised,
		Encoding: given.Encoding, Env: given.Env, HasCases: given.Cases.Present(),
		tables: table.Options{Encoding: given.Encoding, Separator: given.Separator, Decimal: given.Decimal, Dates: given.Dates},
	}
	if inner := s.Target.Get("fields"); inner.Present() {
		if s.Fields.Present() {
			inner.Value = merge(inner.Value, s.Fields.Value)
		}
		s.Target, s.Fields = s.Target.Without("fields"), inner
	}
	if absolute, err := filepath.Abs(dir); err == nil && s.Name == "" {
		s.Name = filepath.Base(absolute)
	}
	for _, variant := range given.Variants.Members() {
		s.Variants = append(s.Variants, variant.Key)
	}
	return s
}

func (s *Suite) validate() error {
	var found faults
	for _, count := range []struct {
		key          string
		value, limit int
	}{{"samples", s.Samples, 100_000}, {"concurrency", s.Concurrency, 4096}} {
		if count.value < 1 || count.value > count.limit {
			found.add(s.Root.Get(count.key).Errorf("%s needs a number from 1 to %d, not %d", count.key, count.limit, count.value))
		}
	}
	if s.Timeout == 0 {
		found.add(s.Root.Get("timeout").Errorf("timeout must be more than 0, such as 30s"))
	}
	for key, option := range map[string]table.Options{
		"encoding": {Encoding: s.tables.Encoding}, "separator": {Separator: s.tables.Separator},
		"decimal": {Decimal: s.tables.Decimal}, "dates": {Dates: s.tables.Dates},
	} {
		if err := option.Validate(); err != nil {
			found.add(s.Root.Get(key).Errorf("%v", err))
		}
	}
	found.add(validateEnv(s.Root.Get("env")))
	return found.err()
}

// TableOptions returns how to read this suite's row files, matching the case keys and the given columns.
func (s *Suite) TableOptions(columns ...string) table.Options {
	options := s.tables
	options.Known = slices.Concat(columns, caseKeys())
	return options
}

// Path resolves a path written in the suite.
func (s *Suite) Path(written string) string { return within(s.Dir, written) }
