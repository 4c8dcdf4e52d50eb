package engine

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/store"
	"holdfast/internal/upkeep"
)

func init() { registerLinter(changedEvidence) }

// fileHistory knows when the suite's files changed, from git and from the copies that runs kept.
type fileHistory struct {
	*Upkeep
	committed map[string]string // the day of each file's last modification
	unchanged map[string]bool   // tracked, and as last committed
	sightings sightings
}

// sightings holds what runs and the baseline saw of each file, by case and name. The suite's own evidence has no case.
type sightings map[[2]string][]sighting

type sighting struct{ day, hash string }

func (s sightings) add(when time.Time, owner string, files []record.File) {
	for _, file := range files {
		key := [2]string{owner, file.Name}
		s[key] = append(s[key], sighting{day(when), file.Hash})
	}
}

func changedEvidence(e *Engine, u *Upkeep) (findings []upkeep.Finding, err error) {
	shared, err := u.Suite.SearchableFiles(u.Blobs)
	dated := slices.DeleteFunc(slices.Clone(u.Cases), func(c *record.Case) bool { return c.Selected == "" })
	if err != nil || len(dated) == 0 || len(shared) == 0 && !slices.ContainsFunc(dated, func(c *record.Case) bool { return len(c.Blobs()) > 0 }) {
		return nil, err
	}
	slices.SortStableFunc(dated, func(a, b *record.Case) int { return cmp.Compare(a.Selected, b.Selected) })
	h := &fileHistory{Upkeep: u, committed: map[string]string{}, unchanged: repo.Unchanged(e.Dir)}
	for _, commit := range slices.Backward(repo.Modifications(e.Dir, dated[0].Selected)) {
		for _, name := range commit.Files {
			h.committed[name] = day(commit.Time)
		}
	}
	if h.sightings, err = e.sightings(dated); err != nil {
		return nil, err
	}
	for _, c := range dated {
		for _, file := range c.Blobs() {
			if h.changedSince(c, c.ID, file) {
				findings = append(findings, upkeep.About(c, upkeep.EvidenceChanged, "was chosen on %s, and %s has changed since", c.Selected, file.Name))
			}
		}
	}
	days := slices.CompactFunc(slices.Clone(dated), func(a, b *record.Case) bool { return a.Selected == b.Selected })
	for _, file := range shared {
		for _, c := range slices.Backward(days) {
			if h.changedSince(c, "", file) {
				findings = append(findings, upkeep.Finding{Kind: upkeep.EvidenceChanged, File: u.Suite.Path(file.Name),
					Message: fmt.Sprintf("%s has changed since the cases of %s and before were chosen", file.Name, c.Selected)})
				break
			}
		}
	}
	return findings, nil
}

func day(moment time.Time) string { return moment.Local().Format(time.DateOnly) }

func (h *fileHistory) changedSince(c *record.Case, owner string, file record.File) bool {
	if h.committed[file.Name] > c.Selected {
		return true
	}
	if slices.ContainsFunc(h.sightings[[2]string{owner, file.Name}], func(seen sighting) bool { return seen.day >= c.Selected && seen.hash != file.Hash }) {
		return true
	}
	// Where git cannot say, the file's own time does, unless the case's file is as new: both were then copied here.
	const oneCopy = time.Minute
	info, gone := os.Stat(h.Suite.Path(file.Name))
	written, unwritten := os.Stat(c.Origin.File)
	return !h.unchanged[file.Name] && gone == nil && unwritten == nil &&
		day(info.ModTime()) > c.Selected && info.ModTime().After(written.ModTime().Add(oneCopy))
}

// sightings reads the baseline, and the first run from each day on which a case was chosen. cases are in that order.
func (e *Engine) sightings(cases []*record.Case) (sightings, error) {
	seen := sightings{}
	runs, err := e.Runs()
	if err != nil {
		return nil, err
	}
	slices.Reverse(runs)
	runs = slices.DeleteFunc(runs, func(l store.Listed) bool { return l.Run.Partial })
	for waiting := cases; len(runs) > 0 && len(waiting) > 0; runs = runs[1:] {
		run := runs[0].Run
		if day(run.Started) < waiting[0].Selected {
			continue
		}
		stored, _ := e.Store() // it has just listed the runs
		plan, err := stored.Plan(run.ID, "")
		if err != nil {
			return nil, err
		}
		seen.add(run.Started, "", run.Evidence)
		for _, planned := range plan {
			seen.add(run.Started, planned.Case.ID, planned.Case.Blobs())
		}
		for len(waiting) > 0 && waiting[0].Selected <= day(run.Started) {
			waiting = waiting[1:]
		}
	}
	// A baseline that cannot be read is for the gate to report.
	if accepted, _ := e.Baseline(); accepted != nil {
		for _, c := range cases {
			if len(c.Blobs()) == 0 {
				continue
			}
			if entry, _ := accepted.Entry(c.ID); entry != nil {
				recorded, _ := time.Parse(time.RFC3339, accepted.Recording(c.ID).Now)
				seen.add(recorded, c.ID, entry.Case.Blobs())
			}
		}
	}
	return seen, nil
}
