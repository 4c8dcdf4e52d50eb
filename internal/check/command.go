package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"holdfast/internal/process"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "command",
		Summary: "Your own program, given the sample as JSON, prints a passing verdict.",
		Example: "command: [python3, check_quote.py]",
		Shapes:  []any{[]string{}, commandOptions{}},
		New:     newCommand,
	})
}

type commandOptions struct {
	Run     []string      `json:"run" doc:"The program and its arguments. No shell reads them."`
	Files   []string      `json:"files" doc:"Other files that it reads, so that a change to them is a change to the rubric."`
	Timeout time.Duration `json:"timeout" doc:"The default is 1m."`
	Latency bool          `json:"latency" doc:"Give it latency_ms. Replay then carries its verdict over from the recording."`
}

type commandCheck struct {
	commandOptions
	name string
	env  *Env
}

func newCommand(value spec.Node, env *Env) (Checker, error) {
	check := &commandCheck{env: env}
	if err := decodeEither(value, &check.commandOptions, &check.Run); err != nil {
		return nil, err
	}
	if len(check.Run) == 0 || check.Run[0] == "" || value.Value.IsString() && strings.Contains(check.Run[0], " ") {
		return nil, value.Errorf("command needs a program and its arguments as a list, such as `command: [python3, check.py]`")
	}
	check.name, check.Timeout = record.Clip(strings.Join(check.Run, " "), 60), cmp.Or(check.Timeout, time.Minute)
	for _, name := range check.Files {
		if _, err := env.Files.Path(name); err != nil {
			return nil, value.Get("files").Errorf("%v", err)
		}
	}
	for i, word := range check.Run {
		resolved, err := Shared(env, fmt.Sprint("argument ", i == 0, word), func() (string, error) { return resolveWord(env, word, i == 0) })
		if err != nil {
			return nil, value.Errorf("%v", err)
		}
		check.Run[i] = resolved
	}
	return check, nil
}

var scriptEndings = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".ps1", ".R", ".jq"}

// resolveWord makes a file that argv names part of the rubric, and returns the path of the rubric's copy.
func resolveWord(env *Env, word string, isProgram bool) (string, error) {
	isScript := slices.Contains(scriptEndings, filepath.Ext(word)) && !strings.ContainsAny(word, " =\n")
	if isProgram && !isScript && !strings.ContainsAny(word, `/\`) {
		if _, err := exec.LookPath(word); err != nil {
			return "", fmt.Errorf("%s is not on PATH: install it, or write ./%s for a file in the suite", word, word)
		}
		return word, nil
	}
	if filepath.IsAbs(word) || strings.HasPrefix(word, "-") || isInstalled(env.Dir, word) {
		return word, nil
	}
	path, err := env.Files.Path(word)
	if err != nil && isScript {
		return "", err
	} else if err != nil {
		return word, nil
	}
	return filepath.Abs(path)
}

// isInstalled reports whether a path is a tool, such as a compiled program, which differs from one machine to the next.
func isInstalled(dir, name string) bool {
	if strings.Contains(name, "venv") || strings.Contains(name, "node_modules") {
		return true
	}
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head, err := io.ReadAll(io.LimitReader(file, 512))
	return err != nil || bytes.IndexByte(head, 0) >= 0
}

func (c *commandCheck) Check(ctx context.Context, s *Subject) record.Verdict {
	var given []spec.Member
	for _, name := range variableNames {
		if name != "latency" && (name != "latency_ms" || c.Latency) {
			given = append(given, spec.Member{Key: name, Node: spec.Node{Value: s.variableJSON(name)}})
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("no verdict within %s", c.Timeout))
	defer cancel()
	result, err := process.Run(ctx, process.Command{Argv: c.Run, Dir: c.env.Dir}, string(spec.Object(given))+"\n")
	verdict, unreadable := readVerdict(c.env.Scrub(string(result.Stdout)))
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case unreadable == nil && (err == nil || exited && verdict.Status == record.Fail):
		return verdict
	case err != nil:
		return undecided("%s", strings.TrimSuffix(fmt.Sprintf("%s: %v: %s", c.name, err, record.Clip(lastLine(c.env.Scrub(result.Stderr)), shownLength)), ": "))
	}
	return undecided("%s: %v", c.name, unreadable)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// scriptVerdict is what a script prints.
type scriptVerdict struct {
	Pass     *bool              `json:"pass"`
	Status   record.Status      `json:"status"`
	Verdict  record.Status      `json:"verdict"`
	Reason   string             `json:"reason"`
	Expected record.Value       `json:"expected"`
	Actual   record.Value       `json:"actual"`
	Seen     *int               `json:"seen"`
	Total    *int               `json:"total"`
	Score    *float64           `json:"score"`
	Metrics  map[string]float64 `json:"metrics"`
	Findings []record.Finding   `json:"findings"`
}

// readVerdict reads all of stdout or, so that a script can print other things first, its last line.
func readVerdict(stdout string) (record.Verdict, error) {
	value, err := record.ParseValue([]byte(stdout))
	if err != nil {
		value = record.String(lastLine(stdout)).Parsed()
	}
	var said scriptVerdict
	switch word := strings.ToLower(value.Text()); {
	case value.IsObject():
		if err := value.Decode(&said); err != nil {
			return record.Verdict{}, fmt.Errorf("a key has the wrong type in its verdict %s", shown(value))
		}
	case word == "true" || word == "false":
		said.Pass = new(word == "true")
	default:
		said.Status = record.Status(word)
	}
	if said.Status = cmp.Or(said.Status, said.Verdict); said.Pass != nil && !*said.Pass || said.Verdict == record.Fail {
		said.Status = record.Fail
	} else if said.Pass != nil {
		said.Status = cmp.Or(said.Status, record.Pass)
	}
	if said.Status != record.Pass && said.Status != record.Fail && said.Status != record.Unmeasured {
		return record.Verdict{}, fmt.Errorf(`it printed %s, not a verdict such as {"pass": true}`, shown(value))
	}
	return said.verdict(), nil
}

func (v scriptVerdict) verdict() record.Verdict {
	verdict := record.Verdict{
		Status: v.Status, Reason: record.Clip(v.Reason, 2*shownLength), Metrics: v.Metrics, Findings: v.Findings,
		Expected: record.Clip(v.Expected.Text(), shownLength), Actual: record.Clip(v.Actual.Text(), shownLength),
	}
	verdict.Total = *cmp.Or(v.Total, v.Seen, new(1))
	if verdict.Seen = *cmp.Or(v.Seen, &verdict.Total); v.Seen == nil && v.Status == record.Unmeasured {
		verdict.Seen = 0
	}
	if v.Score != nil {
		verdict.Metrics = map[string]float64{"score": *v.Score}
		maps.Copy(verdict.Metrics, v.Metrics)
	}
	if verdict.Reason == "" && v.Status != record.Pass {
		verdict.Reason = "the script said " + string(v.Status) + ", and gave no reason"
	}
	return verdict
}
