package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

func init() { register(pruneCommand) }

func pruneCommand(a *app) *cobra.Command {
	var options engine.PruneOptions
	command := &cobra.Command{
		Use:     "prune [RUN…]",
		GroupID: groupRuns,
		Short:   "Delete old runs, and the files that only they use",
		Long: `Delete old runs, and the files that only they use.

A run that has a label or was ever accepted is deleted only when it is named. baseline/ is never touched.`,
		Example:           "  holdfast prune --keep 20\n  holdfast prune --older-than 30d --dry-run\n  holdfast prune last",
		ValidArgsFunction: a.completeRuns,
		RunE: func(command *cobra.Command, names []string) error {
			options.Names = names
			if byRule := command.Flags().Changed("keep") || command.Flags().Changed("older-than"); byRule == (len(names) > 0) || options.Keep < 0 {
				return errors.New("say what to delete: name some runs, or give --keep 20 or --older-than 30d")
			}
			runs, err := a.engine().Prune(options)
			if err != nil {
				return err
			}
			return a.emit(map[string]any{"deleted": runs, "dry_run": options.DryRun}, func(p *report.Printer) {
				for _, run := range runs {
					p.Linef("%s  %s  %s", run.ID, report.When(run.Started), run.Label)
				}
				p.Linef("%s %s", map[bool]string{false: "Deleted", true: "Would delete"}[options.DryRun], record.Count(len(runs), "run"))
			})
		},
	}
	command.Flags().IntVar(&options.Keep, "keep", 0, "keep this `number` of the newest runs")
	command.Flags().Func("older-than", "delete only runs older than an `age`, such as 30d or 12h", func(text string) (err error) {
		if days, notDays := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); notDays == nil {
			text = strconv.FormatUint(24*days, 10) + "h"
		}
		if options.OlderThan, err = time.ParseDuration(text); err != nil || options.OlderThan < 0 {
			return errors.New("it needs an age such as 30d or 12h")
		}
		return nil
	})
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "list the runs, and delete nothing")
	return command
}
