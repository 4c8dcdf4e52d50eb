package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

const (
	sideBySide    = 3
	samplesListed = 120
	findingsShown = 30
	partsShown    = 40 // of a sample's evidence, turns or files
	pastRuns      = 30
)

type caseView struct {
	Head runHead
	*row
	Verdict          verdict
	Input, Reference excerpt
	Samples          []*sampleView
	Others           []otherSample
	Past             []pastResult // oldest first
	Changes          link
}

type otherSample struct {
	record.Score
	Shown bool
}

type pastResult struct {
	Run *record.Run
	metric.Tally
	Current, Released bool
}

type sampleView struct {
	*record.Sample
	Grade    *record.Grade
	Output   excerpt
	Turns    []turnView
	Checks   []record.Verdict // failures first
	Evidence []record.Evidence
	Timeline timeline
	Changes  []mismatchView
	Ladder   *ladderView
	Document link // empty unless there is more to see there
}

type turnView struct{ Input, Output excerpt }

type mismatchView struct {
	Summary string
	Diff    []diffLine
}

func (v *Viewer) casePage(r *http.Request) (*page, error) {
	l, opened, err := v.requested(r)
	if err != nil {
		return nil, err
	}
	own, err := opened.row(r.FormValue("id"))
	if err != nil {
		return nil, err
	}
	view, err := newCaseView(l.head(opened, ""), own, own.telling(r.FormValue("sample"), sideBySide))
	if err != nil {
		return nil, err
	}
	if was, _ := l.before(opened.Run); was != nil {
		view.Changes = address("/changes", "a", was.ID, "b", opened.Run.ID, "id", own.Case.ID)
	}
	view.Past, err = l.past(opened.Run, own.Case.ID)
	return &page{Title: own.Case.ID, Section: "history", Live: opened.Going && len(own.scores) < own.Total(), template: "case", data: view}, err
}

// telling picks the samples to show: the one asked for, one with each status, then the first of the others.
func (r *row) telling(asked string, most int) (indexes []int) {
	add := func(score *record.Score) {
		if score != nil && len(indexes) < most && !slices.Contains(indexes, score.Index) {
			indexes = append(indexes, score.Index)
		}
	}
	if at := slices.IndexFunc(r.scores, func(score record.Score) bool { return strconv.Itoa(score.Index) == asked }); at >= 0 {
		add(&r.scores[at])
	}
	for _, status := range []record.Status{record.Fail, record.Unmeasured, record.Pass} {
		add(r.first(status))
	}
	for i := range min(len(r.scores), most) {
		add(&r.scores[i])
	}
	return indexes
}

