package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"holdfast/internal/compare"
	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/report"
)

func init() { register(compareCommand) }

const defaultMaxSamples = 32

// compareStep adds to a comparison before it is printed.
type compareStep func(context.Context, *engine.Comparison) error

var compareExtensions []func(*app, *cobra.Command) compareStep

// extendCompare lets another file add flags to compare, and a step that acts on them.
func extendCompare(extension func(*app, *cobra.Command) compareStep) {
	compareExtensions = append(compareExtensions, extension)
}

type compareFlags struct {
	engine.CompareOptions
	budget       engine.SettleOptions
	untilSettled bool
	steps        []compareStep
}

func compareCommand(a *app) *cobra.Command {
	var given compareFlags
	command := &cobra.Command{
		Use:     "compare [A [B]]",
		GroupID: groupRuns,
		Short:   "Say whether run B differs from run A beyond noise",
		Long: `Say whether run B differs from run A beyond noise.

Both are graded under today's rubric, on the cases that they share. A label pools its runs of identical code and
settings, and so do names joined by commas. B defaults to last, and A to last~1.

It exits 1 when B regressed or a safeguard case vetoes its gain, and 3 when unmeasured samples could change the verdict.`,
		Example: `  holdfast compare before after
  holdfast compare baseline last --metric cost
  holdfast compare before after --metric figures.findings --tag contract
  holdfast compare before after --until-settled --max-cost 5`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(command *cobra.Command, args []string) error {
			if flags := command.Flags(); !given.untilSettled && flags.Changed("max-samples") {
				return errors.New("--max-samples is the budget of --until-settled: add that too")
			}
			names := []string{engine.Last + "~1", engine.Last}
			copy(names, args)
			return a.compare(command.Context(), names[0], names[1], &given)
		},
	}
	flags := command.Flags()
	flags.StringVar(&given.Metric, "metric", metric.PassRate, "the `metric` that gives the verdict, such as cost, latency, level or CHECK.findings")
	betterFlag(command, &given.Rule.Better)
	flags.BoolVar(&given.untilSettled, "until-settled", false, "draw more samples of the working tree's side until the verdict is beyond noise")
	flags.IntVar(&given.budget.MaxSamples, "max-samples", defaultMaxSamples, "with --until-settled, stop at this `number` of samples of each case")
	maxCostFlag(command, &given.budget.MaxCost)
	filterFlags(command, &given.Filter)
	a.setFlag(command)
	a.toolFlags(command)
	for _, extension := range compareExtensions {
		given.steps = append(given.steps, extension(a, command))
	}
	return command
}

// betterFlag adds --better.
func betterFlag(command *cobra.Command, better *metric.Direction) {
	command.Flags().Func("better", "the better `direction`, higher or lower, for a metric whose name does not say", func(text string) error {
		return better.UnmarshalText([]byte(text))
	})
}

func (a *app) compare(ctx context.Context, nameA, nameB string, given *compareFlags) (err error) {
	var comparison *engine.Comparison
	switch most := given.budget.MaxSamples; {
	case most < 1 || most > compare.MostSamples:
		return fmt.Errorf("--max-samples needs a whole number from 1 to %d", compare.MostSamples)
	case given.untilSettled:
		comparison, err = a.engine().Settle(ctx, nameA, nameB, given.CompareOptions, given.budget)
	default:
		comparison, err = a.engine().Compare(ctx, nameA, nameB, given.CompareOptions)
	}
	if err != nil {
		return err
	}
	for _, step := range given.steps {
		if err := step(ctx, comparison); err != nil {
			return err
		}
	}
	a.exitBy(comparison.Verdict.Status())
	return a.emit(comparison, func(p *report.Printer) { report.Comparison(p, comparison) })
}
