package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"holdfast/internal/report"
	"holdfast/internal/server"
	"holdfast/internal/store"
)

func init() { register(tokenCommand) }

func tokenCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "token",
		Aliases: []string{"tokens"},
		GroupID: groupTeam,
		Short:   "Make, list and revoke the tokens that holdfast serve takes",
		Example: "  holdfast token create author --rights label\n  holdfast token create checkout-service --rights ingest\n  holdfast token revoke author",
		Args:    cobra.NoArgs,
		RunE:    a.withStore(a.listTokens),
	}
	var rights []string
	create := &cobra.Command{
		Use: "create NAME", Aliases: []string{"add"}, Short: "Make a token and print it, once; labels carry its name", Args: cobra.ExactArgs(1),
		RunE: a.withStore(func(stored *store.Store, args []string) error {
			return a.createToken(stored, strings.TrimSpace(args[0]), rights)
		}),
	}
	create.Flags().StringSliceVar(&rights, "rights", []string{server.Read}, "what it may do: "+strings.Join(server.Rights, ", "))
	command.AddCommand(create,
		&cobra.Command{Use: "list", Short: "List the tokens' names and rights", Args: cobra.NoArgs, RunE: command.RunE},
		&cobra.Command{
			Use: "revoke NAME", Short: "End a token at once", Args: cobra.ExactArgs(1),
			RunE: a.withStore(func(stored *store.Store, args []string) error {
				if err := stored.RevokeToken(args[0]); err != nil {
					return err
				}
				return a.emit(map[string]string{"revoked": args[0]}, func(p *report.Printer) { p.Linef("Revoked the token of %s", args[0]) })
			}),
		})
	return command
}

func (a *app) withStore(run func(*store.Store, []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		stored, err := a.engine().Store()
		if err != nil {
			return err
		}
		return run(stored, args)
	}
}

func (a *app) createToken(stored *store.Store, name string, rights []string) error {
	if name == "" {
		return errors.New("a token needs a name: the person or service that will use it")
	}
	if err := server.CheckRights(rights); err != nil {
		return err
	}
	secret, err := stored.AddToken(name, rights)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Keep this token now: only its hash is stored.")
	return a.emit(map[string]any{"name": name, "rights": rights, "token": secret}, func(p *report.Printer) { p.Linef("%s", secret) })
}

func (a *app) listTokens(stored *store.Store, _ []string) error {
	tokens, err := stored.Tokens()
	if err != nil {
		return err
	}
	return a.emit(map[string]any{"tokens": tokens}, func(p *report.Printer) {
		var rows [][]any
		for _, token := range tokens {
			state := "in use"
			if token.Revoked != nil {
				state = "revoked " + report.When(*token.Revoked)
			}
			rows = append(rows, []any{token.Name, strings.Join(token.Rights, ", "), report.When(token.Created), state})
		}
		if p.Table("", []string{"name", "rights", "made", ""}, rows); rows == nil {
			p.Next("holdfast token create NAME --rights read")
		}
	})
}
