package starter

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/spec"
)

//go:embed ci
var pipelines embed.FS

const gitLabRoot = ".gitlab-ci.yml"

// Services lists where a pipeline can run.
func Services() []string { return []string{"github", "gitlab"} }

// Pipeline is a file that gates a suite in CI.
type Pipeline struct {
	Top     string // of the repository
	File    string // from Top
	Include bool   // the repository's own .gitlab-ci.yml must name it
	content []byte
}

// PlanPipeline prepares the pipeline for the suite in dir, which need not be there yet. It writes nothing.
func PlanPipeline(dir, service string) (*Pipeline, error) {
	if !slices.Contains(Services(), service) {
		return nil, fmt.Errorf("there is no --ci %q: %s", service, spec.Suggest(service, Services()))
	}
	existing := dir
	for !exists(existing) && filepath.Dir(existing) != existing {
		existing = filepath.Dir(existing)
	}
	// Before `git init`, the folder that the command was typed in is the likeliest top.
	otherwise := dir
	if filepath.IsLocal(dir) {
		otherwise = "."
	}
	p := &Pipeline{Top: repo.Top(existing, otherwise)}
	suite := repo.Within(p.Top, dir)
	if suite == "" || strings.Contains(suite, "$") {
		return nil, fmt.Errorf("a pipeline cannot name the folder %s: keep the suite inside the repository, with no $ in its path", dir)
	}
	name := pipelineName(suite)
	switch {
	case service == "github":
		p.File = ".github/workflows/" + name + ".yml"
	case exists(filepath.Join(p.Top, gitLabRoot)):
		p.File, p.Include = ".gitlab/"+name+".yml", true
		if root, _ := os.ReadFile(filepath.Join(p.Top, gitLabRoot)); bytes.Contains(root, []byte("\n"+name+":\n")) {
			p.File = gitLabRoot
		}
	default:
		p.File = gitLabRoot
	}
	if exists(filepath.Join(p.Top, p.File)) {
		return nil, fmt.Errorf("%s already gates this suite, so nothing was written: delete it to get a new one", p.File)
	}
	var content bytes.Buffer
	err := template.Must(template.New(service+".yml").Delims("<%", "%>").Funcs(template.FuncMap{"quote": strconv.Quote, "script": script}).
		ParseFS(pipelines, "ci/"+service+".yml")).Execute(&content, map[string]string{"Name": name, "Suite": suite, "Marker": "<!-- " + name + " -->"})
	p.content = content.Bytes()
	return p, err
}

// Write adds the file to the repository.
func (p *Pipeline) Write() error {
	_, err := WriteNew(p.Top, map[string][]byte{p.File: p.content})
	return err
}

// pipelineName differs for each suite of a repository.
func pipelineName(suite string) string {
	if suite == "." {
		return "holdfast"
	}
	words := strings.FieldsFunc(strings.ToLower(suite), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 {
		words = []string{record.Hash([]byte(suite))[:8]}
	}
	return "holdfast-" + strings.Join(words, "-")
}

// script is a shell script that both services run, indented to sit in their YAML.
func script(name string, indent int) (string, error) {
	text, err := pipelines.ReadFile("ci/" + name)
	margin := strings.Repeat(" ", indent)
	return margin + strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", "\n"+margin), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
