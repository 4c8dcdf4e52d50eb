package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/report"
)

func init() { register(gateCommand) }

func gateCommand(a *app) *cobra.Command {
	var options engine.GateOptions
	var watching bool
	command := &cobra.Command{
		Use:     "gate",
		GroupID: groupRelease,
		Short:   "Replay the baseline against today's code, and name what broke",
		Long: `Replay the baseline against today's code, and name what broke.

Without --live it needs no key, no network and no store. It exits 0 when everything held, 1 when something
regressed, and 3 when replay cannot vouch for a case, such as one whose prompt changed.`,
		Example: `  holdfast gate
  holdfast gate --watch
  holdfast gate --base origin/main
  holdfast gate --live=changed --max-cost 1
  holdfast gate --live`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("gate takes no argument: did you mean `--live=%s` or `-C %[1]s`?", args[0])
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Live != "" && options.Live != engine.LiveAll && options.Live != engine.LiveChanged {
				return errors.New("--live takes no value, or is --live=changed")
			}
			if watching {
				return a.watchGate(command.Context(), options)
			}
			return a.gate(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Live, "live", "", "also call the model for these `cases`: all, or changed for those that replay cannot vouch for")
	flags.Lookup("live").NoOptDefVal = engine.LiveAll
	flags.StringVar(&options.Base, "base", "", "count regressions and revisions from the baseline in this git `commit`")
	flags.BoolVarP(&watching, "watch", "w", false, "replay again each time that a file is saved")
	samplesFlag(command, &options.Samples, "with --live, first draw this `number` of samples of each case, to catch smaller drops")
	maxCostFlag(command, &options.MaxCost)
	a.setFlag(command)
	a.toolFlags(command)
	a.distributedFlag(command)
	shardFlag(command, &options.Shard)
	return command
}

func (a *app) gate(ctx context.Context, options engine.GateOptions) error {
	result, err := a.engine().Gate(ctx, options)
	if err != nil {
		return err
	}
	return a.emitGate(result)
}

func (a *app) emitGate(result *gate.Result) error {
	a.exitBy(result.Status())
	a.tellActions(result)
	return a.emit(result, func(p *report.Printer) { report.Gate(p, result) })
}
