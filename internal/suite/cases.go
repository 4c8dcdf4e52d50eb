package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

// Unwritten stands where a person has yet to write a case's expectation.
const Unwritten = "TODO"

// IsDraft reports whether a case in use still waits for its expectation.
func IsDraft(c *record.Case) bool {
	word, _, _ := strings.Cut(c.Expectation, ":")
	return strings.EqualFold(word, Unwritten) && c.Retired == ""
}

// batch is the cases of one file, or one case written in holdfast.yaml.
type batch struct {
	path   string
	absent bool // its path names nothing
	found  bool // by way of a folder or glob, so it may turn out to be another case's attachment
	cases  []*record.Case
	faults faults
	used   []string
}

// Cases reads every case, retired ones included, in the order written. The files that they name are put in blobs.
func (s *Suite) Cases(blobs record.Blobs, targetColumns []string) ([]*record.Case, error) {
	cases, err := gather(s.readBatches(blobs, targetColumns))
	if err != nil {
		return nil, err
	}
	if len(cases) == 0 {
		return nil, s.Root.Get("cases").Errorf("the suite has no cases: add one, or point `cases:` at files of them")
	}
	return cases, refuseDrafts(cases)
}

// Written is Cases for a suite that is still being put together: it may have drafts, missing files or no case at all.
func (s *Suite) Written(blobs record.Blobs, targetColumns []string) ([]*record.Case, error) {
	return gather(slices.DeleteFunc(s.readBatches(blobs, targetColumns), func(b *batch) bool { return b.absent }))
}

// WrittenIn is Written for one file, whether or not the suite names it.
func (s *Suite) WrittenIn(path string, blobs record.Blobs) ([]*record.Case, error) {
	b := &batch{path: path}
	b.read(&caseReader{suite: s, blobs: blobs, file: path}, "", nil)
	return gather([]*batch{b})
}

func refuseDrafts(cases []*record.Case) error {
	first := slices.IndexFunc(cases, IsDraft)
	if first < 0 {
		return nil
	}
	origin, others := cases[first].Origin, ""
	origin.Pointer += "/expectation"
	if drafts := len(slices.DeleteFunc(slices.Clone(cases), func(c *record.Case) bool { return !IsDraft(c) })); drafts > 1 {
		others = fmt.Sprintf(" (`holdfast cases lint` lists all %d)", drafts)
	}
	return spec.Errorf(origin, "case %q cannot run until its expectation is written: replace %s with one sentence on what must hold%s", cases[first].ID, Unwritten, others)
}

func gather(batches []*batch) ([]*record.Case, error) {
	var found faults
	var cases []*record.Case
	attachments := map[string]bool{}
	for _, b := range batches {
		for _, path := range b.used {
			attachments[path] = true
		}
	}
	for _, b := range batches {
		if !b.found || !attachments[b.path] {
			cases = append(cases, b.cases...)
			found.add(b.faults.err())
		}
	}
	nameCases(cases, &found)
	if len(found) > 0 {
		return nil, found.err()
	}
	return cases, nil
}

func (s *Suite) readBatches(blobs record.Blobs, targetColumns []string) []*batch {
	var batches []*batch
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	seen := map[string]bool{}
	for _, item := range s.Root.Get("cases").Items() {
		if !item.Value.IsString() {
			reader := caseReader{suite: s, blobs: blobs, file: item.Origin.File, strict: true}
			b := &batch{}
			b.add(reader.fromMapping(item))
			b.used = reader.used
			batches = append(batches, b)
			continue
		}
		written, sheet := table.SplitSheet(item.Value.Text())
		paths, literal, err := expand(s.Dir, written)
		if err != nil {
			batches = append(batches, &batch{absent: errors.Is(err, fs.ErrNotExist), faults: faults{item.Errorf("%v", err)}})
		}
		for _, path := range paths {
			if key := path + "#" + sheet; !seen[key] && (literal || s.mayHoldCases(path)) {
				seen[key] = true
				b := &batch{path: path, found: !literal}
				reading.Go(func() error {
					b.read(&caseReader{suite: s, blobs: blobs, file: path}, sheet, targetColumns)
					return nil
				})
				batches = append(batches, b)
			}
		}
	}
	_ = reading.Wait() // each batch keeps its own faults
	return batches
}

