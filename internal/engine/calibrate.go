package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"holdfast/internal/check"
	"holdfast/internal/defect"
	"holdfast/internal/grade"
	"holdfast/internal/label"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
	"holdfast/internal/table"
)

// Calibration is judges measured against people.
type Calibration struct {
	// Measure is set when there is one judge, whose figures then stand at the top of the JSON too.
	*label.Measure
	Judges    []*label.Measure `json:"judges"`
	Threshold label.Threshold  `json:"threshold"`
	Run       string           `json:"run,omitzero"` // whose pass rates are corrected
	Voided    int              `json:"voided"`       // labels on a prompt or model that is no longer in use
	Warnings  []string         `json:"warnings"`
}

func (c *Calibration) judge(name string) *label.Measure {
	at := slices.IndexFunc(c.Judges, func(m *label.Measure) bool { return m.Name == name })
	if at < 0 {
		at, c.Judges = len(c.Judges), append(c.Judges, &label.Measure{Name: name})
	}
	return c.Judges[at]
}

// Calibrate measures the suite's judges against its labels, and corrects the pass rates of a run: the last, if none is named.
// It calls no model.
func (e *Engine) Calibrate(runName string) (*Calibration, error) {
	p, err := e.Project()
	if err != nil {
		return nil, err
	}
	bench, err := check.BenchOf(p.Grader.Env())
	if err != nil {
		return nil, err
	}
	if !bench.HasJudges() {
		return nil, errors.New("no check in the suite asks a judge: to measure one from a file, use `holdfast calibrate --from FILE`")
	}
	run, err := e.Resolve(cmp.Or(runName, Last))
	if runName == "" && errors.Is(err, ErrNoRuns) {
		return e.calibrate(bench, nil)
	} else if err != nil {
		return nil, err
	}
	graded, err := e.Load(run)
	if err != nil {
		return nil, err
	}
	return e.calibrate(bench, graded)
}

// CalibrateStored measures the judges of a run's own rubric against today's labels. It needs no suite.
func (e *Engine) CalibrateStored(graded *Graded) (*Calibration, error) {
	rubric, err := graded.store.Rubric(graded.Rubric)
	if err != nil {
		return nil, err
	}
	grader := grade.Restore(rubric, &check.Env{Dir: e.Dir, Blobs: graded.store, Cache: graded.store, Scrub: func(text string) string { return text }})
	defer grader.Close()
	_, _ = grader.Pools(graded.Cases) // builds the checks; one that cannot be built here is not measured
	bench, err := check.BenchOf(grader.Env())
	if err != nil || !bench.HasJudges() {
		return &Calibration{}, err
	}
	return e.calibrate(bench, graded)
}

func (e *Engine) calibrate(bench *check.Bench, graded *Graded) (*Calibration, error) {
	c := &Calibration{Threshold: bench.Threshold}
	samples, err := c.countVerdicts(bench, graded)
	if err != nil {
		return nil, err
	}
	labels, err := e.labels(label.JudgesFile)
	if err != nil {
		return nil, err
	}
	settled := label.Settle(labels)
	for i := range settled {
		switch given := &settled[i]; {
		case !bench.InUse(given.Prompt):
			c.Voided++
		case given.Run == c.Run:
			c.judge(given.Check).Add(given, samples[given.Item+given.Prompt])
		default:
			c.judge(given.Check).Add(given, 0)
		}
	}
	if c.Voided > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf("a judge's prompt or model has changed, which voids %s", record.Count(c.Voided, "label")))
	}
	for _, measure := range c.Judges {
		measure.Conclude(c.Threshold)
	}
	if len(c.Judges) == 1 {
		c.Measure = c.Judges[0]
	}
	return c, nil
}

// countVerdicts tallies a run's verdicts by today's judges, and returns how many samples each item stands for.
func (c *Calibration) countVerdicts(bench *check.Bench, graded *Graded) (map[string]int, error) {
	if graded == nil {
		return nil, nil
	}
	c.Run = graded.Run.ID
	samples, outdated := map[string]int{}, false
	for item, err := range graded.items(label.Verdicts) {
		if err != nil {
			return nil, err
		}
		given := &item.Label
		if measure := c.judge(given.Check); bench.InUse(given.Prompt) {
			measure.Part(given.Part).Judged.Add(given.Judge == label.Pass)
			samples[given.Item+given.Prompt]++
		} else {
			outdated = true
		}
	}
	if outdated {
		c.Warnings = append(c.Warnings, fmt.Sprintf("run %s has verdicts of an earlier judge, which are left out: run `holdfast regrade %[1]s`", c.Run))
	}
	return samples, nil
}

// CalibrateFile measures one judge from rows of id, judge and human. It needs no suite, but uses the threshold of one.
func (e *Engine) CalibrateFile(path string) (*Calibration, error) {
	loaded, options, err := e.suiteIfAny()
	if err != nil {
		return nil, err
	}
	c := &Calibration{}
	if c.Threshold, err = check.ThresholdOf(loaded.Get("judge")); err != nil {
		return nil, err
	}
	c.Measure, c.Warnings, err = label.MeasureFile(path, options, c.Threshold)
	c.Judges = []*label.Measure{c.Measure}
	return c, err
}

func (e *Engine) suiteIfAny() (root spec.Node, options table.Options, err error) {
	if _, missing := os.Stat(filepath.Join(e.Dir, suite.FileName)); missing == nil {
		loaded, err := e.Suite()
		if err != nil {
			return root, options, err
		}
		root, options = loaded.Root, loaded.TableOptions()
	}
	return root, options, nil
}

// DraftDefects proposes entries for a key from files of review comments.
func (e *Engine) DraftDefects(paths []string) ([]defect.Proposal, error) {
	_, options, err := e.suiteIfAny()
	if err != nil {
		return nil, err
	}
	var all []defect.Comment
	for _, path := range paths {
		comments, err := defect.ReadComments(path, options)
		if err != nil {
			return nil, err
		}
		all = append(all, comments...)
	}
	return defect.Draft(all), nil
}
