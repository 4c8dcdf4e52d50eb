package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"holdfast/internal/check"
	"holdfast/internal/engine"
	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

type keySchema struct {
	Description string               `json:"description"`
	Properties  map[string]keySchema `json:"properties"`
	Definitions map[string]keySchema `json:"definitions"`
}

func keyTable(title string, keys map[string]keySchema) string {
	table := "\n## " + title + "\n\n| Key | Meaning |\n|---|---|\n"
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		if meaning := keys[name].Description; meaning != "" {
			table += fmt.Sprintf("| `%s` | %s |\n", name, cell(meaning))
		}
	}
	return table
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

func TestReferenceListsEveryKeyAndCheck(t *testing.T) {
	forSuite, _ := engine.Schemas()
	var schema keySchema
	must(t, record.Unmarshal(forSuite, &schema))
	page := "# Reference\n\nEvery key and every kind of check. `holdfast schema` prints the same as JSON Schema, and `holdfast help` lists the\n" +
		"commands.\n\n<!-- Generated: UPDATE=1 go test ./cmd/holdfast -run TestReference -->\n" +
		keyTable("holdfast.yaml", schema.Properties) + keyTable("target", schema.Properties["target"].Properties) +
		keyTable("A case", schema.Definitions["case"].Properties) + "\n## Checks\n\n| Kind | Passes when | Example |\n|---|---|---|\n"
	for _, kind := range check.Kinds() {
		page += fmt.Sprintf("| `%s` | %s | `%s` |\n", kind.Name, cell(kind.Summary), cell(kind.Example))
	}
	path := filepath.Join(testkit.Root(t), "docs", "reference.md")
	if os.Getenv("UPDATE") != "" {
		must(t, os.WriteFile(path, []byte(page), 0o666))
	}
	if written, _ := os.ReadFile(path); string(written) != page {
		t.Error("docs/reference.md is out of date: run UPDATE=1 go test ./cmd/holdfast -run TestReference")
	}
}
