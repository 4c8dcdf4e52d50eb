package engine

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"holdfast/internal/disk"
	"holdfast/internal/grade"
	"holdfast/internal/personal"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
	"holdfast/internal/upkeep"
)

// WriteOptions says where and how new cases are written.
type WriteOptions struct {
	Out          string // a YAML file or a folder; by default, where the suite reads cases from
	DryRun       bool
	KeepPersonal bool
}

// NewCases is cases that a command made.
type NewCases struct {
	File     string         `json:"file"`
	Written  bool           `json:"written"`
	Cases    []record.Value `json:"cases"`    // as they stand in the file
	Replaced int            `json:"replaced"` // email addresses, phone numbers and card numbers
	Included bool           `json:"included"` // the file was added to `cases:` in holdfast.yaml
	Warnings []string       `json:"warnings"`
}

// caseWriter gathers new cases for one file.
type caseWriter struct {
	NewCases
	suite   *Upkeep
	options WriteOptions
	ids     map[string]bool
	files   map[string][]byte // to write beside it
}

// newWriter also counts the cases already in its file among the suite's, so that none is made twice.
func (u *Upkeep) newWriter(name string, options WriteOptions) (*caseWriter, error) {
	w := &caseWriter{suite: u, options: options, ids: map[string]bool{}, files: map[string][]byte{}}
	if w.File = cmp.Or(options.Out, u.Suite.PathFor(name)); !suite.IsYAML(w.File) {
		w.File = filepath.Join(w.File, name)
	}
	if _, missing := os.Stat(w.File); missing == nil && !u.Suite.Reads(w.File) {
		unread, err := u.Suite.WrittenIn(w.File, u.Blobs)
		if err != nil {
			return nil, err
		}
		u.Cases = append(u.Cases, unread...)
	}
	for _, c := range u.All() {
		w.ids[c.ID] = true
	}
	return w, nil
}

// add returns the case as it will be read back. blobs holds its files.
func (w *caseWriter) add(c *record.Case, blobs record.Blobs) (*record.Case, error) {
	plain := *c
	plain.Selected, plain.Meta, plain.Files = time.Now().Format(time.DateOnly), "", nil
	written := spec.Node{Value: w.suite.scrubbed(record.ValueOf(&plain))}.Members()
	if c.Meta != "" {
		written = append(written, member("meta", w.suite.scrubbed(c.Meta)))
	}
	var redactor personal.Redactor
	if !w.options.KeepPersonal {
		upkeep.Redact(written, &redactor)
	}
	plain = record.Case{Files: c.Files}
	_ = spec.Object(written).Decode(&plain) // it was encoded from the same type
	for stem, n := plain.ID, 2; w.ids[plain.ID]; n++ {
		plain.ID = stem + "-" + strconv.Itoa(n)
	}
	w.ids[plain.ID], written[0].Value = true, record.String(plain.ID)
	written, err := w.withFiles(written, c, blobs, &redactor)
	w.Cases, w.Replaced = append(w.Cases, spec.Object(written)), w.Replaced+redactor.Replaced()
	return &plain, err
}

// withFiles names a copy of each of the case's stored files.
func (w *caseWriter) withFiles(written []spec.Member, c *record.Case, blobs record.Blobs, redactor *personal.Redactor) (_ []spec.Member, err error) {
	nameOf := func(name string) string {
		if w.options.KeepPersonal {
			return name
		}
		ending := filepath.Ext(name)
		return redactor.Text(strings.TrimSuffix(name, ending)) + ending
	}
	copyOf := func(file record.File) record.Value {
		content, unread := blobs.Get(file.Hash)
		switch err = cmp.Or(err, unread); {
		case w.options.KeepPersonal:
		case isText(content):
			content = []byte(redactor.File(string(content)))
		default:
			w.Warnings = append(w.Warnings, nameOf(file.Name)+" is not text, and was copied as it is: look for personal data in it before you commit")
		}
		// A glob would take a placeholder's brackets for a set of characters.
		path := "files/" + record.Hash(content)[:12] + "/" + strings.NewReplacer("[", "", "]", "").Replace(nameOf(filepath.Base(file.Name)))
		w.files[path] = content
		return record.String(path)
	}
	if at := slices.IndexFunc(written, func(m spec.Member) bool { return m.Key == "evidence" }); at >= 0 {
		var items []record.Value
		for i, item := range written[at].Items() {
			members := item.Without("file").Members()
			if file := c.Evidence[i].File; file != nil {
				members = append(members, member("file", copyOf(*file)))
			}
			items = append(items, spec.Object(members))
		}
		written[at].Value = record.ValueOf(items)
	}
	var attached []spec.Member
	for _, file := range c.Files {
		attached = append(attached, member(nameOf(file.Name), copyOf(file)))
	}
	if attached != nil {
		written = append(written, member("files", spec.Object(attached)))
	}
	return written, err
}

// isText leaves out PDF, which can be all ASCII and breaks when its length changes.
func isText(content []byte) bool {
	return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 && !bytes.HasPrefix(content, []byte("%PDF"))
}

// review refuses checks that cannot be built, and says what the case still lacks.
func (w *caseWriter) review(ctx context.Context, c *record.Case, blobs record.Blobs) error {
	c.Origin = record.Origin{File: "--check"}
	grader, _, err := w.suite.suiteGrader(w.suite.Suite.Checks, services{blobs: blobs, cache: &record.Memory{}, offline: true})
	if err != nil {
		return err
	}
	steps, err := grader.Steps(c)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(steps, func(step grade.Step) bool { return step.Turn == 0 && !step.Accepts(c) }); at >= 0 {
		w.Warnings = append(w.Warnings, "the suite will not run until this case has the `expected` or `expectation` that its check "+steps[at].Name+" reads")
	} else if c.Expectation == "" {
		w.Warnings = append(w.Warnings, "it has no expectation: write one sentence that says what must hold of the output")
	}
	bad, err := gradeRejects(ctx, grader, c)
	if len(steps) == 0 || bad != nil && bad.Status == record.Pass {
		w.Warnings = append(w.Warnings, map[bool]string{
			false: "it has no checks, so the suite will not run: add one",
			true:  "no check rejects the bad output yet, so the gate will block: add one that does",
		}[bad != nil])
	}
	return err
}

func (w *caseWriter) write(comment string) error {
	if w.options.DryRun || len(w.Cases) == 0 {
		return nil
	}
	for name, content := range w.files {
		if err := disk.Write(filepath.Join(filepath.Dir(w.File), filepath.FromSlash(name)), content); err != nil {
			return err
		}
	}
	if err := suite.Append(w.File, comment, w.Cases); err != nil {
		return err
	}
	if w.Written = true; w.suite.Suite.Reads(w.File) {
		return nil
	}
	if w.Included = w.suite.Suite.Root.Present() && w.options.Out == "" && !w.suite.casesAreRows() && w.suite.Suite.Include(w.File) == nil; !w.Included {
		w.Warnings = append(w.Warnings, "the suite does not read "+w.File+" yet: name it under `cases:` in holdfast.yaml")
	}
	return nil
}
