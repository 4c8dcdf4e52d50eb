package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"holdfast/internal/record"
	"holdfast/internal/report"
)

func init() { register(readCommand) }

func readCommand(a *app) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:     "read FILE",
		GroupID: groupDocs,
		Short:   "Print a document as the checks see it",
		Long: `Print a docx, PDF, xlsx, CSV, HTML, Markdown or JSON file as the checks see it: Markdown, with one table row a line.

Pictures are listed as not read. The exit code is 3 when text was lost, as on a scanned page.`,
		Example: "  holdfast read paper.docx\n  holdfast read paper.docx --all\n  holdfast read costs.xlsx --format json",
		Args:    oneFile,
		RunE: func(_ *cobra.Command, args []string) error {
			doc, err := a.engine().ReadDocument(args[0])
			if err != nil {
				return err
			}
			if doc.Unseen() > 0 {
				a.exitBy(record.Unmeasured)
			}
			if a.format == "markdown" {
				a.format = report.Text
			}
			reading := report.NewReading(args[0], doc, all)
			return a.emit(reading, reading.Text)
		},
	}
	command.Flags().BoolVar(&all, "all", false, "add footnotes, endnotes, comments, headers and footers")
	return command
}

func oneFile(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one file: see `%s --help`", command.CommandPath())
	}
	return nil
}
