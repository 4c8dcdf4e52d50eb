package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"holdfast/internal/report"
)

func init() { register(importCommand) }

type imported struct {
	File  string `json:"file"`
	Run   string `json:"run"`
	Added bool   `json:"added"`
}

func importCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "import FILE…",
		GroupID: groupRuns,
		Short:   "Add exported runs to this suite's store",
		Example: "  holdfast import run.json\n  gunzip -c run.json.gz | holdfast import -",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) (err error) {
			results := make([]imported, len(paths))
			for i, path := range paths {
				if results[i], err = a.importFile(path); err != nil {
					return err
				}
			}
			return a.emit(map[string]any{"runs": results}, func(p *report.Printer) {
				for _, result := range results {
					if result.Added {
						p.Linef("Imported run %s from %s", result.Run, result.File)
					} else {
						p.Linef("Run %s from %s was already here", result.Run, result.File)
					}
				}
			})
		},
	}
}

func (a *app) importFile(path string) (result imported, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return result, err
		}
		defer func() { _ = file.Close() }()
	}
	run, added, err := a.engine().Import(file)
	if err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return imported{path, run.ID, added}, nil
}
