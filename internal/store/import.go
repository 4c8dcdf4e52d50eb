package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

var errNotExport = errors.New("not a file that `holdfast export` wrote")

// Import adds an exported run, whole or not at all. Importing it again changes nothing, and added says which it was.
func (s *Store) Import(r io.Reader) (run *record.Run, added bool, err error) {
	in := &importer{decoder: jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	if err := in.header(); err != nil {
		return nil, false, err
	}
	err = s.write(func(tx *sql.Tx) error {
		in.tx, in.prepared = tx, statements{}
		var known record.Run
		added = tx.QueryRow(`SELECT doc FROM runs WHERE id = $1`, in.run.ID).Scan(doc{&known}) != nil
		if known.Complete && !in.run.Complete { // an export from before the run ended, whose totals are out of date
			in.run = known
			return nil
		}
		return in.body()
	})
	return &in.run, added, err
}

type importer struct {
	decoder  *jsontext.Decoder
	tx       *sql.Tx
	prepared statements
	run      record.Run
	planned  map[record.Key]bool
	needed   map[string]bool // files that are referred to and have not arrived yet
}

func (in *importer) header() error {
	var format string
	var version int
	if in.expect("{") != nil || in.member("format", &format) != nil || format != exportFormat || in.member("version", &version) != nil {
		return errNotExport
	}
	if version > exportVersion {
		return fmt.Errorf("the export has format %d, and this holdfast reads up to %d: upgrade holdfast", version, exportVersion)
	}
	if err := in.member("run", &in.run); err != nil {
		return damaged(err)
	}
	if in.run.ID == "" || strings.Trim(in.run.ID, "0123456789abcdef") != "" {
		return damaged(fmt.Errorf("%q is not a run's id", in.run.ID))
	}
	return nil
}

func (in *importer) body() error {
	in.planned, in.needed = map[record.Key]bool{}, map[string]bool{}
	in.need(in.run.Evidence)
	var plan []record.Planned
	if err := eachItem(in, "cases", func(planned *record.Planned) error { plan = append(plan, *planned); return nil }); err != nil {
		return err
	}
	if err := in.plan("", plan); err != nil {
		return err
	}
	if err := eachItem(in, "gradings", in.grading); err != nil {
		return err
	}
	if err := eachItem(in, "samples", in.sample); err != nil {
		return err
	}
	if err := eachItem(in, "files", in.file); err != nil {
		return err
	}
	if err := in.expect("}"); err != nil {
		return damaged(err)
	}
	delete(in.needed, "")
	if len(in.needed) > 0 {
		return damaged(fmt.Errorf("it lacks %s that the run refers to", record.Count(len(in.needed), "file")))
	}
	var stored int
	if err := in.tx.QueryRow(`SELECT COUNT(*) FROM samples WHERE run_id = $1`, in.run.ID).Scan(&stored); err != nil {
		return err
	}
	if in.run.Complete && stored < len(in.planned) {
		return damaged(fmt.Errorf("it holds %d of the run's %d samples", stored, len(in.planned)))
	}
	if in.run.Complete {
		in.run.Stopped = ""
	}
	return saveRun(in.tx, &in.run)
}

func (in *importer) plan(rubric string, plan []record.Planned) error {
	for _, planned := range plan {
		if planned.Case == nil {
			return damaged(errors.New("a case is empty"))
		}
		in.need(planned.Case.Blobs())
		for _, index := range planned.Samples {
			in.planned[record.Key{Case: planned.Case.ID, Index: index}] = true
		}
	}
	return savePlan(in.tx, in.run.ID, rubric, plan)
}

func (in *importer) grading(item *exportedGrading) error {
	if item.Definition == nil || item.Definition.Version != item.Rubric {
		return damaged(fmt.Errorf("rubric %s has no definition", item.Rubric))
	}
	for _, hash := range item.Definition.Files {
		in.needed[hash] = true
	}
	if err := saveGrading(in.tx, in.run.ID, item.Definition, item.Grading); err != nil {
		return err
	}
	return in.plan(item.Rubric, item.Cases)
}

func (in *importer) sample(item *exportedSample) error {
	if !in.planned[record.Key{Case: item.Case, Index: item.Index}] {
		return damaged(fmt.Errorf("sample %d of %q is not one of the run's", item.Index, item.Case))
	}
	in.need(item.Blobs())
	text, err := encode(&item.Sample)
	if err != nil {
		return err
	}
	batch := []row{{insertSample, []any{in.run.ID, item.Case, item.Index, text}}}
	for rubric, grade := range item.Grades {
		if grade == nil {
			continue
		}
		args, _, err := gradeRow(in.run.ID, rubric, &item.Sample, grade)
		if err != nil {
			return err
		}
		batch = append(batch, row{insertGrade, args})
	}
	return in.prepared.exec(in.tx, batch)
}

func (in *importer) file(item *exportedFile) error {
	if record.Hash(item.Content) != item.Hash {
		return damaged(fmt.Errorf("file %s does not match its hash", item.Hash))
	}
	delete(in.needed, item.Hash)
	return in.prepared.exec(in.tx, []row{blobRow(item.Hash, item.Content)})
}

func (in *importer) need(files []record.File) {
	for _, file := range files {
		in.needed[file.Hash] = true
	}
}

func (in *importer) expect(tokens ...string) error {
	for _, wanted := range tokens {
		token, err := in.decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.String() != wanted {
			return fmt.Errorf("expected %q at byte %d", wanted, in.decoder.InputOffset())
		}
	}
	return nil
}

func (in *importer) member(name string, target any) error {
	if err := in.expect(name); err != nil {
		return err
	}
	return json.UnmarshalDecode(in.decoder, target)
}

func eachItem[T any](in *importer, name string, visit func(*T) error) error {
	if err := in.expect(name, "["); err != nil {
		return damaged(err)
	}
	for in.decoder.PeekKind() != ']' {
		item := new(T)
		if err := json.UnmarshalDecode(in.decoder, item); err != nil {
			return damaged(err)
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	return in.expect("]")
}

func damaged(cause error) error {
	return fmt.Errorf("the export is damaged or cut short, so nothing was imported: %w", cause)
}
