package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
	"holdfast/internal/table"
)

var subjects = strings.Fields("cable feeder substation switchgear transformer relay breaker meter pylon inverter busbar earthing")

// inEverySentence is what the model quotes when it judges.
const inEverySentence = "Local Supply Plan"

func sentence(i int) string {
	return fmt.Sprintf("The %s at site %c%c%c cost £%d in 2025, and serves %d homes under the %s (LSP).",
		subjects[i%len(subjects)], 'A'+i%26, 'a'+i/26%26, 'a'+i/676%26, 10_000+i*37, 500+i*7, inEverySentence)
}

func paper(paragraphs int) string {
	var text strings.Builder
	for i := range paragraphs {
		if i%10 == 0 {
			fmt.Fprintf(&text, "## Area %d\n\n", i/10+1)
		}
		text.WriteString(sentence(i) + "\n\n")
	}
	return text.String()
}

// codeChecks has each kind of check whose work grows with the output.
var codeChecks = []string{
	"acronyms", "cites: source", "consistent", "contains: refund", "contains_all: [cable, 500]", "current", "date: 2026-12-24", "equals: other",
	"expr: len(output) > 0", "figures", "handoff", "json", "ladder: {template: template.md}", "coverage: {template: template.md}",
	"leftovers", "length: {max: 200, unit: words}", "literal", "measurements", "near: 1200", "next_step", `regex: '\d+ dollars'`,
	"repetition: {max: 3}", "specific", "terms: {banned: [world-class]}", "unchanged: {file: template.md}", "uses",
}

// variantsOf makes a variant of each check, and the command that runs it.
func variantsOf(checks []string) (suite string, commands []string) {
	suite = "checks: [json]\nvariants:\n"
	for _, check := range checks {
		kind, _, _ := strings.Cut(check, ":")
		suite += fmt.Sprintf("  %s:\n    checks:\n      - %s\n", kind, check)
		commands = append(commands, "run --variant "+kind)
	}
	return suite, commands
}

// checksScript runs each kind of check on twenty long outputs.
func checksScript() script {
	variants, commands := variantsOf(codeChecks)
	s := script{name: "paragraphs in each of 20 outputs, by check", usual: 200, commands: commands, mayFail: true}
	s.write = func(f *folder, size int) {
		f.write("holdfast.yaml", "target: {outputs: rows.jsonl}\n"+variants)
		f.write("template.md", "## Area 1\n\nWhat does the cable cost?\n\n## Area 2\n\nHow many homes are served?")
		f.rows("rows.jsonl", 20, func(i int) string {
			text := paper(size + i)
			return string(record.ValueOf(map[string]any{
				"id": i, "input": "Draft the paper.", "output": text, "evidence": []any{map[string]string{"id": "source", "text": text}},
				"stages": []any{map[string]any{"name": "draft", "passages": strings.Split(text, "\n\n")}},
			}))
		})
	}
	return s
}

var readersScript = script{
	name: "paragraphs or rows, by reader", usual: 5000,
	commands: []string{
		"read a.md", "read a.docx", "read a.html", "read a.json", "read a.csv", "read a.xlsx",
		"read one-page.pdf", "read a.pdf", // the first also compiles the reader
	},
	write: func(f *folder, size int) {
		f.write("a.md", paper(size))
		f.save("one-page.pdf", pdf(paragraphsOnPage))
		f.save("a.pdf", pdf(size))
		f.rows("a.html", size, func(i int) string { return "<p>" + sentence(i) + "</p>" })
		rows := [][]string{{"site", "cost", "note"}}
		for i := range size {
			rows = append(rows, []string{fmt.Sprint("site ", i), fmt.Sprint(i * 37), sentence(i)})
		}
		f.write("a.json", string(record.ValueOf(rows)))
		for _, name := range []string{"a.csv", "a.xlsx"} {
			var content bytes.Buffer
			f.err = cmp.Or(f.err, table.Write(&content, name, slices.Values(rows)))
			f.save(name, content.Bytes())
		}
		word, err := document.ToWord(document.FromText(paper(size)))
		f.err = cmp.Or(f.err, err)
		f.save("a.docx", word)
	},
}
