package web

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

// searched is how much of a case's input a search looks at, in bytes.
const searched = 4096

// run is a graded run with all that its pages derive from its numbers. It never changes, and holds no sample.
type run struct {
	*engine.Graded
	Going    bool
	Warnings []string
	Defects  []string // those that were found, and the leaves of a tree that were reached
	Costed   bool

	version string
	rows    []*row // failures first, then what was not measured
	byID    map[string]*row
	texts   func() []string // of each row, for searching
}

// row is one case of a run.
type row struct {
	ID     string
	Case   *record.Case // nil when only the run's numbers were read
	Status record.Status
	metric.Tally

	scores []record.Score
}

func newRun(graded *engine.Graded) *run {
	tallies := graded.Summary().Cases
	r := &run{Graded: graded, Warnings: report.Run{Graded: graded}.Warnings(), byID: make(map[string]*row, len(tallies))}
	rows, byStatus := make([]row, len(tallies)), map[record.Status][]*row{}
	for i, tally := range tallies {
		if rows[i] = (row{ID: tally.ID, Status: tally.Status, Tally: tally.Tally}); graded.Cases != nil {
			rows[i].Case = graded.Cases[i]
		}
		r.byID[tally.ID], byStatus[tally.Status] = &rows[i], append(byStatus[tally.Status], &rows[i])
	}
	r.rows = slices.Concat(byStatus[record.Fail], byStatus[record.Unmeasured], byStatus[record.Pass])
	first := 0
	for i, score := range graded.Scores {
		if i+1 < len(graded.Scores) && graded.Scores[i+1].Case == score.Case {
			continue
		}
		if own := r.byID[score.Case]; own != nil {
			own.scores = graded.Scores[first : i+1]
		}
		first = i + 1
	}
	r.Costed = slices.ContainsFunc(graded.Scores, func(score record.Score) bool { return score.Cost != nil })
	r.Defects, r.texts = defectsOf(graded.Summary().Sections), sync.OnceValue(r.searchable)
	return r
}

func (r *run) searchable() []string {
	texts := make([]string, len(r.rows))
	for i, own := range r.rows {
		c, input := own.Case, own.Case.Input.Text()
		texts[i] = strings.ToLower(strings.Join(append([]string{c.ID, c.Bucket, c.Expectation, c.Why, input[:min(len(input), searched)]}, c.Tags...), "\n"))
	}
	return texts
}

