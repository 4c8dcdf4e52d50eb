package main

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/theory/jsonpath"

	"holdfast/internal/mock"
	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

func init() {
	maps.Copy(commands, map[string]scriptCommand{
		"mock": taking(0, mockCommand), "calls": taking(1, callsCommand), "exits": taking(2, exitsCommand),
		"json": jsonCommand, "capture": taking(2, captureCommand), "replace": taking(3, replaceCommand),
		"example": taking(1, exampleCommand), "data": taking(1, dataCommand), "needs": taking(1, needsCommand),
		"nowhere": taking(2, nowhereCommand), "await": taking(1, awaitCommand),
	})
}

// taking makes a command that cannot be negated and needs at least so many arguments.
func taking(least int, run func(*testscript.TestScript, []string)) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("bad usage: see the comment at the top of main_test.go")
		}
		run(ts, args)
	}
}

type provider struct {
	*mock.Server
	counted int
	stopped bool
}

var providers sync.Map // by scenario

func providerOf(ts *testscript.TestScript) *provider {
	found, _ := providers.Load(ts)
	p, _ := found.(*provider)
	return p
}

func setAll(ts *testscript.TestScript, env []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		ts.Setenv(name, value)
	}
}

func mockCommand(ts *testscript.TestScript, args []string) {
	p := providerOf(ts)
	if len(args) == 1 && args[0] == "stop" {
		p.Close()
		p.stopped = true
		for _, entry := range p.Env() {
			if name, _, _ := strings.Cut(entry, "="); strings.HasSuffix(name, "_KEY") {
				ts.Setenv(name, "")
			}
		}
		return
	}
	if p == nil || p.stopped {
		p = &provider{Server: mock.New()}
		providers.Store(ts, p)
		ts.Defer(p.Close)
		setAll(ts, append(p.Env(), "MOCK_URL="+p.URL, "MOCK_KEY="+mock.Key))
	}
	var rules []mock.Rule
	if len(args) > 0 {
		ts.Check(record.Unmarshal([]byte(ts.ReadFile(args[0])), &rules))
	}
	p.SetRules(rules)
}

func callsCommand(ts *testscript.TestScript, args []string) {
	p := providerOf(ts)
	made := p.Calls() - p.counted
	if p.counted += made; strconv.Itoa(made) != args[0] {
		ts.Fatalf("the provider got %d requests, not %s", made, args[0])
	}
}

func exitsCommand(ts *testscript.TestScript, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exited.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("it exited with %d, not %s", code, args[0])
	}
}

func selectFromStdout(ts *testscript.TestScript, query string) record.Value {
	whole, err := record.ParseValue([]byte(ts.ReadFile("stdout")))
	ts.Check(err)
	path, err := jsonpath.Parse(query)
	ts.Check(err)
	found := path.Select(whole.Any())
	switch {
	case path.Query().Singular() == nil:
		return record.ValueOf(found)
	case len(found) == 0:
		return ""
	}
	return record.ValueOf(found[0])
}

func jsonCommand(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: json PATH VALUE")
	}
	got := selectFromStdout(ts, args[0])
	wanted, _ := record.ParseValue([]byte(args[1]))
	same := got != "" && (got.Text() == args[1] || got == wanted.Canonical())
	if rounded, roughly := strings.CutPrefix(args[1], "~"); roughly {
		_, decimals, _ := strings.Cut(rounded, ".")
		a, isNumber := got.Float()
		b, _ := record.Value(rounded).Float()
		same = isNumber && math.Abs(a-b) <= 0.5*math.Pow10(-len(decimals))
	}
	if same == negated {
		ts.Fatalf("%s is %s", args[0], record.Clip(string(got), 400))
	}
}

func captureCommand(ts *testscript.TestScript, args []string) {
	got := selectFromStdout(ts, args[1])
	if got == "" {
		ts.Fatalf("stdout has no %s", args[1])
	}
	ts.Setenv(args[0], got.Text())
}

func replaceCommand(ts *testscript.TestScript, args []string) {
	text, old, with := ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, with, 1)), 0o666))
}

// copyExample copies what git would hold of an example, with a module so that a Go app builds on its own.
func copyExample(from, to string) error {
	err := fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".holdfast", "bin", "node_modules", ".venv", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, path), 0o777)
		}
		content, err := os.ReadFile(filepath.Join(from, path))
		return errors.Join(err, os.WriteFile(filepath.Join(to, path), content, 0o777))
	})
	if _, missing := os.Stat(filepath.Join(to, "go.mod")); err != nil || missing == nil {
		return err
	}
	return os.WriteFile(filepath.Join(to, "go.mod"), []byte("module example\n\ngo 1.26\n"), 0o666)
}

func exampleCommand(ts *testscript.TestScript, args []string) {
	ts.Check(copyExample(filepath.Join(ts.Getenv("REPO"), "examples", args[0]), ts.MkAbs(".")))
}

func dataCommand(ts *testscript.TestScript, args []string) {
	content, err := os.ReadFile(testkit.Data(testOf(ts), args[0]))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(filepath.Base(args[len(args)-1])), content, 0o666))
}

func needsCommand(ts *testscript.TestScript, args []string) {
	for _, name := range args {
		testkit.Program(testOf(ts), name)
	}
}

func nowhereCommand(ts *testscript.TestScript, args []string) {
	if args[0] == "" {
		ts.Fatalf("the text is empty")
	}
	for _, root := range args[1:] {
		ts.Check(filepath.WalkDir(ts.MkAbs(root), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			if bytes.Contains(content, []byte(args[0])) {
				ts.Fatalf("%s holds %q", path, args[0])
			}
			return err
		}))
	}
}

func awaitCommand(ts *testscript.TestScript, args []string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s never appeared", args[0])
}
