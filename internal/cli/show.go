package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

func init() { register(showCommand) }

func showCommand(a *app) *cobra.Command {
	var requests bool
	var rubric string
	command := &cobra.Command{
		Use:     "show [RUN] [CASE]",
		GroupID: groupRuns,
		Short:   "Show a run as it was last graded, or one of its cases in full",
		Long: `Show a run as it was last graded, or one of its cases in full.

A run is named by the start of its id, last, last~1, baseline or a label.`,
		Example:           "  holdfast show\n  holdfast show renewal-4471\n  holdfast show baseline renewal-4471 --requests",
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(_ *cobra.Command, args []string) error {
			graded, err := a.load(runNamed(args), rubric)
			if err != nil && len(args) == 1 {
				// One word that names no run may name a case of the last.
				if last, noRun := a.load(engine.Last, rubric); noRun == nil && slices.ContainsFunc(last.Cases, func(c *record.Case) bool { return c.ID == args[0] }) {
					graded, err, args = last, nil, []string{engine.Last, args[0]}
				}
			}
			if err == nil && len(args) == 2 {
				graded, err = graded.Only(engine.Filter{Cases: args[1:]})
			}
			if err != nil {
				return err
			}
			run := report.Run{Graded: graded}
			if len(args) < 2 {
				return a.emitStored(run, run.Text)
			}
			return a.emitStored(run, func(p *report.Printer) error { return run.CaseText(p, requests) })
		},
	}
	command.Flags().BoolVar(&requests, "requests", false, "print each of a case's requests in full")
	command.Flags().StringVar(&rubric, "rubric", "", "show the grades under an earlier rubric's `version`")
	return command
}

func (a *app) load(name, rubric string) (*engine.Graded, error) {
	run, err := a.engine().Resolve(name)
	switch {
	case err != nil:
		return nil, err
	case rubric != "":
		return a.engine().LoadUnder(run, rubric)
	}
	return a.engine().Load(run)
}
