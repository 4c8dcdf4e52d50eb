package cli

import (
	"github.com/spf13/cobra"

	"holdfast/internal/report"
)

func init() { register(runsCommand) }

func runsCommand(a *app) *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use:     "runs",
		GroupID: groupRuns,
		Short:   "List the stored runs, newest first",
		Example: "  holdfast runs\n  holdfast runs --limit 5 --format json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			runs, err := a.engine().Runs()
			if err != nil {
				return err
			}
			accepted, err := a.engine().AcceptedRuns()
			if err != nil {
				return err
			}
			if limit > 0 {
				runs = runs[:min(limit, len(runs))]
			}
			history, err := report.NewHistory(runs, accepted)
			if err != nil {
				return err
			}
			return a.emitStored(history, history.Text)
		},
	}
	command.Flags().IntVar(&limit, "limit", 0, "list only this `number` of runs")
	return command
}
