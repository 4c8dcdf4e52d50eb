package web

import (
	"cmp"
	"slices"

	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/record"
)

const (
	originsShown = 4
	rowsAround   = 3
	bytesAround  = 300
)

// sourceView is where one figure comes from.
type sourceView struct {
	*figure.Trace
	Standing record.Status
	Origins  []originView
}

type originView struct {
	figure.Origin
	Nearest bool // it is not the figure's source, but the most like it
	Pieces  []piece
	Table   *tableView
	Cell    string // such as C5
}

func (v *Viewer) sourceOf(opened *run, d *draft, trace *figure.Trace) *sourceView {
	view := &sourceView{Trace: trace, Standing: record.Pass}
	if trace.Faulty() {
		view.Standing = record.Fail
	} else if trace.Status == figure.Unchecked {
		view.Standing = record.Unmeasured
	}
	for _, origin := range trace.Sources[:min(len(trace.Sources), originsShown)] {
		view.Origins = append(view.Origins, originView{Origin: origin})
	}
	if trace.Nearest != nil {
		view.Origins = append(view.Origins, originView{Origin: *trace.Nearest, Nearest: true})
	}
	for i := range view.Origins {
		origin := &view.Origins[i]
		if doc := v.evidence(opened, d, origin.Source); doc == nil || !origin.show(doc) {
			origin.Pieces = []piece{{Text: origin.Excerpt}}
		}
	}
	return view
}

// evidence reads the item that a trace names. It is nil for one that cannot be read, or is not kept, such as the input.
func (v *Viewer) evidence(opened *run, d *draft, name string) *document.Document {
	items := d.Sample.Evidence
	if items == nil {
		items = d.Case.Evidence
	}
	at := slices.IndexFunc(items, func(item record.Evidence) bool { return item.ID == name })
	if at < 0 {
		return nil
	}
	item := items[at]
	file := cmp.Or(item.File, &record.File{Hash: record.Hash([]byte(item.Text))})
	doc, _ := v.sources.get(file.Hash+file.Name, "", func() (*document.Document, error) { return opened.Document(item.File, item.Text) })
	return doc
}

// show lays out the passage or the rows around the figure, and reports whether it found them.
func (o *originView) show(doc *document.Document) bool {
	at := spot{start: doc.Offset(o.Start), end: doc.Offset(o.End), Class: "origin"}
	block := doc.BlockAt(at.start)
	if block == nil || at.start >= at.end || at.end > block.End {
		return false
	}
	if block.Table == nil {
		from, to := max(block.Start, boundary(doc.Text, at.start-bytesAround)), min(block.End, boundary(doc.Text, at.end+bytesAround))
		if from > block.Start {
			o.Pieces = []piece{{Text: "…"}}
		}
		if o.Pieces = append(o.Pieces, cut(doc.Text, from, to, []spot{at})...); to < block.End {
			o.Pieces = append(o.Pieces, piece{Text: "…"})
		}
		return true
	}
	row, column := block.Table.CellAt(at.start)
	o.Cell = block.Table.Rows[row][column].Ref
	o.Table = tableOf(doc, block.Table, []spot{at}, max(0, column-2), func(i int, _ []document.Cell) bool { return i >= row-rowsAround && i <= row+rowsAround })
	return true
}
