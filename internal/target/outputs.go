package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
	"holdfast/internal/table"
)

func init() {
	register(kind{
		name:    "outputs",
		summary: "A file of outputs made elsewhere: rows of id, optional sample, and output. Nothing runs.",
		shapes:  []any{""},
		open: func(system *System, value spec.Node) (runner, error) {
			o := &outputs{system: system, node: value, fields: system.fields.forRows(), byID: map[string]*storedCase{}}
			o.load = sync.OnceValue(o.read)
			system.outputs = o
			return o, value.Decode(&o.file)
		},
	})
}

// measures are optional columns about how a row's output was made.
var measures = []string{"cost", "latency_ms", "error"}

// outputs reads its file once, keeping an index in memory and the rows in a spool.
type outputs struct {
	system *System
	node   spec.Node
	file   string
	fields *Fields
	load   func() error

	byID  map[string]*storedCase
	cases []*record.Case // when the rows are the cases too
	spool spool
}

type storedCase struct {
	rows            []storedRow
	input, expected uint64 // hashes, to notice rows of one id that disagree
}

type storedRow struct {
	sample, line    int
	cells           spooled
	cost, latencyMS *float64
}

// Columns lists the columns of a row that belong to the target, and so not to the case.
func Columns(s *suite.Suite) []string {
	fields, err := NewFields(s.Fields)
	if err != nil || !s.Target.Get("outputs").Present() {
		return nil
	}
	fields = fields.forRows()
	columns := []string{"sample", "output", fields.output.column(), fields.evidence.column(), fields.candidates.column(), fields.stages.column(), fields.file.column()}
	return slices.DeleteFunc(columns, func(name string) bool {
		return slices.Contains([]string{"", "id", "input", "expected", "relevant", "meta"}, name) || name == "evidence" && s.HasCases
	})
}

// Stored reports whether the outputs were made elsewhere, so that nothing runs.
func (s *System) Stored() bool { return s.outputs != nil }

// Cases returns the cases of a suite whose rows of outputs are its cases too.
func (s *System) Cases() ([]*record.Case, error) {
	if !s.Stored() {
		return nil, nil
	}
	err := s.outputs.load()
	return s.outputs.cases, err
}

// Samples lists, in order, the sample numbers that a file of outputs holds for a case.
func (s *System) Samples(caseID string) []int {
	if !s.Stored() || s.outputs.load() != nil || s.outputs.byID[caseID] == nil {
		return nil
	}
	var numbers []int
	for _, row := range s.outputs.byID[caseID].rows {
		numbers = append(numbers, row.sample)
	}
	return numbers
}

func (o *outputs) read() error {
	loaded := o.system.env.Suite
	columns := Columns(loaded)
	for row, err := range table.Rows(loaded.Path(o.file), loaded.TableOptions(slices.Concat(columns, measures)...)) {
		if err == nil {
			err = o.add(row, columns)
		}
		if err != nil {
			return o.node.Wrap(err)
		}
	}
	if len(o.byID) == 0 {
		return o.node.Errorf("%s has no rows", o.file)
	}
	return nil
}

func (o *outputs) add(row table.Row, columns []string) error {
	if err := o.needOutput(row); err != nil {
		return err
	}
	id, stored, err := o.caseOf(row, columns)
	if err != nil {
		return err
	}
	added := storedRow{line: row.Origin.Line}
	if number := row.Get("sample"); !table.Blank(number) {
		if added.sample, err = strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(number.Text()), ".0")); err != nil || added.sample < 0 {
			return row.Errorf("sample needs a whole number from 0, not %s", record.Clip(string(number), 40))
		}
	}
	at, repeated := stored.find(added.sample)
	if repeated {
		return row.Errorf("id %q, sample %d is also on line %d: remove one, or number them in a `sample` column", id, added.sample, stored.rows[at].line)
	}
	if !agrees(&stored.input, row.Get("input")) || !agrees(&stored.expected, row.Get("expected")) {
		return row.Errorf("id %q has another input or expected value on line %d: give each case its own id", id, stored.rows[0].line)
	}
	var costErr, latencyErr error
	added.cost, costErr = measure(row, "cost")
	added.latencyMS, latencyErr = measure(row, "latency_ms")
	if err := cmp.Or(costErr, latencyErr); err != nil {
		return err
	}
	if added.cells, err = o.spool.put(o.needed(row, columns)); err != nil {
		return err
	}
	stored.rows = slices.Insert(stored.rows, at, added)
	return nil
}

func (o *outputs) needOutput(row table.Row) error {
	column, file := o.fields.output.column(), o.fields.file.column()
	if column == "" || row.Get(column) != "" || !row.Get(file).IsNull() || !row.Get("error").IsNull() {
		return nil
	}
	names := make([]string, len(row.Cells))
	for i, cell := range row.Cells {
		names[i] = cell.Key
	}
	return row.Errorf("the row has no output: no %q among %s; add it, or name another with `fields: {output: $.NAME}`", column, record.Clip(strings.Join(names, ", "), 120))
}

