package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/report"
)

func init() { register(calibrateCommand) }

func calibrateCommand(a *app) *cobra.Command {
	var from string
	command := &cobra.Command{
		Use:     "calibrate [RUN]",
		GroupID: groupPeople,
		Short:   "Measure each judge against people's labels",
		Long: `Measure each judge against people's labels, and correct a run's pass rates for its errors.

A judge whose failures people confirm too seldom is demoted: its checks are unmeasured until its prompt or model changes.
This calls no model, and exits 0 whatever it finds.`,
		Example:           "  holdfast calibrate\n  holdfast calibrate --from verdicts.csv",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			var calibration *engine.Calibration
			switch {
			case from == "":
				calibration, err = a.engine().Calibrate(strings.Join(args, ""))
			case len(args) > 0:
				err = errors.New("name a run or give --from, not both")
			default:
				calibration, err = a.engine().CalibrateFile(from)
			}
			if err != nil {
				return err
			}
			return a.emit(calibration, func(p *report.Printer) { report.Calibration(p, calibration) })
		},
	}
	command.Flags().StringVar(&from, "from", "", "measure one judge from a `file` with the columns id, judge and human")
	a.setFlag(command)
	return command
}