func defectsOf(sections []record.Section) (names []string) {
	for _, section := range sections {
		var data struct {
			Defects []struct {
				Defect   string `json:"defect"`
				Findings int    `json:"findings"`
			} `json:"defects"`
			Leaves []struct {
				Leaf  string `json:"leaf"`
				Count int    `json:"count"`
			} `json:"leaves"`
		}
		if !namesDefects(section.Kind) || section.Data.Decode(&data) != nil {
			continue
		}
		for _, found := range data.Defects {
			if found.Findings > 0 {
				names = append(names, found.Defect)
			}
		}
		for _, reached := range data.Leaves {
			if reached.Count > 0 {
				names = append(names, reached.Leaf)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// namesDefects reports whether a kind of check has a metric for each defect.
func namesDefects(kind string) bool { return kind == "defects" || kind == "diagnose" }

// Name is what people call a run.
func (r *run) Name() string { return nameOf(r.Run) }

func nameOf(described *record.Run) string { return cmp.Or(described.Label, described.ID) }

// Handle is the name by which a comparison finds the run.
func (r *run) Handle() string {
	if r.Run.Kind == engine.KindBaseline {
		return engine.BaselineName
	}
	return r.Run.ID
}

func (r *run) sections(kind string) []record.Section {
	return slices.DeleteFunc(slices.Clone(r.Summary().Sections), func(section record.Section) bool { return section.Kind != kind })
}

func (r *run) row(id string) (*row, error) {
	if own := r.byID[id]; own != nil {
		return own, nil
	}
	return nil, missing("run %s has no case %q", r.Run.ID, record.Clip(id, 80))
}

// reason says why a case is not a pass.
func (r *run) reason(own *row) (string, error) {
	if own.Status == record.Pass {
		return "", nil
	}
	if score := own.first(own.Status); score != nil {
		return r.Reason(own.ID, score.Index)
	}
	return "not every sample has been drawn and graded", nil
}

// first returns the case's first sample with a status, or nil.
func (r *row) first(status record.Status) *record.Score {
	if at := slices.IndexFunc(r.scores, func(score record.Score) bool { return score.Status == status }); at >= 0 {
		return &r.scores[at]
	}
	return nil
}

// eachFact visits what one check noted of each sample, decoding each distinct note once.
func eachFact[T any](r *run, check string, visit func(own *row, fact *T)) {
	known := map[record.Value]*T{}
	for _, own := range r.rows {
		for _, score := range own.scores {
			for i := range score.Checks {
				mark := &score.Checks[i]
				if mark.Name != check || mark.Facts == "" {
					continue
				}
				if known[mark.Facts] == nil {
					known[mark.Facts] = new(T)
					_ = mark.Facts.Decode(known[mark.Facts]) // what cannot be read counts for nothing
				}
				visit(own, known[mark.Facts])
			}
		}
	}
}

func (r *row) hasMark(wanted func(*record.CheckMark) bool) bool {
	for _, score := range r.scores {
		for i := range score.Checks {
			if wanted(&score.Checks[i]) {
				return true
			}
		}
	}
	return false
}

// Flaky reports whether the case both passed and failed.
func (r *row) Flaky() bool { return r.Pass > 0 && r.Fail > 0 }

// About says in a line what the case is.
func (r *row) About() string { return aboutCase(r.Case) }

func aboutCase(c *record.Case) string {
	if len(c.Turns) > 0 {
		return record.Clip(cmp.Or(c.Expectation, c.Turns[0].Input.Text()), 200)
	}
	return record.Clip(cmp.Or(c.Expectation, c.Input.Text()), 200)
}

// Cost is the mean over its samples, or nil when any is unknown.
func (r *row) Cost() (mean *float64) {
	for _, score := range r.scores {
		if score.Cost == nil {
			return nil
		}
		mean = cmp.Or(mean, new(float64))
		*mean += *score.Cost / float64(len(r.scores))
	}
	return mean
}

// Level is the lowest of its samples, or nil.
func (r *row) Level() (lowest *int) {
	for _, score := range r.scores {
		if score.Level != nil && (lowest == nil || *score.Level < *lowest) {
			lowest = score.Level
		}
	}
	return lowest
}

// How a case moved since another run.
const (
	regressed = "regressed"
	fixed     = "fixed"
)

func (r *row) since(was *run) string {
	if was == nil {
		return ""
	}
	switch old := was.byID[r.ID]; {
	case old == nil:
	case r.Status == record.Fail && (old.Status == record.Pass || r.failsWhatHeldIn(old)):
		return regressed
	case old.Status == record.Fail && r.Status == record.Pass:
		return fixed
	}
	return ""
}

// failsWhatHeldIn reports whether a check now fails that passed in every sample of another run of the case.
func (r *row) failsWhatHeldIn(old *row) bool {
	return r.hasMark(func(now *record.CheckMark) bool {
		held := func(was *record.CheckMark) bool { return was.Name == now.Name && was.Status == record.Pass }
		slipped := func(was *record.CheckMark) bool { return was.Name == now.Name && was.Status != record.Pass }
		return now.Status == record.Fail && !now.Advisory && old.hasMark(held) && !old.hasMark(slipped)
	})
}

// filter picks a run's cases. An empty field picks all.
type filter struct{ Show, Search, Bucket, Check, Defect string }

// shows lists the values of filter.Show, in the order that they are offered.
var shows = []string{regressed, fixed, "failed", "flaky", "unmeasured", "passed"}

// apply returns the cases that match with regressions first, and how many each of shows would.
func (f filter) apply(now, was *run) (picked []*row, counts [6]int, all int) {
	words, shown := strings.Fields(strings.ToLower(f.Search)), slices.Index(shows, f.Show)
	var worse []*row
	for i, own := range now.rows {
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(now.texts()[i], word) }) || !f.matches(own) {
			continue
		}
		move := own.since(was)
		in := [...]bool{move == regressed, move == fixed, own.Status == record.Fail, own.Flaky(), own.Status == record.Unmeasured, own.Status == record.Pass}
		for i, is := range in {
			if is {
				counts[i]++
			}
		}
		switch all++; {
		case shown >= 0 && !in[shown]:
		case move == regressed:
			worse = append(worse, own)
		default:
			picked = append(picked, own)
		}
	}
	return append(worse, picked...), counts, all
}

func (f filter) matches(own *row) bool {
	return (f.Bucket == "" || own.Case.Bucket == f.Bucket) &&
		(f.Check == "" || own.hasMark(func(m *record.CheckMark) bool {
			return m.Name == f.Check && (m.Status == record.Fail || m.Status == record.Unmeasured)
		})) &&
		(f.Defect == "" || own.hasMark(func(m *record.CheckMark) bool { return namesDefects(m.Kind) && m.Metrics[f.Defect] > 0 }))
}
