package store

import (
	"database/sql"
	"slices"
	"time"

	"holdfast/internal/record"
)

const casesInPart = 250

// Listed is a run with its latest grading.
type Listed struct {
	Run     *record.Run
	Rubric  string
	Summary record.Value // absent when that grading did not finish
}

// Grading says that a run was graded under a rubric.
type Grading struct {
	Rubric  string       `json:"rubric"`
	Graded  time.Time    `json:"graded"`
	Summary record.Value `json:"summary,omitzero"`
}

// SaveRun stores a run's description and, unless it is nil, its plan.
func (s *Store) SaveRun(run *record.Run, plan []record.Planned) error {
	return s.write(func(tx *sql.Tx) error {
		if err := saveRun(tx, run); err != nil {
			return err
		}
		return savePlan(tx, run.ID, "", plan)
	})
}

func saveRun(tx *sql.Tx, run *record.Run) error {
	text, err := encode(run)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO runs (id, suite, started, doc) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET doc = excluded.doc`, run.ID, run.Suite, run.Started.UnixNano(), text)
	return err
}

func savePlan(tx *sql.Tx, runID, rubric string, plan []record.Planned) error {
	if plan == nil {
		return nil
	}
	if _, err := tx.Exec(`DELETE FROM plans WHERE run_id = $1 AND rubric = $2`, runID, rubric); err != nil {
		return err
	}
	part := 0
	for cases := range slices.Chunk(plan, casesInPart) {
		if err := savePart(tx, runID, rubric, part, cases); err != nil {
			return err
		}
		part++
	}
	return nil
}

func savePart(tx *sql.Tx, runID, rubric string, part int, cases []record.Planned) error {
	text, err := encode(cases)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO plans (run_id, rubric, part, doc) VALUES ($1, $2, $3, $4)`, runID, rubric, part, text)
	return err
}

// Plan returns a run's cases as a rubric saw them. With an empty rubric, they are the cases as they ran.
func (s *Store) Plan(runID, rubric string) ([]record.Planned, error) {
	plan, err := s.planParts(runID, rubric)
	if err == nil && plan == nil && rubric != "" {
		return s.planParts(runID, "")
	}
	return plan, err
}

func (s *Store) planParts(runID, rubric string) (plan []record.Planned, err error) {
	err = s.eachPart(runID, rubric, func(part []record.Planned) { plan = append(plan, part...) })
	return plan, err
}

// PlanParts visits the cases as they ran, some hundreds at a time.
func (s *Store) PlanParts(runID string, visit func([]record.Planned)) error {
	return s.eachPart(runID, "", visit)
}

func (s *Store) eachPart(runID, rubric string, visit func([]record.Planned)) error {
	return s.each(func(rows *sql.Rows) error {
		var part []record.Planned
		err := rows.Scan(doc{&part})
		if err == nil {
			visit(part)
		}
		return err
	}, `SELECT doc FROM plans WHERE run_id = $1 AND rubric = $2 ORDER BY part`, runID, rubric)
}

// Runs lists every run, newest first.
func (s *Store) Runs() (runs []Listed, err error) {
	err = s.each(func(rows *sql.Rows) error {
		listed := Listed{Run: &record.Run{}}
		err := rows.Scan(doc{listed.Run}, &listed.Rubric, &listed.Summary)
		runs = append(runs, listed)
		return err
	}, `SELECT r.doc, COALESCE(g.rubric, ''), COALESCE(g.summary, '') FROM runs r
		LEFT JOIN gradings g ON g.run_id = r.id AND g.graded = (SELECT MAX(graded) FROM gradings WHERE run_id = r.id)
		ORDER BY r.started DESC`)
	return runs, err
}

// BeginGrading notes that a run is being graded under a rubric, with the cases that the rubric sees when they are not
// those that ran.
func (s *Store) BeginGrading(runID string, rubric *record.Rubric, revised []record.Planned) error {
	return s.write(func(tx *sql.Tx) error {
		if err := saveGrading(tx, runID, rubric, Grading{Graded: time.Now()}); err != nil {
			return err
		}
		return savePlan(tx, runID, rubric.Version, revised)
	})
}

func saveGrading(tx *sql.Tx, runID string, rubric *record.Rubric, grading Grading) error {
	text, err := encode(rubric)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(`INSERT INTO rubrics (version, doc) VALUES ($1, $2) ON CONFLICT DO NOTHING`, rubric.Version, text); err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO gradings (run_id, rubric, graded, summary) VALUES ($1, $2, $3, NULLIF($4, ''))
		ON CONFLICT (run_id, rubric) DO UPDATE SET graded = excluded.graded, summary = excluded.summary`,
		runID, rubric.Version, grading.Graded.UnixNano(), string(grading.Summary))
	return err
}

// FinishGrading keeps the summary that lists of runs show.
func (s *Store) FinishGrading(runID, rubric string, summary record.Value) error {
	return s.exec(`UPDATE gradings SET summary = $1 WHERE run_id = $2 AND rubric = $3`, string(summary), runID, rubric)
}

// Gradings lists the rubrics that a run has been graded under, oldest first.
func (s *Store) Gradings(runID string) (gradings []Grading, err error) {
	err = s.each(func(rows *sql.Rows) error {
		var grading Grading
		var graded int64
		err := rows.Scan(&grading.Rubric, &graded, &grading.Summary)
		grading.Graded = time.Unix(0, graded).UTC()
		gradings = append(gradings, grading)
		return err
	}, `SELECT rubric, graded, COALESCE(summary, '') FROM gradings WHERE run_id = $1 ORDER BY graded`, runID)
	return gradings, err
}

// Rubric returns a stored rubric.
func (s *Store) Rubric(version string) (*record.Rubric, error) {
	rubric := &record.Rubric{}
	return rubric, s.db.QueryRow(`SELECT doc FROM rubrics WHERE version = $1`, version).Scan(doc{rubric})
}
