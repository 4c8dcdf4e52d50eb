package store

import (
	"bufio"
	"database/sql"
	"io"
	"maps"
	"slices"

	"holdfast/internal/record"
)

const (
	exportFormat  = "holdfast-run"
	exportVersion = 1
)

// An export is one JSON object with these lists, in this order, so that it can be written and read an item at a time.
type (
	exportedGrading struct {
		Grading
		Definition *record.Rubric   `json:"definition"`
		Cases      []record.Planned `json:"cases,omitempty"` // when they differ from those that ran
	}
	exportedSample struct {
		record.Sample
		Grades map[string]*record.Grade `json:"grades"` // by rubric
	}
	exportedFile struct {
		Hash    string `json:"hash"`
		Content []byte `json:"content"`
	}
)

// Export writes a run, with its cases, samples, every grading and the files that they refer to, as one JSON object.
func (s *Store) Export(w io.Writer, run *record.Run) error {
	plan, err := s.Plan(run.ID, "")
	if err != nil {
		return err
	}
	out := &exportWriter{Writer: bufio.NewWriter(w)}
	out.text(`{"format":"` + exportFormat + `","version":`)
	out.value(exportVersion)
	out.text(",\n\"run\":")
	out.value(run)
	out.list("cases")
	for _, planned := range plan {
		out.item(planned)
	}
	for _, part := range []func(*exportWriter, *record.Run) error{s.exportGradings, s.exportSamples, s.exportFiles} {
		out.text("]")
		if err := part(out, run); err != nil {
			return err
		}
	}
	out.text("]}\n")
	if out.err != nil {
		return out.err
	}
	return out.Flush()
}

func (s *Store) exportGradings(out *exportWriter, run *record.Run) error {
	gradings, err := s.Gradings(run.ID)
	if err != nil {
		return err
	}
	out.list("gradings")
	for _, grading := range gradings {
		item := exportedGrading{Grading: grading}
		if item.Definition, err = s.Rubric(grading.Rubric); err != nil {
			return err
		}
		if item.Cases, err = s.planParts(run.ID, grading.Rubric); err != nil {
			return err
		}
		out.item(item)
	}
	return nil
}

func (s *Store) exportSamples(out *exportWriter, run *record.Run) error {
	out.list("samples")
	var item *exportedSample
	err := s.each(func(rows *sql.Rows) error {
		var sample record.Value
		var key record.Key
		var rubric string
		var grade *record.Grade
		if err := rows.Scan(&key.Case, &key.Index, &sample, &rubric, doc{&grade}); err != nil {
			return err
		}
		if item == nil || key != (record.Key{Case: item.Case, Index: item.Index}) {
			if item != nil {
				out.item(item)
			}
			item = &exportedSample{Grades: map[string]*record.Grade{}}
			if err := sample.Decode(&item.Sample); err != nil {
				return err
			}
		}
		if grade != nil {
			item.Grades[rubric] = grade
		}
		return out.err
	}, `SELECT s.case_id, s.sample, s.doc, COALESCE(r.rubric, ''), g.doc FROM samples s
		LEFT JOIN gradings r ON r.run_id = s.run_id
		LEFT JOIN grades g ON g.run_id = s.run_id AND g.rubric = r.rubric AND g.case_id = s.case_id AND g.sample = s.sample
		WHERE s.run_id = $1 ORDER BY s.case_id, s.sample`, run.ID)
	if item != nil {
		out.item(item)
	}
	return err
}

func (s *Store) exportFiles(out *exportWriter, run *record.Run) error {
	hashes := map[string]bool{}
	if err := s.noteBlobs(run, hashes); err != nil {
		return err
	}
	delete(hashes, "")
	out.list("files")
	for _, hash := range slices.Sorted(maps.Keys(hashes)) {
		content, err := s.Get(hash)
		if err != nil {
			return err
		}
		out.item(exportedFile{hash, content})
	}
	return nil
}

// exportWriter puts each item of a list on a line of its own. A failed write surfaces when it is flushed.
type exportWriter struct {
	*bufio.Writer
	separator string
	err       error
}

func (w *exportWriter) text(text string) { _, _ = w.WriteString(text) }

func (w *exportWriter) value(v any) {
	data, err := record.Marshal(v)
	if err != nil {
		w.err = err
	}
	_, _ = w.Write(data)
}

func (w *exportWriter) list(name string) {
	w.text(",\n\"" + name + "\":[")
	w.separator = "\n"
}

func (w *exportWriter) item(v any) {
	w.text(w.separator)
	w.value(v)
	w.separator = ",\n"
}
