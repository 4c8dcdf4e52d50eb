package main

import (
	"fmt"
	"strings"
)

// script is some commands on one suite, which is written at its usual size and at ten times that.
type script struct {
	name     string
	usual    int
	write    func(f *folder, size int)
	commands []string
}

var scripts = []script{
	{"Go app cases of 12 calls", 40, func(f *folder, size int) {
		f.write("holdfast.yaml", "target: {command: [steps]}\ncases: cases.jsonl\n"+threeChecks)
		f.rows("cases.jsonl", size, caseRow)
	}, []string{"run", "accept", "gate", "gate --live"}},
	{"prompt cases", 10_000, func(f *folder, size int) {
		holdfast.prepare(f, work{source: fromModel, cases: size, concurrency: 64})
	}, []string{
		"run", "run", "accept", "gate", "regrade", "compare last~1 last", "show", "show last c7",
		"show --format json", "show --format markdown", "show --format junit", "show --format html", "cases lint",
		"export --out run.json", "prune last", "import run.json", "runs",
	}},
	{"stored outputs", 10_000, func(f *folder, size int) {
		holdfast.prepare(f, work{source: fromFile, cases: size, concurrency: 64})
	}, []string{"run"}},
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
			fmt.Printf("  %-34s %-32v %-32v %.1f×\n", command, usual[i], large[i], float64(large[i].wall)/float64(usual[i].wall))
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
		took, err := b.measure(f.path, append([]string{"holdfast"}, strings.Fields(command)...)...)
		if err != nil {
			return nil, err
		}
		costs = append(costs, took)
	}
	return costs, nil
}
