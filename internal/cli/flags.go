package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
)

const maxSamples = 10_000

// setFlag adds --set.
func (a *app) setFlag(command *cobra.Command) {
	command.Flags().StringArrayVar(&a.options.Overrides, "set", nil, "override a `key=value` of holdfast.yaml, such as target.model=openai:gpt-5; repeatable")
}

// toolFlags adds the flags that let tools run for real.
func (a *app) toolFlags(command *cobra.Command) {
	command.Flags().BoolVar(&a.options.LiveTools, "live-tools", false, "run frozen tools for real too")
	command.Flags().BoolVar(&a.options.AllowSideEffects, "allow-side-effects", false, "let tools with side effects run for real")
}

// filterFlags adds --case, --bucket and --tag.
func filterFlags(command *cobra.Command, filter *engine.Filter) {
	command.Flags().StringArrayVar(&filter.Cases, "case", nil, "only the case with this `id`, or those that a pattern such as 'refund-*' matches; repeatable")
	command.Flags().StringArrayVar(&filter.Buckets, "bucket", nil, "only the cases in this `bucket`; repeatable")
	command.Flags().StringArrayVar(&filter.Tags, "tag", nil, "only the cases with this `tag`; repeatable")
}

// maxCostFlag adds --max-cost, which leaves *limit nil unless it is given.
func maxCostFlag(command *cobra.Command, limit **float64) {
	command.Flags().Func("max-cost", "stop before spending more than this many US `dollars`", func(text string) error {
		dollars, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
		if err != nil || dollars <= 0 || math.IsNaN(dollars) {
			return errors.New("it needs an amount above zero, such as 2.50")
		}
		*limit = &dollars
		return nil
	})
}

// samplesFlag adds --samples, which leaves *samples alone unless it is given.
func samplesFlag(command *cobra.Command, samples *int, usage string) {
	command.Flags().Func("samples", usage, func(text string) (err error) {
		if *samples, err = strconv.Atoi(text); err != nil || *samples < 1 || *samples > maxSamples {
			return fmt.Errorf("it needs a whole number from 1 to %d", maxSamples)
		}
		return nil
	})
}

// completeRuns offers the names of runs to the shell.
func (a *app) completeRuns(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	names := []string{engine.Last, engine.BaselineName}
	runs, _ := a.engine().Runs()
	for _, listed := range runs {
		if names = append(names, listed.Run.ID); listed.Run.Label != "" && !slices.Contains(names, listed.Run.Label) {
			names = append(names, listed.Run.Label)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// runNamed is the first argument, or the last run when there is none.
func runNamed(args []string) string {
	if len(args) == 0 {
		return engine.Last
	}
	return args[0]
}

// distributedFlag adds --distributed.
func (a *app) distributedFlag(command *cobra.Command) {
	command.Flags().BoolVar(&a.options.Distributed, "distributed", false, "put the samples on the team's queue, for holdfast work to take")
}

// shardFlag adds --shard.
func shardFlag(command *cobra.Command, shard *engine.Shard) {
	command.Flags().Func("shard", "only the `i/n`-th of the cases; holdfast import merges the shards", func(text string) (err error) {
		*shard, err = engine.ParseShard(text)
		return err
	})
}
