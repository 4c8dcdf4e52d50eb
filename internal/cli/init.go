package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/report"
	"holdfast/internal/starter"
)

func init() { register(initCommand) }

func initCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:       "init [KIND]",
		GroupID:   groupRelease,
		Short:     "Write a small working suite",
		Long:      "Write a small working suite. KIND is its target: " + strings.Join(starter.Kinds(), ", ") + ".\n\nNo file is overwritten.",
		Example:   "  holdfast init\n  holdfast init python -C evals",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: starter.Kinds(),
		RunE: func(_ *cobra.Command, args []string) error {
			files, err := a.engine().Init(append(args, starter.DefaultKind())[0])
			if err != nil {
				return err
			}
			return a.emit(map[string]any{"files": files}, func(p *report.Printer) {
				for _, file := range files {
					p.Linef("Wrote %s", filepath.Join(a.options.Dir, file))
				}
				p.Next("holdfast run")
			})
		},
	}
}