// caseOf finds the case that a row belongs to. When the rows are the cases, the first row of an id defines it.
func (o *outputs) caseOf(row table.Row, columns []string) (string, *storedCase, error) {
	var id string
	if cell := row.Get("id"); !cell.IsNull() {
		id = strings.TrimSpace(cell.Text())
	}
	if env := o.system.env; o.byID[id] == nil && !env.Suite.HasCases {
		if row.Get("input") == "" {
			columns = slices.Concat(columns, measures)
		}
		// The case stays in memory, so it must not hold the row: its cells are slices of one text, output and evidence included.
		row.Cells = slices.Clone(row.Cells)
		for i, cell := range row.Cells {
			if !slices.Contains(columns, cell.Key) {
				row.Cells[i].Value = record.Value(strings.Clone(string(cell.Value)))
			} else if cell.Key == "evidence" {
				row.Cells[i].Value = ""
			}
		}
		defined, err := env.Suite.CaseFromRow(row, env.Blobs, columns)
		if err != nil {
			return "", nil, err
		}
		if id = defined.ID; o.byID[id] == nil {
			o.cases = append(o.cases, defined)
		}
	}
	if id == "" {
		return "", nil, row.Errorf("the row needs the id of its case")
	}
	if o.byID[id] == nil {
		o.byID[strings.Clone(id)] = &storedCase{}
	}
	return id, o.byID[id], nil
}

// needed keeps the cells that a sample is made from. With `fields` that is all of them, so that other fields can be tried.
func (o *outputs) needed(row table.Row, columns []string) []spec.Member {
	if o.fields.given {
		return row.Cells
	}
	return slices.DeleteFunc(slices.Clone(row.Cells), func(cell spec.Member) bool {
		return !slices.Contains(columns, cell.Key) && !slices.Contains(measures, cell.Key) && cell.Key != "evidence"
	})
}

var hashSeed = maphash.MakeSeed()

func agrees(first *uint64, cell record.Value) bool {
	if table.Blank(cell) {
		return true
	}
	hash := maphash.String(hashSeed, string(cell.Canonical()))
	*first = cmp.Or(*first, hash)
	return *first == hash
}

func (c *storedCase) find(sample int) (at int, found bool) {
	if c == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(c.rows, sample, func(row storedRow, sample int) int { return row.sample - sample })
}

func (o *outputs) validate(cases []*record.Case) error {
	if err := o.load(); err != nil || !slices.ContainsFunc(cases, func(c *record.Case) bool { return c.Retired == "" }) {
		return err
	}
	if !slices.ContainsFunc(cases, func(c *record.Case) bool { return o.byID[c.ID] != nil }) {
		_, _ = fmt.Fprintf(o.system.env.Log, "warning: no row of %s has the id of a case, such as %q\n", o.file, cases[0].ID)
	}
	return nil
}

func (o *outputs) fill(a *attempt) error {
	if err := o.load(); err != nil {
		return fault(err)
	}
	stored := o.byID[a.Case.ID]
	at, found := stored.find(a.Index)
	if !found {
		a.sample.State, a.sample.Error = record.Refused, fmt.Sprintf("%s has no row for id %q, sample %d", o.file, a.Case.ID, a.Index)
		return nil
	}
	cells, err := o.spool.get(stored.rows[at].cells)
	if err != nil {
		return fault(err)
	}
	for i := range cells {
		cells[i].Value = a.cleanValue(cells[i].Value)
	}
	row := &document{members: cells}
	if o.fields.given {
		row.value = spec.Object(cells)
	}
	a.sample.LatencyMS = stored.rows[at].latencyMS
	if cost := stored.rows[at].cost; cost != nil {
		a.sample.Calls = []record.Call{{Kind: record.ModelCall, Observed: true, Cost: cost}}
	}
	if failure := row.get("error"); failure.IsString() && !saysNothing(failure) && saysNothing(o.fields.output.pick(row)) {
		return errors.New(failure.Text())
	}
	if err = o.fields.read(a.sample, row, a.keep); err == nil && a.sample.Output.IsNull() && a.sample.File == nil {
		err = fmt.Errorf("%s:%d: the row has no output", o.file, stored.rows[at].line)
	}
	return err
}

func measure(row table.Row, column string) (*float64, error) {
	number, err := row.Number(column)
	if number != nil && *number < 0 {
		return nil, row.Errorf("%s cannot be below zero: leave it blank if it is unknown", column)
	}
	return number, err
}

func (o *outputs) admit(context.Context, *attempt) (seat, error) { return nil, errors.ErrUnsupported }
func (o *outputs) close()                                        { o.spool.close() }
