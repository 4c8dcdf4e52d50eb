package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func init() { register(workCommand) }

func workCommand(a *app) *cobra.Command {
	var concurrency int
	command := &cobra.Command{
		Use:     "work",
		GroupID: groupTeam,
		Short:   "Take samples from the team's queue, for --distributed",
		Long: `Take samples from the team's queue, for run, gate and regrade with --distributed.

It takes only work from a checkout with the same code and suite, and uses the keys in its own environment.
An interrupt lets the samples in hand finish.`,
		Example: "  HOLDFAST_STORE=postgres://evals@db.example.com/evals holdfast work --concurrency 32",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if concurrency < 0 || concurrency > 4096 {
				return errors.New("--concurrency needs a number from 1 to 4096")
			}
			return a.engine().Work(command.Context(), concurrency)
		},
	}
	command.Flags().IntVar(&concurrency, "concurrency", 0, "the `number` of samples to run at once, in place of the suite's")
	command.Flags().BoolVar(&a.options.AllowSideEffects, "allow-side-effects", false, "take runs that let tools with side effects run for real")
	return command
}
