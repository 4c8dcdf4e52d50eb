package check

import (
	"context"
	"io/fs"
	"strings"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// heldFiles is a suite's files, by name.
type heldFiles map[string]string

func (f heldFiles) Read(path string) ([]byte, error) {
	if content, found := f[path]; found {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

func (f heldFiles) Path(string) (string, error) { return "", fs.ErrNotExist }

// attempt is a sample of a case, and the suite around it.
type attempt struct {
	record.Case `json:"-"`
	record.Sample
	files    heldFiles
	sections string // YAML
}

func answering(text string) attempt {
	return attempt{Sample: record.Sample{Output: record.String(text)}}
}

func (a attempt) compile(written string) (*Compiled, error) {
	env := &Env{Files: a.files, Blobs: &record.Memory{}, Sections: map[string]spec.Node{}, Scrub: func(text string) string { return text }}
	sections, err := spec.Parse("", []byte(a.sections))
	if err != nil {
		return nil, err
	}
	for _, member := range sections.Members() {
		env.Sections[member.Key] = member.Node
	}
	node, err := spec.Parse("", []byte(written))
	if err != nil {
		return nil, err
	}
	return Compile(node, env)
}

type failer interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func (a attempt) verdict(t failer, written string) record.Verdict {
	t.Helper()
	compiled, err := a.compile(written)
	if err != nil {
		t.Fatalf("%s: %v", written, err)
	}
	return compiled.Run(context.Background(), NewSubject(&a.Case, &a.Sample))
}

// gives asserts an outcome, written as a status and then, after a colon, some words of the reason.
func (a attempt) gives(t failer, written, outcome string) {
	t.Helper()
	status, words, _ := strings.Cut(outcome, ": ")
	if v := a.verdict(t, written); string(v.Status) != status || !strings.Contains(v.Reason, words) {
		t.Errorf("%s on %s\n got %s: %s\nwant %s", written, a.Output, v.Status, v.Reason, outcome)
	}
}

// outcomesOn runs rows of a check and its outcome.
func (a attempt) outcomesOn(t *testing.T, rows ...[2]string) {
	t.Helper()
	for _, row := range rows {
		a.gives(t, row[0], row[1])
	}
}

// outcomesOnText runs rows of a check, an output and its outcome.
func outcomesOnText(t *testing.T, rows [][3]string) {
	t.Helper()
	for _, row := range rows {
		answering(row[1]).gives(t, row[0], row[2])
	}
}
