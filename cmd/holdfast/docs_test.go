package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"holdfast/internal/mock"
	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	exitComment = regexp.MustCompile(`\s*# exit (\d+)$`)
	needsLine   = regexp.MustCompile(`<!-- needs: (.+?) -->`)
	rulesLine   = regexp.MustCompile(`(?s)<!-- model: (.+?) -->`)
)

// TestDocs runs each page's examples in order, in an empty folder, against a loopback provider.
//
// A block headed "yaml file=NAME" is written to NAME. In a "console" block, each "$ " line goes to sh and must exit with 0
// or its "# exit N". The lines under it must appear in its output in order, where "..." stands for anything. A page can
// name programs in <!-- needs: … -->, give the provider rules in <!-- model: […] -->, and ask for a database with <!-- postgres -->.
func TestDocs(t *testing.T) {
	root := testkit.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			checkLinks(t, page, string(content))
			if strings.Contains(string(content), "```console") {
				runPage(t, string(content))
			}
		})
	}
}

func checkLinks(t *testing.T, page, text string) {
	for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
			t.Errorf("it links to %s, which is not there", link[1])
		}
	}
}

func runPage(t *testing.T, text string) {
	testkit.Program(t, "sh")
	if needs := needsLine.FindStringSubmatch(text); needs != nil {
		for name := range strings.FieldsSeq(needs[1]) {
			testkit.Program(t, name)
		}
	}
	dir, provider := t.TempDir(), mock.New()
	defer provider.Close()
	if given := rulesLine.FindStringSubmatch(text); given != nil {
		var rules []mock.Rule
		must(t, record.Unmarshal([]byte(given[1]), &rules))
		provider.SetRules(rules)
	}
	for _, name := range regexp.MustCompile(`examples/[a-z-]+`).FindAllString(text, -1) {
		must(t, copyExample(filepath.Join(testkit.Root(t), name), filepath.Join(dir, name)))
	}
	env := append(append(environment(t, t.TempDir()), provider.Env()...), "PATH="+os.Getenv("PATH"))
	if strings.Contains(text, "<!-- postgres -->") {
		env = append(env, "HOLDFAST_STORE="+testkit.Postgres(t).URL)
	}
	for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
		if _, name, isFile := strings.Cut(block[1], " file="); isFile {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(block[2]), 0o777))
		} else if block[1] == "console" {
			for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
				runStep(t, dir, env, step)
			}
		}
	}
}

func runStep(t *testing.T, dir string, env []string, step string) {
	line, shown, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
	command := exec.Command("sh", "-c", line)
	command.Dir, command.Env = dir, env
	output, _ := command.CombinedOutput()
	wanted := cmp.Or(append(exitComment.FindStringSubmatch(line), "", "")[1], "0")
	if code := strconv.Itoa(command.ProcessState.ExitCode()); code != wanted {
		t.Fatalf("$ %s\nexited with %s, not %s:\n%s", line, code, wanted, output)
	}
	rest := strings.Join(strings.Fields(string(output)), " ")
	for expected := range strings.Lines(shown) {
		for piece := range strings.SplitSeq(expected, "...") {
			var found bool
			if _, rest, found = strings.Cut(rest, strings.Join(strings.Fields(piece), " ")); !found {
				t.Fatalf("$ %s\ndid not print %q in its place:\n%s", line, strings.TrimSpace(expected), output)
			}
		}
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
