package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"holdfast/internal/engine"
	"holdfast/internal/production"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

func init() { register(productionCommand) }

func productionCommand(a *app) *cobra.Command {
	weeks := 26
	command := &cobra.Command{
		Use:     "production",
		GroupID: groupUpkeep,
		Short:   "Show overrides, escalations and complaints by week, and warn when a rate has risen",
		Example: "  holdfast production add export.csv\n  holdfast production\n  holdfast production grade --sample 200 --max-cost 2",
		Args:    noSubcommand,
		RunE: func(*cobra.Command, []string) error {
			trend, err := a.engine().Trend()
			if err != nil {
				return err
			}
			a.exitBy(trend.Status())
			return a.emit(trend, func(p *report.Printer) { report.Trend(p, trend, weeks) })
		},
	}
	countFlag(command, "weeks", &weeks, "the `number` of weeks to print; JSON has them all")
	command.AddCommand(productionAddCommand(a), productionGradeCommand(a))
	return command
}

// noSubcommand is the Args of a command that takes none but has subcommands.
func noSubcommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range command.Commands() {
		names = append(names, sub.Name())
	}
	return fmt.Errorf("there is no `%s %s`: %s", command.CommandPath(), args[0], spec.Suggest(args[0], names))
}

// countFlag adds a flag for a number above zero, whose default is what *count holds.
func countFlag(command *cobra.Command, name string, count *int, usage string) {
	command.Flags().Func(name, fmt.Sprintf("%s (default %d)", usage, *count), func(text string) (err error) {
		if *count, err = strconv.Atoi(text); err != nil || *count < 1 || *count > 10_000_000 {
			return errors.New("it needs a whole number from 1 to 10000000")
		}
		return nil
	})
}

// flagSynonyms lets other words stand for a command's flags.
func flagSynonyms(command *cobra.Command, synonyms map[string]string) {
	command.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(synonyms[name], name))
	})
}

func productionAddCommand(a *app) *cobra.Command {
	options := engine.IntakeOptions{Mapping: production.Mapping{Columns: map[string][]string{}, Outcomes: map[string][]string{}}}
	command := &cobra.Command{
		Use:   "add FILE…",
		Short: "Add what the system did in real use, from CSV, xlsx, JSON Lines or OTLP traces",
		Long: `Add what the system did in real use, from CSV, xlsx, JSON Lines or OTLP traces.

Each row needs id and time. It may have outcome (ok, override, escalation or complaint), input, output, evidence,
route, candidates, value and corrected. Adding a row twice changes nothing, and a later outcome updates its item.`,
		Example: `  holdfast production add export.csv
  holdfast production add tickets.xlsx --map id=Ticket --map time="Created at" --outcome override=Edited
  holdfast production add traces.jsonl`,
		Args: needsArgs(1, "the export to add, as in `holdfast production add export.csv`"),
		RunE: func(command *cobra.Command, paths []string) error {
			feed, err := a.engine().Feed(options)
			if err != nil {
				return err
			}
			result, err := feed.AddFiles(command.Context(), paths)
			if err != nil {
				return err
			}
			return a.emit(result, func(p *report.Printer) { report.Intake(p, result) })
		},
	}
	flags := command.Flags()
	flags.Func("map", "the export's name for a field, as `field=column`; repeatable", pairsInto(options.Columns, production.Fields))
	flags.Func("outcome", "the export's word for an outcome, as `outcome=word`; repeatable", pairsInto(options.Outcomes, append([]string{string(record.OK)}, production.Outcomes...)))
	flags.BoolVar(&options.SkipBad, "skip-bad", false, "add the good rows even when some cannot be used")
	flags.StringVar(&options.Table.Sheet, "sheet", "", "the `name` of a workbook's sheet")
	flags.StringVar(&options.Table.Encoding, "encoding", "", "the `name` of an encoding other than Unicode, such as windows-1252")
	flags.StringVar(&options.Table.Separator, "separator", "", "the `character` between cells, or tab")
	flags.StringVar(&options.Table.Decimal, "decimal", "", "the decimal `mark`, . or ,")
	flags.StringVar(&options.Table.Dates, "dates", "", "the `order` of a date such as 03/04/2026: day-first or month-first")
	flagSynonyms(command, map[string]string{"column": "map", "columns": "map", "mapping": "map", "outcomes": "outcome", "delimiter": "separator"})
	return command
}

// needsArgs is the Args of a command that says what it is missing.
func needsArgs(least int, what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < least {
			return errors.New("name " + what)
		}
		return nil
	}
}

// pairsInto reads "ours=theirs", or several between commas. A pair may be the other way round.
func pairsInto(pairs map[string][]string, ours []string) func(string) error {
	return func(text string) error {
		parts := strings.Split(text, ",")
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(part, "=") }) {
			parts = []string{text}
		}
		for _, part := range parts {
			name, theirs, _ := strings.Cut(part, "=")
			if name, theirs = strings.TrimSpace(name), strings.TrimSpace(theirs); name == "" || theirs == "" {
				return fmt.Errorf("it needs one of %s, then = and the export's name for it", strings.Join(ours, ", "))
			}
			if !slices.Contains(ours, name) && slices.Contains(ours, theirs) {
				name, theirs = theirs, name
			}
			pairs[name] = append(pairs[name], theirs)
		}
		return nil
	}
}

func productionGradeCommand(a *app) *cobra.Command {
	options := engine.SampleOptions{Items: 200}
	command := &cobra.Command{
		Use:   "grade",
		Short: "Run the suite's reference-free checks and judges on a sample of production",
		Long: `Run the suite's reference-free checks and judges on a sample of production.

Each call grades more items, from the weeks that have the fewest grades. The weekly report then shows each type of error.`,
		Example: "  holdfast production grade\n  holdfast production grade --sample 1000 --since 2026-10-01 --max-cost 5",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			result, err := a.engine().GradeProduction(command.Context(), options)
			if err != nil {
				return err
			}
			a.exitBy(result.Status())
			return a.emit(result, func(p *report.Printer) { report.Grading(p, result) })
		},
	}
	countFlag(command, "sample", &options.Items, "the `number` of items to grade")
	command.Flags().Func("since", "leave out items from before a `date`, or more than so many days old, such as 30d", func(text string) (err error) {
		if days, notDays := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); notDays == nil {
			options.Since = time.Now().AddDate(0, 0, -int(days))
			return nil
		}
		options.Since, err = table.ParseTime(text, "")
		return err
	})
	maxCostFlag(command, &options.MaxCost)
	flagSynonyms(command, map[string]string{"samples": "sample", "limit": "sample", "items": "sample", "budget": "max-cost"})
	a.setFlag(command)
	return command
}
