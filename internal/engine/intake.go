package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/otlp"
	"holdfast/internal/production"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/store"
	"holdfast/internal/table"
)

const (
	itemsInBatch = 16 << 10
	bytesInBatch = 4 << 20
	faultsKept   = 20
)

// IntakeOptions says how to read exports. What it gives overrides holdfast.yaml.
type IntakeOptions struct {
	production.Mapping
	Table   table.Options
	SkipBad bool // store the good rows even when some are bad
}

// Intake is what became of the rows that were added.
type Intake struct {
	Rows      int      `json:"rows"`
	Added     int      `json:"added"`
	Updated   int      `json:"updated"`
	Unchanged int      `json:"unchanged"`
	Skipped   int      `json:"skipped"`
	Faults    []string `json:"faults"` // the first few that differ
	Warnings  []string `json:"warnings"`
}

// Feed adds production items to the store. It is safe for concurrent use.
type Feed struct {
	store   *store.Store
	scrub   func(string) string
	mapping production.Mapping
	options IntakeOptions
}

// Feed returns a feed that knows the suite's mapping.
func (e *Engine) Feed(options IntakeOptions) (*Feed, error) {
	p, err := e.prepared()
	if err != nil {
		return nil, err
	}
	f := &Feed{scrub: p.Recorder.Scrub, mapping: production.Mapping{Columns: map[string][]string{}}, options: options}
	section := p.Suite.Root.Get(productionKey)
	if err := section.Decode(&f.mapping); err != nil {
		return nil, err
	}
	if _, err := f.Reader(); err != nil {
		return nil, section.Wrap(err)
	}
	maps.Copy(f.mapping.Columns, options.Columns)
	f.mapping.Outcomes = production.JoinOutcomes(f.mapping.Outcomes, options.Outcomes)
	given, saved := &f.options.Table, p.Suite.TableOptions()
	given.Encoding, given.Separator = cmp.Or(given.Encoding, saved.Encoding), cmp.Or(given.Separator, saved.Separator)
	given.Decimal, given.Dates = cmp.Or(given.Decimal, saved.Decimal), cmp.Or(given.Dates, saved.Dates)
	f.store, err = e.Store()
	return f, err
}

// Reader returns a new reader of rows, for one goroutine.
func (f *Feed) Reader() (*production.Reader, error) {
	return production.NewReader(f.mapping, f.options.Table)
}

