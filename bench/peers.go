package main

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Where a work's outputs come from.
const (
	fromModel    = "model"
	fromFile     = "file"
	fromFunction = "function"
)

// work is one row of the comparison. Every case has three checks: a word, a pattern and a length.
type work struct {
	name        string
	source      string // empty for start-up alone
	cases       int
	concurrency int
	delay       time.Duration
}

var works = []work{
	{name: "Start-up"},
	{"40 cases, instant model", fromModel, 40, 64, 0},
	{"10,000 cases, instant model", fromModel, 10_000, 64, 0},
	{"1,000 cases, 200 ms model", fromModel, 1000, 64, 200 * time.Millisecond},
	{"10,000 stored outputs", fromFile, 10_000, 64, 0},
	{"1,000 cases, Python function", fromFunction, 1000, 8, 0},
}

// tool writes a work in its own form, and returns the command that runs it, stores the results and fails if a case does.
type tool struct {
	name    string
	prepare func(f *folder, w work) []string
}

func question(i int) string {
	return fmt.Sprintf("Order %d was charged twice on the card ending %04d. Please help.", 100_000+i, i*7919%10_000)
}

func caseRow(i int) string { return fmt.Sprintf(`{"id":"c%d","input":%q}`, i, question(i)) }

func outputRow(i int) string {
	return fmt.Sprintf(`{"id":"c%d","input":%q,"output":%q}`, i, question(i), answer)
}

const threeChecks = "checks: [contains: refund, regex: '\\d+ dollars', length: {max: 200}]\n"

var holdfast = tool{"holdfast", func(f *folder, w work) []string {
	target := map[string]string{
		fromModel: "target: {prompt: 'Answer: {{ input }}', model: 'openai:gpt-4o-mini'}\ncases: cases.jsonl",
		fromFile:  "target: {outputs: cases.jsonl}", fromFunction: "target: {python: 'app.py:answer'}\ncases: cases.jsonl",
	}[w.source]
	f.write("holdfast.yaml", fmt.Sprintf("%s\nconcurrency: %d\n%s", target, w.concurrency, threeChecks))
	f.write("app.py", fmt.Sprintf("def answer(question):\n    return %q", answer))
	if f.rows("cases.jsonl", w.cases, caseRow); w.source == fromFile {
		f.rows("cases.jsonl", w.cases, outputRow)
	}
	return []string{"holdfast", "run"}
}}

var promptfoo = tool{"promptfoo", func(f *folder, w work) []string {
	provider := map[string]string{fromModel: "openai:chat:gpt-4o-mini", fromFile: "echo", fromFunction: "file://app.py"}[w.source]
	f.write("promptfooconfig.yaml", `prompts: ['Answer: {{ input }}']
providers: ['`+provider+`']
tests: file://cases.jsonl
defaultTest:
  assert: [{type: contains, value: refund}, {type: regex, value: '\d+ dollars'}, {type: regex, value: '^.{0,200}$'}]`)
	f.write("app.py", fmt.Sprintf("def call_api(prompt, options, context):\n    return {'output': %q}", answer))
	f.rows("cases.jsonl", w.cases, func(i int) string {
		if w.source == fromFile {
			return fmt.Sprintf(`{"vars":{"input":%q},"providerOutput":%q}`, question(i), answer)
		}
		return fmt.Sprintf(`{"vars":{"input":%q}}`, question(i))
	})
	return []string{"promptfoo", "eval", "--no-cache", "--no-table", "--no-progress-bar", "--max-concurrency", strconv.Itoa(w.concurrency)}
}}

//go:embed testdata/inspect_task.py
var inspectTask string

var inspect = tool{"inspect", func(f *folder, w work) []string {
	f.write("task.py", inspectTask)
	f.rows("cases.jsonl", w.cases, outputRow)
	return []string{"python", "task.py", w.source, strconv.Itoa(w.concurrency)}
}}

func (b *bench) compare(tools []tool) error {
	for _, w := range works {
		if !strings.Contains(w.name, b.only) {
			continue
		}
		fmt.Println(w.name)
		var ours cost
		for i, t := range tools {
			took, err := median(func() (cost, error) { return b.timeWork(t, w) })
			if err != nil {
				return err
			}
			if fmt.Printf("  %-10s %v", t.name, took); i == 0 {
				ours = took
			} else {
				fmt.Printf(": %.1f× the time, %.1f× the memory", float64(took.wall)/float64(ours.wall), took.peakMiB/ours.peakMiB)
			}
			if w.delay > 0 {
				ideal := w.delay * time.Duration((w.cases+w.concurrency-1)/w.concurrency)
				fmt.Printf("; %.3f× the ideal", float64(took.wall)/float64(ideal))
			}
			fmt.Println()
		}
	}
	return nil
}

func (b *bench) timeWork(t tool, w work) (cost, error) {
	f := newFolder()
	defer f.remove()
	argv := []string{t.name, "--version"}
	if w.source != "" {
		argv = t.prepare(f, w)
	}
	if f.err != nil {
		return cost{}, f.err
	}
	b.model.delay.Store(int64(w.delay))
	b.model.calls.Store(0)
	took, err := b.measure(f.path, argv...)
	if calls := int(b.model.calls.Load()); err == nil && w.source == fromModel && calls != w.cases {
		err = fmt.Errorf("%s made %d calls for %d cases", t.name, calls, w.cases)
	}
	return took, err
}
