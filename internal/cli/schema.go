package cli

import (
	"os"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
)

func init() { register(schemaCommand) }

func schemaCommand(a *app) *cobra.Command {
	var write bool
	command := &cobra.Command{
		Use:       "schema [suite|cases]",
		Short:     "Print the JSON Schema of holdfast.yaml or of a file of cases, for editors",
		Example:   "  holdfast schema > holdfast.schema.json\n  holdfast schema --write",
		ValidArgs: []string{"suite", "cases"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			if write {
				return a.engine().WriteSchemas()
			}
			schema, forCases := engine.Schemas()
			if len(args) == 1 && args[0] == "cases" {
				schema = forCases
			}
			_, err := os.Stdout.Write(schema)
			return err
		},
	}
	command.Flags().BoolVar(&write, "write", false, "write both into .holdfast/, where the files from init tell editors to look")
	return command
}
