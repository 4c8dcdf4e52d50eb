package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"holdfast/internal/gate"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

func init() { register(importCommand) }

type imported struct {
	File  string `json:"file"`
	Run   string `json:"run"`
	Added bool   `json:"added"`
}

// imports is what some files held: exported runs, or the results of a gate's shards.
type imports struct {
	Runs   []imported   `json:"runs"`
	Merged []report.Run `json:"merged,omitempty"`

	runs  []*record.Run
	gates []*gate.Result
}

// RunList is the runs that shards were merged into.
func (i *imports) RunList() []report.Run { return i.Merged }

func importCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "import FILE…",
		GroupID: groupRuns,
		Short:   "Add exported runs to this suite's store, or merge the shards of a run or a gate",
		Example: "  holdfast import run.json\n  gunzip -c run.json.gz | holdfast import -\n  holdfast import shard-*.json",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			var read imports
			for _, path := range paths {
				if err := a.importFile(path, &read); err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
			}
			if read.gates == nil {
				return a.emitImports(&read)
			}
			if at := slices.IndexFunc(read.runs, func(run *record.Run) bool { return run.Shard != nil }); at >= 0 {
				return fmt.Errorf("%s is a shard of a run, and others are of a gate: import each set on its own, so that each gets its answer", read.Runs[at].File)
			}
			result, err := a.engine().MergeGates(read.gates)
			if err != nil {
				return err
			}
			return a.emitGate(result)
		},
	}
}

func (a *app) importFile(path string, read *imports) (err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return errors.Unwrap(err)
		}
		defer func() { _ = file.Close() }()
	}
	in := bufio.NewReader(file)
	if start, _ := in.Peek(16); bytes.Contains(start, []byte(`"ship"`)) {
		var result gate.Result
		content, err := io.ReadAll(in)
		if err = errors.Join(err, record.Unmarshal(content, &result)); err == nil && result.Shard == "" {
			err = errors.New("it is the result of a whole gate, and only shards can be merged")
		}
		read.gates = append(read.gates, &result)
		return err
	}
	run, added, err := a.engine().Import(in)
	if err == nil {
		read.runs, read.Runs = append(read.runs, run), append(read.Runs, imported{path, run.ID, added})
	}
	return err
}

func (a *app) emitImports(read *imports) error {
	merged, err := a.engine().MergeShards(read.runs)
	if err != nil {
		return err
	}
	for _, graded := range merged {
		read.Merged = append(read.Merged, report.Run{Graded: graded})
		a.exitBy(graded.Status())
	}
	return a.emitStored(read, func(p *report.Printer) (err error) {
		for _, result := range read.Runs {
			if result.Added {
				p.Linef("Imported run %s from %s", result.Run, result.File)
			} else {
				p.Linef("Run %s from %s was already here", result.Run, result.File)
			}
		}
		for _, run := range read.Merged {
			p.Gap()
			err = errors.Join(err, run.Text(p))
		}
		return err
	})
}
