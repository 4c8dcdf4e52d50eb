package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cost is what one command took.
type cost struct {
	wall, cpu time.Duration
	peakMiB   float64 // of its largest process
}

func (c cost) String() string {
	return fmt.Sprintf("%.3f s (%.2f CPU), %.0f MiB", c.wall.Seconds(), c.cpu.Seconds(), c.peakMiB)
}

// measure runs a command that must succeed. GNU time reports the memory, since a child of ours would inherit our peak.
func (b *bench) measure(dir string, argv ...string) (cost, error) {
	peak := filepath.Join(dir, ".peak")
	command := exec.Command("/usr/bin/time", append([]string{"--quiet", "--format=%M", "--output=" + peak}, argv...)...)
	var complaints bytes.Buffer
	command.Dir, command.Stderr = dir, &complaints
	command.Env = append(os.Environ(), "OPENAI_BASE_URL="+b.model.url, "OPENAI_API_KEY=sk-bench-0123456789",
		"PATH="+strings.Join([]string{b.cache, b.cache + "/node_modules/.bin", b.cache + "/venv/bin", os.Getenv("PATH")}, ":"),
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1", "PROMPTFOO_DISABLE_REMOTE_GENERATION=1",
		"PROMPTFOO_CONFIG_DIR="+filepath.Join(dir, ".promptfoo"))
	began := time.Now()
	failure := command.Run()
	if command.ProcessState == nil {
		return cost{}, failure
	}
	took := cost{wall: time.Since(began), cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime()}
	kibibytes, err := os.ReadFile(peak)
	took.peakMiB, _ = strconv.ParseFloat(strings.TrimSpace(string(kibibytes)), 64)
	took.peakMiB /= 1024
	if failure != nil {
		err = fmt.Errorf("%s in %s: %w\n%s", strings.Join(argv, " "), dir, failure, &complaints)
	}
	return took, err
}

// median tries up to five times, or as often as fits in twenty seconds.
func median(try func() (cost, error)) (cost, error) {
	var costs []cost
	for began := time.Now(); len(costs) < 5 && time.Since(began) < 20*time.Second; {
		took, err := try()
		if err != nil {
			return took, err
		}
		costs = append(costs, took)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[(len(costs)-1)/2], nil
}

// folder is a scratch folder. Its first failed write is kept in err.
type folder struct {
	path string
	err  error
}

func newFolder() *folder {
	path, err := os.MkdirTemp("", "holdfast-bench-")
	return &folder{path, err}
}

func (f *folder) save(name string, content []byte) {
	f.err = cmp.Or(f.err, os.WriteFile(filepath.Join(f.path, name), content, 0o666))
}

func (f *folder) write(name, text string) { f.save(name, []byte(text+"\n")) }

func (f *folder) rows(name string, count int, row func(i int) string) {
	file, err := os.Create(filepath.Join(f.path, name))
	if err != nil {
		f.err = cmp.Or(f.err, err)
		return
	}
	out := bufio.NewWriter(file)
	for i := range count {
		_, _ = out.WriteString(row(i) + "\n")
	}
	f.err = cmp.Or(f.err, errors.Join(out.Flush(), file.Close()))
}

func (f *folder) remove() { _ = os.RemoveAll(f.path) }
