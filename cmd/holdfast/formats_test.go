package main

import (
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v4"
)

func init() {
	commands["junit"] = taking(2, junitCommand)
	commands["step"] = taking(3, stepCommand)
	commands["awaittext"] = taking(2, awaitTextCommand)
	commands["servefiles"] = taking(1, serveFilesCommand)
}

// junit FILE NAME=RESULT…: the report has just these tests, and its totals agree with them.
func junitCommand(ts *testscript.TestScript, args []string) {
	var report struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name   string                     `xml:"name,attr"`
			Result struct{ XMLName xml.Name } `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	ts.Check(xml.Unmarshal([]byte(ts.ReadFile(args[0])), &report))
	var got []string
	counts := map[string]int{}
	for _, c := range report.Cases {
		counts[c.Result.XMLName.Local]++
		got = append(got, strings.TrimSuffix(c.Name+"="+c.Result.XMLName.Local, "="))
	}
	if !slices.Equal(got, args[1:]) || report.Tests != len(got) ||
		report.Failures != counts["failure"] || report.Errors != counts["error"] || report.Skipped != counts["skipped"] {
		ts.Fatalf("the report has %q: %+v", got, report)
	}
}

// step PIPELINE NAME SCRIPT writes out the shell of a GitHub step or a GitLab job, and sets SUITE as the pipeline does.
func stepCommand(ts *testscript.TestScript, args []string) {
	var scripts []string
	if strings.Contains(args[0], ".github") {
		var workflow struct {
			Jobs map[string]struct {
				Env   map[string]string
				Steps []struct{ Name, Run string }
			}
		}
		ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(args[0])), &workflow))
		ts.Setenv("SUITE", workflow.Jobs["gate"].Env["SUITE"])
		for _, step := range workflow.Jobs["gate"].Steps {
			if step.Name == args[1] {
				scripts = append(scripts, step.Run)
			}
		}
	} else {
		var jobs map[string]struct {
			Variables map[string]string
			Before    []string `yaml:"before_script"`
			Script    []string
		}
		ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(args[0])), &jobs))
		for name, value := range jobs[args[1]].Variables {
			ts.Setenv(name, os.Expand(value, ts.Getenv))
		}
		scripts = slices.Concat(jobs[args[1]].Before, jobs[args[1]].Script)
	}
	if len(scripts) == 0 {
		ts.Fatalf("%s has no %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(strings.Join(scripts, "\n")), 0o666))
}

// awaittext FILE TEXT waits until a background program has written TEXT to a file.
func awaitTextCommand(ts *testscript.TestScript, args []string) {
	var content []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if content, _ = os.ReadFile(ts.MkAbs(args[0])); strings.Contains(string(content), args[1]) {
			return
		}
	}
	ts.Fatalf("%s never held %q:\n%s", args[0], args[1], content)
}

// servefiles DIR serves a folder on loopback, at FILES_URL.
func serveFilesCommand(ts *testscript.TestScript, args []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	ts.Defer(server.Close)
	ts.Setenv("FILES_URL", server.URL)
}
