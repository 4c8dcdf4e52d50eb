package main

import (
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["page"] = pageCommand }

// pageCommand is `page STATUS BASE PATH [HOST]`. It prints a page of a viewer that the scenario started.
func pageCommand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 3 {
		ts.Fatalf("usage: page STATUS BASE PATH [HOST]")
	}
	base, err := url.Parse(args[1])
	ts.Check(err)
	address, err := base.Parse(args[2])
	ts.Check(err)
	request := &http.Request{URL: address}
	if len(args) > 3 {
		request.Host = args[3]
	}
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer func() { _ = response.Body.Close() }()
	if _, err = io.Copy(ts.Stdout(), response.Body); err != nil || strconv.Itoa(response.StatusCode) != args[0] {
		ts.Fatalf("%s answered %s: %v", address, response.Status, err)
	}
}
