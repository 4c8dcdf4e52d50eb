package cli

import (
	"io"
	"os"

	"holdfast/internal/disk"

	"github.com/spf13/cobra"
)

func init() { register(exportCommand) }

func exportCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "export [RUN] [FILE]",
		GroupID:           groupRuns,
		Short:             "Write a run, with its grades and files, as one JSON file",
		Example:           "  holdfast export > run.json\n  holdfast export baseline --out run.json",
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeRuns,
		Annotations:       map[string]string{ownsOut: "true"},
		RunE: func(_ *cobra.Command, args []string) error {
			run, err := a.engine().Resolve(runNamed(args))
			if err != nil {
				return err
			}
			export := func(w io.Writer) error { return a.engine().Export(w, run) }
			if len(args) == 2 {
				a.outs = append(a.outs, args[1])
			}
			if len(a.outs) == 0 {
				return export(os.Stdout)
			}
			for _, path := range a.outs {
				if err := disk.Replace(path, export); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
