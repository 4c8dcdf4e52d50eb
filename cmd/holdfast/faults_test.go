//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"holdfast/internal/mock"
	"holdfast/internal/record"
)

// site is a suite of prompt cases, of which every seventh fails, and its provider.
type site struct {
	testing.TB
	dir      string
	env      []string
	provider *mock.Server
	cases    int
}

const siteConcurrency = 4

func newSite(tb testing.TB, cases int, rules ...mock.Rule) *site {
	s := &site{TB: tb, dir: tb.TempDir(), provider: mock.New(), cases: cases}
	tb.Cleanup(s.provider.Close)
	s.provider.SetRules(rules)
	s.env = append(s.provider.Env(), "PATH="+os.Getenv("PATH"))
	var rows strings.Builder
	for i := range cases {
		fmt.Fprintf(&rows, "c%d,question %d,%s\n", i, i, map[bool]string{false: "question", true: "other"}[i%7 == 0])
	}
	s.write("cases.csv", "id,input,expected\n"+rows.String())
	s.write("holdfast.yaml", fmt.Sprintf("target: {prompt: '{{ input }}', model: 'openai:gpt-4o-mini'}\ncases: cases.csv\nconcurrency: %d\nchecks: [contains]\n", siteConcurrency))
	return s
}

func (s *site) write(name, text string) {
	must(s, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666))
}

type started struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (s *site) start(line string) *started {
	p := &started{Cmd: exec.Command("sh", "-c", strings.Replace(line, "holdfast", "exec holdfast", 1))}
	p.Dir, p.Env, p.Stdout, p.Stderr = s.dir, s.env, &p.stdout, &p.stderr
	must(s, p.Start())
	s.Cleanup(func() {
		if p.kill(); s.Failed() {
			s.Logf("%s ended with %v:\n%s", line, p.ProcessState, &p.stderr)
		}
	})
	return p
}

func (p *started) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func (s *site) await(p *started, codes ...int) *started {
	s.Helper()
	if _ = p.Wait(); !slices.Contains(codes, p.ProcessState.ExitCode()) {
		s.Fatalf("%s ended with %v, not %v:\n%s%s", p.Args[2], p.ProcessState, codes, record.Clip(p.stdout.String(), 500), &p.stderr)
	}
	return p
}

func (s *site) run(line string, codes ...int) *started {
	s.Helper()
	return s.await(s.start(line), codes...)
}

func (s *site) afterCalls(calls int) {
	for deadline := time.Now().Add(time.Minute); s.provider.Calls() < calls; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("the provider got only %d of %d calls", s.provider.Calls(), calls)
		}
	}
}

// isWhole checks that a result holds one sample of every case, each graded as an unbroken run would.
func (s *site) isWhole(p *started) {
	s.Helper()
	var result struct {
		Complete bool `json:"complete"`
		Cases    []struct {
			Samples []struct {
				Status record.Status `json:"status"`
				Output string        `json:"output"`
			} `json:"samples"`
		} `json:"cases"`
	}
	must(s, record.Unmarshal(p.stdout.Bytes(), &result))
	if !result.Complete || len(result.Cases) != s.cases {
		s.Fatalf("complete is %v, with %d of %d cases", result.Complete, len(result.Cases), s.cases)
	}
	for i, c := range result.Cases {
		if len(c.Samples) != 1 || c.Samples[0].Output != fmt.Sprint("question ", i) || (c.Samples[0].Status == record.Pass) == (i%7 == 0) {
			s.Fatalf("case %d has %+v", i, c.Samples)
		}
	}
}

// killDuring times a command, then kills it at moments spread over that time, and calls after each time.
func (s *site) killDuring(line string, before, after func()) {
	before()
	began := time.Now()
	s.run(line, 0, 1)
	took, random := time.Since(began), rand.New(rand.NewPCG(1, 2))
	const kills = 8
	for i := range kills {
		before()
		p := s.start(line)
		time.Sleep(time.Duration((float64(i) + random.Float64()) / kills * float64(took)))
		p.kill()
		after()
	}
}

func TestAKilledRunLosesNoFinishedSample(t *testing.T) {
	t.Parallel()
	s := newSite(t, 300, mock.Rule{DelayMS: 2})
	const kills = 10
	for i := range kills {
		p := s.start("holdfast run --resume")
		s.afterCalls((i + 1) * 23)
		p.kill()
	}
	s.isWhole(s.run("holdfast run --resume --format json", 1))
	if repeated := s.provider.Calls() - s.cases; repeated > kills*siteConcurrency {
		t.Errorf("%d calls were made again, which is more than were in flight", repeated)
	}
}

func TestAKilledMigrationLeavesAUsableStore(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.killDuring("holdfast run", func() { must(t, os.RemoveAll(filepath.Join(s.dir, ".holdfast"))) }, func() {
		s.isWhole(s.run("holdfast run --resume --format json", 1))
	})
}

func TestAKilledAcceptLeavesAWholeBaseline(t *testing.T) {
	t.Parallel()
	s := newSite(t, 150)
	s.run("holdfast run", 1)
	s.killDuring("holdfast accept", func() {}, func() { s.run("holdfast gate", 0) })
}

func TestAKilledRegradeCreditsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, 600)
	s.run("holdfast run", 1)
	version := 0
	regrade := "holdfast regrade --format json --set \"checks=[contains, length: {max: 1$(cat version)00}]\""
	s.killDuring(regrade, func() { version++; s.write("version", fmt.Sprint(version)) }, func() {
		if shown := s.run("holdfast show", 0).stdout.String(); strings.Contains(shown, "✓") {
			t.Fatalf("a half-graded run passes:\n%s", shown)
		}
		s.isWhole(s.run(regrade, 1))
	})
}

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, 400)
	if p := s.run("ulimit -f 800; holdfast run", 2); !strings.Contains(p.stderr.String(), "storing results") {
		t.Errorf("it said %s", &p.stderr)
	}
	s.run("holdfast accept", 2)
	s.isWhole(s.run("holdfast run --resume --format json", 1))
	s.run("holdfast accept --case c1", 0)
	s.run("ulimit -f 1; holdfast accept", 2)
	s.run("holdfast gate", 3)
	s.write("run.json", "kept")
	s.run("ulimit -f 100; holdfast export --out run.json", 2)
	if kept, _ := os.ReadFile(filepath.Join(s.dir, "run.json")); string(kept) != "kept" {
		t.Error("a failed export replaced the file")
	}
}

func TestCommandsShareAStore(t *testing.T) {
	t.Parallel()
	s := newSite(t, 200)
	together := []*started{s.start("holdfast run --format json"), s.start("holdfast run --format json"), s.start("holdfast run --format json")}
	for _, p := range together {
		s.isWhole(s.await(p, 1))
	}
	s.provider.SetRules([]mock.Rule{{Match: "question 199", Hang: true}})
	s.start("holdfast run")
	s.afterCalls(4 * s.cases)
	for _, line := range []string{"holdfast run --resume", "holdfast prune last"} {
		if p := s.run(line, 2); !strings.Contains(p.stderr.String(), "still going in another process") {
			t.Errorf("%s said %s", line, &p.stderr)
		}
	}
	s.run("holdfast prune last~1", 0)
	s.isWhole(s.run("holdfast show last~1 --format json", 0))
}
