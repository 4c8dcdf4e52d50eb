package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"holdfast/internal/engine"
	"holdfast/internal/metric"
	"holdfast/internal/report"
	"holdfast/internal/wave"
)

func init() { register(waveCommand) }

func waveCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "wave",
		GroupID: groupUpkeep,
		Short:   "Plan an experiment before running it, decide it, and keep the record in git",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.waveLog() },
	}
	command.AddCommand(wavePlanCommand(a), waveDecideCommand(a), &cobra.Command{
		Use:     "log",
		Aliases: []string{"list"},
		Short:   "List what worked and what did not, and why",
		Args:    cobra.NoArgs,
		RunE:    command.RunE,
	})
	return command
}

func (a *app) waveLog() error {
	log, err := a.engine().Waves()
	if err != nil {
		return err
	}
	return a.emit(log, func(p *report.Printer) { report.WaveLog(p, log) })
}

// waveSpellings lets flags go by the other names that people try.
func waveSpellings(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	switch name {
	case "min", "min-effect", "smallest-move":
		return "min-move"
	case "groups":
		return "group"
	case "direction":
		return "better"
	case "reason":
		return "why"
	case "status", "outcome":
		return "decision"
	}
	return pflag.NormalizedName(name)
}

func wavePlanCommand(a *app) *cobra.Command {
	var plan wave.Plan
	command := &cobra.Command{
		Use:   "plan NAME",
		Short: "Write down what will change and what will count as success, before any run",
		Example: `  holdfast wave plan cite-sources --change "Ask for a source after each claim" --min-move 10% --samples 5
  holdfast wave plan tables --change "Give the drafter whole tables" --metric figures.findings --min-move 5 --group contract,memo`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("a wave needs one name, as in `holdfast wave plan shorter-prompt --change … --min-move …`")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			plan.Relative = plan.Relative && !metric.IsRate(plan.Metric) && !metric.IsShare(plan.Metric)
			state, err := a.engine().PlanWave(args[0], plan)
			if err != nil {
				return err
			}
			return a.emit(state, func(p *report.Printer) { report.Wave(p, state) })
		},
	}
	flags := command.Flags()
	flags.SetNormalizeFunc(waveSpellings)
	flags.StringVar(&plan.Change, "change", "", "the one `thing` that will change")
	flags.StringVar(&plan.Metric, "metric", metric.PassRate, "the `metric` that it should move")
	betterFlag(command, &plan.Better)
	flags.Func("min-move", "the smallest `move` that counts as success; 10% is ten points of a rate, or a tenth of any other metric", func(text string) (err error) {
		text, plan.Relative = strings.CutSuffix(text, "%")
		if plan.MinMove, err = strconv.ParseFloat(text, 64); err != nil || !(plan.MinMove > 0) || math.IsInf(plan.MinMove, 0) {
			return errors.New("it needs a size above zero, such as 0.1, 5 or 10%")
		}
		if plan.Relative {
			plan.MinMove /= 100
		}
		return nil
	})
	samplesFlag(command, &plan.Samples, "the `number` of samples of each case on each side; by default the suite's, or the fewest that could be significant")
	flags.StringSliceVar(&plan.Groups, "group", nil, "a `bucket or tag` in which the gain must hold by itself; repeatable")
	flags.StringArrayVar(&plan.Cases, "case", nil, "only the case with this `id`, or those that a pattern matches; repeatable")
	return command
}

func waveDecideCommand(a *app) *cobra.Command {
	var options engine.DecideOptions
	command := &cobra.Command{
		Use:   "decide NAME [BEFORE AFTER] [kept|dropped|dropped-on-design|investigating]",
		Short: "Read the answer from runs made after the plan, and record a decision",
		Long: `Read the answer from runs made after the plan, and record a decision.

When just two versions have run since the plan, they need no naming. With no decision, it exits 1 when the result is
worse and 3 when it is unmeasured.`,
		Example: `  holdfast wave decide cite-sources before after
  holdfast wave decide cite-sources kept --why "Fewer unsupported claims at the same cost"
  holdfast wave decide tables investigating --stage retrieval --follow-up "Check that tables survive chunking"`,
		Args: cobra.RangeArgs(1, 4),
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return a.completeRuns(command, args, typed)
			}
			names, _ := wave.Names(a.options.Dir)
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, args []string) error {
			if options.Runs = args[1:]; len(options.Runs)%2 == 1 {
				if err := setDecision(&options.Decision, args[len(args)-1]); err != nil {
					return fmt.Errorf("%w, or name two runs", err)
				}
				options.Runs = args[1 : len(args)-1]
			}
			state, err := a.engine().DecideWave(command.Context(), args[0], options)
			if err != nil {
				return err
			}
			if options.Decision.Status == "" && state.Result != nil {
				a.exitBy(state.Result.Outcome.Status())
			}
			return a.emit(state, func(p *report.Printer) { report.Wave(p, state) })
		},
	}
	flags := command.Flags()
	flags.SetNormalizeFunc(waveSpellings)
	flags.Func("decision", "the `decision`, in place of the last argument", func(word string) error { return setDecision(&options.Decision, word) })
	for _, word := range []string{"kept", "keep", "dropped", "drop", "dropped-on-design", "investigating"} {
		flags.BoolFunc(word, "", func(string) error { return setDecision(&options.Decision, word) })
		flags.Lookup(word).Hidden = true
	}
	flags.StringVar(&options.Decision.Why, "why", "", "the `reason` for the decision")
	flags.StringVar(&options.Decision.Stage, "stage", "", "for investigating: the suspected `stage`")
	flags.StringVar(&options.Decision.FollowUp, "follow-up", "", "for investigating: `what` to try next")
	flags.StringVar(&options.Confirm, "confirm", "", "for kept: the `run` with the change in the defaults (default last)")
	return command
}

func setDecision(decision *wave.Decision, word string) error {
	status := wave.ParseDecision(word)
	switch {
	case status == "":
		return fmt.Errorf("%q is no decision: say kept, dropped, dropped-on-design or investigating", word)
	case decision.Status != "" && decision.Status != status:
		return fmt.Errorf("a wave cannot be both %s and %s: say one", decision.Status, status)
	}
	decision.Status = status
	return nil
}
