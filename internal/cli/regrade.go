package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/record"
)

func init() { register(regradeCommand) }

func regradeCommand(a *app) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:               "regrade [RUN…]",
		GroupID:           groupRuns,
		Short:             "Grade stored runs under today's rubric, without calling the system",
		Example:           "  holdfast regrade\n  holdfast regrade before after\n  holdfast regrade --all",
		ValidArgsFunction: a.completeRuns,
		RunE: func(command *cobra.Command, names []string) error {
			runs, err := a.runsNamed(names, all)
			if err != nil {
				return err
			}
			graded := make([]*engine.Graded, len(runs))
			for i, run := range runs {
				if graded[i], err = a.engine().Regrade(command.Context(), run); err != nil {
					return err
				}
			}
			return a.emitRuns(graded)
		},
	}
	command.Flags().BoolVar(&all, "all", false, "grade every stored run")
	a.setFlag(command)
	a.distributedFlag(command)
	return command
}

func (a *app) runsNamed(names []string, all bool) (runs []*record.Run, err error) {
	if all && len(names) > 0 {
		return nil, errors.New("name some runs or give --all, not both")
	}
	if all {
		runs, err = a.engine().RunsNamed(nil)
	}
	if len(runs) > 0 || err != nil {
		return runs, err
	}
	if len(names) == 0 {
		names = []string{engine.Last}
	}
	return a.engine().RunsNamed(names)
}
