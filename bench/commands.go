package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// script is some commands on one suite, which is written at its usual size and at ten times that.
type script struct {
	name     string
	usual    int
	write    func(f *folder, size int)
	commands []string
	mayFail  bool // its cases need not pass
}

var scripts = []script{
	{name: "Go app cases of 12 calls", usual: 40, write: func(f *folder, size int) {
		f.write("holdfast.yaml", "target: {command: [steps]}\ncases: cases.jsonl\n"+threeChecks)
		f.rows("cases.jsonl", size, caseRow)
	}, commands: []string{"run", "accept", "gate", "gate --live"}},
	{name: "prompt cases", usual: 10_000, write: func(f *folder, size int) {
		holdfast.prepare(f, work{source: fromModel, cases: size, concurrency: 64})
	}, commands: []string{
		"run", "run", "accept", "gate", "regrade", "compare last~1 last", "compare baseline last", "show", "show last c7",
		"show --format json", "show --format markdown", "show --format junit", "show --format html",
		"export --out run.json", "prune last", "import run.json", "runs",
	}},
	{name: "stored outputs", usual: 10_000, write: func(f *folder, size int) {
		holdfast.prepare(f, work{source: fromFile, cases: size, concurrency: 64})
	}, commands: []string{"run"}},
	judgedCasesScript, checksScript(), judgedChecksScript(), readersScript,
}

func (b *bench) commands() error {
	for _, s := range scripts {
		if !strings.Contains(s.name, b.only) {
			continue
		}
		usual, err := b.timeScript(s, s.usual)
		if err != nil {
			return err
		}
		large, err := b.timeScript(s, 10*s.usual)
		if err != nil {
			return err
		}
		fmt.Printf("%d %s, and ten times that\n", s.usual, s.name)
		for i, command := range s.commands {
			fmt.Printf("  %-34s %-32v %-32v %.1f× the CPU\n", command, usual[i], large[i], float64(large[i].cpu)/float64(usual[i].cpu))
		}
	}
	return nil
}

func (b *bench) timeScript(s script, size int) (costs []cost, err error) {
	f := newFolder()
	defer f.remove()
	if s.write(f, size); f.err != nil {
		return nil, f.err
	}
	for _, command := range s.commands {
		// Its own cache folder keeps what an earlier benchmark read out of this one.
		took, err := b.measure(f.path, append([]string{"env", "XDG_CACHE_HOME=" + f.path + "/.cache", "holdfast"}, strings.Fields(command)...)...)
		if exited, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !s.mayFail || exited.ExitCode() == 2) {
			return nil, err
		}
		costs = append(costs, took)
	}
	return costs, nil
}
