// Package production reads what a system did in real use, and says whether its rates of failure have risen.
package production

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"holdfast/internal/otlp"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
	"holdfast/internal/table"
)

// Fields lists what an export can say of an item.
var Fields = []string{"id", "time", "outcome", "input", "output", "evidence", "route", "candidates", "value", "corrected"}

// Mapping gives an export's own names for the fields and the outcomes.
type Mapping struct {
	Columns  map[string][]string `json:"columns" doc:"The export's name for each field, such as id: Ticket. The input may be several columns."`
	Outcomes map[string][]string `json:"outcomes" doc:"The export's words for each outcome, such as override: [Edited, Rejected]."`
}

var outcomeWords = map[string]record.Outcome{
	"ok": record.OK, "okay": record.OK,
	"override": record.Override, "overridden": record.Override, "overrides": record.Override,
	"escalation": record.Escalation, "escalated": record.Escalation, "escalate": record.Escalation, "escalations": record.Escalation,
	"complaint": record.Complaint, "complained": record.Complaint, "complaints": record.Complaint,
}

// Reader turns the rows of exports into items.
type Reader struct {
	columns  map[string][]string
	outcomes map[string]record.Outcome // by folded word
	options  table.Options

	unused, unseen map[string]bool // columns
	restAsInput    bool
}

// NewReader checks a mapping. options say how the files were saved.
func NewReader(mapping Mapping, options table.Options) (*Reader, error) {
	r := &Reader{
		columns: map[string][]string{}, outcomes: maps.Clone(outcomeWords), options: options,
		unseen: map[string]bool{}, unused: map[string]bool{},
	}
	r.options.Known, r.options.Flags = slices.Clone(Fields), true
	for field, columns := range mapping.Columns {
		if !slices.Contains(Fields, field) {
			return nil, fmt.Errorf("%q is not a field of an item (write FIELD=COLUMN): %s", field, spec.Suggest(field, Fields))
		}
		if len(columns) > 1 && field != "input" {
			return nil, fmt.Errorf("only input can be made of several columns, not %s", field)
		}
		for _, column := range columns {
			at := slices.IndexFunc(r.options.Known, func(known string) bool { return table.Fold(known) == table.Fold(column) })
			if at < 0 {
				at, r.options.Known = len(r.options.Known), append(r.options.Known, column)
			}
			r.columns[field], r.unseen[r.options.Known[at]] = append(r.columns[field], r.options.Known[at]), true
		}
	}
	for name, words := range mapping.Outcomes {
		outcome, known := outcomeWords[table.Fold(name)]
		if !known {
			return nil, fmt.Errorf("%q is not an outcome (write OUTCOME=WORD): choose from ok, override, escalation, complaint", name)
		}
		for _, word := range words {
			r.outcomes[table.Fold(word)] = outcome
		}
	}
	return r, nil
}

// Report is one row's account of an item.
type Report struct {
	*record.Item
	Origin record.Origin
}

// Scrub takes credentials out of the item's text.
func (r Report) Scrub(scrub func(string) string) {
	for _, value := range [...]*record.Value{&r.Input, &r.Output, &r.Corrected, &r.Other} {
		// A credential that was written as a number leaves text that is no longer JSON.
		if scrubbed := scrub(string(*value)); scrubbed != string(*value) {
			*value = record.String(scrubbed).Parsed()
		}
	}
	for i := range r.Evidence {
		r.Evidence[i].ID, r.Evidence[i].Text = scrub(r.Evidence[i].ID), scrub(r.Evidence[i].Text)
	}
}

// Read yields the items of a CSV, xlsx, JSON Lines or OTLP file. Only a BadRow does not end the sequence.
func (r *Reader) Read(path string) iter.Seq2[Report, error] {
	return func(yield func(Report, error) bool) {
		traces := r.newTraces(yield)
		if isProtobuf(path) {
			spans, err := readProtobuf(path)
			_ = traces.add(spans, record.Origin{File: path}, err) && traces.close(0)
			return
		}
		empty := true
		for row, err := range table.Rows(path, r.options) {
			if err == nil && holdsSpans(row) {
				spans, err := otlp.DecodeJSON([]byte(row.Node().Value))
				if empty = false; !traces.add(spans, row.Origin, err) || !traces.close(maxOpenTraces) {
					return
				}
				continue
			}
			if err == nil && empty {
				empty, err = false, r.requireColumns(row)
			}
			if err != nil {
				yield(Report{}, err)
				return
			}
			if !yield(r.report(row)) {
				return
			}
		}
		if traces.close(0) && empty {
			yield(Report{}, fmt.Errorf("%s has no rows", path))
		}
	}
}

func (r *Reader) report(row table.Row) (Report, error) {
	item, err := r.Item(row)
	if err != nil {
		err = BadRow{err}
	}
	return Report{item, row.Origin}, err
}

// Unused lists the columns read so far that gave no field, and whether they formed the input instead.
func (r *Reader) Unused() (columns []string, asInput bool) {
	return slices.Sorted(maps.Keys(r.unused)), r.restAsInput
}

// Unseen lists the mapped columns that no row has had so far.
func (r *Reader) Unseen() []string { return slices.Sorted(maps.Keys(r.unseen)) }

