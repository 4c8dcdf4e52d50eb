package web

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"holdfast/internal/baseline"
	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

// library is the list of runs and releases, as one request sees it.
type library struct {
	*Viewer
	store    *store.Store   // nil until something has been stored
	listed   []store.Listed // newest first, with the copies of baselines
	releases []store.Event  // oldest first
}

func (v *Viewer) library() (*library, error) {
	l := &library{Viewer: v}
	return l, l.read()
}

func (l *library) read() (err error) {
	if !l.engine.HasStore() {
		return nil
	}
	if l.store, err = l.engine.Store(); err != nil {
		return err
	}
	if l.listed, err = l.store.Runs(); err != nil {
		return err
	}
	l.releases, err = l.store.Events(store.Accepted)
	return err
}

// ran lists the runs that were made here, newest first.
func (l *library) ran() []store.Listed {
	return slices.DeleteFunc(slices.Clone(l.listed), func(listed store.Listed) bool { return listed.Run.Kind == engine.KindBaseline })
}

func (l *library) withID(id string) *record.Run {
	if at := slices.IndexFunc(l.listed, func(listed store.Listed) bool { return listed.Run.ID == id }); at >= 0 {
		return l.listed[at].Run
	}
	return nil
}

func (l *library) released(id string) bool {
	return slices.ContainsFunc(l.releases, func(release store.Event) bool { return release.Run == id })
}

// find takes any name of a run.
func (l *library) find(name string) (found *record.Run, err error) {
	if name == engine.BaselineName {
		return l.baseline()
	}
	if found = l.withID(name); found != nil {
		return found, nil
	}
	if found, err = l.engine.Resolve(name); err != nil {
		return nil, refusal{http.StatusNotFound, err}
	}
	return found, nil
}

// stamp changes when a file of the suite does. It is empty when there is no such file.
func (v *Viewer) stamp(name string) string {
	info, err := os.Stat(filepath.Join(v.engine.Dir, name))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}

func (v *Viewer) baselineStamp() string { return v.stamp(baseline.Folder + "/baseline.json") }

// baseline reads the baseline's files only when they have changed.
func (l *library) baseline() (*record.Run, error) {
	id, err := l.baselines.get("", l.baselineStamp(), func() (string, error) {
		found, err := l.engine.Resolve(engine.BaselineName)
		if err != nil {
			return "", refusal{http.StatusNotFound, err}
		}
		return found.ID, nil
	})
	if err == nil && l.withID(id) == nil {
		err = l.read()
	}
	if found := l.withID(id); found != nil || err != nil {
		return found, err
	}
	return l.engine.Resolve(engine.BaselineName) // its copy has been pruned
}

// open returns a run as it was last graded, or under a rubric. It is read again only when its grades have changed.
func (l *library) open(described *record.Run, rubric string) (*run, error) {
	return l.load(&l.runs, l.engine.LoadGrading, described, rubric)
}

// openNumbers is open for a page that shows nothing of the cases but their ids.
func (l *library) openNumbers(described *record.Run) (*run, error) {
	return l.load(&l.numbers, l.engine.LoadNumbers, described, "")
}

func (l *library) load(kept *memo[*run], load func(*record.Run, store.Grading) (*engine.Graded, error), described *record.Run, rubric string) (*run, error) {
	gradings, err := l.store.Gradings(described.ID)
	if err != nil {
		return nil, err
	}
	gradings = slices.DeleteFunc(gradings, func(g store.Grading) bool { return g.Rubric != cmp.Or(rubric, g.Rubric) })
	if len(gradings) == 0 {
		return nil, missing("run %s has not been graded: run `holdfast regrade %[1]s`", described.ID)
	}
	grading := gradings[len(gradings)-1]
	going := grading.Summary == "" && described.Stopped == ""
	get, version := kept.get, fmt.Sprint(grading.Graded.UnixNano(), described.Complete, described.Stopped, grading.Summary)
	if grading.Summary == "" || !described.Complete {
		graded, err := l.store.CountGrades(described.ID, grading.Rubric)
		if err != nil {
			return nil, err
		}
		if version += strconv.Itoa(graded); going {
			get = kept.recent
		}
	}
	return get(described.ID+grading.Rubric, version, func() (*run, error) {
		graded, err := load(described, grading)
		if err != nil {
			return nil, err
		}
		read := newRun(graded)
		read.version, read.Going = version, going
		return read, nil
	})
}

// named opens the run with a name.
func (l *library) named(name string) (*run, error) {
	found, err := l.find(name)
	if err != nil {
		return nil, err
	}
	return l.open(found, "")
}

// requested opens the run in a request's path.
func (v *Viewer) requested(r *http.Request) (*library, *run, error) {
	return v.requestedOrLatest(r.PathValue("run"))
}

// requestedOrLatest opens the run with a name or, with none, the last run or else the baseline. It is nil when there is neither.
func (v *Viewer) requestedOrLatest(name string) (*library, *run, error) {
	l, err := v.library()
	switch ran := l.ran(); {
	case err != nil || name != "":
	case len(ran) > 0:
		name = ran[0].Run.ID
	case v.baselineStamp() != "":
		name = engine.BaselineName
	}
	if err != nil || name == "" {
		return l, nil, err
	}
	opened, err := l.named(name)
	return l, opened, err
}

// before finds the run that regressions are counted from: the release that was in force when a run began, or else the
// whole run before it. It is nil when there is neither.
func (l *library) before(now *record.Run) (was *record.Run, role string) {
	for _, release := range slices.Backward(l.releases) {
		if was = l.withID(release.Run); was != nil && release.Happened.Before(now.Started) {
			break
		}
		was = nil
	}
	// A colleague's release arrives through git, with no event. One that cannot be read is for the gate to report.
	if l.baselineStamp() != "" {
		if accepted, _ := l.baseline(); accepted != nil && !l.released(accepted.ID) && accepted.Started.Before(now.Started) && (was == nil || was.Started.Before(accepted.Started)) {
			was = accepted
		}
	}
	if was != nil {
		return was, "the release"
	}
	for _, listed := range l.ran() {
		if listed.Run.Started.Before(now.Started) && isWhole(listed.Run) && listed.Rubric != "" {
			return listed.Run, "the run before"
		}
	}
	return nil, ""
}

// isWhole reports whether a run's rates stand for the suite. A gate redraws its failures, which biases them.
func isWhole(described *record.Run) bool {
	return described.Complete && !described.Partial && described.Shard == nil && described.Kind != engine.KindGate
}

// Warm reads the newest run and the one that it is held against, and makes the latest comparison, so that the first
// visits need not wait for them.
func (v *Viewer) Warm() {
	served()
	l, err := v.library()
	if err == nil && l.store == nil && v.baselineStamp() != "" {
		_, _ = l.baseline() // this makes the store, without which a gate in a fresh clone keeps no result
	}
	if ran := l.ran(); err == nil && len(ran) > 0 {
		_, _ = l.open(ran[0].Run, "")
		if was, _ := l.before(ran[0].Run); was != nil {
			_, _ = l.openNumbers(was)
		}
		if latest := l.picker("", ""); latest.A != "" && latest.B != "" {
			_, _ = l.compare(latest.A, latest.B, metric.PassRate)
		}
	}
}
