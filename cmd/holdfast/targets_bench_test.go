package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"holdfast/internal/mock"
	"holdfast/internal/testkit"
)

// pythonSuite writes a suite whose cases each expect their own input, and returns what runs holdfast on it.
func pythonSuite(b *testing.B, python, app string, cases int, env []string) func(command string) time.Duration {
	b.Helper()
	dir := b.TempDir()
	var rows strings.Builder
	for i := range cases {
		fmt.Fprintf(&rows, `{"id":"c%d","input":"question %d","expected":"question %d"}`+"\n", i, i, i)
	}
	suite := fmt.Sprintf("target: {python: 'app.py:answer', interpreter: [%q]}\ncases: cases.jsonl\nchecks: [equals]\n", python)
	for name, content := range map[string]string{"holdfast.yaml": suite, "app.py": app, "cases.jsonl": rows.String()} {
		must(b, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return func(name string) time.Duration {
		command := exec.Command("holdfast", name, "-C", dir)
		command.Env = append(append(os.Environ(), sealed()...), env...)
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
}

// repeatCommand also reports the processor time of holdfast and its workers, which a busy machine disturbs less.
func repeatCommand(b *testing.B, holdfast func(string) time.Duration, command string) {
	b.Helper()
	var used time.Duration
	for b.Loop() {
		used += holdfast(command)
	}
	b.ReportMetric(used.Seconds()/float64(b.N), "cpu-s/op")
}

func BenchmarkPythonFunction(b *testing.B) {
	for _, cases := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(cases), func(b *testing.B) {
			repeatCommand(b, pythonSuite(b, testkit.Program(b, "python3"), "def answer(given):\n    return given\n", cases, nil), "run")
		})
	}
}

const twelveCalls = `from openai import OpenAI

client = OpenAI()

def answer(given):
    for step in range(12):
        messages = [{"role": "system", "content": f"Step {step}. " + "Follow the policy. " * 50}, {"role": "user", "content": given}]
        reply = client.chat.completions.create(model="gpt-4o-mini", messages=messages)
    return reply.choices[0].message.content
`

func BenchmarkPythonGate(b *testing.B) {
	for _, cases := range []int{40, 400} {
		b.Run(fmt.Sprint(cases), func(b *testing.B) {
			provider := mock.New()
			defer provider.Close()
			holdfast := pythonSuite(b, filepath.Join(installedClients(b), "bin", "python"), twelveCalls, cases, provider.Env())
			holdfast("run")
			holdfast("accept")
			provider.Close()
			repeatCommand(b, holdfast, "gate")
		})
	}
}
