package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

func init() { extendCompare(judgeFlag) }

// byExpectation is what a bare --judge stands for.
const byExpectation = "each case's expectation"

func judgeFlag(a *app, command *cobra.Command) compareStep {
	criterion := command.Flags().String("judge", "", "also ask the judge which side's output better meets a `sentence`, blind and in both orders")
	command.Flags().Lookup("judge").NoOptDefVal = byExpectation
	takeSentence(command, criterion)
	return func(ctx context.Context, c *engine.Comparison) error {
		if *criterion == "" {
			return nil
		}
		preference, err := a.engine().Prefer(ctx, c, strings.TrimPrefix(*criterion, byExpectation))
		if err != nil {
			return err
		}
		c.Sections = append(c.Sections, report.PreferenceSection(preference, c.A.Name, c.B.Name))
		c.Warnf("the judge's preference was never measured against people, so it does not decide the verdict")
		if preference.Prefers == string(record.Unmeasured) {
			a.exitBy(record.Unmeasured)
		}
		return nil
	}
}

// takeSentence reads `--judge "It is kind."`, whose sentence arrives among the runs because the flag's value is optional.
func takeSentence(command *cobra.Command, criterion *string) {
	validate, run := command.Args, command.RunE
	command.Args = cobra.ArbitraryArgs
	command.RunE = func(command *cobra.Command, args []string) error {
		isSentence := func(arg string) bool {
			return strings.Contains(arg, " ") && slices.Index(os.Args, arg) == slices.Index(os.Args, "--judge")+1
		}
		if at := slices.IndexFunc(args, isSentence); at >= 0 {
			*criterion = args[at]
			args = slices.Delete(args, at, at+1)
		}
		if err := validate(command, args); err != nil {
			return err
		}
		return run(command, args)
	}
}
