package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/suite"
)

func init() { register(casesCommand) }

func casesCommand(a *app) *cobra.Command {
	list := func(*cobra.Command, []string) error {
		if _, err := a.engine().Suite(); err != nil {
			return err
		}
		u, err := a.engine().Upkeep()
		if err != nil {
			return err
		}
		return a.emit(map[string]any{"cases": u.All()}, func(p *report.Printer) { report.Cases(p, u.All()) })
	}
	command := &cobra.Command{
		Use:     "cases",
		GroupID: groupUpkeep,
		Short:   "List the cases; choose them from production, retire, revise and lint them",
		Args:    noSubcommand,
		RunE:    list,
	}
	command.AddCommand(pickCommand(a), addCaseCommand(a), retireCommand(a), reviseCommand(a), lintCommand(a), historyCommand(a),
		&cobra.Command{Use: "list", Short: "List the cases", Args: cobra.NoArgs, RunE: list})
	return command
}

func (a *app) completeCases(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
	if u, err := a.engine().Upkeep(); err == nil {
		for _, c := range u.Cases {
			ids = append(ids, c.ID)
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// editCommand completes a command that changes one case.
func editCommand(a *app, edit *engine.Edit, command *cobra.Command) *cobra.Command {
	command.Args = cobra.MatchAll(needsArgs(1, "a case: `holdfast cases` lists them"), cobra.MaximumNArgs(1))
	command.ValidArgsFunction = a.completeCases
	command.RunE = func(_ *cobra.Command, args []string) error {
		edit.Case = args[0]
		done, err := a.engine().EditCase(*edit)
		if err != nil {
			return err
		}
		return a.emit(done, func(p *report.Printer) { report.Edit(p, done) })
	}
	command.Flags().StringVar(&edit.Why, "why", "", "the `reason`, which stays with the case; required")
	command.Flags().StringVar(&edit.By, "by", "", "your `name` in the history; by default, git's user.name")
	return command
}

func retireCommand(a *app) *cobra.Command {
	return editCommand(a, &engine.Edit{Retire: true}, &cobra.Command{
		Use:     "retire ID --why REASON",
		Short:   "Stop running a case, and keep it with the reason",
		Example: `  holdfast cases retire legacy-plan --why "The 2025 plan is no longer sold"`,
	})
}

func reviseCommand(a *app) *cobra.Command {
	edit := &engine.Edit{}
	command := editCommand(a, edit, &cobra.Command{
		Use:     "revise ID --why REASON",
		Short:   "Record why a case's expectation has changed, so that the gate lets the change through",
		Example: `  holdfast cases revise renewal-4471 --expected manager --why "Finance lowered the margin floor"`,
	})
	command.Flags().StringVar(&edit.Expectation, "expectation", "", "the new `sentence`, unless you have edited the case already")
	expectedFlag(command, &edit.Expected)
	return command
}

func expectedFlag(command *cobra.Command, expected *record.Value) {
	command.Flags().Func("expected", "the reference `value`: text, or JSON", func(text string) error {
		*expected = suite.FlagValue(text)
		return nil
	})
}

func lintCommand(a *app) *cobra.Command {
	var mutate bool
	var options engine.MutateOptions
	command := &cobra.Command{
		Use:   "lint",
		Short: "Find cases that are old, unexplained or repeated, and failures in production that none resembles",
		Long: `Find cases that are old, unexplained or repeated, and failures in production that none resembles.

With --mutate, measure the checks instead: damage a passing output of each case (blank it, change a figure, drop a field,
swap in another case's answer), and name the cases whose checks notice nothing.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if mutate {
				result, err := a.engine().Mutate(command.Context(), options)
				if err != nil {
					return err
				}
				a.exitBy(result.Status())
				return a.emit(result, func(p *report.Printer) { report.Mutation(p, result) })
			}
			if !options.Empty() || options.Run != "" || options.Missed || options.MaxCost != nil {
				return errors.New("those flags choose what to damage: add --mutate")
			}
			result, err := a.engine().Lint()
			if err != nil {
				return err
			}
			a.exitBy(result.Status())
			return a.emit(result, func(p *report.Printer) { report.Lint(p, result) })
		},
	}
	command.Flags().BoolVar(&mutate, "mutate", false, "damage passing outputs, and name the cases whose checks notice nothing")
	command.Flags().StringVar(&options.Run, "run", "", "the `run` whose outputs to damage; by default the last, and then the baseline")
	command.Flags().BoolVar(&options.Missed, "missed", false, "also list the cases that missed only some kinds of damage")
	filterFlags(command, &options.Filter)
	maxCostFlag(command, &options.MaxCost)
	return command
}

func historyCommand(a *app) *cobra.Command {
	limit := 20
	command := &cobra.Command{
		Use:               "history [ID]",
		Aliases:           []string{"revisions", "log"},
		Short:             "List each release's revisions, with who made them and why",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeCases,
		RunE: func(_ *cobra.Command, args []string) error {
			history, err := a.engine().Revisions(limit)
			if err != nil {
				return err
			}
			if len(args) == 1 {
				other := func(r engine.Revised) bool { return r.Case != args[0] }
				history.Pending = slices.DeleteFunc(history.Pending, other)
				for i := range history.Releases {
					history.Releases[i].Revised = slices.DeleteFunc(history.Releases[i].Revised, other)
				}
				history.Releases = slices.DeleteFunc(history.Releases, func(r engine.Release) bool { return len(r.Revised) == 0 })
			}
			return a.emit(history, func(p *report.Printer) { report.Revisions(p, history) })
		},
	}
	countFlag(command, "limit", &limit, "the `number` of releases to look at")
	return command
}
