// Bench times holdfast: beside promptfoo and Inspect AI on the same work, and each command at two sizes.
//
//	go run ./bench peers [WORK]    needs Linux, Node 22 and Python; the first use installs the peers
//	go run ./bench alone [WORK]    the same work, without the peers
//	go run ./bench commands [NAME]
//
// WORK and NAME keep the rows that contain them. Run it from the top of the repository.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// isolated is set once the benchmark is in a network namespace that has only loopback.
const isolated = "HOLDFAST_BENCH_ISOLATED"

// bench is one run of the benchmark.
type bench struct {
	cache string // holds the binaries and the peers
	only  string
	model *model
}

func main() {
	if err := run(append(os.Args[1:], "", "")); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	b := &bench{cache: filepath.Join(cache, "holdfast-bench"), only: args[1], model: startModel()}
	if os.Getenv(isolated) != "" {
		return b.compare([]tool{holdfast, promptfoo, inspect})
	}
	if err := shell(".", "go", "build", "-o", b.cache+string(filepath.Separator), "./cmd/holdfast", "./bench/testdata/steps"); err != nil {
		return err
	}
	switch args[0] {
	case "alone":
		return b.compare([]tool{holdfast})
	case "commands":
		return b.commands()
	case "peers":
		if err := b.installPeers(); err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		return shell(".", "unshare", "--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec env "$@"`, "sh", isolated+"=1", self, "peers", b.only)
	}
	return errors.New("usage: go run ./bench peers|alone|commands [FILTER]")
}

func (b *bench) installPeers() error {
	if _, err := os.Stat(filepath.Join(b.cache, "venv", "bin", "inspect")); err == nil {
		return nil
	}
	if err := shell(b.cache, "npm", "install", "--prefix", ".", "--no-audit", "--no-fund", "promptfoo@0.126"); err != nil {
		return err
	}
	return errors.Join(shell(b.cache, "python3", "-m", "venv", "venv"), shell(b.cache, "venv/bin/pip", "install", "--quiet", "inspect-ai", "openai"))
}

func shell(dir string, argv ...string) error {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Stdout, command.Stderr = dir, os.Stdout, os.Stderr
	return command.Run()
}
