package cli

import (
	"context"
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
