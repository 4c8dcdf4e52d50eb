package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/ladder"
	"holdfast/internal/record"
)

const (
	documentOnPage = 40 << 10 // bytes
	columnsShown   = 40
)

// draft is a sample's document with all that the checks said of it.
type draft struct {
	record.Graded
	Case    *record.Case
	Account *ladder.Account // nil without a ladder
	Traces  []figure.Trace
	Faults  []record.Verdict // the checks that found something, apart from those that the traces show

	doc    *document.Document
	spots  []spot
	starts map[int]int // where each figure is, by its number from 1
}

func (v *Viewer) draftOf(opened *run, caseID string, index int) (*draft, error) {
	own, err := opened.row(caseID)
	if err != nil {
		return nil, err
	}
	return v.drafts.get(fmt.Sprint(opened.Run.ID, index, " ", caseID), opened.Rubric+opened.version, func() (*draft, error) {
		graded, err := opened.sample(caseID, index)
		if err != nil {
			return nil, err
		}
		d := &draft{Graded: graded, Case: own.Case, Account: accountOf(graded.Grade), starts: map[int]int{}}
		if d.doc, err = opened.Document(graded.Sample.File, graded.Sample.Output.Text()); err != nil {
			return nil, missing("the document cannot be read: %w", err)
		}
		return d, d.annotate(opened.Run.ID)
	})
}

// accountOf returns where a sample stands on the ladder, or nil.
func accountOf(grade *record.Grade) (account *ladder.Account) {
	for _, v := range grade.Checks {
		if v.Kind == "ladder" && v.Detail.Decode(&account) == nil && account != nil {
			return account
		}
	}
	return nil
}

func (d *draft) annotate(runID string) error {
	verdicts := d.Grade.Checks
	if d.Account != nil {
		verdicts = slices.Concat(verdicts, d.Account.Checks)
	}
	for _, v := range verdicts {
		var detail struct {
			Figures []figure.Trace `json:"figures"`
		}
		if v.Kind == "figures" && d.Traces == nil {
			if err := v.Detail.Decode(&detail); err != nil {
				return err
			}
			d.Traces = detail.Figures
		} else if v.Kind != "ladder" && len(v.Findings) > 0 {
			d.Faults = append(d.Faults, v)
		}
	}
	in := locator{text: d.doc.Text}
	var figures []spot
	for i, trace := range d.Traces {
		if at, found := in.find(trace.Text, trace.Start, trace.End); found {
			at.ID, at.Class, at.Title = "figure-"+strconv.Itoa(i+1), "figure "+classOf(&trace), string(trace.Status)
			at.Link = runLink(runID, "document", "id", d.Case.ID, "sample", d.Sample.Index, "figure", i+1) + link("#"+at.ID)
			figures, d.starts[i+1] = append(figures, at), at.start
		}
	}
	d.spots = layered(d.doc.Text, disjoint(figures), findingSpots(d.doc.Text, d.Faults))
	return nil
}

func classOf(trace *figure.Trace) string {
	if trace.Faulty() {
		return "faulty"
	}
	return string(trace.Status)
}

// layered joins two lists of disjoint spots. Those underneath show only between those on top.
func layered(text string, top, under []spot) []spot {
	all := slices.Clone(top)
	for _, s := range under {
		at := s.start
		for _, p := range cut(text, s.start, s.end, top) {
			if s.start, s.end, at = at, at+len(p.Text), at+len(p.Text); p.Spot == nil {
				all = append(all, s)
			}
		}
	}
	return disjoint(all)
}

type documentView struct {
	Head runHead
	*draft
	Verdict verdict
	Ladder  *ladderView
	Counts  map[string]int // of figures, by class
	Blocks  []blockView
	Pager   pager
	Source  *sourceView
}

type blockView struct {
	Kind, Label string
	Level       int // of a heading
	Pieces      []piece
	Table       *tableView
}

type tableView struct{ Head, Body [][]cellView }

type cellView struct {
	Pieces []piece
}

