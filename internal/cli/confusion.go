package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/disk"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/routing"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

func init() { register(confusionCommand) }

func confusionCommand(a *app) *cobra.Command {
	var check, class string
	var top int
	var matrices []string // the --out files that take the whole matrix
	command := &cobra.Command{
		Use:     "confusion [RUN]",
		GroupID: groupRuns,
		Short:   "Show which classes a router confuses, or export its confusion matrix",
		Long: `Show which classes a router confuses, or export its confusion matrix.

--format csv, and an --out file that ends in .csv, .tsv or .xlsx, give the whole matrix:
a row for each expected class and a column for each route.`,
		Example:           "  holdfast confusion\n  holdfast confusion --class card_declined\n  holdfast confusion baseline --out matrix.csv",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			matrices = slices.DeleteFunc(slices.Clone(a.outs), func(path string) bool { return !isSheet(path) })
			if a.outs = slices.DeleteFunc(a.outs, isSheet); a.format == "csv" && len(a.outs) == 0 {
				return nil
			}
			return a.checkFormats(command)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			routes, err := a.routingReport(runNamed(args), check)
			if err != nil {
				return err
			}
			for _, path := range matrices {
				if err := disk.Replace(path, func(w io.Writer) error { return table.Write(w, path, routes.Matrix()) }); err != nil {
					return err
				}
			}
			if a.format == "csv" {
				return table.Write(os.Stdout, "matrix.csv", routes.Matrix())
			}
			if class != "" && routes.Class(class).Name == "" {
				return fmt.Errorf("the run has no class %q: %s", class, spec.Suggest(class, routes.Names()))
			}
			return a.emit(routes, func(p *report.Printer) {
				for _, section := range routes.Detail(class, max(top, 1)) {
					p.Section(section)
				}
			})
		},
	}
	command.Flags().StringVar(&check, "check", "", "the routing check's `name`, when there are several")
	command.Flags().StringVar(&class, "class", "", "only the mistakes to and from this `class`")
	command.Flags().IntVar(&top, "top", 10, "how many `rows` each list shows")
	return command
}

func isSheet(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(filepath.Ext(path)))
}

func (a *app) routingReport(run, check string) (*routing.Report, error) {
	graded, err := a.load(run, "")
	if err != nil {
		return nil, err
	}
	var names []string
	var data record.Value
	for _, section := range graded.Summary().Sections {
		if section.Kind != "routing" {
			continue
		}
		if names = append(names, section.Check); section.Check == cmp.Or(check, section.Check) {
			data = section.Data
		}
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("run %s has no routing check: add `- routing` to the suite's checks, then run `holdfast regrade`", graded.Run.ID)
	case data == "" || check == "" && len(names) > 1:
		return nil, fmt.Errorf("choose a routing check with --check: %s", strings.Join(names, ", "))
	}
	routes := &routing.Report{}
	return routes, data.Decode(routes)
}
