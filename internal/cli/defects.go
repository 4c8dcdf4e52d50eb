package cli

import (
	"os"

	"github.com/spf13/cobra"

	"holdfast/internal/diagnose"
	"holdfast/internal/report"
)

func init() {
	register(defectsCommand)
	register(treeCommand)
}

func defectsCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "defects", GroupID: groupPeople, Short: "Draft a key of named defects from review comments", Args: cobra.NoArgs}
	command.RunE = func(*cobra.Command, []string) error { return command.Help() }
	command.AddCommand(&cobra.Command{
		Use:   "draft FILE…",
		Short: "Propose entries from the comments in Word files, or from tables with a comment column",
		Long: `Propose entries for a key of defects, by grouping review comments that say much the same. It calls no model.

A table needs a comment column, and may have quote, defect and severity.`,
		Example: "  holdfast defects draft review.docx comments.csv > defects.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			proposals, err := a.engine().DraftDefects(paths)
			if err != nil {
				return err
			}
			return a.emit(map[string]any{"defects": proposals}, func(p *report.Printer) { report.DefectDraft(p, proposals) })
		},
	})
	return command
}

func treeCommand(*app) *cobra.Command {
	return &cobra.Command{
		Use:     "tree",
		GroupID: groupPeople,
		Short:   "Print the diagnose check's built-in tree, to start one of your own from",
		Example: "  holdfast tree > tree.yaml",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := os.Stdout.Write(diagnose.BuiltIn)
			return err
		},
	}
}
