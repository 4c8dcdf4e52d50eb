package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"holdfast/internal/gate"
	"holdfast/internal/repo"
	"holdfast/internal/report"
)

func inActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// toLog writes to stdout or stderr. In GitHub Actions, nothing that it writes is taken for a workflow command.
func toLog(stream *os.File, format string, write func(io.Writer) error) error {
	if !inActions() {
		return write(stream)
	}
	log := report.NewActionsLog(stream, format)
	return errors.Join(write(log), log.Flush())
}

// tellActions annotates the cases' files and adds to the step's summary. Neither can change the gate's answer.
func (a *app) tellActions(result *gate.Result) {
	if !inActions() {
		return
	}
	stream := os.Stdout
	if a.format != report.Text {
		stream = os.Stderr // the runner reads both, and a program may be reading stdout
	}
	top := repo.Top(a.options.Dir, os.Getenv("GITHUB_WORKSPACE"))
	err := report.Annotations(stream, result, func(path string) string { return repo.Within(top, path) })
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		err = errors.Join(err, addToSummary(path, result))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "warning: GitHub Actions was not told the result:", report.Clean(err.Error()))
	}
}

func addToSummary(path string, result *gate.Result) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n")
	return errors.Join(err, report.Markdown(file, result), file.Close())
}
