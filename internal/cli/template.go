package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"holdfast/internal/disk"
	"holdfast/internal/report"
)

func init() { register(templateCommand) }

func templateCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "template FILE",
		GroupID:     groupDocs,
		Short:       "List the questions that a docx or Markdown template asks, as YAML to edit",
		Example:     "  holdfast template template.docx\n  holdfast template template.docx --out questions.yaml",
		Args:        oneFile,
		Annotations: map[string]string{ownsOut: "yes"},
		RunE: func(_ *cobra.Command, args []string) error {
			template, err := a.engine().Template(args[0])
			if err != nil {
				return err
			}
			outs := a.outs
			for _, path := range outs {
				if _, err := os.Stat(path); err == nil {
					return fmt.Errorf("--out %s is already there, and may hold your edits: remove it, or name another file", path)
				}
			}
			a.outs = nil
			if err := a.emit(template, func(p *report.Printer) { p.Block("", template.YAML(), 0) }); err != nil {
				return err
			}
			for _, path := range outs {
				err := disk.Replace(path, func(w io.Writer) error {
					if report.FormatOfFile(path) == "json" {
						return report.JSON(w, template)
					}
					_, err := io.WriteString(w, template.YAML())
					return err
				})
				if err != nil {
					return err
				}
			}
			return nil
		},
	}
}