func newCaseView(top runHead, own *row, indexes []int) (*caseView, error) {
	whole := func(part string) link { return runLink(top.Run.ID, "text", "id", own.Case.ID, "part", part) }
	view := &caseView{
		Head: top, row: own, Samples: make([]*sampleView, len(indexes)),
		Input: excerptOfValue(own.Case.Input, whole("input")), Reference: excerptOfValue(own.Case.Expected, whole("expected")),
	}
	var reading errgroup.Group
	for i, index := range indexes {
		reading.Go(func() error {
			graded, err := top.sample(own.Case.ID, index)
			if err == nil {
				view.Samples[i] = newSampleView(top.Run.ID, graded)
			}
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	for _, score := range own.scores[:min(len(own.scores), samplesListed)] {
		view.Others = append(view.Others, otherSample{score, slices.Contains(indexes, score.Index)})
	}
	word := map[record.Status]string{record.Pass: "Passed", record.Fail: "Failed", record.Unmeasured: "Not measured"}[own.Status]
	if view.Verdict = (verdict{Status: own.Status, Title: word}); own.Total() > 1 {
		alike := map[record.Status]int{record.Pass: own.Pass, record.Fail: own.Fail, record.Unmeasured: own.Unmeasured}[own.Status]
		view.Verdict.Title += " in " + grouped(alike) + " of " + count(own.Total(), "sample")
	}
	reason, err := top.reason(own)
	if reason != "" {
		view.Verdict.Lines = []string{record.Clip(reason, 400)}
	}
	return view, err
}

func (r *run) sample(caseID string, index int) (record.Graded, error) {
	graded, err := r.Sample(caseID, index)
	if err == nil && graded.Sample == nil {
		err = missing("run %s has no graded sample %d of %q", r.Run.ID, index, record.Clip(caseID, 80))
	}
	return graded, err
}

func newSampleView(runID string, graded record.Graded) *sampleView {
	sample, grade := graded.Sample, graded.Grade
	whole := func(part string) link {
		return runLink(runID, "text", "id", sample.Case, "sample", sample.Index, "part", part)
	}
	view := &sampleView{Sample: sample, Grade: grade, Timeline: newTimeline(graded, whole)}
	text, spots := readable(sample.Output, grade.Checks)
	if sample.File != nil {
		spots = nil // they are in the file
	}
	view.Output = excerptOf(text, spots, whole("output"))
	for i, turn := range sample.Turns[:min(len(sample.Turns), partsShown)] {
		view.Turns = append(view.Turns, turnView{Input: excerptOfValue(turn.Input, "")})
		if i < len(sample.Turns)-1 {
			view.Turns[i].Output = excerptOfValue(turn.Output, "")
		}
	}
	weight := func(v record.Verdict) int {
		return slices.Index([]record.Status{record.Fail, record.Unmeasured, record.Pass, record.Skipped}, v.Status)
	}
	if sample.State == record.Done {
		view.Checks = slices.SortedStableFunc(slices.Values(grade.Checks), func(a, b record.Verdict) int { return weight(a) - weight(b) })
	}
	if account := accountOf(grade); account != nil {
		view.Ladder = newLadderView(account)
	}
	view.Evidence, _ = head(sample.Evidence, partsShown)
	for _, mismatch := range sample.Mismatches[:min(len(sample.Mismatches), sideBySide)] {
		view.Changes = append(view.Changes, mismatchView{mismatch.Summary, diffLines(mismatch.Diff)})
	}
	if sample.File != nil || slices.ContainsFunc(grade.Checks, func(v record.Verdict) bool { return v.Kind == "ladder" || v.Kind == "figures" }) {
		view.Document = runLink(runID, "document", "id", sample.Case, "sample", sample.Index)
	}
	return view
}

// Findings lists those of a verdict that say more than its reason does.
func (*sampleView) Findings(v record.Verdict) []record.Finding {
	if len(v.Findings) == 1 && v.Findings[0].Message == v.Reason && v.Findings[0].Place == "" {
		return nil
	}
	return v.Findings[:min(len(v.Findings), findingsShown)]
}

// Gist is a verdict's reason, less what only repeats its expected and actual values, or the first finding listed.
func (s *sampleView) Gist(v record.Verdict) string {
	if listed := s.Findings(v); len(listed) > 0 && strings.HasPrefix(v.Reason, listed[0].Message) {
		return ""
	}
	if v.Status == record.Fail && v.Expected != "" {
		return strings.TrimPrefix(v.Reason, "expected "+v.Expected+", got "+v.Actual)
	}
	return v.Reason
}

// Unlisted counts the findings that Findings has no room for.
func (*sampleView) Unlisted(v record.Verdict) int { return max(0, len(v.Findings)-findingsShown) }

// past lists how a case did in the runs around one.
func (l *library) past(current *record.Run, caseID string) (results []pastResult, err error) {
	at := slices.IndexFunc(l.listed, func(listed store.Listed) bool { return listed.Run.ID == current.ID })
	first := max(0, at-pastRuns/3)
	for _, listed := range slices.Backward(l.listed[first:min(len(l.listed), first+pastRuns)]) {
		counts, err := l.store.Statuses(listed.Run.ID, listed.Rubric, caseID)
		if err != nil {
			return nil, err
		}
		if tally := (metric.Tally{Pass: counts[record.Pass], Fail: counts[record.Fail], Unmeasured: counts[record.Unmeasured]}); tally.Total() > 0 {
			results = append(results, pastResult{listed.Run, tally, listed.Run.ID == current.ID, l.released(listed.Run.ID)})
		}
	}
	return results, nil
}

const textOnPage = 60 << 10

type textView struct {
	Head       runHead
	Case, Part string
	Pieces     []piece
	Pager      pager
	Download   link
}

// textPage shows one long text of a case, a page at a time.
func (v *Viewer) textPage(r *http.Request) (*page, error) {
	l, opened, err := v.requested(r)
	if err != nil {
		return nil, err
	}
	view := &textView{Head: l.head(opened, ""), Case: r.FormValue("id"), Part: cmp.Or(r.FormValue("part"), "output"), Download: here(r, "download", 1, "page", "")}
	text, spots, err := opened.part(view.Case, number(r, "sample"), view.Part)
	if err != nil {
		return nil, err
	}
	if r.FormValue("download") != "" {
		return &page{download: &download{view.Part + ".txt", []byte(text)}}, nil
	}
	_, view.Pager = paged(r, make([]struct{}, len(text)), textOnPage)
	view.Pieces = cut(text, boundary(text, view.Pager.First-1), boundary(text, view.Pager.Last), spots)
	return &page{Title: view.Case, Section: "history", template: "text", data: view}, nil
}

func (r *run) part(caseID string, index int, name string) (text string, spots []spot, err error) {
	own, err := r.row(caseID)
	if err != nil {
		return "", nil, err
	}
	if value, ofCase := map[string]record.Value{"input": own.Case.Input, "expected": own.Case.Expected}[name]; ofCase {
		text, _ = readable(value, nil)
		return text, nil, nil
	}
	graded, err := r.sample(caseID, index)
	if err != nil {
		return "", nil, err
	}
	kind, place, _ := strings.Cut(name, "-")
	at, _ := strconv.Atoi(place)
	switch calls := callsOf(graded); {
	case name == "output":
		text, spots = readable(graded.Sample.Output, graded.Grade.Checks)
	case kind == "request" && at >= 1 && at <= len(calls):
		text = requestText(&calls[at-1])
	case kind == "reply" && at >= 1 && at <= len(calls):
		text = replyText(&calls[at-1])
	default:
		err = missing("a sample has no part %q", record.Clip(name, 40))
	}
	return text, spots, err
}

// filePage sends a file that a sample delivered, left behind or drew on.
func (v *Viewer) filePage(r *http.Request) (*page, error) {
	_, opened, err := v.requested(r)
	if err != nil {
		return nil, err
	}
	graded, err := opened.sample(r.FormValue("id"), number(r, "sample"))
	if err != nil {
		return nil, err
	}
	for _, file := range graded.Sample.Blobs() {
		if file.Hash == r.FormValue("hash") {
			content, err := opened.Content(&file)
			return &page{download: &download{file.Name, content}}, err
		}
	}
	return nil, missing("the sample has no such file")
}
