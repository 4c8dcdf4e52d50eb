package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/report"
)

func init() {
	register(copyCommand("push", "Copy runs from this folder's store to the team's", (*engine.Engine).Push))
	register(copyCommand("pull", "Copy runs from the team's store to this folder's, and its labels into labels/", (*engine.Engine).Pull))
}

func copyCommand(name, short string, transfer func(*engine.Engine, string, []string) (*engine.Copied, error)) func(*app) *cobra.Command {
	return func(a *app) *cobra.Command {
		return &cobra.Command{
			Use:     name + " [STORE] [RUN…]",
			GroupID: groupTeam,
			Short:   short,
			Long:    short + ": those named, or all. Doing so twice changes nothing.\n\nSTORE is a postgres://… address. By default it is HOLDFAST_STORE, or `store:` in the suite.",
			Example: "  holdfast " + name + "\n  holdfast " + name + " postgres://evals@db.example.com/evals last",
			RunE: func(_ *cobra.Command, names []string) error {
				var address string
				if at := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "://") }); at >= 0 {
					address = names[at]
					names = slices.Delete(names, at, at+1)
				}
				result, err := transfer(a.engine(), address, names)
				if err != nil {
					return err
				}
				return a.emit(result, func(p *report.Printer) {
					p.Linef("Copied %s; %d already there", record.Count(len(result.Copied), "run"), len(result.Unchanged))
					if result.Labels > 0 {
						p.Next("commit labels/, which has %s", record.Count(result.Labels, "new line"))
					}
				})
			},
		}
	}
}
