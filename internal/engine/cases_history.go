package engine

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"holdfast/internal/baseline"
	"holdfast/internal/gate"
	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/store"
)

// Revisions is the history of what the cases are held to.
type Revisions struct {
	Pending  []Revised `json:"pending"`  // since the baseline
	Releases []Release `json:"releases"` // newest first
}

// Release is one accepted baseline.
type Release struct {
	Run     string    `json:"run"`
	Time    time.Time `json:"time"`
	Commit  string    `json:"commit,omitzero"` // that holds it
	By      string    `json:"by,omitzero"`
	Why     string    `json:"why,omitzero"`
	Revised []Revised `json:"revised"`
}

// Revised is one change to a case, or to the whole suite's checks.
type Revised struct {
	Case            string   `json:"case"`
	Changed         []string `json:"changed"`
	By              string   `json:"by"`
	Why             string   `json:"why"`
	HidesRegression bool     `json:"hides_regression,omitzero"` // known only where it was accepted
}

// Revisions lists the last few releases, from this store's accepts and from the commits that changed baseline/.
func (e *Engine) Revisions(limit int) (*Revisions, error) {
	if _, err := e.Suite(); err != nil {
		return nil, err
	}
	u, err := e.Upkeep()
	if err != nil {
		return nil, err
	}
	history := &Revisions{}
	if history.Pending, err = e.pending(u); err != nil {
		return nil, err
	}
	authors, err := e.readEvents(history)
	if err != nil {
		return nil, err
	}
	for _, commit := range slices.Backward(repo.Commits(e.Dir, baseline.Folder, limit)) {
		if release := u.releaseIn(commit); release != nil {
			history.merge(release)
		}
	}
	slices.SortStableFunc(history.Releases, func(a, b Release) int { return a.Time.Compare(b.Time) })
	slices.Reverse(history.Releases)
	history.Releases = history.Releases[:min(limit, len(history.Releases))]
	for _, release := range append(slices.Clip(history.Releases), Release{Revised: history.Pending}) {
		slices.SortStableFunc(release.Revised, func(a, b Revised) int { return cmp.Compare(a.Case, b.Case) })
		for i := range release.Revised {
			revised := &release.Revised[i]
			revised.By, revised.Why = cmp.Or(authors[[2]string{revised.Case, revised.Why}], release.By), cmp.Or(revised.Why, release.Why)
		}
	}
	return history, nil
}

// readEvents adds this store's accepts, and returns who made each edit, by case and reason.
func (e *Engine) readEvents(history *Revisions) (authors map[[2]string]string, err error) {
	if !e.HasStore() {
		return nil, nil
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	authors = map[[2]string]string{}
	err = eachEvent(stored, edited, func(_ store.Event, edit Edit) { authors[[2]string{edit.Case, edit.Why}] = edit.By })
	return authors, errors.Join(err, eachEvent(stored, store.Accepted, func(event store.Event, accepted Acceptance) {
		release := Release{Run: event.Run, Time: event.Happened, By: accepted.By, Why: accepted.Why}
		for _, r := range accepted.Revised {
			release.Revised = append(release.Revised, Revised{Case: r.Case, Changed: r.Changed, Why: r.Reason, HidesRegression: r.HidesRegression})
		}
		history.Releases = append(history.Releases, release)
	}))
}

func eachEvent[Result any](stored *store.Store, kind string, visit func(store.Event, Result)) error {
	events, err := stored.Events(kind)
	for _, event := range events {
		var result Result
		if err := stored.EventResult(event.ID, &result); err != nil {
			return err
		}
		visit(event, result)
	}
	return err
}

// merge adds a commit's release, unless it is one that was accepted here: the last of its run before the commit.
func (h *Revisions) merge(committed *Release) {
	for i, release := range slices.Backward(h.Releases) {
		if release.Run == committed.Run && release.Commit == "" && !release.Time.Truncate(time.Second).After(committed.Time) {
			h.Releases[i].Commit, h.Releases[i].By = committed.Commit, cmp.Or(release.By, committed.By)
			return
		}
	}
	h.Releases = append(h.Releases, *committed)
}

func (e *Engine) pending(u *Upkeep) ([]Revised, error) {
	accepted, err := e.Baseline()
	if err != nil && !errors.Is(err, baseline.ErrMissing) {
		return nil, err
	}
	return u.revisedSince(accepted, u.terms(), u.Case)
}

// releaseIn compares a commit's baseline with its parent's. It is nil when the commit has none that can be read.
func (u *Upkeep) releaseIn(commit repo.Commit) *Release {
	open := func(ref string) *baseline.Baseline {
		files, err := repo.FolderAt(u.Suite.Dir, ref, baseline.Folder)
		if err != nil {
			return nil
		}
		opened, _ := baseline.Open(files, ref)
		return opened
	}
	now := open(commit.Hash)
	if now == nil {
		return nil
	}
	newest := now.Recordings[len(now.Recordings)-1]
	release := &Release{Run: newest.Run, Time: commit.Time, Commit: commit.Hash[:12], By: commit.Author, Why: newest.Why}
	if was := open(commit.Hash + "^"); was != nil {
		release.Revised, _ = u.revisedSince(was, now.Terms, func(id string) *record.Case {
			if entry, _ := now.Entry(id); entry != nil {
				return entry.Case
			}
			return nil
		})
	}
	return release
}

// revisedSince lists how some terms and cases differ from a baseline's. With none, it lists the cases that give a reason.
func (u *Upkeep) revisedSince(was *baseline.Baseline, terms baseline.Terms, caseNow func(id string) *record.Case) (list []Revised, err error) {
	if was == nil {
		for _, c := range u.All() {
			if c.Retired != "" || c.Revised != "" {
				list = append(list, Revised{Case: c.ID, Changed: map[bool][]string{true: {"retired"}}[c.Retired != ""], Why: cmp.Or(c.Retired, c.Revised)})
			}
		}
		return list, nil
	}
	reason, retired := gate.NewReason(was.Revised, terms.Revised), map[string]string{}
	if changed := gate.RubricChanges(&was.Rubric, &terms.Rubric); len(changed) > 0 {
		list = append(list, Revised{Case: gate.WholeSuite, Changed: changed, Why: reason})
	}
	for _, c := range u.Retired {
		retired[c.ID] = c.Retired
	}
	for _, id := range was.Cases() {
		entry, err := was.Entry(id)
		if err != nil {
			return list, err
		}
		if c := caseNow(id); c == nil {
			gone := gate.Gone(id, nil, retired[id], reason).Revision
			list = append(list, Revised{Case: id, Changed: gone.Changed, Why: gone.Reason})
		} else if changed, why := gate.CaseChanges(entry.Case, c), gate.NewReason(entry.Case.Revised, c.Revised); len(changed) > 0 || why != "" {
			list = append(list, Revised{Case: id, Changed: changed, Why: cmp.Or(why, reason)})
		}
	}
	return list, nil
}
