package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/report"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
)

// makesCases completes a command that writes cases. Its --out may name their YAML file or folder.
func makesCases(a *app, options *engine.WriteOptions, command *cobra.Command, create func(args []string) (*engine.NewCases, error)) *cobra.Command {
	command.Annotations = map[string]string{ownsOut: "yes"}
	command.RunE = func(_ *cobra.Command, args []string) error {
		if at := slices.IndexFunc(a.outs, func(path string) bool { return suite.IsYAML(path) || filepath.Ext(path) == "" }); at >= 0 {
			options.Out = a.outs[at]
			a.outs = slices.Delete(a.outs, at, at+1)
		}
		made, err := create(args)
		if err != nil {
			return err
		}
		return a.emit(made, func(p *report.Printer) { report.NewCases(p, made) })
	}
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "list the cases, and write nothing")
	command.Flags().BoolVar(&options.KeepPersonal, "keep-personal", false, "leave email addresses, phone and card numbers as they are")
	flagSynonyms(command, map[string]string{"no-redact": "keep-personal", "keep-pii": "keep-personal", "per-bucket": "each", "from": "item"})
	return command
}

func pickCommand(a *app) *cobra.Command {
	var options engine.WriteOptions
	each := 10
	command := makesCases(a, &options, &cobra.Command{
		Use:   "pick",
		Short: "Propose forty cases from production: high-value, corrected, routine and odd",
		Long: `Propose forty cases from production, with no near-duplicates: the ten highest-value items of the last ninety days,
ten failures that a person corrected, ten routine ones and ten odd ones. None runs until you write its expectation.`,
		Example: "  holdfast cases pick\n  holdfast cases pick --each 5 --out cases/q3.yaml",
		Args:    cobra.NoArgs,
	}, func([]string) (*engine.NewCases, error) { return a.engine().Pick(each, options) })
	countFlag(command, "each", &each, "the `number` of cases for each bucket")
	return command
}

func addCaseCommand(a *app) *cobra.Command {
	var options engine.AddOptions
	var fromRun string
	command := &cobra.Command{
		Use:   "add ITEM | RUN CASE",
		Short: "Make a case from a production item or a stored sample",
		Example: `  holdfast cases add T-1042 --expectation "It offers a refund." --check "contains: refund"
  holdfast cases add T-977 --incident --why "Quoted below cost" --check "expr: output.total > 0"
  holdfast cases add last renewal-4471 --sample 3 --incident`,
		Args: cobra.MaximumNArgs(2),
	}
	makesCases(a, &options.WriteOptions, command, func(args []string) (*engine.NewCases, error) {
		if name := cmp.Or(options.Name, fromRun); name != "" {
			args = append(args, name)
		}
		if len(args) == 0 || len(args) > 2 {
			return nil, errors.New("name a production item, or a run and one of its cases, as in `holdfast cases add last renewal-4471`")
		}
		if options.Name = args[len(args)-1]; len(args) == 2 {
			options.Run = args[0]
		} else if fromRun != "" {
			options.Run = cmp.Or(options.Run, engine.Last)
		}
		return a.engine().AddCase(command.Context(), options)
	})
	flags := command.Flags()
	flags.BoolVar(&options.Incident, "incident", false, "keep its output as one that the checks must always reject, and gate every release on it")
	flags.StringVar(&options.Name, "item", "", "the production item's `id`")
	flags.StringVar(&options.Run, "run", "", "the `run` that has the sample")
	flags.StringVar(&fromRun, "case", "", "the `id` of the sample's case")
	flags.Func("sample", "the sample's `number`; by default the first that failed", func(text string) error {
		number, err := strconv.Atoi(text)
		options.Sample = &number
		return err
	})
	flags.StringVar(&options.ID, "id", "", "the new case's `id`")
	flags.StringVar(&options.Bucket, "bucket", "", "its `bucket`")
	flags.StringVar(&options.Why, "why", "", "the `reason` for having it")
	flags.StringVar(&options.Expectation, "expectation", "", "one `sentence` that says what must hold of the output")
	expectedFlag(command, &options.Expected)
	flags.Func("check", "a `check` of its own, in YAML; repeatable", func(text string) error {
		check, err := spec.Parse("", []byte(text))
		for _, item := range check.Items() {
			options.Checks = append(options.Checks, item.Value)
		}
		return err
	})
	return command
}
