package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
)

func init() {
	register(mcpCommand)
	register(wrapperCommand)
}

func mcpCommand(*app) *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "mcp NAME",
		Short: "Stand in for a stdio MCP server; your app starts this during a run",
		Example: `  # holdfast.yaml
  tools:
    search: {role: under_test, mcp: [python, server.py]}

  # the app's MCP settings, for tests
  {"command": "holdfast", "args": ["mcp", "search"]}`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return engine.StandInForMCP(command.Context(), address, args[0], os.Stdin, os.Stdout)
		},
	}
	command.Flags().StringVar(&address, "recorder", "", "the recorder's `URL`, when the environment does not give it")
	return command
}

func wrapperCommand(*app) *cobra.Command {
	return &cobra.Command{
		Use:       "wrapper python|node",
		Short:     "Print the module that lets a function in your app be recorded, replayed and stubbed",
		Example:   "  holdfast wrapper python > holdfast_tools.py\n  holdfast wrapper node > holdfast-tools.mjs",
		ValidArgs: []string{"python", "node"},
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(command.ValidArgs, args[0]) {
				return errors.New("name the language: `holdfast wrapper python` or `holdfast wrapper node`")
			}
			_, err := os.Stdout.WriteString(engine.Wrapper(args[0]))
			return err
		},
	}
}
