package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/report"
	"holdfast/internal/watch"
)

// clearScreen keeps what has scrolled off.
const clearScreen = "\x1b[H\x1b[2J"

// watchGate replays after each save, until it is interrupted.
func (a *app) watchGate(ctx context.Context, options engine.GateOptions) error {
	if options.Live != "" || a.options.Distributed || a.options.LiveTools || a.options.AllowSideEffects {
		return errors.New("--watch only replays on this machine, since each save would otherwise reach a real service: run `holdfast gate --live` by itself")
	}
	var shown string
	return watch.Each(ctx, a.options.Dir, a.outs, func(recheck bool) bool {
		fresh := engine.New(a.options) // an engine reads the suite once
		result, err := fresh.TryGate(ctx, options)
		err = errors.Join(err, fresh.Close())
		answer := answerOf(result, err)
		if ctx.Err() != nil || recheck && answer == shown {
			return false
		}
		if _, isTerminal := terminalWidth(os.Stdout); isTerminal && a.format == report.Text {
			fmt.Print(clearScreen)
		}
		if shown = answer; err == nil {
			err = a.emitGate(result)
		}
		if err != nil {
			complain(err)
		}
		fmt.Fprintf(os.Stderr, "\n%s Watching for changes. Press Ctrl-C to stop.\n", time.Now().Format(time.TimeOnly))
		return true
	})
}

// answerOf is equal for two gates that would show the same.
func answerOf(result *gate.Result, err error) string {
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	_ = report.JSON(&text, result)
	return text.String()
}