// AddFiles stores the items in some exports: all of them, or none.
func (f *Feed) AddFiles(ctx context.Context, paths []string) (*Intake, error) {
	reader, err := f.Reader()
	if err != nil {
		return nil, err
	}
	result, err := f.take(ctx, func(yield func(production.Report, error) bool) {
		for _, path := range paths {
			for report, err := range reader.Read(path) {
				if !yield(report, err) {
					return
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if result.Rows == 0 {
		return nil, errors.New("no trace has a model call, an agent's step or a holdfast.* attribute, so there is nothing to add")
	}
	for _, column := range reader.Unseen() {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%q is in the mapping, but not in the export", column))
	}
	if unused, asInput := reader.Unused(); len(unused) > 0 {
		fate := map[bool]string{false: "were left out", true: "form the input of new items, since no column is named input"}[asInput]
		result.Warnings = append(result.Warnings, fmt.Sprintf("these columns %s: %s. To use one, add --map FIELD=COLUMN", fate, record.Clip(strings.Join(unused, ", "), 200)))
	}
	return result, nil
}

// AddItems stores reports of items in one transaction, which is committed when it returns.
func (f *Feed) AddItems(ctx context.Context, items []*record.Item) (*Intake, error) {
	return f.take(ctx, func(yield func(production.Report, error) bool) {
		for _, item := range items {
			if !yield(production.Report{Item: item}, production.Validate(item)) {
				return
			}
		}
	})
}

// AddSpans is AddItems for an item a trace. The spans of one trace may come in several calls.
func (f *Feed) AddSpans(ctx context.Context, spans []otlp.Span) (*Intake, error) {
	reader, err := f.Reader()
	if err != nil {
		return nil, err
	}
	return f.take(ctx, reader.Spans(spans))
}

// taking is one intake in progress.
type taking struct {
	Intake
	skipBad bool
	undated []production.Report // a later batch may bring their items
}

// take reads on one goroutine and stores on another.
func (f *Feed) take(ctx context.Context, reports iter.Seq2[production.Report, error]) (*Intake, error) {
	t, batches := &taking{skipBad: f.options.SkipBad}, make(chan itemBatch)
	err := f.store.TakeItems(func(in *store.Intake) error {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error {
			defer close(batches)
			return readBatches(ctx, reports, f.scrub, batches)
		})
		group.Go(func() error {
			for batch := range batches {
				if err := t.add(in, batch); err != nil {
					return err
				}
			}
			return nil
		})
		if err := group.Wait(); err != nil {
			return err
		}
		return t.finish(in)
	})
	return &t.Intake, err
}

type itemBatch struct {
	reports []production.Report
	faults  []error
	bytes   int
}

func readBatches(ctx context.Context, reports iter.Seq2[production.Report, error], scrub func(string) string, out chan<- itemBatch) error {
	var batch itemBatch
	send := func() error {
		select {
		case out <- batch:
			batch = itemBatch{}
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	for report, err := range reports {
		switch {
		case production.IsBadRow(err):
			batch.faults = append(batch.faults, err)
		case err != nil:
			return err
		default:
			report.Scrub(scrub)
			batch.reports, batch.bytes = append(batch.reports, report), batch.bytes+report.Size()
		}
		if len(batch.reports)+len(batch.faults) == itemsInBatch || batch.bytes > bytesInBatch {
			if err := send(); err != nil {
				return err
			}
		}
	}
	return send()
}

func (t *taking) add(in *store.Intake, batch itemBatch) error {
	t.Rows += len(batch.reports) + len(batch.faults)
	for _, fault := range batch.faults {
		t.skip(fault)
	}
	if t.Skipped > 0 && !t.skipBad {
		return t.refusal()
	}
	undated, err := storeReports(in, batch.reports)
	if t.undated = append(t.undated, undated...); len(t.undated) > itemsInBatch {
		t.skipUndated()
	}
	return err
}

func (t *taking) finish(in *store.Intake) (err error) {
	if t.undated, err = storeReports(in, t.undated); err != nil {
		return err
	}
	if t.skipUndated(); t.Skipped > 0 && !t.skipBad {
		return t.refusal()
	}
	t.Added, t.Updated, t.Unchanged = in.New, in.Updated, in.Unchanged
	return nil
}

func storeReports(in *store.Intake, reports []production.Report) (undated []production.Report, err error) {
	items := make([]*record.Item, len(reports))
	for i, report := range reports {
		if items[i] = report.Item; report.Trace == "" || report.Trace == report.ID {
			continue
		}
		// The trace's first spans were stored under its own id, before the span that names the item arrived.
		if earlier, err := in.Remove(report.Trace); err != nil {
			return nil, err
		} else if earlier != nil {
			earlier.ID = report.ID
			items[i], _ = record.Merged(earlier, []*record.Item{report.Item})
		}
	}
	unknown, err := in.Add(items)
	for _, report := range reports {
		if unknown[report.ID] {
			undated = append(undated, report)
		}
	}
	return undated, err
}

func (t *taking) skip(fault error) {
	message := fault.Error()
	if placed, ok := errors.AsType[*spec.Error](fault); ok {
		message = placed.Message
	}
	// One unknown word can fill thousands of rows, and would hide the next.
	repeats := func(listed string) bool { return strings.HasSuffix(strings.ToLower(listed), strings.ToLower(message)) }
	if t.Skipped++; len(t.Faults) < faultsKept && !slices.ContainsFunc(t.Faults, repeats) {
		t.Faults = append(t.Faults, fault.Error())
	}
}

func (t *taking) skipUndated() {
	for _, report := range t.undated {
		t.skip(spec.Errorf(report.Origin, "item %q is new and has no time: give it one, or name the column with --map time=COLUMN", report.ID))
	}
	t.undated = nil
}

func (t *taking) refusal() error {
	const shown = 5
	return BadRows{t.Faults[:min(shown, len(t.Faults))], t.Skipped, t.Rows}
}

// BadRows says why nothing was added.
type BadRows struct {
	Faults    []string // the first few
	bad, read int
}

func (b BadRows) Error() string {
	return fmt.Sprintf("%s\nnothing was added, because %d of the %d rows read cannot be used: mend them, or add --skip-bad", strings.Join(b.Faults, "\n"), b.bad, b.read)
}
