package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// capped ends a command that takes more than 1.5 GB or 30 s of CPU, and so with another exit code than a refusal's.
const capped = "ulimit -d 1500000; ulimit -t 30; "

func swollenDocx(t *testing.T) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	part, err := archive.CreateRaw(&zip.FileHeader{Name: "word/document.xml", Method: zip.Deflate, UncompressedSize64: 64 << 30})
	must(t, err)
	_, _ = part.Write([]byte{3, 0})
	must(t, archive.Close())
	return packed.String()
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("[", 1_000_000) + strings.Repeat("]", 1_000_000)
	multiplied := "id: a\nmeta:\n  a0: &a0 [xxxxxxxxxx]\n"
	for i := range 60 {
		multiplied += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	s := newSite(t, 1)
	for _, input := range []struct{ file, content, command string }{
		{"deep.yaml", "input: " + deep, "run --set cases=deep.yaml"},
		{"aliases.yaml", multiplied, "run --set cases=aliases.yaml"},
		{"deep.jsonl", `{"input":` + deep + "}", "run --set cases=deep.jsonl"},
		{"long.jsonl", `{"input":"` + strings.Repeat("x", 65<<20) + `"}`, "run --set cases=long.jsonl"},
		{"wide.csv", "id,input" + strings.Repeat(",x", 1_000_000) + "\na,b", "run --set cases=wide.csv"},
		{"open.csv", "id,input\na,\"" + strings.Repeat("x\n", 33<<20), "run --set cases=open.csv"},
		{"swollen.docx", swollenDocx(t), "read swollen.docx"},
		{"export.json", `{"format":"holdfast-run","version":1,"run":{"id":"a","config":` + deep + "}}", "import export.json"},
	} {
		s.write(input.file, input.content)
		if said := s.run(capped+"holdfast "+input.command, 2).stderr.String(); !strings.Contains(said, input.file) || len(said) > 500 {
			t.Errorf("%s said %.600s", input.command, said)
		}
	}
	if s.provider.Calls() > 0 {
		t.Error("the provider was called")
	}
}

func TestLargeOutputsAreNeverHeldTogether(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1)
	var rows strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&rows, `{"id":"c%d","input":"q","output":"refund %s"}`+"\n", i, strings.Repeat("lorem ipsum ", 8500))
	}
	s.write("rows.jsonl", rows.String())
	s.write("holdfast.yaml", "target: {outputs: rows.jsonl}\nchecks: [contains: refund]\n")
	for _, command := range []string{"run", "regrade", "show --format json >/dev/null", "export >/dev/null"} {
		p := s.start("holdfast " + command)
		if peak := peakWhileRunning(p); peak > rows.Len() {
			t.Errorf("%s held %d MiB, which is more than all the outputs", command, peak>>20)
		}
		s.await(p, 0)
	}
}

// peakWhileRunning watches a process's memory. Its own account at exit would include this test's, which it inherits.
func peakWhileRunning(p *started) (peak int) {
	for ; ; time.Sleep(5 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		_, rest, running := strings.Cut(string(status), "RssAnon:")
		var kibibytes int
		if _, err := fmt.Sscan(rest, &kibibytes); !running || err != nil {
			return peak
		}
		peak = max(peak, kibibytes<<10)
	}
}
