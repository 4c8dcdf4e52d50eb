// Package cli is the command line. Each command is one thin file that registers itself.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/report"
	"holdfast/internal/suite"
)

// Exit codes.
const (
	exitHeld        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitUnmeasured  = 3
	exitInterrupted = 130
)

// Groups of commands in the help.
const (
	groupRelease = "release"
	groupRuns    = "runs"
	groupUpkeep  = "upkeep"
	groupPeople  = "people"
	groupTeam    = "team"
	groupDocs    = "documents"
)

// version is set by a release build.
var version string

var commands []func(*app) *cobra.Command

func register(command func(*app) *cobra.Command) { commands = append(commands, command) }

// app is what the commands of one invocation share.
type app struct {
	options engine.Options
	format  string
	outs    []string
	opened  *engine.Engine
	code    int
}

// Main runs the command in os.Args and returns its exit code.
func Main() int {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once

	a := &app{options: engine.Options{Version: currentVersion(), Log: os.Stderr, Progress: newProgress(os.Stderr)}}
	err := a.root().ExecuteContext(ctx)
	if a.opened != nil {
		err = errors.Join(err, a.opened.Close())
	}
	switch {
	case err != nil && ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "holdfast: interrupted")
		return exitInterrupted
	case err != nil:
		suite.BlameOverrides(err, a.options.Overrides)
		complain(err)
		return exitUsage
	}
	return a.code
}

func complain(err error) {
	for line := range strings.Lines(strings.TrimSpace(err.Error())) {
		_ = toLog(os.Stderr, report.Text, func(w io.Writer) error {
			_, err := fmt.Fprintln(w, strings.TrimRight(report.Clean(line), " "))
			return err
		})
	}
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(version, "devel")
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "holdfast",
		Short: "Prove whether a change made an AI system better or worse, and stop a release that broke something",
		Example: `  holdfast init      # write a small suite
  holdfast run       # run it live, and record every model call
  holdfast accept    # make that run the baseline, and commit baseline/
  holdfast gate      # after each change: replay offline, and exit 0 or name what broke

Exit codes: 0 all held; 1 something failed or regressed; 2 bad usage or a bad suite;
3 nothing failed, but something could not be measured; 130 interrupted.`,
		Version:           a.options.Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return a.checkFormats(command) },
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.options.Dir, "dir", "C", ".", "the suite's `folder`")
	flags.StringVar(&a.format, "format", report.Text, "what to print: "+strings.Join(report.FormatNames(), ", "))
	flags.StringArrayVarP(&a.outs, "out", "o", nil, "also write the result to a `file`, in the format of its ending; repeatable")
	_ = root.MarkPersistentFlagDirname("dir")
	_ = root.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.FormatNames(), cobra.ShellCompDirectiveNoFileComp))
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w: see `%s --help`", err, command.CommandPath())
	})
	for _, build := range commands {
		root.AddCommand(build(a))
	}
	for _, group := range []*cobra.Group{
		{ID: groupRelease, Title: "Gate a release:"}, {ID: groupRuns, Title: "Look at runs:"}, {ID: groupDocs, Title: "Grade documents:"},
		{ID: groupPeople, Title: "People and judges:"}, {ID: groupUpkeep, Title: "Keep the suite honest:"},
		{ID: groupTeam, Title: "Work as a team:"},
	} {
		if slices.ContainsFunc(root.Commands(), func(command *cobra.Command) bool { return command.GroupID == group.ID }) {
			root.AddGroup(group)
		}
	}
	return root
}

// engine returns the engine for the suite in -C. Flags must have been parsed.
func (a *app) engine() *engine.Engine {
	if a.opened == nil {
		a.opened = engine.New(a.options)
	}
	return a.opened
}

// exitBy sets the exit code from a result. Of several, the worst counts.
func (a *app) exitBy(status record.Status) {
	switch {
	case status == record.Fail:
		a.code = exitFailed
	case status == record.Unmeasured && a.code == exitHeld:
		a.code = exitUnmeasured
	}
}
