package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/disk"
	"holdfast/internal/engine"
	"holdfast/internal/report"
)

func init() { register(gradeCommand) }

func gradeCommand(a *app) *cobra.Command {
	var options engine.DraftOptions
	command := &cobra.Command{
		Use:     "grade FILE",
		GroupID: groupDocs,
		Short:   "Place one draft on the quality ladder",
		Long: `Place one draft on the quality ladder: its level, why it is not higher, what evidence is missing and what could not
be measured. It needs no suite; in a suite's folder, it follows that suite's document checks, template and judge.

The exit code is 0 on level 3 or above, 1 when a fault holds the draft below it, and 3 when only something unmeasured does.`,
		Example: `  holdfast grade paper.docx --evidence sources/ --template template.docx
  holdfast grade paper.docx --evidence sources/ --judge openai:gpt-5-mini --annotate reviewed.docx`,
		Args: oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			options.File = args[0]
			if err := checkAnnotated(options); err != nil {
				return err
			}
			result, err := a.engine().GradeDraft(command.Context(), options)
			if err != nil {
				return err
			}
			a.exitBy(result.Status)
			err = a.emit(result, func(p *report.Printer) {
				if report.DraftGrade(p, result); options.Annotated != "" {
					p.Next("open %s, which has each finding as a comment", options.Annotated)
				}
			})
			if err != nil || options.Annotated == "" {
				return err
			}
			annotated, err := result.Annotated()
			if err != nil {
				return err
			}
			return disk.Write(options.Annotated, annotated)
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&options.Evidence, "evidence", nil, "a `folder` or file of sources that the draft may draw on; repeatable")
	flags.StringVar(&options.Template, "template", "", "the `file` that the draft follows: a template, or its list of questions")
	flags.StringVar(&options.Input, "input", "", "the `brief` that the writer was given, which counts as evidence")
	flags.StringVar(&options.Judge, "judge", "", "the `model` that traces claims, such as openai:gpt-5-mini; without one, level 2 is the highest")
	flags.StringVar(&options.MinLevel, "min-level", "", "the `level` that exits with 0, in place of 3")
	flags.StringVar(&options.Annotated, "annotate", "", "write a copy to this docx `file`, with each finding as a Word comment")
	a.setFlag(command)
	return command
}

// checkAnnotated refuses a copy that cannot be written, or that would replace what is being read.
func checkAnnotated(o engine.DraftOptions) error {
	if o.Annotated == "" {
		return nil
	}
	if !strings.EqualFold(filepath.Ext(o.Annotated), ".docx") {
		return fmt.Errorf("--annotate %s: the copy is a Word file, so its name must end in .docx", o.Annotated)
	}
	if _, err := os.Stat(filepath.Dir(o.Annotated)); err != nil {
		return fmt.Errorf("--annotate %s: there is no folder %s", o.Annotated, filepath.Dir(o.Annotated))
	}
	for _, path := range append([]string{o.File, o.Template}, o.Evidence...) {
		if sameFile(o.Annotated, path) {
			return fmt.Errorf("--annotate %s would replace a file that is being read: give the copy another name", o.Annotated)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
