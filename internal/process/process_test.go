//go:build unix

package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(script string) Command { return Command{Argv: []string{"sh", "-c", script}} }

func TestRunPassesInputAndKeepsTheEndOfStderr(t *testing.T) {
	result, err := Run(t.Context(), shell(`cat; yes noise | head -n 50000 >&2; echo last >&2; exit 3`), "$(input)")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 {
		t.Fatalf("error = %v", err)
	}
	if string(result.Stdout) != "$(input)" || !strings.HasSuffix(result.Stderr, "noise\nlast") || len(result.Stderr) > tailSize+3 {
		t.Errorf("stdout %q, and %d bytes of stderr", result.Stdout, len(result.Stderr))
	}
}

func TestUnreadInputIsNoError(t *testing.T) {
	if _, err := Run(t.Context(), shell("true"), strings.Repeat("x", 1<<20)); err != nil {
		t.Fatal(err)
	}
}

func TestEndlessOutputIsRefused(t *testing.T) {
	if _, err := Run(t.Context(), shell("cat /dev/zero"), ""); !errors.Is(err, ErrTooMuchOutput) {
		t.Fatalf("error = %v", err)
	}
}

func TestMissingProgramIsNamed(t *testing.T) {
	for _, program := range []string{"no-such-program", "./no-such-program"} {
		if _, err := Run(t.Context(), Command{Argv: []string{program}}, ""); err == nil || !strings.Contains(err.Error(), program) {
			t.Errorf("error = %v", err)
		}
	}
}

func TestProgramIsFoundOnItsOwnPath(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "greet"), []byte("#!/bin/sh\necho $1"), 0o700); err != nil {
		t.Fatal(err)
	}
	result, err := Run(t.Context(), Command{Argv: []string{"greet", "hello"}, Env: []string{"PATH=/nowhere", "PATH=" + folder}}, "")
	if string(result.Stdout) != "hello\n" {
		t.Errorf("stdout %q, error %v", result.Stdout, err)
	}
}

// outlives starts something whose grandchild holds a named pipe, calls end, and reports whether the pipe stays open.
func outlives(t *testing.T, start func(script string) (end func())) bool {
	t.Helper()
	path := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	end := start("exec 3>" + path + "; sleep 30 & echo >&3; ")
	alive, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = alive.Close() }()
	_, _ = alive.Read(make([]byte, 1))
	began := time.Now()
	end()
	_, _ = io.Copy(io.Discard, alive)
	return time.Since(began) > 20*time.Second
}

func TestGroupEndsOnCancelAndOnExit(t *testing.T) {
	for _, last := range []string{"wait", "exit"} {
		if outlives(t, func(script string) func() {
			ctx, cancel := context.WithCancel(t.Context())
			go func() { _, _ = Run(ctx, shell(script+last), "") }()
			t.Cleanup(cancel)
			return map[string]func(){"wait": cancel, "exit": func() {}}[last]
		}) {
			t.Errorf("a grandchild outlived %q", last)
		}
	}
}

func TestGroupEndsWhenWeAreKilled(t *testing.T) {
	if script := os.Getenv("PROCESS_TEST_SCRIPT"); script != "" {
		_, _ = Run(t.Context(), shell("true"), "")
		_, _ = Run(t.Context(), shell("cat; "+script+"wait"), "")
		return
	}
	if outlives(t, func(script string) func() {
		parent := exec.Command(os.Args[0], "-test.run="+t.Name())
		parent.Env = append(os.Environ(), "PROCESS_TEST_SCRIPT="+script)
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		return func() { _, _ = parent.Process.Kill(), parent.Wait() }
	}) {
		t.Error("a grandchild outlived kill -9")
	}
}
