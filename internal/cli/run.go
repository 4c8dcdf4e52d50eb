package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

func init() { register(runCommand) }

func runCommand(a *app) *cobra.Command {
	var options engine.RunOptions
	var resume string
	command := &cobra.Command{
		Use:     "run",
		GroupID: groupRelease,
		Short:   "Run the suite live, record every call, and grade the outputs",
		Example: `  holdfast run
  holdfast run --samples 5 --label new-prompt --max-cost 2
  holdfast run --case 'refund-*' --set target.model=openai:gpt-5-mini
  holdfast run --variant all
  holdfast run --resume`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			var graded []*engine.Graded
			switch {
			case resume == "" && len(args) > 0:
				return fmt.Errorf("run takes no argument: did you mean `--case %s` or `-C %[1]s`?", args[0])
			case resume == "":
				graded, err = a.engine().Run(command.Context(), options)
			default:
				graded, err = a.engine().Resume(command.Context(), runNamed(append(args, resume)), options)
			}
			if graded == nil {
				return err
			}
			return errors.Join(err, a.emitRuns(graded))
		},
	}
	flags := command.Flags()
	samplesFlag(command, &options.Samples, "draw this `number` of samples of each case, in place of the suite's")
	flags.StringVar(&options.Label, "label", "", "a `name` for the run; runs of the same code under one label are pooled")
	flags.StringSliceVar(&options.Variants, "variant", nil, "run these `variants` side by side; default is the suite as it is, and all is every one")
	flags.StringVar(&resume, "resume", "", "finish a `run` that was stopped")
	flags.Lookup("resume").NoOptDefVal = engine.Last
	filterFlags(command, &options.Filter)
	maxCostFlag(command, &options.MaxCost)
	a.setFlag(command)
	a.toolFlags(command)
	a.distributedFlag(command)
	shardFlag(command, &options.Shard)
	return command
}

// emitRuns prints one run or several side by side, and exits by the worst.
func (a *app) emitRuns(graded []*engine.Graded) error {
	runs := report.Runs{}
	for _, one := range graded {
		runs.Runs = append(runs.Runs, report.Run{Graded: one})
		a.exitBy(one.Status())
	}
	if len(graded) > 1 {
		return a.emitStored(runs, func(p *report.Printer) error {
			defer p.Next("holdfast compare %s %s", graded[0].Run.ID, graded[1].Run.ID)
			return runs.Text(p)
		})
	}
	return a.emitStored(runs.Runs[0], func(p *report.Printer) error {
		defer a.adviseOn(p, runs.Runs[0])
		return runs.Runs[0].Text(p)
	})
}

func (a *app) adviseOn(p *report.Printer, run report.Run) {
	attention := append(run.CasesWith(record.Fail), run.CasesWith(record.Unmeasured)...)
	switch _, noBaseline := a.engine().Baseline(); {
	case !run.Run.Complete && run.Run.Kind == engine.KindRun:
		p.Next("holdfast run --resume=%s", run.Run.ID)
	case run.Run.Shard != nil:
		p.Next("holdfast export --out shard-%d.json, then merge all %d with `holdfast import`", run.Run.Shard.Index, run.Run.Shard.Of)
	case len(attention) > 0:
		p.Next("holdfast show %s %s", run.Run.ID, report.ShellWord(attention[0]))
	case noBaseline != nil:
		p.Next("holdfast accept")
	}
}
