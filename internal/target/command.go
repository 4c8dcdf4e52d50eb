package target

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"holdfast/internal/process"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(kind{
		name:     "command",
		summary:  "A program to run once a sample. It reads the input on stdin, and its stdout is the output.",
		shapes:   []any{[]string{}},
		settings: []spec.Key{tracesKey},
		open: func(_ *System, value spec.Node) (runner, error) {
			argv, err := argvOf(value)
			return &command{argv, value}, err
		},
	})
}

type command struct {
	argv []string
	node spec.Node
}

func (c *command) admit(_ context.Context, a *attempt) (seat, error) {
	return c, a.furnish()
}

func (c *command) ask(ctx context.Context, a *attempt) (record.Value, error) {
	taps, err := a.system.tap(a.Mode, a.Case.Env, entries(a.variables())...)
	if err != nil {
		return "", err
	}
	defer taps.close()
	defer taps.attach(a)()
	result, err := process.Run(ctx, process.Command{Argv: c.argv, Dir: a.system.dir, Env: taps.env}, a.input.Text())
	a.sample.Stderr = result.Stderr
	if errors.Is(err, process.ErrTooMuchOutput) {
		return "", err
	}
	output := record.String(strings.TrimSuffix(strings.TrimSuffix(string(result.Stdout), "\n"), "\r"))
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return output, nil
	case !exited && ctx.Err() == nil:
		return "", fault(c.node.Errorf("%v", err))
	case len(result.Stdout) == 0:
		output = ""
	}
	return output, withLastWords(err, result.Stderr)
}

func (c *command) release(context.Context, *attempt) {}
func (c *command) close()                            {}