// column finds a field in a row: under its mapped name, or else its own.
func (r *Reader) column(row table.Row, field string) string {
	if mapped := r.columns[field]; len(mapped) > 0 && (row.Get(mapped[0]) != "" || row.Get(field) == "") {
		return mapped[0]
	}
	return field
}

func (r *Reader) requireColumns(row table.Row) error {
	var names []string
	for _, cell := range row.Cells {
		names = append(names, cell.Key)
	}
	has := func(field string) bool { return slices.Contains(names, r.column(row, field)) }
	lacks := func(field string) error {
		return &spec.Error{File: row.Origin.File, Message: fmt.Sprintf("there is no %q column, only %s: name the right one with --map %s=COLUMN",
			r.column(row, field), record.Clip(strings.Join(names, ", "), 200), field)}
	}
	switch {
	case !has("id"):
		return lacks("id")
	case !has("time") && !has("outcome") && !has("corrected"):
		return lacks("time")
	}
	return nil
}

// Item reads one row.
func (r *Reader) Item(row table.Row) (item *record.Item, err error) {
	taken := make([]string, 0, len(Fields))
	cell := func(field string) record.Value {
		column := r.column(row, field)
		value := row.Get(column)
		if value != "" {
			taken = append(taken, column)
		}
		switch {
		case value.IsNull():
		case field == "output" && row.Typed, !value.IsString():
			return value
		case field == "id" || field == "input" || field == "output" || row.Typed && field == "corrected":
			if !table.Blank(value) {
				return value
			}
		case !table.Unknown(value.Text()):
			return value
		}
		return ""
	}
	item = &record.Item{ID: strings.TrimSpace(cell("id").Text()), Route: strings.TrimSpace(cell("route").Text())}
	item.Input, item.Output, item.Corrected = cell("input"), cell("output"), cell("corrected")
	if !row.Typed {
		item.Input, item.Corrected = table.Structured(item.Input), table.Structured(item.Corrected)
	}
	var faults [5]error
	switch {
	case item.ID == "":
		faults[0] = row.Errorf("this row has no %s", r.column(row, "id"))
	case !isName(item.ID) || !isName(item.Route):
		faults[0] = row.Errorf("%v", errNoName)
	case isRounded(item.ID):
		faults[0] = row.Errorf("a spreadsheet has rounded the id to %s, which other items may share: export it again with that column as text", item.ID)
	}
	if cell("time") != "" {
		item.Time, faults[1] = r.time(row)
	}
	item.Outcome, faults[2] = r.outcome(row, cell("outcome").Text())
	if cell("value") != "" {
		item.Value, faults[3] = row.Number(r.column(row, "value"))
	}
	if evidence := cell("evidence"); evidence != "" {
		item.Evidence, faults[4] = suite.Evidence(spec.Node{Value: table.Structured(evidence), Origin: row.Origin}, nameOnly)
	}
	if candidates := cell("candidates"); candidates != "" {
		item.Candidates = []string{}
		for _, candidate := range (spec.Node{Value: suite.ListCell(candidates)}).Items() {
			item.Candidates = append(item.Candidates, cmp.Or(candidate.Get("id").Value, candidate.Get("name").Value, candidate.Value).Text())
		}
	}
	r.gatherRest(item, row, taken)
	return item, cmp.Or(faults[:]...)
}

// nameOnly keeps no file: an export's paths are those of another machine.
func nameOnly(string) (*record.File, error) { return nil, nil }

// gatherRest builds the input from several columns: those mapped to it, or all that are left when the row has none.
func (r *Reader) gatherRest(item *record.Item, row table.Row, taken []string) {
	parts := r.columns["input"]
	several := len(parts) > 1 && r.column(row, "input") == parts[0]
	hasInput := row.Get(r.column(row, "input")) != ""
	var members []spec.Member
	for i, cell := range row.Cells {
		isField := slices.Contains(taken, cell.Key)
		isPart := several && slices.Contains(parts, cell.Key) || !isField && !hasInput && !several
		if isPart {
			cell.Value = row.Scalar(i)
			members = append(members, cell)
		}
		if len(r.unseen) > 0 {
			delete(r.unseen, cell.Key)
		}
		if !isField && (!several || !isPart) && len(r.unused) < 200 {
			r.unused[cell.Key], r.restAsInput = true, r.restAsInput || isPart
		}
	}
	if several && len(members) > 0 {
		item.Input = spec.Object(members)
	} else if len(members) > 0 {
		item.Other = spec.Object(members)
	}
}

func (r *Reader) time(row table.Row) (time.Time, error) {
	column := r.column(row, "time")
	moment, err := row.Time(column)
	if err == nil && !isPlausible(moment) {
		err = row.Errorf("%s: %s cannot be when this happened", column, row.Get(column).Text())
	}
	return moment.UTC().Truncate(time.Microsecond), err
}

func (r *Reader) outcome(row table.Row, word string) (record.Outcome, error) {
	if outcome, known := r.outcomes[word]; known || word == "" {
		return outcome, nil
	}
	if outcome, known := r.outcomes[table.Fold(word)]; known {
		return outcome, nil
	}
	word = record.Clip(word, 40)
	return "", row.Errorf("%q is not ok, override, escalation or complaint: say which it is with --outcome %q", word, "OUTCOME="+word)
}
