package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"holdfast/internal/record"
	"holdfast/internal/routing"
)

const (
	classesInFocus = 24
	classesAtMost  = 400
	mistakesListed = 12
	messagesOnPage = 50
)

type routingView struct {
	Head runHead
	*routing.Report
	Verdict  verdict
	Choices  []choice
	Columns  []string
	Rows     []heatRow
	Cut      bool // some classes are left out of the map
	Worst    []heatCell
	Weakest  []routing.Class
	Messages *messagesView
}

// heatRow holds only the cells that are not zero, so that a map of 150 classes stays small.
type heatRow struct {
	routing.Class
	Cells []heatCell
	After int // empty columns
}

type heatCell struct {
	*routing.Cell
	Before int // empty columns
	Shade  string
	Link   link
}

type messagesView struct {
	Expected, Route routing.Class
	Cases           []*record.Case
	Pager           pager
}

func (v *Viewer) routingPage(r *http.Request) (*page, error) {
	l, opened, err := v.requested(r)
	if err != nil {
		return nil, err
	}
	sections := opened.sections("routing")
	at := slices.IndexFunc(sections, func(s record.Section) bool { return s.Check == cmp.Or(r.FormValue("check"), s.Check) })
	if at < 0 {
		return nil, missing("run %s has no such routing check: add `- routing` to the suite's checks, then run `holdfast regrade`", opened.Run.ID)
	}
	section := sections[at]
	view := &routingView{Head: l.head(opened, "routing")}
	view.Report, err = v.confusions.get(opened.Run.ID+section.Check, opened.Rubric+opened.version, func() (*routing.Report, error) {
		routes := &routing.Report{}
		return routes, section.Data.Decode(routes)
	})
	if err != nil {
		return nil, err
	}
	view.conclude(opened.Summary().Metrics[section.Check+".f1_macro"])
	all := r.FormValue("classes") == "all" || len(view.Classes) <= classesInFocus
	if len(view.Classes) > classesInFocus {
		view.Choices = []choice{{"most confused", classesInFocus, here(r, "classes", ""), !all}, {"all classes", len(view.Classes), here(r, "classes", "all"), all}}
	}
	for i := 0; len(sections) > 1 && i < len(sections); i++ {
		view.Choices = append(view.Choices, choice{sections[i].Check, len(opened.Scores), address(r.URL.Path, "check", sections[i].Check), i == at})
	}
	start := here(r, "expected", "", "route", "", "page", "", "check", section.Check)
	view.draw(map[bool]int{true: classesAtMost, false: classesInFocus}[all], func(cell *routing.Cell) link {
		return start + "&" + address("", "expected", cell.Expected, "route", cell.Route)[1:] + "#source"
	})
	if expected := r.FormValue("expected"); expected != "" {
		view.Messages = view.messages(r, section.Check, expected, r.FormValue("route"))
	}
	return &page{Title: "Routing", Section: "history", template: "routing", data: view}, nil
}

func (v *routingView) conclude(macroF1 *float64) {
	v.Verdict = verdict{Status: record.Pass, Title: fmt.Sprintf("%s of %s routed right", grouped(v.Correct), count(v.Samples, "message"))}
	if v.Correct < v.Samples {
		v.Verdict.Status = record.Fail
	} else if v.Samples == 0 {
		v.Verdict.Status = record.Unmeasured
	}
	if v.Advice != "" {
		v.Verdict.Lines = append(v.Verdict.Lines, fmt.Sprintf("Fix first: %s. %s.", v.Advice, sentence(v.Why)))
	}
	if macroF1 != nil {
		v.Verdict.Lines = append(v.Verdict.Lines, fmt.Sprintf("Macro F1 is %.3f, over %s classes.", *macroF1, grouped(len(v.Classes))))
	}
	weakest := slices.DeleteFunc(slices.Clone(v.Classes), func(c routing.Class) bool { return c.Support == 0 })
	slices.SortStableFunc(weakest, func(a, b routing.Class) int { return cmp.Compare(a.F1, b.F1) })
	v.Weakest, _ = head(weakest, classesAtMost)
}

// order picks the classes of the most frequent mistakes first, and keeps each domain together. Classes that are taken for
// one another end up side by side, so their mistakes gather along the diagonal.
func (v *routingView) order(most int) (names []string) {
	seen := map[string]bool{"": true}
	add := func(name string) {
		if !seen[name] && len(names) < most {
			names, seen[name] = append(names, name), true
		}
	}
	for _, cell := range v.Mistakes() {
		add(cell.Expected)
		add(cell.Route)
	}
	for _, class := range v.Classes {
		add(class.Name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(v.Class(a).Domain, v.Class(b).Domain) })
	return names
}

func (v *routingView) draw(most int, linkTo func(*routing.Cell) link) {
	v.Columns = v.order(most)
	v.Cut = len(v.Columns) < len(v.Classes)
	for _, name := range v.Columns {
		v.Rows = append(v.Rows, heatRow{Class: v.Class(name)})
	}
	if v.Faults[routing.Unanswered] > 0 {
		v.Columns = append(v.Columns, "")
	}
	place := map[string]int{}
	for i, name := range v.Columns {
		place[name] = i
	}
	for i := range v.Cells {
		cell := heatCell{Cell: &v.Cells[i]}
		row, hasRow := place[cell.Expected]
		column, hasColumn := place[cell.Route]
		if listed := len(cell.Cases) > 0 && i < mistakesListed; listed || hasRow && hasColumn {
			if cell.Link = linkTo(cell.Cell); listed {
				v.Worst = append(v.Worst, cell)
			}
		}
		if hasRow && hasColumn && row < len(v.Rows) {
			cell.Before, cell.Shade = column, shadeOf(cell.Cell, v.Rows[row].Support)
			v.Rows[row].Cells = append(v.Rows[row].Cells, cell)
		}
	}
	for i := range v.Rows {
		row, next := &v.Rows[i], 0
		slices.SortFunc(row.Cells, func(a, b heatCell) int { return a.Before - b.Before })
		for j := range row.Cells {
			column := row.Cells[j].Before
			row.Cells[j].Before, next = column-next, column+1
		}
		row.After = len(v.Columns) - next
	}
}

// shadeOf grades a mistake by its share of the class's messages.
func shadeOf(cell *routing.Cell, support int) string {
	switch {
	case len(cell.Cases) == 0:
		return "right"
	case 4*cell.Count >= support:
		return "often"
	case 10*cell.Count >= support:
		return "sometimes"
	}
	return "seldom"
}

func (v *routingView) messages(r *http.Request, check, expected, route string) *messagesView {
	var cases []*record.Case
	at := slices.IndexFunc(v.Cells, func(cell routing.Cell) bool { return cell.Expected == expected && cell.Route == route })
	if at >= 0 && len(v.Cells[at].Cases) > 0 {
		for _, id := range v.Cells[at].Cases {
			cases = append(cases, v.Head.byID[id].Case)
		}
	} else if at >= 0 {
		eachFact(v.Head.run, check, func(own *row, decision *routing.Decision) {
			if decision.Expected == expected && decision.Route == route && (cases == nil || cases[len(cases)-1] != own.Case) {
				cases = append(cases, own.Case)
			}
		})
	}
	view := &messagesView{Expected: v.Class(expected), Route: v.Class(route)}
	view.Cases, view.Pager = paged(r, cases, messagesOnPage)
	return view
}
