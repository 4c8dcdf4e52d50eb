package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/report"
)

func init() { register(acceptCommand) }

func acceptCommand(a *app) *cobra.Command {
	var options engine.AcceptOptions
	command := &cobra.Command{
		Use:     "accept [RUN]",
		GroupID: groupRelease,
		Short:   "Make a run the baseline, then replay it once to prove that it can",
		Example: `  holdfast accept
  holdfast accept last~1 --case renewal-4471
  holdfast accept run.json
  holdfast accept --why "Finance raised the margin floor to 20%"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(command *cobra.Command, args []string) error {
			options.Run = runNamed(args)
			if strings.HasSuffix(options.Run, ".json") { // an exported run, such as a pipeline's artifact
				var read imports
				if err := a.importFile(options.Run, &read); err != nil || len(read.runs) == 0 {
					return fmt.Errorf("%s: %w", options.Run, cmp.Or(err, errors.New("it is a gate's result, and not an exported run")))
				}
				options.Run = read.runs[0].ID
			}
			result, err := a.engine().Accept(command.Context(), options)
			if err != nil {
				return err
			}
			if result.Unproved != nil {
				a.exitBy(result.Unproved.Status())
			}
			if err = a.emit(result, func(p *report.Printer) { report.Acceptance(p, result) }); err == nil && !result.Accepted {
				return errors.New("not accepted: this run lets through a regression or something unmeasured. If that is meant, say why with `holdfast accept --why \"…\"`")
			}
			return err
		},
	}
	command.Flags().StringArrayVar(&options.Cases, "case", nil, "accept only the case with this `id`, and keep the rest of the baseline; repeatable")
	command.Flags().StringVar(&options.Why, "why", "", "the `reason` for accepting a regression or an unmeasured check; it is kept in the baseline")
	a.setFlag(command)
	return command
}
