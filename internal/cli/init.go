package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/repo"
	"holdfast/internal/report"
	"holdfast/internal/starter"
)

func init() { register(initCommand) }

func initCommand(a *app) *cobra.Command {
	var service string
	command := &cobra.Command{
		Use:     "init [KIND]",
		GroupID: groupRelease,
		Short:   "Write a small working suite, or a CI pipeline",
		Long: "Write a small working suite. KIND is one of " + strings.Join(starter.Kinds(), ", ") + `.

With --ci it writes a pipeline at the top of the repository, and a suite only if there is none. No file is overwritten.`,
		Example:   "  holdfast init\n  holdfast init python -C evals\n  holdfast init --ci github -C evals",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: starter.Kinds(),
		RunE: func(command *cobra.Command, args []string) (err error) {
			var pipeline *starter.Pipeline
			if command.Flags().Changed("ci") {
				if pipeline, err = starter.PlanPipeline(a.options.Dir, strings.ToLower(service)); err != nil {
					return err
				}
			}
			var files []string
			if _, noSuite := os.Stat(filepath.Join(a.options.Dir, "holdfast.yaml")); pipeline == nil || noSuite != nil || len(args) > 0 {
				if files, err = a.engine().Init(append(args, starter.DefaultKind())[0]); err != nil {
					return err
				}
			}
			if pipeline != nil {
				if err := pipeline.Write(); err != nil {
					return err
				}
				fromSuite, _ := filepath.Rel(repo.Resolved(a.options.Dir), filepath.Join(pipeline.Top, pipeline.File))
				files = append(files, filepath.ToSlash(fromSuite))
			}
			return a.emit(map[string]any{"files": files}, func(p *report.Printer) { a.initText(p, files, pipeline) })
		},
	}
	command.Flags().StringVar(&service, "ci", "", "write a pipeline for this `service`: "+strings.Join(starter.Services(), " or "))
	_ = command.RegisterFlagCompletionFunc("ci", cobra.FixedCompletions(starter.Services(), cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (a *app) initText(p *report.Printer, files []string, pipeline *starter.Pipeline) {
	for _, file := range files {
		p.Linef("Wrote %s", filepath.Join(a.options.Dir, file))
	}
	if pipeline == nil {
		p.Next("holdfast run")
		return
	}
	p.Heading("Before it can run")
	p.Linef("  Set the CI variable HOLDFAST_SOURCE to holdfast's release archive or git URL.")
	p.Linef("  For live runs, add your provider's key as a secret, such as OPENAI_API_KEY.")
	if pipeline.Include {
		p.Linef("  Add this under `include:` in .gitlab-ci.yml:  - local: %s", pipeline.File)
	}
	if _, noBaseline := a.engine().Baseline(); noBaseline != nil {
		p.Next("`holdfast run` and `holdfast accept`, then commit")
	} else {
		p.Next("commit the pipeline, and open a pull request")
	}
}
