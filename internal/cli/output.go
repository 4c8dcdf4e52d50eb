package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"holdfast/internal/disk"
	"holdfast/internal/report"
	"holdfast/internal/spec"
)

// ownsOut marks, in a command's Annotations, that it writes --out itself.
const ownsOut = "owns-out"

const logWidth = 120

// checkFormats refuses an unknown format before any work is paid for.
func (a *app) checkFormats(command *cobra.Command) error {
	if !slices.Contains(report.FormatNames(), a.format) {
		return fmt.Errorf("there is no --format %q: %s", a.format, spec.Suggest(a.format, report.FormatNames()))
	}
	for _, path := range a.outs {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("--out %s: there is no folder %s", path, filepath.Dir(path))
		}
		if command.Annotations[ownsOut] == "" && a.format == report.Text && report.FormatOfFile(path) == "" {
			return fmt.Errorf("--out %s: its ending names no format: use one such as .json, or add --format", path)
		}
		if err := checkRenders(command, report.FormatOfFile(path)); err != nil {
			return fmt.Errorf("--out %s: %w", path, err)
		}
	}
	return checkRenders(command, a.format)
}

func checkRenders(command *cobra.Command, name string) error {
	format, _ := report.FormatNamed(name)
	typed := strings.TrimPrefix(command.CommandPath(), "holdfast ")
	if format.Commands == nil || slices.Contains(format.Commands, typed) {
		return nil
	}
	return fmt.Errorf("%s has no %s format, which is for %s: use --format json", typed, name, strings.Join(format.Commands, ", "))
}

// emit writes a result to stdout in --format, and to each --out. text draws the text format.
func (a *app) emit(result any, text func(*report.Printer)) error {
	return a.emitStored(result, func(p *report.Printer) error { text(p); return nil })
}

// emitStored is emit for text that reads the store as it is drawn.
func (a *app) emitStored(result any, text func(*report.Printer) error) error {
	write := func(w io.Writer, name string) error {
		if format, found := report.FormatNamed(name); found {
			err := format.Write(w, result)
			if !errors.Is(err, report.ErrNoRendering) || format.Quote == nil {
				return err
			}
			var plain strings.Builder
			p := printer(&plain)
			return errors.Join(text(p), p.Flush(), format.Quote(w, plain.String()))
		}
		p := printer(w)
		if a.options.Dir != "." {
			p.Dir = a.options.Dir
		}
		return errors.Join(text(p), p.Flush())
	}
	faults := []error{toLog(os.Stdout, a.format, func(w io.Writer) error { return write(w, a.format) })}
	for _, path := range a.outs {
		faults = append(faults, disk.Replace(path, func(w io.Writer) error { return write(w, cmp.Or(report.FormatOfFile(path), a.format)) }))
	}
	return errors.Join(faults...)
}

// printer returns a printer that uses colour and the window's width when w is a terminal.
func printer(w io.Writer) *report.Printer {
	width, isTerminal := terminalWidth(w)
	return report.NewPrinter(w, isTerminal && os.Getenv("NO_COLOR") == "", width)
}

func terminalWidth(w io.Writer) (width int, isTerminal bool) {
	if file, ok := w.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return max(width, 40), true
		}
	}
	return logWidth, false
}