func (v *Viewer) documentPage(r *http.Request) (*page, error) {
	l, opened, err := v.requested(r)
	if err != nil {
		return nil, err
	}
	d, err := v.draftOf(opened, r.FormValue("id"), number(r, "sample"))
	if err != nil {
		return nil, err
	}
	view := &documentView{Head: l.head(opened, ""), draft: d, Verdict: d.verdict(), Counts: map[string]int{}}
	for i := range d.Traces {
		view.Counts[classOf(&d.Traces[i])]++
	}
	if d.Account != nil {
		view.Ladder = newLadderView(d.Account)
		if err := view.Ladder.offer(v, r, runLink(opened.Run.ID, "award", "id", d.Case.ID, "sample", d.Sample.Index)); err != nil {
			return nil, err
		}
	}
	if chosen := number(r, "figure"); chosen >= 1 && chosen <= len(d.Traces) {
		view.Source = v.sourceOf(opened, d, &d.Traces[chosen-1])
		r = r.Clone(r.Context())
		r.Form.Set("page", strconv.Itoa(1+d.starts[chosen]/documentOnPage))
		r.URL, _ = r.URL.Parse(string(here(r, "figure", "")))
	}
	_, view.Pager = paged(r, make([]struct{}, len(d.doc.Text)), documentOnPage)
	view.Blocks = d.blocks(boundary(d.doc.Text, view.Pager.First-1), boundary(d.doc.Text, view.Pager.Last))
	return &page{Title: d.Name(), Section: "history", template: "document", data: view}, nil
}

// Name is that of the delivered file, or else of the case.
func (d *draft) Name() string {
	if d.Sample.File != nil {
		return d.Sample.File.Name
	}
	return d.Case.ID
}

// Unread lists the parts that no check saw.
func (d *draft) Unread() []document.Unread {
	return d.doc.Unread[:min(len(d.doc.Unread), partsShown)]
}

func (d *draft) verdict() verdict {
	v := verdict{Status: d.Grade.Status, Title: sentence(string(d.Grade.Status))}
	if d.Account == nil {
		if d.Grade.Reason != "" {
			v.Lines = []string{record.Clip(d.Grade.Reason, 400)}
		}
		return v
	}
	v.Title = fmt.Sprintf("Level %d (%s)", d.Account.Level, d.Account.Name)
	if d.Account.Level < d.Account.Min {
		v.Title += fmt.Sprintf(", but level %d is needed", d.Account.Min)
	}
	for _, why := range d.Account.WhyNotHigher[:min(len(d.Account.WhyNotHigher), sideBySide)] {
		if strings.HasPrefix(why, ladder.Awarded+":") {
			return verdict{v.Status, v.Title, []string{"Only a person can raise it further."}}
		}
		v.Lines = append(v.Lines, "Held back by "+record.Clip(why, 300))
	}
	return v
}

// blocks lays out the part of the document between two offsets.
func (d *draft) blocks(from, to int) (views []blockView) {
	for i := range d.doc.Blocks {
		block := &d.doc.Blocks[i]
		if block.End <= from || block.Start >= to {
			continue
		}
		view := blockView{Kind: block.Kind.String(), Label: block.Label}
		switch {
		case block.Table != nil:
			view.Table = tableOf(d.doc, block.Table, d.spots, 0, func(_ int, row []document.Cell) bool {
				return slices.ContainsFunc(row, func(cell document.Cell) bool { return !cell.Merged && cell.End > from && cell.Start < to })
			})
		case block.Start < from || block.End > to:
			view.Pieces = cut(d.doc.Text, max(from, block.Start), min(to, block.End), d.spots)
		default:
			view.Pieces = piecesOf(d.doc, block.Passage, d.spots)
		}
		if block.Kind == document.Heading {
			view.Level = d.doc.Sections[block.Section].Level
		}
		views = append(views, view)
	}
	return views
}

// piecesOf marks a passage. One with nothing to mark is shown without its escapes.
func piecesOf(doc *document.Document, passage document.Passage, spots []spot) []piece {
	if len(passage.Text) > documentOnPage {
		return []piece{{Text: record.Clip(passage.Text, excerptBytes)}}
	}
	pieces := cut(doc.Text, passage.Start, passage.End, spots)
	if !slices.ContainsFunc(pieces, func(p piece) bool { return p.Spot != nil }) {
		return []piece{{Text: passage.Text}}
	}
	return pieces
}

// tableOf lays out a table's header and the rows that are wanted: its first column, and some from another on.
func tableOf(doc *document.Document, table *document.Table, spots []spot, firstColumn int, wanted func(int, []document.Cell) bool) *tableView {
	view := &tableView{}
	for i, row := range table.Rows {
		if i >= table.HeaderRows && !wanted(i, row) {
			continue
		}
		var cells []cellView
		for column, cell := range row[:min(len(row), firstColumn+columnsShown)] {
			switch {
			case column > 0 && column < firstColumn:
			case cell.Merged:
				cells = append(cells, cellView{})
			default:
				cells = append(cells, cellView{Pieces: piecesOf(doc, cell.Passage, spots)})
			}
		}
		if i < table.HeaderRows {
			view.Head = append(view.Head, cells)
		} else {
			view.Body = append(view.Body, cells)
		}
	}
	return view
}