// IsYAML reports whether a path names a YAML file.
func IsYAML(path string) bool { return extension(path) == ".yaml" || extension(path) == ".yml" }

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// unreadSheets are taken for cases so that they are refused by name, and not left out unseen.
var unreadSheets = []string{".xls", ".xlsb", ".ods", ".numbers", ".parquet"}

func (s *Suite) mayHoldCases(path string) bool {
	return (IsYAML(path) || slices.Contains(table.Extensions, extension(path)) || slices.Contains(unreadSheets, extension(path))) &&
		filepath.Base(path) != FileName && !strings.HasSuffix(path, ".schema.json") && !s.isOwnOutput(path)
}

// isOwnOutput reports a file of the baseline, which a pattern such as **/*.json would otherwise take in.
func (s *Suite) isOwnOutput(path string) bool {
	return strings.HasPrefix(path, filepath.Join(s.Dir, "baseline")+string(filepath.Separator))
}

func (b *batch) add(c *record.Case, err error) {
	if b.faults.add(err); err == nil {
		b.cases = append(b.cases, c)
	}
}

func (b *batch) read(reader *caseReader, sheet string, targetColumns []string) {
	if IsYAML(b.path) || extension(b.path) == ".json" && holdsOneObject(b.path) {
		b.readDocument(reader)
	} else {
		b.readRows(reader, sheet, targetColumns)
	}
	b.used = reader.used
}

func (b *batch) readDocument(reader *caseReader) {
	reader.strict = true
	items, lone, err := readItems(b.path)
	b.faults.add(err)
	for _, item := range items {
		if b.add(reader.fromMapping(item)); b.faults.full() {
			break
		}
	}
	if lone && len(b.cases) == 1 && b.cases[0].ID == "" {
		b.cases[0].ID = strings.TrimSuffix(filepath.Base(b.path), filepath.Ext(b.path))
	}
}

func (b *batch) readRows(reader *caseReader, sheet string, targetColumns []string) {
	options := reader.suite.TableOptions(targetColumns...)
	options.Sheet = sheet
	vetted := map[string]bool{}
	for row, err := range table.Rows(b.path, options) {
		if err != nil {
			b.faults.add(err)
			return
		}
		if extension(b.path) == ".json" {
			b.faults.add(rejectMisspeltKeys(row, options.Known, vetted))
		}
		if b.add(reader.fromRow(row, targetColumns)); b.faults.full() {
			return
		}
	}
}

// rejectMisspeltKeys guards a JSON list, which is as often written by hand as exported with columns of its own.
func rejectMisspeltKeys(row table.Row, known []string, vetted map[string]bool) error {
	for _, cell := range row.Cells {
		if !vetted[cell.Key] && !slices.Contains(known, cell.Key) {
			vetted[cell.Key] = true
			if meant := misspelling(cell.Key, caseKeys()); meant != "" {
				return cell.Errorf("unknown key %q: did you mean %q?", cell.Key, meant)
			}
		}
	}
	return nil
}

// nameCases gives an id to each case that has none, and reports ids that were written twice.
func nameCases(cases []*record.Case, found *faults) {
	byID := make(map[string]*record.Case, len(cases))
	for _, c := range cases {
		if first := byID[c.ID]; first != nil && !found.full() {
			line, _ := spec.Locate(first.Origin)
			found.add(spec.Errorf(c.Origin, "the id %q is already used at %s:%d: give each case its own", c.ID, first.Origin.File, line))
		} else if c.ID != "" {
			byID[c.ID] = c
		}
	}
	repeats := map[string]int{}
	for _, c := range cases {
		if c.ID != "" {
			continue
		}
		base := contentID(c)
		for c.ID = base; byID[c.ID] != nil; {
			repeats[base]++
			c.ID = base + "-" + strconv.Itoa(repeats[base]+1)
		}
		byID[c.ID] = c
	}
}

// holdsOneObject tells a JSON file with one case, or with `cases`, from a list or a stream of rows.
func holdsOneObject(path string) bool {
	rows := 0
	for row, err := range table.Rows(path, table.Options{}) {
		if rows++; rows > 1 || err == nil && row.InList() {
			return false
		}
	}
	return true
}
