package engine

import (
	"errors"
	"os"
	"path/filepath"

	"holdfast/internal/check"
	"holdfast/internal/spec"
	"holdfast/internal/starter"
	"holdfast/internal/suite"
	"holdfast/internal/target"
)

// Init writes a small working suite of a kind, and lists its files.
func (e *Engine) Init(kind string) ([]string, error) {
	files, err := starter.Write(e.Dir, kind)
	if err != nil {
		return nil, err
	}
	return files, e.WriteSchemas()
}

// WriteSchemas puts the JSON Schemas where a new suite's files tell editors to look.
func (e *Engine) WriteSchemas() error {
	if err := e.makeWorkFolder(); err != nil {
		return err
	}
	forSuite, forCases := Schemas()
	return errors.Join(os.WriteFile(filepath.Join(e.Dir, starter.SuiteSchema), forSuite, 0o666),
		os.WriteFile(filepath.Join(e.Dir, starter.CasesSchema), forCases, 0o666))
}

// Schemas returns the JSON Schemas of holdfast.yaml and of a file of cases.
func Schemas() (forSuite, forCases []byte) {
	var checks []spec.Key
	for _, kind := range check.Kinds() {
		checks = append(checks, spec.Key{Name: kind.Name, Summary: kind.Summary, Shapes: kind.Shapes})
	}
	return suite.Schema(Sections(), target.Kinds(), checks, check.Common{})
}
